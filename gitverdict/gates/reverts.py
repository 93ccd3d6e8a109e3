"""Whether a change exactly undoes a verified commit. Git's merge decides; no message is believed."""

from functools import lru_cache

from gitverdict.change.change import Change
from gitverdict.change.line_sums import LineSums
from gitverdict.errors import VerdictError
from gitverdict.git.commits import Commit, commits_between, is_ancestor, read_commits
from gitverdict.git.diffs import PathDiff, changed_files, changed_files_of
from gitverdict.git.remotes import default_branch
from gitverdict.git.replays import Replay, replay
from gitverdict.policy.judging import sound_policy
from gitverdict.policy.policy import Policy, Scope
from gitverdict.proof.runs import LONGEST_RUN
from gitverdict.proof.statuses import Allowances
from gitverdict.proof.verify import judge_commits

COMMITS_SEARCHED = 1000
_MOST_COMPARED = 100
_REVIEWED = ("verified", "covered")


def undone_commit(scope: Scope) -> str | None:
    try:
        return next((each.id for each in _undone(scope.change, scope.policy) if _was_verified(scope, each)), None)
    except VerdictError:  # this clone lacks the history, so the change is reviewed like any other
        return None


@lru_cache(maxsize=1)  # every gate asks
def _undone(change: Change, policy: Policy) -> list[Commit]:
    repo, files = change.repo, policy.without_plans(change.files)
    if len(change.commit.parents) != 1 or not files:
        return []
    listing = repo.text("rev-list", "--parents", f"--max-count={COMMITS_SEARCHED}", change.commit.parents[0], "--")
    with_first_parent = "".join(f"{' '.join(ids[:2])}\n" for ids in map(str.split, listing.splitlines()) if ids[1:])
    asked = ("--literal-pathspecs", "diff-tree", "--stdin", "-r", "-s", "--no-renames", "--", files[0].path)
    commits = read_commits(repo, repo.text(*asked, stdin=with_first_parent.encode()).split()[:_MOST_COMPARED])
    parents = read_commits(repo, [commit.parents[0] for commit in commits])
    backwards = {commit: (commit.tree, parent.tree) for commit, parent in zip(commits, parents, strict=True)}
    listings, paths = changed_files_of(repo, list(backwards.values())), {file.path for file in files}
    undoing: dict[Commit, list[PathDiff]] = {}
    for commit, trees in backwards.items():
        own = policy.without_plans(listings[trees])
        if {file.path for file in own} == paths:
            undoing[commit] = own
    if not undoing:
        return []
    sums = LineSums(repo)
    sums.read([change.pairs[0], *(backwards[commit] for commit in undoing)])
    likely = [commit for commit, own in undoing.items() if sums.total(own) == sums.total(files)]
    merges = replay(repo, [Replay(undoing[commit], change.base, change.base) for commit in likely])
    return [
        commit
        for commit, merge in zip(likely, merges, strict=True)
        if merge and merge.is_clean and not policy.without_plans(changed_files(repo, merge.tree, change.tree))
    ]


def _was_verified(scope: Scope, commit: Commit) -> bool:
    """With all that it brought in, if it is a merge. A signer takes only its own word, by today's keys."""
    repo, gate, before = scope.change.repo, scope.gate, commit.parents[0]
    brought = commits_between(repo, before, commit.id)
    judged = list(judge_commits(repo, before, brought, Allowances(signers=scope.policy.signers)))
    if not (all(each.passes for each in judged) and any(each.status in _REVIEWED for each in judged)):
        return False
    if not _follows_accepted_state(scope, commit):
        return False
    is_same_gate = any(each.criteria == gate.criteria for each in sound_policy(repo, before).gates)
    return not gate.signer or (is_same_gate and any(each.gates.get(gate.name) in _REVIEWED for each in judged))


def _follows_accepted_state(scope: Scope, commit: Commit) -> bool:
    """Else an author could add something unseen, have its removal reviewed, and bring it back as a revert."""
    repo, before = scope.change.repo, commit.parents[0]
    accepted = default_branch(repo)
    if not accepted:
        return not scope.policy.takes_detached_verdicts
    if not is_ancestor(repo, commit.id, accepted):
        allow = Allowances(policy_changes=not scope.gate.signer)
        return all(each.passes for each in judge_commits(repo, None, commits_between(repo, accepted, before), allow))
    if not scope.policy.by_branch:
        return True
    # A branch's review does not see what one of its commits adds and a later one removes.
    earlier = commits_between(repo, None, before, LONGEST_RUN, stop_at_clone_depth=True)
    ids = {each.id for each in earlier}
    judged = judge_commits(repo, None, earlier + commits_between(repo, before, accepted), Allowances())
    return not any(each.commit.id in ids and each.run and each.run[1] not in ids for each in judged)
