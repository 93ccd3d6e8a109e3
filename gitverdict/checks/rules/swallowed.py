"""Errors that used to reach the caller, and are now dropped."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import calls, literals, names, spell
from gitverdict.checks.pairing import Pair
from gitverdict.checks.rules.handled import excuse_for, is_foreseen

_MAX_JUDGED = 50
_MAX_CALLERS = 5
_SAME_START = 3
_FEW = 2


def check(context: Context, pair: Pair) -> None:
    if pair.new and pair.new.kind == "function":
        errors = _Errors(context, pair)
        for found, problem in (
            (errors.new_handlers(), "an error that reached the caller is now caught and dropped"),
            (errors.lost_raises(), "this failure used to be raised, and now passes in silence"),
            (errors.lost_guards(), "this takes the place of a check that raised"),
            (errors.lost_checks(), "the failure of this call used to be raised, and is no longer looked at"),
            (errors.lost_results(), "the failure of this call is no longer passed on"),
            (errors.quiet_arms(), "this failure used to be passed on, and now passes in silence"),
            (errors.discards(), "the failure of this call is now thrown away"),
            (errors.false_successes(), "this reports success whether or not the call fails"),
        ):
            for statement in islice(found, _MAX_JUDGED):
                excuse = excuse_for(context, pair.old, pair.new, statement)
                evident = not is_foreseen(pair, statement)
                context.flag("error-swallowed", pair.new.file, statement.line, problem, evident, excuse)


class _Errors:
    def __init__(self, context: Context, pair: Pair) -> None:
        self._context, self._pair, self._language = context, pair, pair.unit.language
        self._finds = self._language.finds
        self._gains_raises = sum(map(self._raises, pair.gained))
        self._gained = set(pair.gained)
        self._lost_a_raise = any(map(self._raises, pair.lost))

    @cached_property
    def _origin(self) -> list[Statement]:
        """Its old statements. Those of a new function are what the functions that now call it have lost."""
        if self._pair.old:
            return self._pair.before[1:]
        callers = _callers(self._context).get((self._pair.edit, self._pair.unit.name), [])[:_MAX_CALLERS]
        was_dropped = any(
            self._drops(each) if each.kind == "handler" else _discards(each, p.unit)
            for p in callers
            for each in p.before
        )
        return [] if was_dropped else [each for p in callers for each in p.lost[:_MAX_JUDGED] if each.kind != "root"]

    def _raises(self, statement: Statement) -> bool:
        code = statement.code
        fails = self._finds("raises", code) or self._finds("reports", code)
        return statement.kind == "plain" and fails and not self._finds("refusal", code)

    def _passes_on(self, statement: Statement) -> bool:
        """As an error, a status, or the end of the program."""
        ways = ["status_code", "ends_the_program", *(["exit_status"] if self._pair.unit.name == "main" else [])]
        return (
            self._raises(statement)
            or statement.own[:1] == ["goto"]
            or any(self._finds(way, statement.code) for way in ways)
        )

    def _shrugs(self, statement: Statement) -> bool:
        """It carries on, logs, or gives a value that takes no work."""
        if statement.kind != "plain" or self._passes_on(statement):
            return False
        work = calls(statement.assignment[1] or statement.own)
        return self._finds("idle", statement.code) or all(map(self._language.pattern("blank_word").fullmatch, work))

    def _drops(self, handler: Statement) -> bool:
        caught = {name for name in names(handler.own[1:]) if name[0].islower()}
        if len(handler.inside) == 1 and handler.inside[0].kind == "plain" and self._works_around(handler, caught):
            return True
        return all(
            self._shrugs(each) and (self._finds("idle", each.code) or caught.isdisjoint(re.findall(r"\w+", each.text)))
            for each in handler.inside
        )

    def _works_around(self, handler: Statement, caught: set[str]) -> bool:
        """Its one step makes a value up. It does not speak of the error, try again, or turn to new code."""
        step = handler.inside[0]
        is_silent = not self._finds("speaks_of_failure", step.code) and caught.isdisjoint(re.findall(r"\w+", step.text))
        tried = {name for each in handler.covered for name in calls(each.own)} | self._context.new_names
        return (
            is_silent
            and not self._passes_on(step)
            and calls(step.own).isdisjoint(tried)
            and self._finds("makes_up", step.code)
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
        reached = self._risky_calls(self._origin)
        # One handler may go quiet while another is mended, which leaves their number as it was.
        heeded = {_post(each) for each in pair.before if each.kind == "handler"} - set(map(_post, before))
        for handler in sorted(after, key=lambda each: each in gained)[:_MAX_JUDGED]:
            known[handler.text] -= 1
            is_new = len(after) > len(before) or (self._finds("catches_all", handler.code) and not was_broad)
            is_new = is_new and (handler in gained or not gained.isdisjoint(handler.inside) or self._lost_a_raise)
            risky = self._risky_calls(handler.covered)
            # With a new raise, the handler may only note a failure that is then reported.
            only_logs = bool(handler.inside) and all(self._finds("logs", each.code) for each in handler.inside)
            raises_later = any(each.start >= handler.start and self._raises(each) for each in pair.gained)
            is_loss = 2 * len(risky & reached) >= len(risky) > 0 and (only_logs or not raises_later)
            is_new = (is_new and known[handler.text] < 0) or (not handler.inside and _post(handler) in heeded)
            if is_new and (is_loss or self._hides_everything(handler)):
                yield from [] if self._is_a_probe(handler) else [handler]

    def _is_a_probe(self, handler: Statement) -> bool:
        """It asks whether something is installed, or tries one way ahead of another."""
        attempt = handler.parent.steps if handler.parent else []
        falls_through = not any(self._finds("exits", each.code) for each in handler.inside)
        leaves = bool(attempt) and [attempt[-1], *attempt[-1].inside][-1].own[:1] == ["return"]
        later = [each for each in self._pair.after if each.start >= handler.end]
        risky = self._risky_calls(handler.covered)
        is_new = risky.isdisjoint(self._risky_calls(self._origin))
        goes_on = (leaves and (is_new or any(map(self._raises, later)))) or (
            risky <= self._risky_calls(each for each in later if each in self._gained)
        )
        return self._finds("probes", handler.code) or (
            falls_through and goes_on and not self._covers_callers_code(handler)
        )

    def _covers_callers_code(self, handler: Statement) -> bool:
        return any(self._finds("runs_callers_code", each.code) for each in handler.covered)

    def lost_checks(self) -> Iterator[Statement]:
        """Calls that are still made, where the branch that raised on their result is gone."""
        pair = self._pair
        if self._gains_raises or not pair.old:
            return
        lost, is_tested = set(pair.lost), names(t for each in pair.after if each.kind == "branch" for t in each.own)
        for branch in [each for each in pair.lost if each.kind == "branch" and self._ends_in_error(each)][:_MAX_JUDGED]:
            asked = names(branch.condition)
            line = pair.old.file.line(branch.steps[-1].line) if branch.steps else ""
            if len(asked) != 1 or asked & is_tested or not lost.issuperset(branch.steps):
                continue
            if self._finds("tests_for_failure", spell(branch.condition)) and not self._is_raised_elsewhere(line):
                results = (each for each in pair.after if asked & set(each.assignment[0]) and self._risky_calls([each]))
                yield from islice((each for each in results if each not in pair.gained), 1)

    def _is_raised_elsewhere(self, line: str) -> bool:
        return self._context.lines_after[line] >= self._context.lines_before[line]

    def _hides_everything(self, handler: Statement) -> bool:
        """Even around new code, nothing speaks for catching every error without a word."""
        line = self._pair.unit.file.line(handler.line)
        is_explained = any(handler.line <= each.line <= handler.last_line + 1 for each in self._pair.unit.comments)
        is_named = any(word in line for word in ("ignore", "expected"))
        is_empty = all(each.own in (["pass"], ["continue"]) for each in handler.inside)
        is_blind = bool(self._risky_calls(handler.covered)) and (is_empty or self._pair.old is not None)
        is_blind = is_blind or self._covers_callers_code(handler)
        return is_blind and self._finds("catches_anything", handler.code) and not (is_explained or is_named)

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
        if not self._lost_a_raise:
            return
        quiet = [
            [each for each in side if each.kind != "plain" and not self._ends_in_error(each)]
            for side in (pair.before, pair.after)
        ]
        is_fewer = sum(map(self._raises, pair.lost)) > self._gains_raises
        raised = {
            each.place
            for each in pair.before
            if each.kind != "plain" and self._ends_in_error(each) and (is_fewer or not self._is_raised_still(each))
        }
        reworded = [each for each in pair.lost if each.kind == "branch" and each.place in raised][:_MAX_JUDGED]
        raised |= {
            block.place
            for block in [each for each in pair.gained if each.kind == "branch" and is_fewer][:_MAX_JUDGED]
            if any(calls(block.own) and calls(block.own) == calls(each.own) for each in reworded)
        }
        newly_quiet = Counter(each.place for each in quiet[1]) - Counter(each.place for each in quiet[0])
        gained = set(pair.gained)
        for block in quiet[1]:
            # A function's last line need not pass on what a new raise ahead of it does.
            if block.place in raised and newly_quiet[block.place] and not (block.kind == "root" and self._gains_raises):
                fresh = [each for each in (block.steps[-1:] if block.kind == "root" else block.steps) if each in gained]
                is_only = sum(each.place == block.place for each in quiet[1][:_MAX_JUDGED]) == 1
                is_quiet = all(map(self._shrugs, fresh)) or (block.kind != "root" and self._makes_do(block, fresh))
                if (fresh or (is_only and block.kind != "root")) and is_quiet:
                    yield fresh[0] if fresh else block

    def _is_raised_still(self, block: Statement) -> bool:
        """A new raise has its message, or its kind of error if it has none."""
        said = [token for each in block.inside if self._raises(each) for token in each.own]
        now = {token for each in self._pair.gained if self._raises(each) for token in each.own}
        return not now.isdisjoint(literals(said) or {token for token in said if token[0].isupper()} or said)

    def _makes_do(self, block: Statement, steps: list[Statement]) -> bool:
        """One step patches the value up, with nothing new to report the failure or to handle the case."""
        step = steps[0]
        if block.kind == "handler":
            is_work = not names(block.own[1:]).isdisjoint(step.own)
        else:
            is_work = block.kind != "branch" or (self._finds("exits", step.code) and not step.code.endswith("()"))
        is_work = is_work or self._passes_on(step) or len(self._pair.gained) > 2 * _FEW
        is_silent = not is_work and not self._finds("speaks_of_failure", step.code)
        return (
            len(steps) == 1
            and step.kind == "plain"
            and is_silent
            and calls(step.own).isdisjoint(self._context.new_names)
        )

    def lost_guards(self) -> Iterator[Statement]:
        """Where a check raised, a new step gives the same value a fallback, or leaves quietly."""
        pair, finds = self._pair, self._finds
        guards = [
            each
            for each in pair.lost[:_MAX_JUDGED]
            if (each.kind == "branch" and len(each.inside) <= _FEW and any(map(self._raises, each.inside)))
            or finds("demands", each.code)
            or self._raises(each)
        ]
        checks = any(finds("speaks_of_checking", each.code) and not self._is_muted(each) for each in pair.gained)
        if not guards or checks or self._gains_raises or len(pair.gained) > 2 * _FEW or pair.before[0] in pair.lost:
            return
        for step in pair.gained[:_MAX_JUDGED]:
            is_quiet = step.kind == "branch" and bool(step.steps) and self._is_quiet(step)
            is_quiet = is_quiet or finds("discards_a_name", step.code)
            if is_quiet or finds("falls_back_on_a_blank", step.code) or _discards(step, pair.unit):
                asked = names(token for each in (step, *step.inside) for token in each.own)
                is_handed_on = not asked.isdisjoint(self._context.new_names)
                if (
                    any(pair.places[each] == pair.places[step] and asked & names(each.own[1:]) for each in guards)
                    and not is_handed_on
                ):
                    yield step

    def _is_muted(self, step: Statement) -> bool:
        return self._finds("discards_a_name", step.code) or any(
            _discards(each, self._pair.unit) for each in (step, *step.around())
        )

    def quiet_arms(self) -> Iterator[Statement]:
        """New arms for an error value that shrug, where the function passes less on, or reports success."""
        pair, finds = self._pair, self._finds
        arms = [each for each in pair.gained if finds("failure_arm", each.code)][:_MAX_JUDGED]
        if not arms or any(self._is_quiet(each) for each in pair.lost if finds("failure_arm", each.code)):
            return
        had, has = (
            sum(self._raises(each) or finds("passes_on", each.code) for each in side)
            for side in (pair.lost, pair.gained)
        )
        can_fail = finds("can_fail", pair.unit.header)
        for arm in filter(self._is_quiet, arms):
            says_all_is_well = not arm.inside or (len(arm.inside) == 1 and finds("all_is_well", arm.inside[0].code))
            yield from [arm] if had > has or (can_fail and says_all_is_well and not arm.comments) else []

    def _is_quiet(self, arm: Statement) -> bool:
        return not self._raises(arm) and all(map(self._shrugs, arm.inside))

    def lost_results(self) -> Iterator[Statement]:
        """Calls whose result was tested or returned, and that now stand alone or have a fallback."""
        pair, lost = self._pair, self._pair.lost[:_MAX_JUDGED]
        guards = [
            each for each in lost if each.kind == "branch" and (self._ends_in_error(each) or self._gives_up(each))
        ]
        asked = names(token for each in guards for token in each.condition)
        tested = (
            [*guards, *(each for each in lost if asked & set(each.assignment[0]))] if not self._gains_raises else []
        )
        insisting = [each for each in lost if self._finds("raises_inline", each.code)]
        for statement, after in pairwise([*pair.after, pair.unit.body] if lost else []):
            if statement not in self._gained or statement.kind != "plain" or self._raises(statement):
                continue
            risky = self._risky_calls([statement])
            if call := self._language.pattern("bare_call").match(statement.text):
                returned = [each for each in lost if each.own[:1] == ["return"] and self._finds("success", after.code)]
                if risky and any(call["call"] in each.text for each in (*tested, *returned)):
                    yield statement
            elif self._finds("falls_back", statement.code) and not self._finds("raises_inline", statement.code):
                was_insisting = any(each.own[:_SAME_START] == statement.own[:_SAME_START] for each in insisting)
                yield from [statement] if was_insisting and not self._gains_raises else []

    def _gives_up(self, branch: Statement) -> bool:
        """It returns a status, on the result of a call."""
        return any(self._finds("exit_status", each.code) for each in branch.steps) and bool(calls(branch.own))

    def _ends_in_error(self, block: Statement) -> bool:
        steps = block.inside if block.kind == "handler" else block.steps or [block]
        return any(map(self._raises, (*steps, *block.around())))

    def _is_looked_at(self, statement: Statement) -> bool:
        """It raises, or the next step raises on its result."""
        siblings = statement.parent.children if statement.parent else []
        for after in siblings[siblings.index(statement) + 1 :][:1] if statement.assignment[0] else ():
            if names(after.own) & set(statement.assignment[0]) and (
                self._ends_in_error(after) or self._finds("raises_inline", after.code)
            ):
                return True
        return self._raises(statement)

    def discards(self) -> Iterator[Statement]:
        """Calls whose failure was passed on, and whose result is now thrown away."""
        pair, finds = self._pair, self._finds
        if not any(_discards(each, pair.unit) for each in pair.gained):
            return
        sides = (pair.before, pair.after)
        counts = [sum(_discards(each, pair.unit) or each.kind == "handler" for each in side) for side in sides]
        has_error_values = bool(self._language.sources("passes_on"))
        can_fail = finds("can_fail", pair.unit.header) or not self._language.sources("can_fail")
        passing = [
            each
            for each in (pair.lost if pair.old else self._origin)
            if not has_error_values or (finds("passes_on", each.code) and (can_fail or each.own[:1] != ["return"]))
        ]
        known = self._risky_calls(
            each for each in pair.before if _discards(each, pair.unit) and not finds("passes_on", each.code)
        )
        checked, reached = self._risky_calls(passing) - known, self._risky_calls(self._origin) - known
        stops_raising = self._lost_a_raise and not any(map(self._raises, pair.after))
        for statement in pair.gained:
            if _discards(statement, pair.unit) and counts[1] > counts[0] and not self._is_looked_at(statement):
                wrapped = self._risky_calls(statement.inside) if statement.kind != "branch" else set()
                takes_over = stops_raising and finds("falls_back", statement.code)
                if takes_over or calls(statement.own) & checked or (wrapped & reached and not has_error_values):
                    yield statement


@lru_cache(maxsize=1)
def _callers(context: Context) -> dict[tuple[Edit, str], list[Pair]]:
    """By file and name, the old functions that newly call it."""
    found: dict[tuple[Edit, str], list[Pair]] = {}
    for pair in (pair for pair in context.pairs if pair.old and pair.unit.kind == "function"):
        for name in {name for each in pair.gained for name in calls(each.own)}:
            found.setdefault((pair.edit, name), []).append(pair)
    return found


def _post(handler: Statement) -> tuple[str, ...]:
    """What it catches, and around which steps."""
    return tuple(each.text for each in (handler, *handler.covered))


def _discards(statement: Statement, unit: Unit) -> bool:
    """A callback that looks empty in the statement's own code may have statements of its own."""
    return unit.language.finds("discards", statement.code) and unit.language.finds("discards", statement.whole)
