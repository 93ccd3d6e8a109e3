"""What an agent's session has been told, so that it is told once."""

import json
import os
import time
from contextlib import suppress

from gitverdict.change.hashing import hash_fields
from gitverdict.system.files import replace_file
from gitverdict.system.folders import own_file

_KEPT_SECONDS = 14 * 24 * 3600


class Told:
    """Marks of findings, by the occasion on which they were told. Losing them costs a repeat and no more."""

    def __init__(self, git_dir: str, session: str) -> None:
        self._folder = own_file(git_dir, "told")
        self._path = os.path.join(self._folder, mark(session))

    def swap(self, occasion: str, marks: list[str]) -> list[str]:
        """Keep these, and return the ones that they replace."""
        told: dict[str, list[str]] = {}
        with suppress(OSError, ValueError), open(self._path, "rb") as file:
            told = json.load(file)
        if (earlier := told.get(occasion, [])) != marks:
            with suppress(OSError):
                replace_file(self._path, json.dumps(told | {occasion: marks}).encode())
        return earlier

    def forget(self) -> None:
        """This session's, since its model starts afresh, and those of sessions long over."""
        with suppress(OSError):
            for entry in list(os.scandir(self._folder)):
                if entry.path == self._path or entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    os.unlink(entry.path)


def mark(*facts: str) -> str:
    return hash_fields(*map(ascii, facts))[:16]
