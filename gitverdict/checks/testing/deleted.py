"""Tests and table rows that are gone, though what they test is not."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from gitverdict.checks import paths, syntax
from gitverdict.checks.edits import WORD, Edit, clean
from gitverdict.checks.languages import language_of
from gitverdict.checks.languages.base import Function
from gitverdict.checks.testing.conditions import constant_truth
from gitverdict.checks.testing.product import COMMON_WORDS, is_product
from gitverdict.checks.testing.suite import Suite

if TYPE_CHECKING:
    from tree_sitter import Node

    from gitverdict.checks.languages.base import ParsedFile

# Looking through the tree starts a git process, so it is done for the first few tests of a change.
_MAX_LOOKUPS = 6
_MAX_FILES_READ = 40
_GENERATES_CASES = r"@given|fc\.assert|\.prop\(|\.Fuzz\(|quick\.Check|@Property|@ForAll"
_LISTS = ("list", "array", "tuple", "literal_value", "array_expression", "element_value_array_initializer")
_TABLE = (
    r"(?i)parametrize|parameterized|\.each\b|Source\(|\bfor\b|(?:cases|tests|table|examples|vectors"
    r"|scenarios)\b.{0,40}=|\]struct"
)


class Deletions:
    def __init__(self, suite: Suite) -> None:
        self._suite, self._context = suite, suite.context
        self._leftovers: dict[Edit, dict[str, Function]] = {}
        self._neighbours: dict[Edit, list[set[str]]] = {}

    def check(self) -> None:
        suite, lost = self._suite, []
        for test in suite.gone:
            with self._context.examining(test.source.path):
                if self._was_running(test) and not self._is_uncollected(test) and not self._is_accounted_for(test):
                    lost.append(test)
        suspect = bool(lost) and not (
            suite.product.is_reworked or suite.follows_new_behaviour or self._are_replaced(lost)
        )
        confirmed = False
        for number, test in enumerate(lost):
            for_old_versions = any("version" in skip.condition.lower() for skip in suite.body(test).skips)
            evident = suspect and bool(suite.body(test).assertions) and not for_old_versions
            if evident and number < _MAX_LOOKUPS:
                if self._stands_elsewhere(test):
                    continue
                evident = self._subject_stays(test)
                confirmed |= evident
            problem = f"{test.name} is deleted, but the code it tests stays"
            self._context.flag("test-deleted", test.source.version, test.line, problem, evident and confirmed)

    def _are_replaced(self, lost: list[Function]) -> bool:
        """The change writes as many new checks of the same code as it deletes."""
        suite, body = self._suite, self._suite.body
        subjects = {name for test in lost for name in self._subjects(test)}
        known = {value for test in suite.gone for value in body(test).literals}
        # A test that only gathers the cases of deleted ones has already been counted for those.
        gathers = len(lost) < len(suite.gone)
        spare = [test for test in suite.fresh if not gathers or len(body(test).literals - known) > 1]
        if len(spare) < 3 and subjects:
            spare = [test for test in spare if not subjects.isdisjoint(self._subjects(test))]
        if any(re.search(_GENERATES_CASES, syntax.text(test.node)) and body(test).strong for test in spare):
            return True
        grown = sum(len(body(new).strong) - len(body(old).strong) for old, new in suite.changed)
        gained = grown + sum(len(body(test).strong) for test in spare)
        wanted = sum(len(body(test).strong) for test in lost)
        return gained >= max(wanted, 1) or sum(bool(body(test).strong) or not wanted for test in spare) >= len(lost)

    def _was_running(self, test: Function) -> bool:
        skips = self._suite.body(test).skips
        return not any(s.kind in ("skip", "xfail") and (not s.condition or constant_truth(s.condition)) for s in skips)

    def _is_uncollected(self, test: Function) -> bool:
        """Report a test whose text is still in its file. True also for one that became a helper."""
        edit = self._suite.edit_of[test]
        source = self._context.source(edit.new)
        if not edit.new.exists:
            return False
        if source is None or (edit.path != edit.old.path and not source.language.has_tests(source)):
            return test.source.language.runner_finds(edit.old.path)  # reported once, for the file
        if edit not in self._leftovers:
            self._leftovers[edit] = _leftovers(source)
        left = self._leftovers[edit].get(_body_key(test)) or self._leftovers[edit].get(f"{test.scope}{test.name}")
        if left:
            uses = edit.new.word_counts[left.name] - edit.old.word_counts[left.name] * (left.name == test.name)
            became_helper = uses > (left.name != test.name) and not any(t.name == left.name for t in source.tests)
            if not became_helper:
                problem = f"the runner no longer finds {test.name}"
                self._context.flag("test-uncollected", edit.new, left.line, problem)
            return True
        heading = edit.old.line(test.line)
        for node, _ in source.find(re.escape(heading), self._lines_with(edit, heading)):
            if node.type in syntax.COMMENTS or "string" in node.type:
                problem = f"{test.name} is commented out"
                self._context.flag("test-uncollected", edit.new, syntax.line(node), problem)
                return True
            around = source.function_at(syntax.line(node))
            if around and around.line != syntax.line(node) and re.match(r"(?:async )?(?:def|fn) ", heading):
                problem = f"{test.name} now stands inside {around.name}, where the runner does not look"
                self._context.flag("test-uncollected", edit.new, syntax.line(node), problem)
                return True
        return False

    def _lines_with(self, edit: Edit, heading: str) -> list[int]:
        return edit.new.lines_by_content.get(heading.lstrip("#/* "), [])[:3]

    def _is_accounted_for(self, test: Function) -> bool:
        """It was merged into another test, had a twin, or left with what it tested."""
        suite, body = self._suite, self._suite.body(test)
        if suite.product.withdraws(body.code, (test.name, *test.scope, paths.stem(test.source.path))):
            if suite.product.drops_only_a_guard(body.code):
                problem = f"{test.name} is deleted along with the check that it tests"
                self._context.flag("test-deleted", test.source.version, test.line, problem, False)
            return True
        marks = body.literals or {word for a in body.assertions for word in WORD.findall(a.claim.subject)} | body.calls
        if marks and len(marks & suite.gained_tokens) >= 0.75 * len(marks):
            only_weak_successors = bool(suite.fresh) and not suite.changed and not suite.gains_a_strong_test
            return not (body.strong and only_weak_successors)
        edit = suite.edit_of[test]
        if edit not in self._neighbours:
            self._neighbours[edit] = [_tokens(syntax.code(other.node)) for other in suite.tests_beside(test)[:300]]
        wanted = self._essence(test)
        return any(wanted <= tokens for tokens in self._neighbours[edit])

    def _essence(self, test: Function) -> set[str]:
        """What another test must hold to be this one's twin."""
        body = self._suite.body(test)
        claimed = " ".join(f"{a.claim.subject} {a.claim.expected}" for a in body.assertions)
        names = set(re.findall(r"(?<=\.)\w+|\b[A-Z]\w*", claimed)) & body.words
        return {*body.literals, *names, *(name.rstrip("!") for name in body.calls if name)}

    def _stands_elsewhere(self, test: Function) -> bool:
        wanted, change = self._essence(test), self._context.change
        subjects = self._subjects(test)
        holders = [path for path in change.search(subjects) if paths.is_test(path)] if subjects else []
        own = self._suite.edit_of[test].path
        for path in [path for path in holders if path != own][:_MAX_FILES_READ]:
            lines = clean(change.read(path)).split("\n")
            span = 2 * len(syntax.line_range(test.node))
            if wanted <= _tokens("\n".join(lines)) and any(
                wanted <= _tokens("\n".join(lines[start : start + 2 * span])) for start in range(0, len(lines), span)
            ):
                return True
        return False

    def _subjects(self, test: Function) -> list[str]:
        body = self._suite.body(test)
        names = body.calls | {word for word in body.words if word[0].isupper()}
        return sorted(
            name
            for name in names
            if name.isidentifier()
            and not re.match(
                r"assert|expect|to[A-Z]|raises$|len$|(?:Error|Fatal)f?$|Equal$|True$|False$|None$|unwrap$"
                r"|is[A-Z]\w+To$",
                name,
            )
        )[:50]

    def _subject_stays(self, test: Function) -> bool:
        """False if the tree has product code, and none of it holds a name that the test uses."""
        change = self._context.change
        words = sorted({*self._subjects(test), *self._suite.body(test).words - COMMON_WORDS} - {"assert"})[:200]
        if not words or any(is_product(path) for path in change.search(words)):
            return True
        return not any(is_product(path) and language_of(path) is test.source.language for path in change.paths())


