"""`attest --branch`: from a branch's commits to a round that is under way."""

import shlex
import time
from contextlib import closing
from dataclasses import replace

from gitverdict.attest.attempt import Attempt, Round
from gitverdict.attest.branch_source import (
    Branch,
    BranchRequest,
    branch_scopes,
    commits_of,
    propose_branch,
    read_branch,
)
from gitverdict.attest.filed import Filed
from gitverdict.attest.proposal import Proposal
from gitverdict.attest.request import MAX_INTENT_CHARACTERS, AttestRequest, valid_intent
from gitverdict.attest.start import Started, begin
from gitverdict.attest.store import AttemptStore
from gitverdict.attest.worker import Worker
from gitverdict.change.change import Change
from gitverdict.errors import Refusal, VerdictError
from gitverdict.gates.links import OtherCode
from gitverdict.gates.sequence import check_ready
from gitverdict.git.commits import is_ancestor
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Scope
from gitverdict.proof.message import Message
from gitverdict.proof.records import dismissals_in
from gitverdict.proof.repair import UNDONE
from gitverdict.proof.signatures import SigningKey, signing_key
from gitverdict.proof.statuses import Allowances
from gitverdict.proof.verify import judge_commits
from gitverdict.secrets import redact, refuse_secrets
from gitverdict.text import one_line


def attest_branch(repo: Repo, asked: BranchRequest, request: AttestRequest) -> Started:
    refuse_secrets("the intent", request.intent or "")
    store = AttemptStore(repo, for_branch=True)
    with store.occupied() as lock, closing(Worker(store, lock)) as worker:
        proposal, attempt, scopes, key = next_branch_round(store, asked, request)
        return begin(store, worker, Started(proposal, attempt), scopes, key, waits=request.wait)


def next_branch_round(
    store: AttemptStore, asked: BranchRequest, request: AttestRequest
) -> tuple[Proposal, Attempt, list[Scope], SigningKey | None]:
    repo = store.repo
    branch = read_branch(repo, asked)
    proposal = propose_branch(repo, branch)
    commits = commits_of(repo, branch)
    _refuse_unreviewable(proposal, branch, commits)
    scopes = branch_scopes(proposal, branch, commits)
    attempt = _with_intent(continued(store.load(), branch, proposal.paths), request.intent, commits)
    key = signing_key(repo) if any(scope.gate.signer for scope in scopes) else None
    filed = Filed(scopes, branch.fork, key, len(attempt.resets))
    inherited = [*dismissals_in(repo, (each.commit.message for each in commits)), *filed.dismissals()]
    attempt = replace(attempt, inherited_dismissals=inherited)
    is_told = asked.commands_result is not None or asked.commands_only
    kept = filed.results(kinds=("model",) if is_told else ("model", "run"))
    due = [scope for scope in scopes if scope.gate.name not in kept]
    if refusal := attempt.cap_refusal([scope.gate.name for scope in due]):
        raise refusal
    refuse_own_reviewer(repo, branch, due)
    runs_commands = asked.commands_result is None
    to_run = [scope for scope in due if (runs_commands or scope.gate.kind != "run") and not request.dry_run]
    try:
        check_ready(to_run, attempt.message.subject)
    except VerdictError as error:
        if isinstance(error, OtherCode) and branch.tip != repo.resolve("HEAD"):
            raise VerdictError(
                f"{branch.name} is not checked out, and a gate's `link` could load the work tree's code in its place",
                f"git switch --detach {branch.tip[:12]} && git agent-verdict attest {asked.flags()} --wait",
            ) from None
        raise VerdictError(error.cause, asked.reword(error.next_step)) from None
    gates = [scope.gate.name for scope in scopes]
    current = Round(
        proposal.source.tree,
        [branch.fork],
        gates,
        request.seconds,
        kept,
        started=time.time(),
        to_file=[] if asked.commands_only else gates,
        unsigned={} if asked.commands_only else filed.unsigned(),
    )
    attempt = replace(attempt, rounds=[*attempt.rounds, current])
    return proposal, attempt, scopes, key


def continued(attempt: Attempt, branch: Branch, paths: list[str]) -> Attempt:
    """It goes on while it is about the same branch and some of the same files. A pass clears the count of blocks."""
    is_same = attempt.branch and attempt.branch.name == branch.name and not set(attempt.paths).isdisjoint(paths)
    attempt = attempt if is_same else Attempt(branch.onto)
    has_passed = attempt.rounds and attempt.rounds[-1].has_passed
    return replace(
        attempt, head=branch.onto, branch=branch, paths=paths, rounds=attempt.rounds[-1 if has_passed else 0 :]
    )


def _refuse_unreviewable(proposal: Proposal, branch: Branch, commits: list[Change]) -> None:
    if not commits:
        raise VerdictError(
            f"{branch.name} has no commit that {branch.onto_name} lacks, so there is nothing to review",
            "commit the work on a branch of its own first, or name the two ends with --onto REF and --tip REV",
        )
    remote, _, own = branch.onto_name.partition("/")
    for change in (*commits, proposal.change):
        if touched := proposal.policy.touched_files(change):
            if own not in ("", branch.name) and is_ancestor(change.repo, change.commit.id, f"refs/heads/{own}"):
                raise Refusal(
                    f"your {own} has an edit of the review policy ({', '.join(touched)}) that {branch.onto_name} "
                    "lacks. It must land before a branch that builds on it is reviewed.",
                    f"a maintainer runs: {shlex.join(['git', 'push', remote, own])}",
                )
            raise Refusal(
                f"{branch.name} changes the review policy ({', '.join(touched)}), "
                "which no change may do to its own review. A maintainer lands that first, by itself.",
                f"take that out of the branch: git rebase -i {branch.fork[:12]}",
            )
    if not proposal.policy.scopes(proposal.change):
        judged = judge_commits(proposal.change.repo, branch.onto, [each.commit for each in commits], Allowances())
        if not all(each.passes for each in judged):
            raise Refusal(UNDONE, f"git rebase -i {branch.fork[:12]}")


def refuse_own_reviewer(repo: Repo, branch: Branch, due: list[Scope]) -> None:
    """The reviewer's program is read from the work tree, which may hold the branch's own version."""
    if not (repo.has_work_tree and any(scope.gate.kind == "model" for scope in due)):
        return
    from gitverdict.models.programs.command import anchored
    from gitverdict.settings.table import COMMAND

    changed = {file.path for file in due[0].change.files}
    for path in changed.intersection(anchored(COMMAND.read(repo.settings) or "", repo.root)[1]):
        if repo.resolve(f"HEAD:{path}") != repo.resolve(f"{branch.onto}:{path}"):
            raise VerdictError(
                f"{COMMAND.key} uses {path}, which this branch changes: a change cannot rewrite its own reviewer",
                f"point {COMMAND.key} at a copy outside the repository",
            )


def _with_intent(attempt: Attempt, given: str | None, commits: list[Change]) -> Attempt:
    if given is not None:
        return replace(attempt, message=Message(valid_intent(given)), has_own_intent=True)
    if attempt.has_own_intent:
        return attempt
    from gitverdict.gates.model.intent import plain_objection

    subjects = (redact(one_line(each.commit.subject)) for each in commits if not each.commit.parents[1:])
    usable = (each for each in subjects if not each.startswith(("fixup!", "squash!", "amend!")))
    intent = "; ".join(dict.fromkeys(usable))[:MAX_INTENT_CHARACTERS]
    return replace(attempt, message=Message("" if plain_objection(intent) else intent))
