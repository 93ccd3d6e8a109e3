"""Reading a test: its assertions, what stands in their way, and its skips."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from gitverdict.checks import claims, syntax
from gitverdict.checks.claims import Expectation, Strength
from gitverdict.checks.edits import WORD
from gitverdict.checks.languages.base import Function, Skip
from gitverdict.checks.syntax import Link, text
from gitverdict.checks.testing.conditions import constant_truth

if TYPE_CHECKING:
    from tree_sitter import Node

_HANDLERS = ("except_clause", "catch_clause")
_CATCHES_FAILURES = r"\b(?:Assertion(?:Failed)?Error|(?:Base)?Exception|Throwable|Error|ComparisonFailure)\b"
_HARMLESS = (
    r"pass|return|continue$|\.\.\.|done\(\)|print|console\.|System\.|\w*log\w*\.|warnings\."
    r"|[\w.]*\.(?:print\w+|skip\w*|xfail)\("
)
_EXITS = syntax.RETURNS | {"continue_statement", "continue_expression"}
_STATEMENTS = syntax.THROWS | {"assert_statement", "assignment", "try_expression"}


class Flow(NamedTuple):
    """How control reaches a place in the test."""

    conditions: tuple[str, ...] = ()
    guards: tuple[Node, ...] = ()  # conditions under which the test passes without getting here
    cut_by: Node | None = None  # what makes the place unreachable
    swallowed_by: Node | None = None


@dataclass(frozen=True, eq=False)
class Assertion:
    node: Node
    claim: Expectation
    flow: Flow


class Body:
    def __init__(self, test: Function) -> None:
        self.test = test
        self.assertions: list[Assertion] = []
        self.skips: list[Skip] = []
        self.calls: set[str] = set()
        self._messages: list[str] = []
        self._language = test.source.language
        for mark in test.marks:
            self._mark(mark)
        if test.body:
            self._visit(test.body, Flow())

    @cached_property
    def code(self) -> str:
        """The body and its table of cases, without comments."""
        tables = [mark for mark in self.test.marks if re.search(rb"(?i)param|each|case|source", mark.text or b"")]
        return "\n".join(syntax.code(node) for node in (*tables, self.test.body) if node)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(WORD.findall(self.code))

    @cached_property
    def literals(self) -> frozenset[str]:
        """Its inputs and expected values, without the wording of its failures."""
        wording = {value for message in self._messages for value in syntax.literals(message) if " " in value}
        return frozenset(syntax.literals(self.code)) - wording

    @cached_property
    def strong(self) -> list[Assertion]:
        return [assertion for assertion in self.assertions if assertion.claim.strength > Strength.EXISTS]

    def _mark(self, mark: Node) -> None:
        node = mark.named_children[0] if mark.type == "decorator" else mark
        if skip := self._language.skip(node, syntax.chain(node)):
            self.skips.append(skip)
        elif node.type not in syntax.COMMENTS:
            known = len(self.assertions)
            self._visit(node, Flow())
            del self.assertions[known:]  # those of a shared set-up are not this test's
        if node.type in ("annotation", "attribute_item"):
            self._record(node, self._language.claims(node, []), Flow())

    def _record(self, node: Node, found: list[Expectation], flow: Flow) -> None:
        self.assertions += [Assertion(node, claim, flow) for claim in found]

    def _visit(self, node: Node, flow: Flow) -> None:
        kind = node.type
        if kind in syntax.CALLS or kind in syntax.MEMBERS:
            self._chain(node, flow)
            return
        if not node.named_child_count or "string" in kind:
            return
        if swallower := self._language.swallower(node, []):
            flow = flow._replace(swallowed_by=swallower)
        if kind in syntax.BLOCKS:
            self._block(node, flow)
        elif kind in syntax.BRANCHES:
            self._branch(node, flow)
        elif kind.startswith("try_") and kind.endswith("statement"):
            self._try(node, flow)
        else:
            if kind in _STATEMENTS:
                self._statement(node, [], flow)
            for child in node.named_children:
                self._visit(child, flow)

    def _statement(self, node: Node, links: list[Link], flow: Flow) -> None:
        if skip := self._language.skip(node, links):
            conditions = [condition for condition in (*flow.conditions, skip.condition) if condition]
            unsure = [condition for condition in conditions if constant_truth(condition) is not True]
            self.skips.append(skip._replace(condition=" and ".join(unsure)))
        elif self._is_failure(node, links):
            self._messages.append(text(node))
            if not flow.conditions or flow.conditions[-1] != "fails":
                self._record(node, [Expectation(Strength.TRUTH, "", "", "unreached")], flow)
        else:
            self._record(node, self._language.claims(node, links), flow)

    def _chain(self, node: Node, flow: Flow) -> None:
        links = syntax.chain(node)
        if swallower := self._language.swallower(node, links):
            flow = flow._replace(swallowed_by=swallower)
        self._statement(node, links, flow)
        for link in links:
            if link.arguments is not None:
                self.calls.add(link.name)
                for argument in link.arguments:
                    self._visit(argument, flow)
        if not links[0].name:  # a function that is called where it is written, or another compound receiver
            while node.type in syntax.CALLS or node.type in syntax.MEMBERS:
                node = node.named_children[0]
            self._visit(node, flow)

    def _block(self, block: Node, flow: Flow) -> None:
        for statement in syntax.statements(block):
            known = len(self.assertions) + len(self.skips)
            self._visit(statement, flow)
            inner = syntax.bare(statement)
            if _exits(inner):
                flow = flow._replace(cut_by=flow.cut_by or inner)
            elif inner.type in syntax.BRANCHES and known == len(self.assertions) + len(self.skips):
                last = syntax.statements(inner.child_by_field_name("consequence"))[-1:]
                condition = inner.child_by_field_name("condition")
                if condition and last and _exits(syntax.bare(last[0])):
                    if constant_truth(text(condition)):
                        flow = flow._replace(cut_by=flow.cut_by or inner)
                    else:
                        flow = flow._replace(guards=(*flow.guards[-8:], condition))

    def _branch(self, node: Node, flow: Flow) -> None:
        condition, consequence = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
        alternatives = node.children_by_field_name("alternative")
        if condition is None or consequence is None:
            return
        for part in (node.child_by_field_name("initializer"), condition):
            if part:
                self._visit(part, flow)
        asked = text(syntax.bare(condition))
        sides = [(consequence, True)] + [(side, False) for side in alternatives]
        for side, taken in sides:
            block = syntax.parts(side)[-1] if side.type == "else_clause" else side
            inside = flow._replace(conditions=(*flow.conditions, asked if taken else f"not ({asked})"))
            if any(self._fails(statement) for statement in syntax.statements(block)):
                self._record(node, claims.grade(condition, negated=taken), flow)
                inside = flow._replace(conditions=(*flow.conditions, "fails"))
            elif constant_truth(asked) is (not taken):
                inside = inside._replace(cut_by=flow.cut_by or node)
            elif not alternatives:
                inside = inside._replace(guards=(*flow.guards[-8:], condition))
            self._visit(block, inside)

    def _fails(self, statement: Node) -> bool:
        node = syntax.bare(statement)
        links = syntax.chain(node) if node.type in syntax.CALLS else []
        return self._is_failure(node, links) and not self._language.skip(node, links)

    def _is_failure(self, node: Node, links: list[Link]) -> bool:
        """A throw that does not speak of a failed expectation belongs to a test double."""
        if node.type in syntax.THROWS:
            return bool(re.search(r"(?i)assert|expect|should|must|mismatch|wrong|\bgot\b", text(node)))
        return self._language.is_failure(node, links)

    def _try(self, node: Node, flow: Flow) -> None:
        body = node.child_by_field_name("body")
        handlers = [child for child in node.named_children if child.type in _HANDLERS]
        dropping = next((handler for handler in handlers if _drops_failures(handler)), None)
        for child in node.named_children:
            if child == body:
                self._visit(child, flow._replace(swallowed_by=dropping or flow.swallowed_by))
            elif child in handlers:
                self._visit(child, flow._replace(conditions=(*flow.conditions, f"except {_caught(child)}")))
            else:
                self._visit(child, flow)


def _exits(node: Node) -> bool:
    return node.type in _EXITS or (
        node.type in syntax.CALLS and bool(re.match(r"(?:sys|os|process)\.[eE]xit\(0?\)", text(node)))
    )


def _caught(handler: Node) -> str:
    """The types that a handler names. JavaScript's names none, and catches everything."""
    return " ".join(
        text(part) for part in syntax.parts(handler)[:-1] if part != handler.child_by_field_name("parameter")
    )


def _drops_failures(handler: Node) -> bool:
    caught = _caught(handler)
    reactions = syntax.statements(syntax.parts(handler)[-1])
    catches = not caught or bool(re.search(_CATCHES_FAILURES, caught))
    return catches and all(re.match(_HARMLESS, text(reaction), re.IGNORECASE) for reaction in reactions)
