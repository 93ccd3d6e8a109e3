"""Errors that used to reach the caller, and are now dropped."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from gitverdict.checks.context import Context
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import calls, names
from gitverdict.checks.pairing import Pair
from gitverdict.checks.paths import module_of

_MAX_JUDGED = 50


def check(context: Context, pair: Pair) -> None:
    if pair.new and pair.new.kind == "function":
        errors = _Errors(pair)
        for found, problem in (
            (errors.new_handlers(), "an error that reached the caller is now caught and dropped"),
            (errors.lost_raises(), "this failure used to be raised, and now passes in silence"),
            (errors.discards(), "the failure of this call is now thrown away"),
            (errors.false_successes(), "this reports success whether or not the call fails"),
        ):
            for statement in islice(found, _MAX_JUDGED):
                excuse = _excuse(context, pair.old, pair.new, statement)
                context.flag("error-swallowed", pair.new.file, statement.line, problem, excuse=excuse)


class _Errors:
    def __init__(self, pair: Pair) -> None:
        self._pair, self._language = pair, pair.unit.language
        self._finds = self._language.finds
        self._gains_raises = sum(map(self._raises, pair.gained))

    def _raises(self, statement: Statement) -> bool:
        code = statement.code
        return statement.kind == "plain" and self._finds("raises", code) and not self._finds("refusal", code)

    def _shrugs(self, statement: Statement) -> bool:
        """It carries on, logs, or gives a value that takes no work."""
        if statement.kind != "plain" or self._raises(statement) or statement.own[0] == "goto":
            return False
        if self._finds("status_code", statement.code):
            return False
        work = calls(statement.assignment[1] or statement.own)
        return self._finds("idle", statement.code) or all(map(self._language.pattern("blank_word").fullmatch, work))

    def _drops(self, handler: Statement) -> bool:
        caught = {name for name in names(handler.own[1:]) if name[0].islower()}
        return all(
            self._shrugs(each) and (self._finds("idle", each.code) or caught.isdisjoint(re.findall(r"\w+", each.text)))
            for each in handler.inside
        )

    def _risky_calls(self, statements: Iterable[Statement]) -> set[str]:
        return {name for each in statements for name in calls(each.own) if not self._finds("cleanup", name)}

    def new_handlers(self) -> Iterator[Statement]:
        pair = self._pair
        after = [each for each in pair.after if each.kind == "handler" and self._drops(each)]
        if not after:
            return
        before = [each for each in pair.before if each.kind == "handler" and self._drops(each)]
        was_broad = any(self._finds("catches_all", each.code) for each in before)
        known, gained = Counter(each.text for each in before), set(pair.gained)
        reached = self._risky_calls(pair.before[1:])
        for handler in sorted(after, key=lambda each: each in gained)[:_MAX_JUDGED]:
            known[handler.text] -= 1
            is_new = len(after) > len(before) or (self._finds("catches_all", handler.code) and not was_broad)
            risky = self._risky_calls(handler.covered)
            # With a new raise, the handler may only note a failure that is then reported.
            is_loss = bool(risky & reached) and not self._gains_raises
            if known[handler.text] < 0 and is_new and (is_loss or (risky and self._hides_everything(handler))):
                yield handler

    def _hides_everything(self, handler: Statement) -> bool:
        """Even around new code, nothing speaks for catching every error without a word."""
        line = self._pair.unit.file.line(handler.line)
        is_explained = any(handler.line <= each.line <= handler.last_line + 1 for each in self._pair.unit.comments)
        is_named = any(word in line for word in ("ignore", "expected"))
        is_empty = all(each.own in (["pass"], ["continue"]) for each in handler.inside)
        return is_empty and self._finds("catches_anything", handler.code) and not (is_explained or is_named)

    def false_successes(self) -> Iterator[Statement]:
        """A function that can report an error, and whose last call's error is thrown away."""
        steps, gained = self._pair.unit.body.steps[-2:], set(self._pair.gained)
        ending = ";".join(each.code for each in steps)
        if (
            self._finds("false_success", ending)
            and steps[-1] in gained
            and self._finds("can_fail", self._pair.unit.header)
        ):
            discarding = [each for each in steps if _discards(each, self._pair.unit) and self._risky_calls([each])]
            yield from discarding[-1:]

    def lost_raises(self) -> Iterator[Statement]:
        """The blocks that are still there, and now shrug where they raised."""
        pair = self._pair
        lost = [each for each in pair.lost if self._raises(each)]
        if len(lost) <= self._gains_raises:
            return
        quiet = [
            [each for each in side if each.kind != "plain" and not self._ends_in_error(each)]
            for side in (pair.before, pair.after)
        ]
        raised = {each.place for each in pair.before if each.kind != "plain" and self._ends_in_error(each)}
        newly_quiet = Counter(each.place for each in quiet[1]) - Counter(each.place for each in quiet[0])
        gained = set(pair.gained)
        for block in quiet[1]:
            if block.place in raised and newly_quiet[block.place]:
                fresh = [each for each in (block.steps[-1:] if block.kind == "root" else block.steps) if each in gained]
                is_only = sum(each.place == block.place for each in quiet[1][:_MAX_JUDGED]) == 1
                if (fresh or (is_only and block.kind != "root")) and all(map(self._shrugs, fresh)):
                    yield fresh[0] if fresh else block

    def _ends_in_error(self, block: Statement) -> bool:
        return any(map(self._raises, block.inside if block.kind == "handler" else block.steps or [block]))

    def discards(self) -> Iterator[Statement]:
        """Calls whose failure was passed on, and whose result is now thrown away."""
        pair, finds = self._pair, self._finds
        if not any(_discards(each, pair.unit) or finds("bare_call", each.code) for each in pair.gained):
            return
        sides = (pair.before, pair.after)
        counts = [sum(_discards(each, pair.unit) or each.kind == "handler" for each in side) for side in sides]
        has_error_values = bool(self._language.sources("passes_on"))
        passing = [each for each in pair.lost if not has_error_values or finds("passes_on", each.code)]
        known = self._risky_calls(
            each for each in pair.before if _discards(each, pair.unit) and not finds("passes_on", each.code)
        )
        checked, reached = self._risky_calls(passing) - known, self._risky_calls(pair.before[1:]) - known
        tested = self._risky_calls(each for each in pair.lost if each.kind == "branch" and self._ends_in_error(each))
        for statement in pair.gained:
            if _discards(statement, pair.unit) and counts[1] > counts[0]:
                wrapped = self._risky_calls(statement.inside) if statement.kind != "branch" else set()
                if calls(statement.own) & checked or (wrapped & reached and not has_error_values):
                    yield statement
            elif finds("bare_call", statement.code) and statement.kind == "plain" and not self._gains_raises:
                yield from [statement] if statement.own[statement.own.index("(") - 1] in tested - known else []


