"""What the rules need to know of a language."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from gitverdict.checks import paths, syntax
from gitverdict.checks.claims import Expectation
from gitverdict.checks.edits import SourceText
from gitverdict.checks.parsing import parse, parse_version
from gitverdict.checks.syntax import Link

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_DEPTH = 200


@dataclass(eq=False, slots=True)
class Function:
    """A function, a method, or a test of any form."""

    source: ParsedFile
    name: str
    scope: tuple[str, ...]  # the classes, modules or suites around it
    node: Node
    body: Node | None
    marks: tuple[Node, ...] = ()  # decorators and attributes, and whatever around it may skip it
    is_test: bool = False  # the runner would find it
    owner: Node | None = None  # its class, trait or impl block

    @property
    def line(self) -> int:
        return syntax.line(self.node.child_by_field_name("name") or self.node)

    @property
    def marks_text(self) -> str:
        return "\n".join(map(syntax.text, self.marks))


class Skip(NamedTuple):
    node: Node
    # inverted: the test now passes by raising, which is honest when the code is meant to raise.
    kind: Literal["skip", "xfail", "focus", "inverted"] = "skip"
    condition: str = ""  # empty: always


class Language:
    """Patterns are regular expressions. A method's default is that the language has no such thing."""

    grammars: ClassVar[Mapping[str, str]]  # by file suffix: "module" or "module:function"
    test_detection: ClassVar[str]  # code that asks whether a test is running
    file_suppression: ClassVar[str]  # a comment or attribute that silences a whole file
    line_suppression: ClassVar[str]  # one that silences every rule on a line or an item
    strictness: ClassVar[str] = ""  # one that turns warnings into errors

    def grammar(self, path: str) -> str:
        return self.grammars[paths.suffix(path)]

    def functions(self, source: ParsedFile) -> Iterator[Function]:
        raise NotImplementedError

    def has_tests(self, source: ParsedFile) -> bool:
        return paths.is_test(source.path)

    def runner_finds(self, path: str) -> bool:
        """Whether the usual runner, as it comes, reads tests from a file of this name."""
        raise NotImplementedError

    def claims(self, node: Node, links: list[Link]) -> list[Expectation]:
        """What this call or statement asserts, if it is an assertion."""
        raise NotImplementedError

    def is_failure(self, node: Node, links: list[Link]) -> bool:
        """Whether this call fails the test outright."""
        raise NotImplementedError

    def skip(self, node: Node, links: list[Link]) -> Skip | None:
        """The skip that this call, statement or mark is."""
        raise NotImplementedError

    def swallower(self, node: Node, links: list[Link]) -> Node | None:
        """What drops the failures within this statement or call, try statements aside."""
        return None

    def exclusions(self, source: ParsedFile, lines: Iterable[int]) -> Iterator[Skip]:
        """Code on these lines that keeps other files' tests from running or from failing."""
        yield from ()

    def test_modules(self, source: ParsedFile) -> dict[str, Node]:
        """The files of tests that run only because this one names them, by their stem."""
        return {}

    def may_be_hollow(self, function: Function) -> bool:
        """Whether the language's own conventions give this function no real body, as for an abstract method."""
        return False

    def serves_tests(self, function: Function) -> bool:
        """Whether this function is test code, though its file is not."""
        return False


class ParsedFile:
    """A version of a file in a language that has a parser."""

    def __init__(self, version: SourceText, language: Language) -> None:
        self.version = version
        self.language = language
        self.path = version.path
        self.data = version.text.encode()

    @cached_property
    def root(self) -> Node:
        grammar = self.language.grammar(self.path)
        return (parse_version(grammar, self.path, self.data) if self.data else parse(grammar, b"")).root_node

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
