"""Committing some of what is staged, as `git commit PATH` does."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gitverdict.change.staged import Staged
from gitverdict.errors import VerdictError
from gitverdict.git.diffs import changed_files
from gitverdict.git.index import set_entries
from gitverdict.git.repo import Repo


def staged_paths(repo: Repo, pathspecs: Sequence[str]) -> list[str]:
    """The staged files that the pathspecs name, from where the user stands."""
    if repo.resolve("MERGE_HEAD") or not repo.resolve("HEAD"):
        raise VerdictError("a merge or a first commit cannot be made in parts", "run it again without --only")
    is_inside = os.path.commonpath([os.getcwd(), repo.root]) == repo.root
    options = ("--cached", "--name-only", "-z", "--no-renames", "--ignore-submodules=none")
    return Repo(os.getcwd() if is_inside else repo.root, repo.env).fields(
        "diff-index", *options, "HEAD", "--", *pathspecs
    )


@contextmanager
def limited_to(repo: Repo, paths: list[str] | None) -> Iterator[Repo]:
    """The repository with an index in which only these paths are staged. What a hook stages there is kept."""
    whole = None if paths is None else Staged(repo)
    if not (whole and whole.head):
        yield repo
        return
    with tempfile.TemporaryDirectory(prefix="gitverdict-index-") as folder:
        index = shutil.copy2(repo.git_path("index"), folder)
        part = Repo(repo.root, repo.env | {"GIT_INDEX_FILE": index})
        wanted = set(paths or ())
        others = (file for file in changed_files(repo, whole.head.tree, whole.tree) if file.path not in wanted)
        set_entries(part, [(file.path, file.old_mode, file.old_id) for file in others])
        before = part.text("write-tree")
        try:
            yield part
        finally:
            if restaged := changed_files(repo, before, part.text("write-tree")):
                set_entries(repo, [(file.path, file.new_mode, file.new_id) for file in restaged])


def staged_part(repo: Repo, paths: list[str] | None, staged: Staged) -> Staged:
    if paths is None:
        return staged
    with limited_to(repo, paths) as part:
        return Staged(part)