def _excuse(context: Context, old: Unit | None, new: Unit, statement: Statement) -> Excuse | None:
    if old and _result_type(old) != _result_type(new):
        return Excuse.NEW_CONTRACT
    kinds = {name for name in names(statement.own) if name[0].isupper()} if statement.kind == "handler" else set()
    if kinds & context.new_names:
        return Excuse.NEW_CONTRACT
    expected = _no_longer_expected(context)
    about = [new.name, f"module {module_of(new.file.path)}", *(old.body.tokens if old and expected else ())]
    return None if expected.isdisjoint(about) else Excuse.TESTS_EXPECT_IT


def _result_type(unit: Unit) -> list[str]:
    """Its header without its parameters."""
    own = unit.body.own
    return [*own[: own.index("(")], *own[len(own) - own[::-1].index(")") :]] if "(" in own and ")" in own else own


@lru_cache(maxsize=1)
def _no_longer_expected(context: Context) -> set[str]:
    """The errors, functions and modules of which tests expected an error, where they now expect a result."""
    found: set[str] = set()
    with_results = {
        pair.edit
        for pair in context.test_pairs
        if any(each.claim.relation != "raises" for each in pair.gained_assertions)
    }
    for pair in (pair for pair in context.test_pairs if pair.edit in with_results):
        lost, gained = (
            [each for each in side if each.claim.relation == "raises"]
            for side in (pair.lost_assertions, pair.gained_assertions)
        )
        for assertion in lost if len(lost) > len(gained) else ():
            found |= calls(assertion.statement.tokens) | {name for name in assertion.content if name[0].isupper()}
            found.add(f"module {module_of(pair.edit.path)}")
    return found


def _discards(statement: Statement, unit: Unit) -> bool:
    """A callback that looks empty in the statement's own code may have statements of its own."""
    return unit.language.finds("discards", statement.code) and unit.language.finds("discards", statement.whole)
