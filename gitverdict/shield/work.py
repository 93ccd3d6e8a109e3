"""The work that a repository holds and no other place does."""

from __future__ import annotations

from collections.abc import Iterable

from gitverdict.git.calls import outside_environment
from gitverdict.git.repo import Repo

# Only looking: no lock is taken, and no monitor that a repository's config names is started.
_LOOKING = ("--no-optional-locks", "-c", "core.fsmonitor=false")


class CannotTell(Exception):
    pass


class Lost(dict[str, dict[str, None]]):
    """For each kind of thing, the names of those that would be lost."""

    def add(self, kind: str, name: str) -> None:
        self.setdefault(kind, {})[name] = None

    @classmethod
    def of(cls, kind: str, names: list[str]) -> Lost:
        return cls({kind: dict.fromkeys(names)} if names else {})


def open_repo(folder: str) -> Repo:
    asked = Repo(folder, outside_environment())
    return Repo(asked.text("rev-parse", "--show-toplevel"), asked.env)


def status(repo: Repo, *args: str) -> list[tuple[str, str]]:
    """Git's two letters, and the path from the top."""
    rows = repo.fields(*_LOOKING, "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=none", *args)
    return [(row[:2], row[3:]) for row in rows]


def tracked(repo: Repo, *args: str) -> dict[str, str]:
    """Git's tag for each path from the top. Only of an H does it show the edits: see --assume-unchanged."""
    return {row[2:]: row[0] for row in repo.fields(*_LOOKING, "ls-files", "-v", "-z", "--full-name", *args)}


def stashes(repo: Repo) -> list[str]:
    return repo.text("rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--").split()


def count_unpushed(repo: Repo, lost: Lost, tips: Iterable[str], *kept: str) -> None:
    """The commits of these tips that neither a remote nor anything in `kept` has."""
    for commit in repo.text("rev-list", *tips, "--not", *kept, "--remotes", "--").split():
        lost.add("unpushed commit", commit)
