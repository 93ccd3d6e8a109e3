"""Syntax trees of a file's versions. Each grammar is loaded when its first file turns up."""

from __future__ import annotations

import importlib
import re
import threading
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from gitverdict.checks import paths, syntax
from gitverdict.checks.edits import SourceText

if TYPE_CHECKING:
    from tree_sitter import Language as Grammar
    from tree_sitter import Node, Tree

    from gitverdict.checks.languages.base import Function, Language

MAX_PARSED_CHARACTERS = 2 * 1024 * 1024
MAX_DEPTH = 200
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


def _parse_version(grammar: str, path: str, data: bytes) -> Tree:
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


class Source:
    """A version of a file in a language that has a parser."""

    def __init__(self, version: SourceText, language: Language) -> None:
        self.version = version
        self.language = language
        self.path = version.path
        self.data = version.text.encode()

    @cached_property
    def root(self) -> Node:
        grammar = self.language.grammar(self.path)
        return (_parse_version(grammar, self.path, self.data) if self.data else parse(grammar, b"")).root_node

    @cached_property
    def functions(self) -> list[Function]:
        return list(self.language.functions(self)) if self.data else []

    @cached_property
    def tests(self) -> list[Function]:
        return [function for function in self.functions if function.is_test] if self.language.has_tests(self) else []

    @cached_property
    def helper_names(self) -> set[str]:
        """The functions that serve this file's tests."""
        others = [function for function in self.functions if not function.is_test]
        return {other.name for other in others if paths.is_test(self.path) or self.language.serves_tests(other)}

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]

    def find(self, pattern: str, lines: Iterable[int]) -> Iterator[tuple[Node, str]]:
        """Each match on these lines, with the smallest node that holds its first character."""
        search = re.compile(pattern.encode()).finditer
        starts = self._line_starts
        for number in lines:
            for match in search(self.data, starts[number - 1], starts[number] - 1):
                if node := self.root.named_descendant_for_byte_range(match.start(), match.start() + 1):
                    yield node, match[0].decode(errors="replace")

    def lineage(self, node: Node) -> list[Node]:
        ancestors = syntax.lineage(self.root, node)
        if len(ancestors) > MAX_DEPTH:
            raise RecursionError
        return ancestors

    def function_at(self, line: int) -> Function | None:
        """The innermost function that holds this line."""
        return self._functions_by_line.get(line)

    @cached_property
    def _functions_by_line(self) -> dict[int, Function]:
        by_line: dict[int, Function] = {}
        for function in sorted(self.functions, key=lambda function: function.node.start_byte):
            by_line.update(dict.fromkeys(syntax.line_range(function.node), function))
        return by_line