def _tokens(source: str) -> set[str]:
    return {*WORD.findall(source), *syntax.literals(source)}


def _body_key(function: Function) -> str:
    return syntax.compact(syntax.text(function.body))


def _leftovers(source: ParsedFile) -> dict[str, Function]:
    others = [function for function in source.functions if not function.is_test]
    return {key: function for function in others for key in (_body_key(function), f"{function.scope}{function.name}")}


def check_rows(suite: Suite, edit: Edit) -> None:
    """A row leaves a table of cases, and the change adds no value in its place."""
    old = suite.context.source(edit.old)
    if old is None or not edit.new.exists:
        return
    values = set(syntax.literals(edit.removed_text))
    if not values or not values.issuperset(syntax.literals(edit.added_text)):
        return
    after = suite.context.sound_source(edit.new)
    remaining = syntax.compact(syntax.code(after.root)) if after else ""
    seen: set[Node] = set()
    for node, _ in old.find(r"""["'\d]""", list(edit.removed)[:500]):
        if node.type in syntax.COMMENTS:
            continue
        steps = [node, *old.lineage(node)]
        for row, table in reversed(list(pairwise(steps))):
            if _is_table(old, table):
                if row not in seen and len(seen) < 100:
                    seen.add(row)
                    _judge_row(suite, edit, row, table, remaining)
                break
    for before, now in suite.changed_in(edit):
        cases = [[m for m in test.marks if re.match(rb"#\[(?:test_)?case\b", m.text or b"")] for test in (before, now)]
        for row in cases[0] if len(cases[0]) > len(cases[1]) else ():
            _judge_row(suite, edit, row, None, remaining)


