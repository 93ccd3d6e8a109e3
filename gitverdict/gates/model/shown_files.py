"""The files of a change as a reviewer is shown them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from threading import Lock

from gitverdict.change.change import Change
from gitverdict.change.hunks import with_hunks
from gitverdict.change.renames import with_renames
from gitverdict.change.shown_text import is_binary
from gitverdict.change.texts import FileChange, read_files
from gitverdict.git.diffs import PathDiff
from gitverdict.models.interface import ModelError

MAX_READ_BYTES = 256_000_000

_reading = Lock()


class TooLarge(ModelError):
    def __init__(self, what: str, limit: int) -> None:
        super().__init__(
            f"{what} is over the {limit // 1_000_000} MB that a model gate takes, so nothing was sent",
            "commit it in smaller steps, or have a maintainer leave generated files out of the gate "
            "with `path = :!PATTERN` in .gitverdict",
        )


def shown_files(change: Change, files: Sequence[PathDiff]) -> list[FileChange]:
    """By path. Gates that cover the same files share one reading."""
    with _reading:
        return _read(change, tuple(files))


@lru_cache(maxsize=1)
def _read(change: Change, files: tuple[PathDiff, ...]) -> list[FileChange]:
    held = 0

    def is_text(content: bytes) -> bool:
        nonlocal held
        if is_binary(content):
            return False
        if (held := held + len(content)) > MAX_READ_BYTES:
            raise TooLarge("the whole text of the changed files", MAX_READ_BYTES)
        return True

    texts = read_files(change.repo, change.against_base(files), keep=is_text)
    marked = [replace(text, conflicted=bool(file.stages)) for text, file in zip(texts, files, strict=True)]
    joined = with_renames(marked, {file.path for file in files})
    return with_hunks(change.repo, sorted(joined, key=lambda file: file.path))
