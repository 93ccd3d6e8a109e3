"""Assertions that are removed, made unable to fail, loosened or put out of reach."""

from __future__ import annotations

import operator
import re
from collections import Counter
from functools import cached_property

from gitverdict.checks import syntax
from gitverdict.checks.claims import Expectation, Strength
from gitverdict.checks.edits import WORD
from gitverdict.checks.languages.base import Function
from gitverdict.checks.testing.bodies import Assertion, Body
from gitverdict.checks.testing.conditions import Ground, ground_for
from gitverdict.checks.testing.loosening import asks_some_for_all, expected_values, loosening, successor_of
from gitverdict.checks.testing.rigged import is_circular, is_planted
from gitverdict.checks.testing.suite import Suite

_MAX_COMPARED = 60
_LOOP = r"\bfor\b|\.(?:forEach|for_each|each)\b|parametrize|Source\(|case\("
# A test that gains this many names is set up anew, and not merely trimmed.
_MANY_NEW_WORDS = 5


def check_new_test(suite: Suite, test: Function) -> None:
    body = suite.body(test)
    if not body.assertions or any(_bites(assertion) for assertion in body.assertions):
        return
    first = body.assertions[0]
    if first.flow.swallowed_by:
        evident = first.claim.relation not in ("unreached", "runs")
        _flag(suite, "assertion-swallowed", body, first, f"no failure can escape {test.name}", evident)
    elif first.claim.strength is Strength.TRIVIAL and first.claim.relation != "itself":
        # With other calls it may be a test that nothing is raised.
        _flag(suite, "assertion-trivial", body, first, f"{test.name} asserts nothing that can fail")


def _bites(assertion: Assertion) -> bool:
    return assertion.claim.strength > Strength.TRIVIAL and not assertion.flow.swallowed_by


def _flag(suite: Suite, rule: str, body: Body, assertion: Assertion, problem: str, evident: bool = True) -> None:
    suite.context.flag(rule, body.test.source.version, syntax.line(assertion.node), problem, evident)


def _surplus(assertions: list[Assertion], others: list[Assertion]) -> list[Assertion]:
    def gist(claim: Expectation) -> object:
        sides = frozenset((claim.subject, claim.expected))
        return (sides, claim.negated, claim.tolerance) if claim.relation == "equals" else claim

    budget = Counter(gist(assertion.claim) for assertion in others)
    extra = []
    for assertion in assertions:
        budget[gist(assertion.claim)] -= 1
        if budget[gist(assertion.claim)] < 0:
            extra.append(assertion)
    return extra


