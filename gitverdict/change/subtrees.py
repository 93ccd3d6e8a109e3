"""Merges made by `git subtree add --squash` and `git subtree pull --squash`.

Their second parent holds another project's files at its top, with no policy, so it can never be attested. Such a merge
is instead reviewed for all that it brings to its first parent.
"""

from gitverdict.git.commits import Commit, read_commits
from gitverdict.git.diffs import changed_files
from gitverdict.git.repo import Repo
from gitverdict.git.trailers import read_trailers
from gitverdict.git.trees import Entry, empty_tree, list_files

KEY = "git-subtree-dir"


def _folder(squash: Commit) -> str:
    return dict(read_trailers(squash.message)).get(KEY, "").strip("/")


def is_squashed_subtree(repo: Repo, commit: Commit) -> bool:
    """It must share no history with the project, or its merge could drop the project's own work unseen."""
    if not _folder(commit) or len(commit.parents) > 1:
        return False
    return not repo.git("rev-list", "-1", "--invert-grep", "--fixed-strings", f"--grep={KEY}: ", commit.id, "--")


def brought_in(repo: Repo, commits: list[Commit]) -> set[str]:
    """The squashed commits among these whose every file a merge among these shows to the gates."""
    squashes = {commit.id: commit for commit in commits if KEY in commit.message}
    merges = (commit for commit in commits if len(commit.parents) == 2 and commit.parents[1] in squashes)
    return {
        squash.id
        for merge in merges
        if is_squashed_subtree(repo, squash := squashes[merge.parents[1]]) and _is_whole(repo, merge, squash)
    }


def _is_whole(repo: Repo, merge: Commit, squash: Commit) -> bool:
    """Each file arrives as it is, unless the project had patched its copy."""
    folder = _folder(squash)
    last = read_commits(repo, squash.parents)
    before, after = (list_files(repo, tree, folder) for tree in (merge.parents[0], merge.tree))
    for file in changed_files(repo, last[0].tree if last else empty_tree(repo), squash.tree):
        place = f"{folder}/{file.path}"
        old, new = (
            Entry(*side) if int(side[0]) else None
            for side in ((file.old_mode, file.old_id), (file.new_mode, file.new_id))
        )
        if after.get(place) != new and not (old and before.get(place) != old):
            return False
    return True
