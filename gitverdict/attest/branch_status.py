"""Where a branch stands."""

from dataclasses import replace

from gitverdict.attest.branch_source import BranchRequest, propose_branch, read_branch
from gitverdict.attest.partial import pending
from gitverdict.attest.status import NOT_REVIEWED, PASSED, Status, after_branch_passed, round_status, status
from gitverdict.attest.store import AttemptStore
from gitverdict.errors import VerdictError
from gitverdict.git.refs import head_name
from gitverdict.git.repo import Repo
from gitverdict.policy.idle_paths import idle_paths
from gitverdict.policy.judging import sound_policy
from gitverdict.system.locks import is_held


def branch_in_hand(repo: Repo) -> BranchRequest | None:
    """What a command is about when it is not told: under `unit = branch` and with nothing staged, the branch."""
    store = AttemptStore.of_last_round(repo)
    last = AttemptStore(repo, for_branch=True).load().branch
    if last and store.for_branch and (not repo.has_work_tree or is_held(store.lock)):
        return BranchRequest(last.request.onto, last.request.tip)
    if not (repo.has_work_tree and (last or sound_policy(repo, repo.resolve("HEAD")).by_branch)):
        return None
    source, _ = pending(AttemptStore(repo))
    if source.is_merging or source.amends or not source.has_heads_tree:
        return None
    try:
        branch = read_branch(repo, BranchRequest(last.request.onto if last and last.name == head_name(repo) else None))
    except VerdictError:
        return None
    return branch.request if branch.fork != branch.tip and sound_policy(repo, branch.onto).by_branch else None


def current_status(repo: Repo, asked: BranchRequest | None = None) -> Status:
    asked = asked or branch_in_hand(repo)
    return _branch_status(repo, asked) if asked else status(repo)


def _branch_status(repo: Repo, asked: BranchRequest) -> Status:
    from gitverdict.attest.filed import Filed

    store, branch = AttemptStore(repo, for_branch=True), read_branch(repo, asked)
    running, attempt = is_held(store.lock), store.load()
    source, policy, change = propose_branch(repo, branch)
    warnings = idle_paths(repo, policy, source.tree)
    last = attempt.branch
    is_current = last and (last.onto, last.tip) == (branch.onto, branch.tip) and not last.request.commands_only
    if is_current and attempt.latest and (attempt.latest.tree, attempt.latest.parents) == (source.tree, [branch.fork]):
        now = round_status(store, attempt, running=running)
        if now.state != PASSED or not now.unsigned:  # else the signer may have been at work since
            return replace(now, warnings=warnings)
    scopes = policy.scopes(change)
    filed = Filed(scopes, branch.fork, None, len(attempt.resets) if last and last.name == branch.name else 0)
    known = filed.results(kinds=("check", "run", "model"))
    state, next_step = PASSED if scopes else "exempt", after_branch_passed(repo, branch)
    if len(known) < len(scopes):
        state, next_step = NOT_REVIEWED, f"git agent-verdict attest {asked.flags()} --wait"
    gates = {scope.gate.name: known.get(scope.gate.name) for scope in scopes}
    return Status(state, next_step, gates, warnings=warnings, branch=branch, unsigned=filed.unsigned())
