"""Stopping a review, starting over, and overruling a gate."""

from dataclasses import replace

from gitverdict.attest.attempt import Attempt, AttemptStore
from gitverdict.attest.partial import staged_part
from gitverdict.attest.proposal import head_id, propose
from gitverdict.change.staged import Staged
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
    pid = store.pid_file.read_text() if store.pid_file.exists() else ""
    if not pid:
        raise VerdictError("a review is just starting, or a commit is being written", "git agent-verdict abort")
    terminate(int(pid))
    wait_until_free(store.lock)
    with store.occupied():
        attempt = store.load()
        if attempt.latest:
            again = f"{attempt.attest_command(repo)} --commit"
            attempt.latest.unreviewed.insert(0, Unreviewed("", "the review was aborted", again))
            store.save(attempt)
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
        attempt = store.load(repo.resolve("HEAD") or "unborn")
        store.save(Attempt(attempt.head, resets=[*attempt.resets, reason]))
    return len({gate for each in attempt.rounds for gate in each.results} | attempt.waivers.keys())


def waive(repo: Repo, gate: str, reason: str, *, amend: bool = False) -> None:
    """Overrule a gate for exactly the change that is staged."""
    reason = _reason(reason, f"git agent-verdict waive {gate} --reason 'why'")
    store = AttemptStore(repo)
    with store.occupied():
        staged = Staged(repo)
        attempt = store.load(head_id(staged))
        if amend and not attempt.amend:
            attempt = Attempt(attempt.head, amend=True, resets=attempt.resets, waivers=attempt.waivers)
        staged = staged_part(repo, attempt.only, staged)
        proposal = propose(repo, staged, amend=attempt.amend)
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
        attempt.waivers[name] = waiver = replace(overruled, reviewer=WAIVED, waiver=reason, reused=True)
        if attempt.rounds and attempt.rounds[-1].tree == staged.tree:
            last = attempt.rounds[-1]
            attempt.rounds.append(replace(last, results=_carried(last.results) | {name: waiver}, unreviewed=[]))
        attempt.audit = None
        store.save(attempt)


def _carried(results: dict[str, GateResult]) -> dict[str, GateResult]:
    return {gate: replace(result, reused=True) for gate, result in results.items()}
