"""Committing some of what is staged, as `git commit PATH` does."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.store import AttemptStore
from gitverdict.change.source import Source, staged
from gitverdict.errors import VerdictError
from gitverdict.git.calls import Git
from gitverdict.git.diffs import changed_files
from gitverdict.git.index import set_entries, staged_paths
from gitverdict.git.repo import Repo


def named_paths(repo: Repo, pathspecs: Sequence[str]) -> list[str]:
    """The staged files that the pathspecs name, from where the user stands."""
    if repo.resolve("MERGE_HEAD") or not repo.resolve("HEAD"):
        raise VerdictError("a merge or a first commit cannot be made in parts", "run it again without --only")
    is_inside = os.path.commonpath([os.getcwd(), repo.root]) == repo.root
    return staged_paths(Git(os.getcwd() if is_inside else repo.root, repo.env), "HEAD", *pathspecs)


@contextmanager
def limited_to(repo: Repo, paths: list[str] | None) -> Iterator[Repo]:
    """The repository with an index in which only these paths are staged. What a hook stages there is kept."""
    whole = None if paths is None else staged(repo)
    if not (whole and whole.head):
        yield repo
        return
    import shutil
    import tempfile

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


def pending(store: AttemptStore) -> tuple[Source, Attempt]:
    """The attempt on HEAD, and the commit that it would make from the index as it is now."""
    source = staged(store.repo)
    attempt = store.load(source.head_id)
    if attempt.only is not None:
        with limited_to(store.repo, attempt.only) as part:
            source = staged(part)
    return source.amending(attempt.amend and not source.is_merging), attempt
