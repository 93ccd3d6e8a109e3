"""Everything that a model was told, looked at and said. It is too large for the notes, so it stays in this clone."""

import os
import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count

from gitverdict.models.interface import Answer, Backend, Request, Shape
from gitverdict.models.keys import without_model_keys
from gitverdict.secrets import redact
from gitverdict.system.folders import own_file
from gitverdict.text import printable

KEPT_FILES = 200
MAX_CHARACTERS = 8_000_000


def transcript_file(git_dir: str, name: str) -> str | None:
    """If it is here. The name comes from a record, which anyone may have written."""
    path = own_file(git_dir, f"transcripts/{name}.log")
    return path if name.isalnum() and os.path.isfile(path) else None


class Transcribed:
    """A backend whose calls go into one new file as they happen, so that one which fails leaves its story too."""

    def __init__(self, backend: Backend, git_dir: str) -> None:
        self.name, self.model_for = backend.name, backend.model_for
        self.transcript = os.urandom(8).hex()
        self._backend = backend
        self._path = own_file(git_dir, f"transcripts/{self.transcript}.log")
        self._calls = count(1)
        self._room = MAX_CHARACTERS
        self._writing = threading.Lock()

    def ask(self, request: Request[Shape]) -> Answer[Shape]:
        return self._backend.ask(replace(request, note=partial(self._note, f"{request.purpose} {next(self._calls)}")))

    def _note(self, call: str, kind: str, text: str) -> None:
        with self._writing, suppress(OSError):  # a review is worth more than its transcript
            if not text.strip() or self._room <= 0:
                return
            if self._room == MAX_CHARACTERS:
                _make_room(os.path.dirname(self._path))
            entry = f"===== {call}: {kind}\n{printable(redact(without_model_keys(text))).rstrip()}\n\n"
            ending = "\n===== the rest is not kept\n" * (len(entry) >= self._room)
            with open(self._path, "a", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
                file.write(entry[: self._room] + ending)
            self._room -= len(entry)


def _make_room(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    with suppress(FileNotFoundError):  # another review is doing the same
        for old in sorted(os.scandir(folder), key=lambda file: -file.stat().st_mtime)[KEPT_FILES - 1 :]:
            os.unlink(old)
