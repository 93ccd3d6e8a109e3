"""A file's suites, tests and functions. A body is read only when a rule asks for it, which is when it changed."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from gitverdict.checks import paths
from gitverdict.checks.edits import SourceText
from gitverdict.checks.facts.parsing import parse_version
from gitverdict.checks.facts.statements import (
    MAX_DEPTH,
    Comment,
    Statement,
    TooDeep,
    read_statements,
    text_of,
    unchained,
)
from gitverdict.checks.languages import Language

if TYPE_CHECKING:
    from tree_sitter import Node

_HEADER_BYTES = 400
_RARE = 3
_TITLE = re.compile(r"""(["'`])((?:\\.|(?!\1).)*)\1""")
_NAMING_FIELDS = ("name", "key", "left", "property", "declarator", "type")


class Unit:
    """`kind` is file, suite (also a class or a module), test or function."""

    def __init__(self, outline: Outline, parent: Unit | None, kind: str, name: str, nodes: list[Node], at: int) -> None:
        self.outline, self.language = outline, outline.language
        self.parent, self.kind, self.name = parent, kind, name
        self.nodes = nodes  # with the marks ahead of it
        self.node = nodes[at]
        self.key: tuple[str, ...] = (*parent.key, name) if parent else ()

    @property
    def file(self) -> SourceText:
        return self.outline.file

    @property
    def data(self) -> bytes:
        return self.outline.data[self.nodes[0].start_byte : self.nodes[-1].end_byte]

    @cached_property
    def span(self) -> range:
        return range(self.nodes[0].start_point[0] + 1, self.nodes[-1].end_point[0] + 2)

    @property
    def line(self) -> int:
        return (self.node.child_by_field_name("name") or self.node).start_point[0] + 1

    @cached_property
    def header(self) -> str:
        """Its text up to its body."""
        body = self.outline.body_of(self.node)
        end = body.start_byte if body else min(self.node.end_byte, self.node.start_byte + _HEADER_BYTES)
        text = self.outline.data[self.nodes[0].start_byte : end].decode("utf-8", "replace")
        return re.sub(r"(?m)^\s*(?://|#(?!\[)).*", "", text) if "\n" in text else text

    @cached_property
    def for_tests(self) -> bool:
        """A test, or code that only tests use."""
        if self.parent is None:
            return self.outline.is_for_tests
        return self.parent.for_tests or self.kind == "test" or self.language.finds("test_code", self.header)

    @cached_property
    def children(self) -> list[Unit]:
        if self.kind == "test" or (self.kind == "function" and self.for_tests and not self._declares_tests()):
            return []
        return list(self.outline.units_in(self.node, self, len(self.key)))

    def _declares_tests(self) -> bool:
        lines = self.data.decode("utf-8", "replace").split("\n")[1:]
        return any(map(self.language.pattern("test_call").match, map(str.lstrip, lines)))

    def below(self) -> Iterator[Unit]:
        """Its members and theirs, but nothing within a function."""
        for child in self.children:
            yield child
            if child.kind == "suite":
                yield from child.below()

    def around(self) -> Iterator[Unit]:
        if self.parent:
            yield self.parent
            yield from self.parent.around()

    @cached_property
    def body(self) -> Statement:
        """A suite's or a file's leaves out its members."""
        members = self.children if self.kind in ("file", "suite") else ()
        return read_statements(self.nodes, self.language, {node.id for unit in members for node in unit.nodes})

    @property
    def statements(self) -> list[Statement]:
        return self.body.inside

    @cached_property
    def step_tokens(self) -> list[str]:
        """Without its header and its marks."""
        return [token for statement in self.statements if statement.kind != "mark" for token in statement.own]

    def telling(self, tokens: Iterable[str]) -> set[str]:
        """Those that few other tests of its file use."""
        own = Counter(self.body.tokens)
        return {token for token in tokens if self.file.token_counts[token] - own[token] <= _RARE}

    @property
    def comments(self) -> list[Comment]:
        return [comment for statement in (self.body, *self.statements) for comment in statement.comments]


class Outline:
    def __init__(self, file: SourceText, language: Language) -> None:
        self.file, self.language = file, language
        self.is_collected = language.finds("test_file", file.path)
        self.is_for_tests = self.is_collected or paths.is_test_support(file.path)

    @cached_property
    def data(self) -> bytes:
        return self.file.text.encode()

    @cached_property
    def tree(self) -> Node:
        return parse_version(self.language.grammar, self.file.path, self.data).root_node

    @cached_property
    def root(self) -> Unit:
        return Unit(self, None, "file", "", [self.tree], 0)

    @cached_property
    def functions(self) -> dict[str, Unit]:
        return {unit.name: unit for unit in self.root.below() if unit.kind != "suite"}

    @cached_property
    def aliases(self) -> dict[str, str]:
        """What the names stand for that the file gives to a skip."""
        lines = [line for line in self.file.lines if "kip" in line or "xfail" in line]
        found = filter(None, map(self.language.pattern("alias").search, lines))
        return {match["name"]: match["meaning"].replace(" ", "") for match in found}

    def first_unparsed(self, lines: list[int]) -> int:
        """The first of these lines within a stretch that the grammar could make nothing of."""
        pending = [self.tree] if self.tree.has_error else []
        for node in pending:
            if not node.is_error:
                pending += [child for child in node.children if child.has_error]
            elif node.end_point[0] > node.start_point[0] or node.parent == self.tree:
                for child in node.children:
                    at = bisect_left(lines, child.start_point[0] + 1)
                    if not child.child_count and lines[at : at + 1] == [child.start_point[0] + 1]:
                        return lines[at]
        return 0

    def kind_at(self, line: int, text: str) -> tuple[str, int]:
        """Whether this text on this line is in a string, a comment or neither (""), and the line where that starts."""
        column = max(0, self._raw_lines[line - 1].find(text.encode()))
        node = self.tree.descendant_for_point_range((line - 1, column), (line - 1, column + 1))
        for _ in range(3):  # past a string's content and its escapes
            if node and (kind := self.language.kinds.get(node.type)) in ("string", "comment"):
                return kind, node.start_point[0] + 1
            node = node.parent if node else None
        return "", line

    @cached_property
    def _raw_lines(self) -> list[bytes]:
        return self.data.split(b"\n")

    def body_of(self, node: Node) -> Node | None:
        kinds = self.language.kinds
        return node.child_by_field_name("body") or next(
            (n for n in node.children if kinds.get(n.type) == "block"), None
        )

    def units_in(self, node: Node, parent: Unit, depth: int) -> Iterator[Unit]:
        if depth > MAX_DEPTH // 2:
            raise TooDeep
        kinds, children = self.language.kinds, node.named_children
        if node.type not in kinds and children and node.type in (children[0].type, children[-1].type):
            children = [each for each in unchained(node, lambda child: child.type == node.type) if each.is_named]
        marks: list[Node] = []
        taken = None
        for at, child in enumerate(children):
            kind = kinds.get(child.type)
            if kind == "mark" or (kind == "comment" and (marks or self.language.finds("doc_mark", text_of(child)))):
                marks += [child] if not self.data.startswith(b"#!", child.start_byte) else []
                continue
            inner = child.named_child(0) if parent.for_tests and not kind and child.named_child_count == 1 else None
            if inner and kinds.get(inner.type) == "call" and inner.start_byte == child.start_byte:
                child, kind = inner, "call"
            unit = self._unit(child, kind, marks, parent) if child is not taken else None
            marks = []
            if unit:
                after = children[at + 1] if at + 1 < len(children) else None
                if after and unit.kind == "test" and kinds.get(after.type) == "block":  # a macro, and then its body
                    unit.nodes.append(taken := after)
                yield unit
            elif kind not in ("string", "comment") and child is not taken and child.descendant_count > 4:
                yield from self.units_in(child, parent, depth + 1)

    def _unit(self, node: Node, kind: str | None, marks: list[Node], parent: Unit) -> Unit | None:
        if kind in ("function", "class") and (name := self._name(node)):
            unit = Unit(self, parent, "suite" if kind == "class" else kind, name, [*marks, node], len(marks))
            if kind == "function" and parent.kind != "function" and self._is_test(unit):
                unit.kind = "test"
            return unit
        if kind == "call" and parent.for_tests:
            head = self.data[node.start_byte : min(node.end_byte, node.start_byte + _HEADER_BYTES)]
            text = head.decode("utf-8", "replace")
            for opens in ("suite", "test"):
                if self.language.pattern(f"{opens}_call").match(text):
                    arguments = node.child_by_field_name("arguments")
                    text = text_of(arguments)[:_HEADER_BYTES] if arguments else text.partition("\n")[0]
                    text = text if arguments else re.sub(r"^(\w+) *\{.*", r"\1", text)  # it has no title
                    title = _TITLE.search(text.partition("{\n")[0])
                    return Unit(self, parent, opens, title[2] if title else text.partition("\n")[0], [node], 0)
        return None

    def _is_test(self, unit: Unit) -> bool:
        finds = self.language.finds
        return finds("marked_test", unit.header) or (self.is_collected and finds("named_test", unit.header))

    def _name(self, node: Node) -> str:
        """Its own, or that of the variable or key which a function is given to."""
        if declarator := node.child_by_field_name("declarator"):
            text = text_of(declarator)
            is_macro = node.child_by_field_name("type") is None and text[:4].isupper()
            return text if is_macro else text.partition("(")[0].rpartition("::")[2].strip("*& \n")
        if name := node.child_by_field_name("name") or node.child_by_field_name("type"):
            return text_of(name).strip("`")
        parent = node.parent
        if parent and node in map(parent.child_by_field_name, ("value", "right", "computed_value")):
            holder = next(filter(None, map(parent.child_by_field_name, _NAMING_FIELDS)), None)
            return text_of(holder).rpartition(".")[2] if holder else ""
        return ""
