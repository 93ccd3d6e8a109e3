"""Pathspecs. The two commonest kinds are matched here, which saves a git process for each gate."""

import os

from gitverdict.git.diffs import FileChange
from gitverdict.git.repo import Repo

_EXCLUDING = (":!", ":^", ":(exclude)")
_SPECIAL = frozenset("*?[\\")


def is_literal(pathspec: str) -> bool:
    return not pathspec.startswith(":") and _SPECIAL.isdisjoint(pathspec)


def _pattern(pathspec: str) -> str:
    return next((pathspec.removeprefix(magic) for magic in _EXCLUDING if pathspec.startswith(magic)), pathspec)


def are_simple(pathspecs: tuple[str, ...]) -> bool:
    """Whether each is a plain path or a suffix such as `*.py`, perhaps excluded. Git matches all others."""

    def is_simple(pattern: str) -> bool:
        if pattern.startswith("*"):
            return "/" not in pattern and _SPECIAL.isdisjoint(pattern[1:])
        return pattern == "." or (
            is_literal(pattern) and pattern[:1] not in "!^" and {"", ".", ".."}.isdisjoint(pattern.split("/"))
        )

    return all(is_simple(_pattern(pathspec)) for pathspec in pathspecs)


def match_simple(pathspecs: tuple[str, ...], files: list[FileChange]) -> list[FileChange]:
    def matches(pattern: str, path: str) -> bool:
        is_suffix = pattern.startswith("*") and path.endswith(pattern[1:])
        return is_suffix or pattern == "." or f"{path}/".startswith(f"{pattern}/")

    included = [pathspec for pathspec in pathspecs if not pathspec.startswith(":")] or ["."]
    excluded = [_pattern(pathspec) for pathspec in pathspecs if pathspec.startswith(":")]
    return [
        file
        for file in files
        if any(matches(pattern, file.path) for pattern in included)
        and not any(matches(pattern, file.path) for pattern in excluded)
    ]


def typed_paths(repo: Repo, paths: list[str]) -> str:
    """Paths from the top, as arguments to git that work in the folder where the user stands."""
    import shlex

    at_top = os.path.samefile(".", repo.root) and not os.environ.get("GIT_PREFIX")
    return shlex.join(path if at_top and is_literal(path) else f":(top,literal){path}" for path in paths)
