"""The work tree as the commit that `git add -A` would make of it, with the index and the objects left as they are."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from gitverdict.change.source import Source, staged
from gitverdict.git.repo import Repo, quoted_folder
from gitverdict.integrations.agents.project import Project

# Data that nobody has ignored yet must not make every edit slow.
_MAX_FILES = 1000
_MAX_BYTES = 2_000_000
_SETTINGS = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.looseCompression=0")


@contextmanager
def as_commit(project: Project, wanted: Collection[str] = ()) -> Iterator[tuple[Repo, Source]]:
    """With a repository in which that commit's objects exist. No limit leaves out a `wanted` path."""
    repo = project.repo
    with TemporaryDirectory(prefix="gitverdict-") as scratch:
        index = os.path.join(scratch, "index")
        with suppress(FileNotFoundError):
            # With its time, which git compares the files' times with.
            shutil.copy2(os.path.join(project.git_dir, "index"), index)
        places = {"GIT_INDEX_FILE": index, "GIT_OBJECT_DIRECTORY": scratch}
        apart = Repo(
            repo.root, repo.env | places | {"GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted_folder(project.objects_dir)}
        )
        paths = set(apart.fields("ls-files", "-z", "--modified", "--others", "--exclude-standard"))
        facts = {path: _age_and_size(os.path.join(repo.root, path)) for path in paths if not path.endswith("/")}
        newest = sorted((path for path in facts if facts[path][1] <= _MAX_BYTES), key=facts.__getitem__)[:_MAX_FILES]
        if chosen := {*newest, *paths.intersection(wanted)}:
            listing = os.fsencode("".join(f"{path}\0" for path in sorted(chosen)))
            apart.git(*_SETTINGS, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listing)
        yield apart, staged(apart)


def _age_and_size(path: str) -> tuple[float, int]:
    """A deleted file counts as the newest."""
    try:
        facts = os.lstat(path)
    except OSError:
        return float("-inf"), 0
    return -facts.st_mtime, facts.st_size
