"""Committing exactly what passed."""

import os
from dataclasses import dataclass

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.partial import limited_to
from gitverdict.attest.proposal import Proposal, propose
from gitverdict.attest.start import Started
from gitverdict.attest.status import holds_reviewed_change
from gitverdict.attest.store import AttemptStore
from gitverdict.change.change import read_change
from gitverdict.change.source import Source, staged
from gitverdict.change.trailers import VERDICT_KEY
from gitverdict.errors import VerdictError
from gitverdict.git.commits import Commit, parse_commit
from gitverdict.git.diffs import changed_files
from gitverdict.git.index import rebased_author
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Policy
from gitverdict.proof.hook import AMEND_VARIABLE
from gitverdict.proof.message import compose
from gitverdict.proof.records import store_records
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import FAILURES, gate_status, read_verdicts
from gitverdict.secrets import redact
from gitverdict.settings.project import POLICY_FILE

_USUAL_WIDTH = 72


@dataclass(frozen=True)
class Committed:
    commit: str
    subject: str
    trailers: list[str]
    hook_output: str = ""


def commit(repo: Repo, started: Started | None = None) -> Committed:
    """`started` is the `attest` that this follows, whose readings need not be made again."""
    store = AttemptStore(repo)
    with store.occupied():
        whole = staged(repo)
        attempt = stored = store.load(whole.head_id)
        if started and started.status and started.attempt.head == whole.head_id:
            attempt = started.attempt
        try:
            with limited_to(repo, attempt.only) as part:
                source = (whole if part is repo else staged(part)).amending(attempt.amend and not whole.is_merging)
                policy, results = _passed_results(part, source, attempt, started.proposal if started else None)
                message = compose(attempt.message, attempt.all_resets, results, policy.width)
                # Records first: a commit must never exist without them, while a spare record harms nothing.
                store_records(repo, attempt.records(results))
                is_made = source.amends and source.head and source.has_heads_tree and source.head.message == message
                output = "" if is_made else _git_commit(part, attempt, source.tree, message, policy)
        except BaseException:
            if attempt is not stored:
                store.save(attempt)
            raise
        if stored != Attempt(whole.head_id):
            store.save(Attempt(""))
    head = repo.objects.look_up(["HEAD"])["HEAD"]
    made = parse_commit(head.id, head.content)
    if (made.tree, made.message) != (source.tree, message):
        _check_altered_commit(repo, policy, made)
    trailers = [str(result.verdict(len(attempt.all_resets))) for result in results]
    return Committed(made.id, attempt.message.subject, trailers, output)


def _passed_results(
    repo: Repo, source: Source, attempt: Attempt, earlier: Proposal | None
) -> tuple[Policy, list[GateResult]]:
    again = attempt.attest_command(repo)
    if not attempt.rounds:
        raise VerdictError("nothing has been reviewed on this HEAD", f'{again} --intent "what it does" --commit')
    if not holds_reviewed_change(repo, source, attempt):
        raise VerdictError("what is staged now is not what was reviewed", f"{again} --commit")
    last = attempt.rounds[-1]
    proposal = propose(repo, source, earlier)
    # No gate judges a commit that changes only the policy, and attest lets no other touch it.
    scopes = [] if proposal.policy.touched_files(proposal.change) else proposal.policy.scopes(proposal.change)
    for scope in scopes:
        result = last.results.get(scope.gate.name)
        if result and result.blocks:
            raise VerdictError(f"gate '{result.gate}' blocks this change", "git agent-verdict status")
    for scope in scopes:
        result = last.results.get(scope.gate.name)
        if result is None or not result.is_for(scope):
            raise VerdictError(f"gate '{scope.gate.name}' has not reviewed this change", f"{again} --commit")
    return proposal.policy, [last.results[scope.gate.name] for scope in scopes]


def _git_commit(repo: Repo, attempt: Attempt, tree: str, message: str, policy: Policy) -> str:
    amend = ["--amend", "--allow-empty"] if attempt.amend else []
    # Whitespace clean-up keeps a subject that starts with the comment character.
    options = ("--quiet", "--cleanup=whitespace", "--file=-", *amend)
    env = {AMEND_VARIABLE: attempt.head} if attempt.amend else rebased_author(repo)
    # Apart from us, git finishes and frees its locks if we are killed; but signing may need the terminal.
    done = repo.attempt("commit", *options, stdin=os.fsencode(message), env=env, own_session=not os.isatty(0))
    output = os.fsdecode(done.out + done.err).strip()
    if not done.code:
        return output
    raise _failed_commit(repo, attempt, tree, message, policy, redact(output))


def _failed_commit(repo: Repo, attempt: Attempt, tree: str, message: str, policy: Policy, said: str) -> VerdictError:
    again = f"{attempt.attest_command(repo)} --commit"
    now = repo.attempt("write-tree")
    if not now.code and (restaged := changed_files(repo, tree, now.out.decode().strip())):
        # What our own hook then says is about a plain commit, and would mislead.
        names = ", ".join(file.path for file in restaged[:20])
        return VerdictError(f"git commit failed: a hook changed {names} after the review", again)
    cause = f"git commit failed; the verdicts are kept:\n{said}"
    longest = max((len(line) for line in message.split("\n") if line.startswith((VERDICT_KEY, " "))), default=0)
    if longest > _USUAL_WIDTH and not policy.from_hook_lines:
        cause += (
            f"\nIf a hook objects to long lines: a trailer has {longest} columns. To fold it, a maintainer sets that "
            f"hook's limit in {POLICY_FILE}, as in `width = 100` under [policy]."
        )
    return VerdictError(cause, "fix that, then: git agent-verdict commit")


def _check_altered_commit(repo: Repo, policy: Policy, made: Commit) -> None:
    """Another hook may have restaged files or rewritten the message, with ours not there to object."""
    change = read_change(repo, made)
    verdicts = read_verdicts(made.message)
    for scope in [] if policy.touched_files(change) else policy.scopes(change):
        if gate_status(scope, verdicts) in FAILURES:
            raise VerdictError(
                f"a hook altered commit {made.id[:12]} after gate '{scope.gate.name}' reviewed it",
                "git agent-verdict attest --amend --commit",
            )
