"""A stretch of a syntax tree as nested statements, which is all that the rules know of syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from gitverdict.checks.facts.tokens import CLOSERS, Tokens, bare, is_name, outermost, spell, split
from gitverdict.checks.languages import Language

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_DEPTH = 200
_STRUCTURES = frozenset({"branch", "loop", "try", "handler", "case", "switch", "mark"})
_BODY_FIELDS = ("body", "consequence", "alternative")
_BODY_FOLLOWS = {"case": (":", "->", "=>", "switch_label"), "branch": (")", "\n")}
_LAYOUT = frozenset({"{", "}", "end", "then", "do", ":", "else", "#endif"})
_CONDITION_WORDS = ("if", "elif", "elsif", "elseif", "unless", "guard", "while", "until", "#if", "#ifdef", "#ifndef")
_QUOTES = re.compile(r"""[\w@$#]{0,3}("{3}|'{3}|["'`])(.*)\1#*""", re.DOTALL)
# Patterns read this much of a statement, so that their time does not grow with a table's length.
_SPELLED = 300


class TooDeep(Exception):
    pass


class Comment(NamedTuple):
    line: int
    text: str


class Statement:
    """`kind` is root, plain, else, or one of the structures. A block's statements are its children."""

    def __init__(self, kind: str, parent: Statement | None, line: int, last_line: int, row: list[str]) -> None:
        self.kind = kind
        self.parent = parent
        self.line, self.last_line = line, last_line
        self.children: list[Statement] = []
        self.comments: list[Comment] = []
        self.own: list[str] = []  # without its children's tokens
        self.lines: list[int] = []  # of each of those
        self.has_function = False  # its children are those of a closure, and `return` leaves only that
        self.start = self.end = len(row)
        self._row = row
        if parent:
            parent.children.append(self)

    @property
    def tokens(self) -> Tokens:
        return self._row[self.start : self.end]

    @cached_property
    def text(self) -> str:
        return spell(self.own)

    @cached_property
    def code(self) -> str:
        """What patterns are matched on: a word in a string is not code."""
        return spell(self.own[:_SPELLED], strings=False)

    @cached_property
    def whole(self) -> str:
        """Its code with that of its blocks, without the middle of a long one."""
        if not self.children:
            return self.code
        head_end = min(self.end, self.start + _SPELLED)
        return spell(
            [*self._row[self.start : head_end], *self._row[max(head_end, self.end - _SPELLED) : self.end]], False
        )

    @cached_property
    def inside(self) -> list[Statement]:
        return [each for child in self.children for each in (child, *child.inside)]

    @property
    def steps(self) -> list[Statement]:
        """What runs when it is entered."""
        return [child for child in self.children if child.kind not in ("else", "mark", "handler")]

    def around(self) -> Iterator[Statement]:
        outer = self.parent
        while outer:
            yield outer
            outer = outer.parent

    @property
    def covered(self) -> list[Statement]:
        """Of a handler: the statements whose errors it gets."""
        return [inner for step in (self.parent.steps if self.parent else []) for inner in (step, *step.inside)]

    @property
    def place(self) -> str:
        """What a block is known by in both versions."""
        if self.kind in ("handler", "root"):
            return self.kind
        return f"{self.kind} {self.parent.text if self.kind == 'else' and self.parent else self.text}"

    @cached_property
    def condition(self) -> Tokens:
        """Under which its steps run."""
        if self.kind == "else" and self.parent:
            return ["!", "(", *self.parent.condition, ")"]
        own: Tokens = self.own
        if not own or own[0] not in _CONDITION_WORDS:
            return own
        test = bare((split(own[1:], (";",)) or [[]])[-1])
        return ["!", "(", *test, ")"] if own[0] in ("unless", "until", "#ifndef") else test

    @property
    def guards(self) -> list[Statement]:
        """The branches and cases that it stands in, the nearest first."""
        path = [self, *self.around()]
        return [
            outer
            for inner, outer in pairwise(path)
            if outer.kind in ("branch", "else", "case") and inner.kind != "else"
        ]

    @cached_property
    def assignment(self) -> tuple[list[str], Tokens]:
        """The names that it sets, and what to."""
        at = next((at for at, token in outermost(self.own) if token == "="), None)
        if at is None or self.kind not in ("plain", "branch"):
            return [], []
        targets = (split(part, (":",))[:1] for part in split(bare(self.own[:at])))
        found = [[token for token in target[0] if is_name(token)][-1:] for target in targets if target]
        return [name for each in found for name in each], self.own[at + 1 :]


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def unchained(node: Node, is_a_link: Callable[[Node], bool]) -> Iterator[Node]:
    """Its children, with those of a first or last one in its place. `a + b + c` is long, and not deep."""
    pending = [(node, True)]
    while pending:
        each, opens = pending.pop()
        if opens:
            ends = (0, each.child_count - 1)
            pending += [
                (child, at in ends and child.child_count > 0 and is_a_link(child))
                for at, child in enumerate(each.children)
            ][::-1]
        else:
            yield each


def read_statements(nodes: Sequence[Node], language: Language, holes: Container[int] = ()) -> Statement:
    """The nodes as one root statement. `holes` are the ids of nodes to leave out."""
    reader = _Reader(language, holes)
    root = Statement("root", None, nodes[0].start_point[0] + 1, nodes[-1].end_point[0] + 1, reader.row)
    for node in nodes:
        reader.read(node, root, False, 0)
    root.end = len(reader.row)
    return root


class _Reader:
    def __init__(self, language: Language, holes: Container[int]) -> None:
        self._kinds, self._spellings, self._holes = language.kinds, language.spellings, holes
        self.row: list[str] = []

    def read(self, node: Node, holder: Statement, is_step: bool, depth: int) -> None:
        kind = self._kinds.get(node.type, "")
        if depth > MAX_DEPTH:
            raise TooDeep
        if kind == "comment":
            holder.comments.append(Comment(node.start_point[0] + 1, text_of(node)))
        elif self._holes and node.id in self._holes:
            return
        elif not node.is_named or not (is_step or kind or node.child_count):
            self._add(node, holder, kind)
        elif kind in _STRUCTURES or (is_step and kind not in ("block", "else") and not self._only_wraps(node)):
            statement = self._open(kind if kind in _STRUCTURES else "plain", node, holder)
            self._fill(node, statement, kind, depth)
            statement.end = len(self.row)
            if statement.start == statement.end and not statement.children:
                holder.children.pop()
                holder.comments += statement.comments
        else:
            self._fill(node, holder, kind, depth)

    def _only_wraps(self, node: Node) -> bool:
        inner = node.child(0) if node.named_child_count == 1 else None
        return node.is_error or (inner is not None and self._kinds.get(inner.type) in _STRUCTURES)

    def _open(self, kind: str, node: Node, holder: Statement) -> Statement:
        return Statement(kind, holder, node.start_point[0] + 1, node.end_point[0] + 1, self.row)

    def _fill(self, node: Node, holder: Statement, kind: str, depth: int) -> None:
        if kind in ("string", "word") or not node.child_count:
            if kind != "block":
                self._add(node, holder, kind)
        elif node.is_error:
            self._fill_by_lines(node, holder, depth)
        elif kind in ("", "call", "mark", "class"):
            for child in unchained(node, self._is_a_link):
                self.read(child, holder, False, depth + 1)
        else:
            self._fill_structure(node, holder, kind, depth)

    def _is_a_link(self, node: Node) -> bool:
        is_plain = node.is_named and not node.is_error and self._kinds.get(node.type, "call") == "call"
        return is_plain and node.id not in self._holes

    def _fill_structure(self, node: Node, holder: Statement, kind: str, depth: int) -> None:
        holder.has_function |= kind in ("function", "closure")
        target, in_body = holder, kind in ("block", "else", "closure")
        for at, child in enumerate(node.children):
            field, sign = node.field_name_for_child(at), child.type
            if kind == "branch" and target is holder and (field == "alternative" or sign == "else"):
                target, in_body = self._open("else", child, holder), True
                target.last_line = holder.last_line
            if sign not in _LAYOUT or child.child_count:
                is_step = in_body or (field in _BODY_FIELDS and (kind != "function" or holder.kind == "root"))
                self.read(child, target, is_step and field != "condition" and "parameter" not in sign, depth + 1)
            in_body |= sign in _BODY_FOLLOWS.get(kind, ()) or (kind, field) == ("branch", "name")
        target.end = len(self.row)

    def _fill_by_lines(self, node: Node, holder: Statement, depth: int) -> None:
        """Where the grammar gives up, each line is a statement."""
        line: Statement | None = None
        for child in node.children:
            if child.start_point[0] == node.start_point[0] and holder.own:
                self.read(child, holder, False, depth + 1)
                continue
            if line is None or child.start_point[0] >= line.last_line:
                line = self._open("plain", child, holder)
            self.read(child, line, False, depth + 1)
            line.last_line, line.end = child.end_point[0] + 1, len(self.row)

    def _add(self, node: Node, holder: Statement, kind: str) -> None:
        token = text_of(node)
        if token == "?." and (after := node.next_sibling) and (after.text or b"")[:1] in (b"(", b"["):
            return  # `a?.()` calls `a`, and names no member
        if kind == "string" and node.is_named:
            quoted = _QUOTES.fullmatch(token)
            token = f'"{quoted[2] if quoted else token}"'
        else:
            token = token.strip().lstrip("$#@" if node.is_named else "")
            if token[:1].isdigit() and not token.startswith("0x"):
                token = token.replace("_", "").rstrip("fFdDmMlLuU")
            elif self.row[-1:] != ["."]:  # a member's name is no keyword
                token = self._spellings.get(token, token)
        if not token or (token == ";" and holder.kind != "branch"):
            return
        if token in CLOSERS and holder.own and holder.own[-1] == self.row[-1] == ",":  # a trailing comma is layout
            del holder.own[-1], holder.lines[-1], self.row[-1]
        self.row.append(token)
        holder.own.append(token)
        holder.lines.append(node.start_point[0] + 1)
