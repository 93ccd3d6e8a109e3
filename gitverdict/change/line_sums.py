"""Numbers by which a change is found again: sums over the lines that it adds and removes.

They ignore context, line numbers and the names of edited files, so they outlast a moving base. They add up over
consecutive commits, so any run of commits has one at no cost. They prove nothing.
"""

import os
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from zlib import crc32

from gitverdict.git.diffs import ABSENT, Pair, PathDiff, bare_hunks
from gitverdict.git.repo import Repo

_MOST_PIECES = 32
_AS_A_PIECE = 1  # so that a change of one hunk is not taken for a larger one that has it
_TREES_AT_ONCE = 1000
_ADDED, _REMOVED = b"+-"


class LineSums:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._trees: set[Pair] = set()
        self._hunks: dict[Pair, list[tuple[int, int]]] = {}  # by blobs: each hunk's size in bytes and its sum

    def read(self, trees: Iterable[Pair]) -> None:
        """Before anything is asked about the files that differ between these."""
        unread = list(set(trees) - self._trees)
        self._trees.update(unread)
        for start in range(0, len(unread), _TREES_AT_ONCE):
            for blobs, hunks in bare_hunks(self._repo, unread[start : start + _TREES_AT_ONCE]).items():
                self._hunks[blobs] = [(sum(map(len, lines)), _sum(lines)) for _, lines in hunks]

    def total(self, files: Sequence[PathDiff]) -> int:
        return sum(_entry_sum(file) + sum(value for _, value in self._hunks_of(file)) for file in files)

    def pieces(self, files: Sequence[PathDiff]) -> list[int]:
        """The sums of each file's largest hunks. They still match when the base has made part of the change itself."""
        by_file = [
            [value for _, value in sorted(self._hunks_of(file), reverse=True)] + [_entry_sum(file)] for file in files
        ]
        distinct = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*by_file))))
        return [value + _AS_A_PIECE for value in distinct][:_MOST_PIECES]

    def _hunks_of(self, file: PathDiff) -> list[tuple[int, int]]:
        none = "0" * len(file.old_id)
        if (file.old_id, file.new_id) in self._hunks or file.old_mode[:2] == file.new_mode[:2]:
            return self._hunks.get((file.old_id, file.new_id), [])
        # Git shows a file that became a link as a deletion and an addition.
        return self._hunks.get((file.old_id, none), []) + self._hunks.get((none, file.new_id), [])


def _sum(lines: list[bytes]) -> int:
    total = 0
    for line in lines:
        if line[0] == _ADDED:
            total += crc32(line[1:], 1)
        elif line[0] == _REMOVED:
            total -= crc32(line[1:], 1)
    return total


def _entry_sum(file: PathDiff) -> int:
    """For a file that comes, goes or changes its mode."""
    if file.old_mode == file.new_mode:
        return 0
    old, new = (
        0 if mode == ABSENT else crc32(mode.encode(), 2) + crc32(os.fsencode(file.path), 3)
        for mode in (file.old_mode, file.new_mode)
    )
    return new - old