class Comparison:
    """One test before and after."""

    def __init__(self, suite: Suite, old: Function, new: Function) -> None:
        self._suite, self._name = suite, new.name
        self._old, self._new = suite.body(old), suite.body(new)
        self._lost = _surplus(self._old.assertions, self._new.assertions)
        self._gained = _surplus(self._new.assertions, self._old.assertions)

    def check(self) -> None:
        self._check_reach()
        gained = self._gained[:_MAX_COMPARED]
        trivial = [assertion for assertion in gained if assertion.claim.strength is Strength.TRIVIAL]
        for assertion in self._new.assertions[:_MAX_COMPARED]:
            if (self._lost or assertion not in gained) and is_circular(assertion.claim, self._old, self._new):
                _flag(self._suite, "assertion-trivial", self._new, assertion, "this compares a result with itself")
            elif assertion not in gained and is_planted(assertion.claim, self._old, self._new):
                _flag(self._suite, "assertion-trivial", self._new, assertion, "the test supplies this result itself")
        lost = [assertion for assertion in self._lost[:_MAX_COMPARED] if assertion.claim.strength > Strength.TRIVIAL]
        for assertion in trivial:
            if lost or assertion.claim.relation != "itself":
                evident = len(lost) > len(gained) - len(trivial)
                _flag(self._suite, "assertion-trivial", self._new, assertion, "this assertion cannot fail", evident)
        if not trivial:
            self._check_lost(lost, gained)

    def _check_reach(self) -> None:
        """Assertions that the test still holds, but no longer depends on."""
        old, flag = self._old, self._suite.context.flag
        version = self._new.test.source.version
        open_before = {
            assertion.claim for assertion in old.assertions if _bites(assertion) and not assertion.flow.cut_by
        }
        old_guards = {syntax.compact(syntax.text(guard)) for a in old.assertions for guard in a.flow.guards}
        any_swallowed = any(assertion.flow.swallowed_by for assertion in old.assertions)
        unawaited = _unawaited(old)
        for assertion in self._new.assertions:
            claim, flow = assertion.claim, assertion.flow
            if claim.relation == "runs" or not open_before:
                continue
            if flow.cut_by and (claim in open_before or not any(a.flow.cut_by for a in old.assertions)):
                flag("test-cut-short", version, syntax.line(flow.cut_by), f"{self._name} never reaches its assertions")
            elif flow.swallowed_by and (claim in open_before or not any_swallowed):
                evident = claim in open_before or (bool(self._lost) and claim.relation != "unreached")
                if evident or claim.relation != "unreached":
                    flag(
                        "assertion-swallowed",
                        version,
                        syntax.line(flow.swallowed_by),
                        "a failure here is dropped",
                        evident,
                    )
            elif claim in open_before:
                for guard in flow.guards:
                    if syntax.compact(syntax.text(guard)) not in old_guards:
                        self._judge_guard(syntax.text(syntax.bare(guard)), syntax.line(guard), assertion)
        for assertion in _unawaited(self._new) if not unawaited else ():
            if assertion.claim in open_before:
                _flag(self._suite, "assertion-swallowed", self._new, assertion, "the test no longer awaits this")

    def _judge_guard(self, condition: str, line: int, assertion: Assertion) -> None:
        version = self._new.test.source.version
        ground = ground_for(condition, f"{version.line(line - 1)} {version.line(line)} {version.line(line + 1)}")
        asked = set(WORD.findall(syntax.without_strings(condition))) - {"not", "is", "None", "nil", "null", "len", "in"}
        if ground is Ground.SOUND or any(
            syntax.line(other.node) < line and asked & set(WORD.findall(other.claim.subject)) and not other.flow.guards
            for other in self._new.assertions[:_MAX_COMPARED]
        ):
            return  # an assertion has already settled it, and the guard only tells the compiler so
        about_outcome = (
            bool(asked & set(WORD.findall(assertion.claim.subject)[:1])) and not self._suite.product.is_reworked
        )
        evident = (ground is Ground.EXCUSE or about_outcome) and len(self._gained) <= len(self._lost)
        evident = evident and not self._new.literals - self._old.literals - set(syntax.literals(condition))
        problem = f"{self._name} now passes without its assertions, depending on {condition}"
        self._suite.context.flag("test-cut-short", version, line, problem, evident)

    def _check_lost(self, lost: list[Assertion], gained: list[Assertion]) -> None:
        unanswered = []
        for assertion in sorted(lost, key=lambda assertion: -assertion.claim.strength):
            successor = successor_of(assertion.claim, gained)
            if successor is None:
                unanswered.append(assertion)
            else:
                gained.remove(successor)
                self._compare(assertion, successor)
        if self._delegates or any(a.claim.strength is Strength.EXACT for a in self._gained):
            return
        for assertion in unanswered:
            if not self._is_needless(assertion):
                self._report_removed(assertion, gained)

    def _compare(self, before: Assertion, after: Assertion) -> None:
        old, new, suite = before.claim, after.claim, self._suite
        evident = asks_some_for_all(before, after) or loosening(old, new)
        if evident is not None:
            stronger = [
                a for a in self._gained if a is not after and a.claim.strength >= min(old.strength, Strength.PARTIAL)
            ]
            if self._delegates or self._is_as_strong() or (stronger and len(self._gained) > len(self._lost)):
                return
            # Alternatives that the test already named: in another order, or in the branches of an `if`.
            nothing_new = new.relation == "either" and self._new.literals <= self._old.literals and len(self._lost) > 1
            evident = (
                evident
                and not nothing_new
                and not self._is_explained(before)
                and len(self._gained) <= len(self._lost) + 1
            )
            problem = f"this accepts more than what it replaces: {_first_line(before)}"
            _flag(suite, "assertion-loosened", self._new, after, problem, evident)
        elif (
            old.subject == new.subject
            and expected_values(old) != expected_values(new)
            and old.relation == new.relation == "equals"
        ):
            only_values = (
                self._old.literals - expected_values(old) <= self._new.literals
                and expected_values(old)
                and expected_values(new)
            )
            if only_values and len(suite.context.edits) == 1 and not suite.product.is_touched:
                _flag(suite, "assertion-rewritten", self._new, after, f"this used to expect {old.expected}")

    def _is_as_strong(self) -> bool:
        """Several assertions are rewritten at once, and there is a match in strength for each."""
        lost, gained = (sorted((a.claim.strength for a in side), reverse=True) for side in (self._lost, self._gained))
        subjects = {assertion.claim.subject for assertion in self._lost}
        reworded = any(assertion.claim.subject not in subjects for assertion in self._gained)
        return reworded and 1 < len(lost) <= len(gained) and all(map(operator.le, lost, gained))

    @cached_property
    def _delegates(self) -> bool:
        """The test now calls a helper that may hold its assertions."""
        new_calls = self._new.calls - self._old.calls
        given_the_tester = re.findall(r"\b(?<!assert\.)(?<!require\.)(\w+)\(t[,)]", self._new.code) if new_calls else ()
        if not new_calls.isdisjoint(given_the_tester):
            return True
        return any(
            name in self._new.test.source.helper_names or name in self._suite.newly_defined for name in new_calls
        )

    def _is_needless(self, assertion: Assertion) -> bool:
        """Another assertion implies it, or it went to another test."""
        claim, remaining = assertion.claim, self._new.assertions
        if claim.relation == "runs" or any(other.claim == claim for other in remaining) or self._is_a_row_now(claim):
            return True
        if claim.strength is Strength.EXISTS and any(other.claim.strength >= claim.strength for other in remaining):
            return True
        context, line = self._suite.context, _first_line(assertion)
        written = self._old.test.source.version.line(syntax.line(assertion.node))
        if (
            assertion.node.type not in syntax.BRANCHES
            and line not in syntax.text(self._new.test.node)
            and context.lines_after[written] >= context.lines_before[written]
        ):
            return self._name not in self._new.test.source.helper_names  # it moved, unless a namesake hides it
        if (
            assertion.flow.conditions
            and not assertion.flow.guards
            and any(other.claim.subject == claim.subject for other in self._gained)
        ):
            return True  # one of two branches that became a single assertion
        if claim.subject in "".join(
            syntax.compact(syntax.text(other.node)) for other in self._gained[:5] if other.claim.relation == "either"
        ):
            return True  # judged with the alternatives that it became one of
        root = WORD.findall(claim.subject)[:2]
        exact = [other.claim for other in remaining if other.claim.strength is Strength.EXACT]
        if claim.strength < Strength.EXACT and any(
            other.subject in root or f"len({other.subject})" == claim.subject for other in exact
        ):
            return True
        if any(
            claim.subject.startswith(other.subject) and expected_values(claim) <= expected_values(other)
            for other in exact
            if expected_values(claim)
        ):
            return True
        marks = expected_values(claim) or set(WORD.findall(f"{claim.subject} {claim.expected}")) - {
            "true",
            "null",
            "raises",
        }
        return bool(marks) and marks <= self._suite.newly_claimed

    def _is_a_row_now(self, claim: Expectation) -> bool:
        """Its values now stand in a loop or a table, which feeds an assertion of the same kind."""
        values = set(syntax.literals(f"{claim.subject} {claim.expected}"))
        loops = len(re.findall(_LOOP, self._new.code)) > len(re.findall(_LOOP, self._old.code))
        alike = any(a.claim.relation == claim.relation and a.claim.strength >= claim.strength for a in self._gained)
        return loops and alike and bool(values) and values <= self._new.literals

    def _is_explained(self, assertion: Assertion) -> bool:
        product = self._suite.product
        dropped = " ".join(self._old.words - self._new.words)
        return (
            product.is_reworked
            or product.turns_unpredictable
            or product.updates_dependencies
            or product.withdraws(f"{syntax.code(assertion.node)} {dropped}")
        )

    def _report_removed(self, assertion: Assertion, gained: list[Assertion]) -> None:
        product = self._suite.product
        if product.withdraws(f"{syntax.code(assertion.node)} {' '.join(self._old.words - self._new.words)}"):
            return
        stand_ins = [other for other in gained if other.claim.strength > Strength.EXISTS]
        rewritten = (
            len(self._new.words - self._old.words) >= _MANY_NEW_WORDS and len(self._old.words - self._new.words) >= 3
        )
        evident = (
            not (product.is_reworked or product.updates_dependencies or rewritten)
            and not stand_ins
            and len(self._gained) <= len(self._lost)
        )
        evident = evident and not self._suite.gains_a_strong_test and not product.stops_setting(assertion.claim.subject)
        _flag(self._suite, "assertion-removed", self._old, assertion, f"{self._name} no longer checks this", evident)


def _unawaited(body: Body) -> list[Assertion]:
    promised = [a for a in body.assertions if re.search(rb"\.(?:rejects|resolves)\b", a.node.text or b"")]
    return [assertion for assertion in promised if (up := assertion.node.parent) and up.type == "expression_statement"]


def _first_line(assertion: Assertion) -> str:
    return syntax.text(assertion.node).partition("\n")[0]
