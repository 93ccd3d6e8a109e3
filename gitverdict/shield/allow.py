"""The rules and paths that the user allows, in their own git config."""

import os
from fnmatch import fnmatchcase

from gitverdict.errors import VerdictError
from gitverdict.git.config import GitConfig
from gitverdict.git.repo import Repo
from gitverdict.settings.table import SHIELD_ALLOW, SHIELD_ALLOW_PATH
from gitverdict.shield.calls import UNKNOWN, Hit

# An included file, or the config of a bare repository inside the work tree, could be a tracked file.
_OWN_SETTINGS = ("-c", "safe.bareRepository=explicit", "config", "-z", "--no-includes", "--list")


def not_allowed(hits: list[Hit]) -> list[Hit]:
    """The gate's own rules cannot be allowed, and a config that git cannot read allows nothing."""
    try:
        settings = GitConfig(Repo().git(*_OWN_SETTINGS))
    except VerdictError:
        return hits
    rules = [rule.lower() for value in SHIELD_ALLOW.read(settings) for rule in value.split()]
    places = SHIELD_ALLOW_PATH.read(settings)

    def is_allowed(hit: Hit) -> bool:
        if any(fnmatchcase(hit.rule, rule) for rule in rules):
            return True
        return bool(hit.paths) and all(any(_is_within(path, place) for place in places) for path in hit.paths)

    return [hit for hit in hits if hit.rule.startswith("gate.") or not is_allowed(hit)]


def _is_within(path: str, place: str) -> bool:
    """As in .gitignore, a bare name counts at any depth below the current folder."""
    if any(mark in path for mark in (UNKNOWN, "..", "{", ":")) or not path.isprintable() or len(path) > 1000:
        return False
    # Links are followed up to the last name, which is removed itself unless a slash follows it.
    folder, name = os.path.split(os.path.expanduser(path))
    parts = os.path.normpath(os.path.join(os.path.realpath(folder), name)).split("/")
    if "/" in place.rstrip("/"):
        wanted = os.path.realpath(os.path.expanduser(place)).split("/")
        return len(parts) >= len(wanted) and all(map(fnmatchcase, parts, wanted))
    here = os.getcwd().rstrip("/").split("/")
    return parts[: len(here)] == here and any(fnmatchcase(part, place.rstrip("/")) for part in parts[len(here) :])
