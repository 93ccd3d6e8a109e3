"""Stopping a review, starting over, and overruling a gate."""

import os
from dataclasses import replace
from pathlib import Path

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.partial import pending
from gitverdict.attest.proposal import propose
from gitverdict.attest.store import AttemptStore
from gitverdict.change.source import UNBORN, staged
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.proof.results import GateResult, Unreviewed
from gitverdict.proof.verdicts import WAIVED
from gitverdict.secrets import refuse_secrets
from gitverdict.system.locks import is_held, wait_until_free
from gitverdict.system.processes import terminate
from gitverdict.text import one_line


def abort(repo: Repo) -> bool:
    """Stop the running review, keeping its finished gates. False if none was running."""
    store = AttemptStore(repo)
    if not is_held(store.lock):
        return False
    pid = Path(store.pid_file).read_text() if os.path.exists(store.pid_file) else ""
    if not pid:
        raise VerdictError("a review is just starting, or a commit is being written", "git agent-verdict abort")
    terminate(int(pid))
    wait_until_free(store.lock)
    with store.occupied():
        attempt = store.load()
        if attempt.latest:
            again = f"{attempt.attest_command(repo)} --commit"
            store.save(attempt.with_outcome(Unreviewed("", "the review was aborted", again)))
    return True


def _reason(text: str, command: str) -> str:
    if not text.strip():
        raise VerdictError("a reason is needed: it goes into the commit message", command)
    refuse_secrets("the reason", text)
    return one_line(text)


def reset(repo: Repo, reason: str) -> int:
    """Drop the intent, the waivers and the verdicts, and return how many verdicts that was."""
    reason = _reason(reason, "git agent-verdict reset 'why the review starts over'")
    store = AttemptStore(repo)
    with store.occupied():
        attempt = store.load(repo.resolve("HEAD") or UNBORN)
        store.save(Attempt(attempt.head, resets=[*attempt.resets, reason]))
    return len({gate for each in attempt.rounds for gate in each.results} | attempt.waivers.keys())


def waive(repo: Repo, gate: str, reason: str, *, amend: bool = False) -> None:
    """Overrule a gate for exactly the change that is staged."""
    reason = _reason(reason, f"git agent-verdict waive {gate} --reason 'why'")
    store = AttemptStore(repo)
    with store.occupied():
        source, attempt = pending(store)
        if amend and not attempt.amend:
            source = staged(repo).amending()
            attempt = Attempt(attempt.head, amend=True, resets=attempt.resets, waivers=attempt.waivers)
        proposal = propose(repo, source)
        scopes = {scope.gate.name.lower(): scope for scope in proposal.policy.scopes(proposal.change)}
        scope = scopes.get(gate.lower())
        if scope is None:
            applying = ", ".join(each.gate.name for each in scopes.values()) or "none"
            raise VerdictError(
                f"no gate '{gate}' applies to the staged change (those that do: {applying})", "git agent-verdict status"
            )
        name = scope.gate.name
        seen = [result for result in attempt.results_of(name) if result.is_for(scope)]
        overruled = seen[-1] if seen else GateResult.of(scope, WAIVED, [])
        waiver = replace(overruled, reviewer=WAIVED, waiver=reason, reused=True)
        rounds = attempt.rounds
        if rounds and rounds[-1].tree == source.tree:
            carried = {gate: replace(result, reused=True) for gate, result in rounds[-1].results.items()}
            rounds = [*rounds, replace(rounds[-1], results=carried | {name: waiver}, unreviewed=[])]
        store.save(replace(attempt, waivers=attempt.waivers | {name: waiver}, rounds=rounds, audit=None))
