"""Whether a change exactly undoes a verified commit. Git's merge decides; no message is believed."""

from functools import lru_cache

from gitverdict.change.change import Change
from gitverdict.change.line_sums import LineSums
from gitverdict.errors import VerdictError
from gitverdict.git.commits import Commit, read_commits
from gitverdict.git.diffs import PathDiff, changed_files, changed_files_of
from gitverdict.git.replays import Replay, replay
from gitverdict.policy.policy import Policy, Scope

COMMITS_SEARCHED = 1000
_MOST_COMPARED = 100


def undone_commit(scope: Scope) -> str | None:
    try:
        if not (undone := _undone(scope.change, scope.policy)):
            return None
        from gitverdict.gates.undoable import was_verified  # too slow to import after every edit of an agent

        return next((each.id for each in undone if was_verified(scope, each)), None)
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
