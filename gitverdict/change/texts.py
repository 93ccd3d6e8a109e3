"""Both sides of each changed file, as every gate reads them."""

import re
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from gitverdict.change.line_search import LineSearch
from gitverdict.change.shown_text import shown_lines
from gitverdict.git.diffs import ABSENT, SUBMODULE, PathDiff
from gitverdict.git.repo import Repo

_BATCH_BYTES = 16_000_000
_LFS_POINTER = re.compile(rb"version \S+\r?\noid sha256:[0-9a-f]{64}\r?\nsize \d+\s*")


@dataclass(frozen=True)
class Version:
    """One side of a file. The default is a file that is not there."""

    mode: str = ""
    id: str = ""
    size: int = 0
    content: bytes = b""
    is_read: bool = True  # if not, it is binary or too large, and `content` is empty

    @cached_property
    def lines(self) -> list[str]:
        return shown_lines(self.content)

    @cached_property
    def search(self) -> LineSearch:
        return LineSearch(self.lines)

    @property
    def line_count(self) -> int:
        return self.content.count(b"\n") + self.lacks_last_newline

    @property
    def lacks_last_newline(self) -> bool:
        return self.content[-1:] not in (b"", b"\n")

    @property
    def in_lfs(self) -> bool:
        return bool(_LFS_POINTER.fullmatch(self.content))


class Hunk(NamedTuple):
    """Old lines replaced by new ones, both counted from 0."""

    old: range
    new: range


@dataclass(frozen=True)
class FileChange:
    path: str
    old_path: str  # differs after a rename
    old: Version
    new: Version
    conflicted: bool = False
    hunks: tuple[Hunk, ...] = ()  # filled in by `with_hunks`
    withheld: str = ""  # why a reviewer is not shown its lines
    summary: tuple[str, ...] = ()  # what stands in for them

    @cached_property
    def added(self) -> set[int]:
        return {index for edit in self.hunks for index in edit.new}

    @cached_property
    def removed(self) -> set[int]:
        return {index for edit in self.hunks for index in edit.old}

    @property
    def unshown(self) -> bool:
        last = self.new if self.new.mode else self.old
        return not last.is_read or last.in_lfs

    @cached_property
    def changed_bytes(self) -> int:
        if self.withheld:
            return sum(map(len, self.summary))
        old, new = self.old.content.split(b"\n"), self.new.content.split(b"\n")
        return sum(
            len(line) + 1
            for edit in self.hunks
            for line in old[edit.old.start : edit.old.stop] + new[edit.new.start : edit.new.stop]
        )


def read_in_batches(repo: Repo, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes]]:
    """Id and content of each blob in order, holding few in memory at once."""
    batch: list[str] = []
    held = 0
    for object_id, size in sizes.items():
        if held + size > _BATCH_BYTES:
            yield from repo.objects.read_many(batch).items()
            batch, held = [], 0
        batch.append(object_id)
        held += size
    yield from repo.objects.read_many(batch).items()


def read_files(
    repo: Repo,
    files: Collection[PathDiff],
    *,
    largest: int = sys.maxsize,
    keep: Callable[[bytes], bool] = lambda _: True,
) -> list[FileChange]:
    """A rename is still a deletion and an addition here. A blob over `largest` is not read."""
    sides = [((file.old_mode, file.old_id), (file.new_mode, file.new_id)) for file in files]
    sizes = repo.objects.sizes(blob for pair in sides for mode, blob in pair if mode not in (ABSENT, SUBMODULE))
    wanted = {blob: size for blob, size in sizes.items() if size <= largest}
    contents = {blob: content for blob, content in read_in_batches(repo, wanted) if keep(content)}

    @cache
    def version(mode: str, blob: str) -> Version:
        if mode == SUBMODULE:
            return Version(mode, blob, content=f"Subproject commit {blob}\n".encode())
        return (
            Version() if mode == ABSENT else Version(mode, blob, sizes[blob], contents.get(blob, b""), blob in contents)
        )

    return [
        FileChange(file.path, file.path, version(*old), version(*new))
        for file, (old, new) in zip(files, sides, strict=True)
    ]
