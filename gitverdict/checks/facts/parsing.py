"""Syntax trees of a file's versions. Each grammar is loaded when its first file turns up."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language as Grammar
    from tree_sitter import Tree

MAX_PARSED_CHARACTERS = 2 * 1024 * 1024
# The last tree of each recent path. Its next version reuses every node that the edit left alone.
_KEPT_BYTES = 4 * 1024 * 1024
_recent: dict[str, tuple[bytes, Tree]] = {}
_recent_lock = threading.Lock()


@cache
def _grammar(name: str) -> Grammar:
    from tree_sitter import Language as Grammar

    module, _, function = name.partition(":")
    return Grammar(getattr(importlib.import_module(module), function or "language")())


def parse(grammar: str, data: bytes) -> Tree:
    from tree_sitter import Parser

    return Parser(_grammar(grammar)).parse(data)


def parse_version(grammar: str, path: str, data: bytes) -> Tree:
    from tree_sitter import Parser

    with _recent_lock:
        earlier = _recent.pop(path, None)
    if earlier and earlier[0] == data:
        tree = earlier[1]
    elif earlier:
        tree = Parser(_grammar(grammar)).parse(data, _edited(*earlier, data))
        if tree.root_node.has_error:  # recovery must not depend on what was parsed before
            tree = parse(grammar, data)
    else:
        tree = parse(grammar, data)
    if not tree.root_node.has_error:
        with _recent_lock:
            _recent[path] = (data, tree.copy())
            while len(_recent) > 256 or sum(len(kept) for kept, _ in _recent.values()) > _KEPT_BYTES:
                del _recent[next(iter(_recent))]
    return tree


def _edited(old: bytes, tree: Tree, new: bytes) -> Tree:
    """A copy of the old tree that is told where the text differs."""

    def point(data: bytes, offset: int) -> tuple[int, int]:
        return data.count(b"\n", 0, offset), offset - data.rfind(b"\n", 0, offset) - 1

    copy = tree.copy()
    for start, removed, added in _stretches(old, new, 0, 5):
        row, column = point(old, start)
        ends = [
            (row + rows, last + (0 if rows else column))
            for rows, last in (point(removed, len(removed)), point(added, len(added)))
        ]
        copy.edit(start, start + len(removed), start + len(added), (row, column), ends[0], ends[1])
    return copy


def _stretches(old: bytes, new: bytes, offset: int, splits: int) -> Iterator[tuple[int, bytes, bytes]]:
    """Runs of whole lines that hold every difference, the last one first: where, the old text and the new."""
    start = old.rfind(b"\n", 0, _shared_length(old, new)) + 1
    tail = _shared_length(old[start:][::-1], new[start:][::-1])
    tail = len(old) - (old.find(b"\n", len(old) - tail) + 1 or len(old))
    old, new, offset = old[start : len(old) - tail], new[start : len(new) - tail], offset + start
    middle = old.find(b"\n", len(old) // 2)
    match = new.find(old[middle : middle + 300]) if splits and len(old) > 2000 and middle > 0 else -1
    if match >= 0:
        yield from _stretches(old[middle + 1 :], new[match + 1 :], offset + middle + 1, splits - 1)
        yield from _stretches(old[: middle + 1], new[: match + 1], offset, splits - 1)
    elif old != new:
        yield offset, old, new


def _shared_length(first: bytes, second: bytes) -> int:
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if first[low:middle] == second[low:middle] else (low, middle - 1)
    return low
