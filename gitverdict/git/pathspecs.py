"""Pathspecs. The two commonest kinds are matched here, which saves a git process for each gate."""

import os

from gitverdict.git.diffs import ABSENT, SUBMODULE, PathDiff
from gitverdict.git.repo import Repo
from gitverdict.text import printable

_EXCLUDING = (":!", ":^", ":(exclude)")
_SPECIAL = frozenset("*?[\\")


def is_literal(pathspec: str) -> bool:
    return not pathspec.startswith(":") and _SPECIAL.isdisjoint(pathspec)


def _pattern(pathspec: str) -> str:
    return next((pathspec.removeprefix(magic) for magic in _EXCLUDING if pathspec.startswith(magic)), pathspec)


def is_excluding(pathspec: str) -> bool:
    return not {"exclude", "!", "^"}.isdisjoint(_parse(pathspec)[0])


def _parse(pathspec: str) -> tuple[list[str], str]:
    """Its magic, as words or signs, and its pattern."""
    if pathspec.startswith(":("):
        words, _, pattern = pathspec[2:].partition(")")
        return words.split(","), pattern
    pattern = pathspec[1:].lstrip("/!^") if pathspec.startswith(":") else pathspec
    return list(pathspec[1 : len(pathspec) - len(pattern)]), pattern.removeprefix(":")


def are_simple(pathspecs: tuple[str, ...]) -> bool:
    """Whether each is a plain path or a suffix such as `*.py`, perhaps excluded. Git matches all others."""

    def is_simple(pattern: str) -> bool:
        if pattern.startswith("*"):
            return "/" not in pattern and _SPECIAL.isdisjoint(pattern[1:])
        names = pattern.removesuffix("/").split("/")
        return pattern == "." or (is_literal(pattern) and pattern[:1] not in "!^" and {"", ".", ".."}.isdisjoint(names))

    return all(is_simple(_pattern(pathspec)) for pathspec in pathspecs)


def match_simple(pathspecs: tuple[str, ...], files: list[PathDiff]) -> list[PathDiff]:
    included = [pathspec for pathspec in pathspecs if not pathspec.startswith(":")] or ["."]
    excluded = [_pattern(pathspec) for pathspec in pathspecs if pathspec.startswith(":")]

    def covers(path: str, mode: str) -> bool:
        def matches(pattern: str) -> bool:
            if pattern.endswith("/"):  # to git, a submodule is a folder
                return (f"{path}/" if mode == SUBMODULE else path).startswith(pattern)
            is_suffix = pattern.startswith("*") and path.endswith(pattern[1:])
            return is_suffix or pattern == "." or f"{path}/".startswith(f"{pattern}/")

        return any(map(matches, included)) and not any(map(matches, excluded))

    return [
        file
        for file in files
        if any(covers(file.path, mode) for mode in {file.old_mode, file.new_mode} - {ABSENT} or [ABSENT])
    ]


def reaches_below(pathspec: str, folder: str) -> bool:
    """Whether the pathspec names this path as a folder on its way, as `web/` and `web/*.html` name `web`."""
    from fnmatch import fnmatchcase

    magic, pattern = _parse(pathspec)
    if "icase" in magic:
        pattern, folder = pattern.lower(), folder.lower()
    named = [pattern[:place] for place, sign in enumerate(pattern) if sign == "/" and pattern[:place].strip("*/")]
    if "literal" in magic:
        return folder in named
    named += [each.replace("**/", "") for each in named if "glob" in magic]
    return any(fnmatchcase(folder, each) for each in named)


def typed_paths(repo: Repo, paths: list[str], flag: str = "") -> str:
    """Paths from the top, as arguments to git that work in the folder where the user stands."""
    at_top = os.path.samefile(".", repo.root) and not os.environ.get("GIT_PREFIX")
    pathspecs = (path if at_top and is_literal(path) else f":(top,literal){path}" for path in paths)
    return " ".join(flag + _quoted(pathspec) for pathspec in pathspecs)


def _quoted(word: str) -> str:
    """For a shell, even after what a terminal would obey has been spelled out."""
    import shlex

    if printable(word) == word:
        return shlex.quote(word)
    octal = "".join(f"\\{byte:03o}" for byte in os.fsencode(word))
    return f"\"$(printf '{octal}')\""
