"""The files of a change as a reviewer is shown them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from threading import Lock

from gitverdict.change.change import Change
from gitverdict.change.hunks import with_hunks
from gitverdict.change.lock_files.summary import is_lock_file, summarise
from gitverdict.change.renames import with_renames
from gitverdict.change.shown_text import is_binary, shown
from gitverdict.change.texts import FileChange, read_files
from gitverdict.git.diffs import PathDiff, is_regular
from gitverdict.models.interface import ModelError

MAX_READ_BYTES = 256_000_000
UNSHOWN = "could not be shown to the reviewer"
SUMMARISED = "a lock file, summarised for the reviewer and not shown"
GENERATED = "marked as generated, so named to the reviewer and not shown"

_reading = Lock()


class TooLarge(ModelError):
    def __init__(self, what: str, limit: int) -> None:
        super().__init__(
            f"{what} is over the {limit // 1_000_000} MB that a model gate takes, so nothing was sent",
            "commit it in smaller steps, or have a maintainer leave generated files out of the gate "
            "with `path = :!PATTERN` in .gitverdict",
        )


def shown_files(change: Change, files: Sequence[PathDiff], generated: frozenset[str]) -> list[FileChange]:
    """By path. Gates that cover the same files share one reading."""
    with _reading:
        return _read(change, tuple(files), generated)


def not_shown(files: Sequence[FileChange]) -> list[str]:
    """For the record."""
    reasons = ((file.path, UNSHOWN if file.unshown else file.withheld) for file in files)
    return [f"{path}: {reason}" for path, reason in reasons if reason]


@lru_cache(maxsize=1)
def _read(change: Change, files: tuple[PathDiff, ...], generated: frozenset[str]) -> list[FileChange]:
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
    paths = {file.path for file in files}
    # What was never shown is new once it moves to a place that is.
    joined = with_renames(marked, {path for path in paths if path not in generated and not is_lock_file(path)})
    abridged = (_abridged(file, file.path in generated) for file in joined)
    return with_hunks(change.repo, sorted(abridged, key=lambda file: file.path))


def _abridged(file: FileChange, is_generated: bool) -> FileChange:
    sides = [side for side in (file.old, file.new) if side.mode]
    if not all(is_regular(side.mode) and side.is_read for side in sides) or file.old.id == file.new.id:
        return file
    if is_lock_file(file.path):
        summary = None if file.conflicted else summarise(file.path, file.old.content, file.new.content)
        return replace(file, withheld=SUMMARISED, summary=tuple(map(shown, summary))) if summary else file
    return replace(file, withheld=GENERATED) if is_generated else file