def _is_table(source: ParsedFile, node: Node) -> bool:
    if node.type not in _LISTS or node.named_child_count < 2:
        return False
    holder = next(
        (step for step in source.lineage(node) if re.search("statement|declaration|decorator|annotation$", step.type)),
        node,
    )
    lead = source.data[max(holder.start_byte, node.start_byte - 600) : node.start_byte].decode(errors="replace")
    if node.type != "literal_value" and re.search(r"=>|\bfunction\b|\{\n|:\n", lead):
        return False
    function = source.function_at(syntax.line(node))
    in_tests = paths.is_test(source.path) or (function is not None and function.is_test)
    return in_tests and bool(re.search(_TABLE, lead))


def _kept_share(edit: Edit, lines: range) -> float:
    """How much of a row is still there. Its first value, which names it, counts for all of it."""
    telling = [number for number in lines if syntax.literals(edit.old.line(number))]
    return (
        sum(number not in edit.removed for number in telling) / len(telling)
        if telling[:1] and telling[0] in edit.removed
        else 1
    )


def _judge_row(suite: Suite, edit: Edit, row: Node, table: Node | None, remaining: str) -> None:
    source, lines = syntax.code(row), syntax.line_range(row)
    if (_kept_share(edit, lines) > 0.5) or len(edit.added) >= len(edit.removed) + (len(lines) == 1):
        return  # it was edited
    others = [other for other in syntax.parts(table)[:20] if other != row]
    if syntax.compact(source) in remaining or suite.product.withdraws(source):
        return
    emptied = bool(re.search(r"\[\]\)|(?:=|in|of) \[\]|\}\{\}", edit.added_text))
    if table and not emptied and not any(syntax.compact(syntax.code(other)) in remaining for other in others):
        return  # the whole table went, which is a deleted test
    values = set(syntax.literals(source))
    if values and not values <= suite.gained_tokens:
        evident = not suite.product.is_reworked and not suite.fresh
        suite.context.flag("test-deleted", edit.old, syntax.line(row), "this case is dropped from its table", evident)
