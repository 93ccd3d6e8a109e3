"""What the rules need to know of a language."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from gitverdict.checks import paths, syntax
from gitverdict.checks.claims import Expectation
from gitverdict.checks.syntax import Link

if TYPE_CHECKING:
    from tree_sitter import Node

    from gitverdict.checks.parsing import Source


@dataclass(eq=False, slots=True)
class Function:
    """A function, a method, or a test of any form."""

    source: Source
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

    def functions(self, source: Source) -> Iterator[Function]:
        raise NotImplementedError

    def has_tests(self, source: Source) -> bool:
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

    def exclusions(self, source: Source, lines: Iterable[int]) -> Iterator[Skip]:
        """Code on these lines that keeps other files' tests from running or from failing."""
        yield from ()

    def test_modules(self, source: Source) -> dict[str, Node]:
        """The files of tests that run only because this one names them, by their stem."""
        return {}

    def may_be_hollow(self, function: Function) -> bool:
        """Whether the language's own conventions give this function no real body, as for an abstract method."""
        return False

    def serves_tests(self, function: Function) -> bool:
        """Whether this function is test code, though its file is not."""
        return False
