"""Stopping a review, starting over, and overruling a gate."""

import os
from dataclasses import replace
from pathlib import Path

from gitverdict.attest.attempt import Attempt, Round
from gitverdict.attest.branch import continued
from gitverdict.attest.branch_source import BranchRequest, propose_branch, read_branch
from gitverdict.attest.filed import Filed
from gitverdict.attest.partial import pending
from gitverdict.attest.proposal import Proposal, propose
from gitverdict.attest.store import AttemptStore
from gitverdict.change.source import UNBORN, staged
from gitverdict.errors import Refusal, VerdictError
from gitverdict.gates.check import evident_secrets
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Scope
from gitverdict.proof.results import GateResult, Unreviewed
from gitverdict.proof.signatures import signing_key
from gitverdict.proof.verdicts import WAIVED
from gitverdict.secrets import refuse_secrets
from gitverdict.system.locks import is_held, wait_until_free
from gitverdict.system.processes import terminate
from gitverdict.text import one_line


def abort(repo: Repo) -> str | None:
    """Stop the running review, keeping its finished gates. Returns the command that goes on, if one was running."""
    store = AttemptStore.of_last_round(repo)
    if not is_held(store.lock):
        return None
    pid = Path(store.pid_file).read_text() if os.path.exists(store.pid_file) else ""
    if not pid:
        raise VerdictError("a review is just starting, or a commit is being written", "git agent-verdict abort")
    terminate(int(pid))
    wait_until_free(store.lock)
    with store.occupied():
        attempt = store.load()
        if attempt.latest:
            store.save(attempt.with_outcome(Unreviewed("", "the review was aborted", attempt.attest_again(repo))))
    return attempt.attest_command(repo) if attempt.branch else "git agent-verdict attest"


def checked_reason(text: str, command: str) -> str:
    if not text.strip():
        raise VerdictError("a reason is needed: it goes into the commit message", command)
    refuse_secrets("the reason", text)
    return one_line(text)


def reset(repo: Repo, reason: str, asked: BranchRequest | None = None) -> int:
    """Drop the intent, the waivers and the verdicts, and return how many verdicts that was."""
    reason = checked_reason(reason, "git agent-verdict reset 'why the review starts over'")
    store = AttemptStore(repo, for_branch=bool(asked))
    with store.occupied():
        attempt = branch_attempt(store, asked)[1] if asked else store.load(repo.resolve("HEAD") or UNBORN)
        paths = attempt.paths if asked else []
        store.save(Attempt(attempt.head, paths=paths, resets=[*attempt.resets, reason], branch=attempt.branch))
    return len({gate for each in attempt.rounds for gate in each.results} | attempt.waivers.keys())


def branch_attempt(store: AttemptStore, asked: BranchRequest) -> tuple[Proposal, Attempt]:
    branch = read_branch(store.repo, asked)
    proposal = propose_branch(store.repo, branch)
    return proposal, continued(store.load(), branch, proposal.paths)


def commit_attempt(store: AttemptStore, amend: bool) -> tuple[Proposal, Attempt]:
    source, attempt = pending(store)
    if amend and not attempt.amend:
        source = staged(store.repo).amending()
        attempt = attempt.afresh(amend=True, resets=attempt.resets)
    return propose(store.repo, source), attempt


def waive(repo: Repo, gate: str, reason: str, *, amend: bool = False) -> None:
    """Overrule a gate for exactly the change that is staged."""
    reason = checked_reason(reason, f"git agent-verdict waive {gate} --reason 'why'")
    store = AttemptStore(repo)
    with store.occupied():
        proposal, attempt = commit_attempt(store, amend)
        source = proposal.source
        scope = _named(gate, proposal.policy.scopes(proposal.change), "the staged change", "git agent-verdict status")
        attempt = _with_waiver(attempt, scope, reason)
        if scope.gate.signer and source.commit.parents:  # its trailer will not count
            file_waiver(attempt, scope, attempt.waivers[scope.gate.name], source.commit.parents[0])
        store.save(attempt)


def waive_branch(repo: Repo, gate: str, reason: str, asked: BranchRequest) -> None:
    """Overrule a gate for exactly the branch's change. With no message to hold it, the waiver is filed at once."""
    reason = checked_reason(reason, f"git agent-verdict waive {gate} {asked.flags()} --reason 'why'")
    store = AttemptStore(repo, for_branch=True)
    with store.occupied():
        proposal, attempt = branch_attempt(store, asked)
        fork, scopes = proposal.source.commit.parents[0], proposal.policy.scopes(proposal.change)
        scope = _named(gate, scopes, "the branch", f"git agent-verdict status {asked.flags()}")
        attempt = _with_waiver(attempt, scope, reason)
        file_waiver(attempt, scope, attempt.waivers[scope.gate.name], fork)
        # The other gates' passes are not filed while one blocks, so the branch is attested once more.
        store.save(replace(attempt, rounds=[replace(each, to_file=_not_waived(each)) for each in attempt.rounds]))


def _not_waived(round_: Round) -> list[str]:
    waived = {gate for gate, result in round_.results.items() if result.reviewer == WAIVED}
    return [gate for gate in round_.gates if gate not in waived]


def file_waiver(attempt: Attempt, scope: Scope, waiver: GateResult, fork: str, *, signs: bool = True) -> None:
    """It keeps the gate's files in the notes, where a secret could never be taken back."""
    paths = {file.path for file in scope.files}
    for guard in scope.policy.secrets_scopes(scope.change):
        is_overruled = guard.gate.name in attempt.waivers and attempt.waivers[guard.gate.name].digest == guard.digest
        found = [] if is_overruled else evident_secrets(guard, attempt.all_dismissals)
        if secrets := [each for each in found if each.path in paths]:
            raise Refusal(
                f"nothing was waived, because the change holds a secret at {secrets[0].path}:{secrets[0].line}",
                f"take it out; if it is no secret, waive gate '{guard.gate.name}' first",
            )
    filed = Filed([scope], fork, signing_key(scope.change.repo) if signs else None, len(attempt.all_resets))
    filed.file_waiver(attempt, waiver)


def _named(gate: str, scopes: list[Scope], what: str, next_step: str) -> Scope:
    if scope := next((scope for scope in scopes if scope.gate.name.lower() == gate.lower()), None):
        return scope
    applying = ", ".join(scope.gate.name for scope in scopes) or "none"
    raise VerdictError(f"no gate '{gate}' applies to {what} (those that do: {applying})", next_step)


def _with_waiver(attempt: Attempt, scope: Scope, reason: str) -> Attempt:
    name = scope.gate.name
    seen = [result for result in attempt.results_of(name) if result.is_for(scope)]
    overruled = seen[-1] if seen else GateResult.of(scope, WAIVED, [])
    waiver = replace(overruled, reviewer=WAIVED, waiver=reason, reused=True)
    return with_result(replace(attempt, waivers=attempt.waivers | {name: waiver}), scope, waiver)


def with_result(attempt: Attempt, scope: Scope, result: GateResult) -> Attempt:
    """In a round of its own, if the last one was for the same tree."""
    rounds = attempt.rounds
    if rounds and rounds[-1].tree == scope.change.tree:
        carried = {gate: replace(each, reused=True) for gate, each in rounds[-1].results.items()}
        rounds = [*rounds, replace(rounds[-1], results=carried | {result.gate: result}, unreviewed=[])]
    return replace(attempt, rounds=rounds, audit=None)
