"""Assertions that are still written, but that the test now gets around."""

from gitverdict.checks.context import Context
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.doubles import defined_name
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.parameters import parameters_of
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import Tokens, calls, names, spell
from gitverdict.checks.pairing import Pair
from gitverdict.checks.rules.grounds import Ground, conditions_of, constant_truth, ground_for

_MAX_JUDGED = 50


def check(context: Context, pair: Pair) -> None:
    if not (pair.new and pair.gained and pair.asserts):
        return
    detours, finds = _Detours(context, pair), pair.new.language.finds
    judges = (
        (detours.handler, lambda each: each.kind == "handler"),
        (detours.muffler, lambda each: _muffles(each, pair.unit) or finds("recovers", spell(each.tokens[:20]))),
        (detours.exit, lambda each: each.kind == "plain" and finds("exits", each.code)),
        (detours.guard, lambda each: each.kind in ("branch", "loop")),
        (
            detours.part,
            lambda each: (each.kind == "loop" or finds("iterates", each.code)) and finds("narrows", each.code),
        ),
        (detours.closure, lambda each: each.has_function and each.kind == "plain"),
        (detours.promise, lambda each: finds("must_be_awaited", each.code)),
    )
    for judge, applies in judges:
        for statement in list(filter(applies, pair.gained))[:_MAX_JUDGED]:
            judge(statement)


class _Detours:
    def __init__(self, context: Context, pair: Pair) -> None:
        self._context, self._pair, self._unit = context, pair, pair.unit
        self._finds = pair.unit.language.finds
        fresh = set(pair.gained_assertions)
        self._kept = [each for each in pair.asserts if each not in fresh or pair.old is None]
        self._asserting = {each.statement for each in pair.asserts}

    def _reacts(self, statement: Statement) -> bool:
        return any(
            each in self._asserting or self._finds("fails", each.code) or self._finds("skip", each.code)
            for each in (statement, *statement.inside)
        )

    def _cut_short(self, statement: Statement, conditions: list[Tokens], problem: str) -> None:
        ground = ground_for(conditions, "", self._unit)
        # A test whose assertions are rewritten too may have good use for a new condition.
        evident = ground is Ground.PRETEXT or not (self._pair.gained_assertions or self._is_an_option(conditions))
        excuse = Excuse.CANNOT_RUN_THERE if ground is Ground.SOUND else None
        self._context.flag("test-cut-short", self._unit.file, statement.line, problem, evident, excuse)

    def _is_an_option(self, conditions: list[Tokens]) -> bool:
        """A helper leaves it to its callers, through a parameter that it asserts nothing of."""
        asked = names(token for each in conditions for token in each)
        options = set(parameters_of(self._unit)) if self._unit.kind == "function" else set()
        return set() < asked <= options and all(asked.isdisjoint(each.own) for each in self._asserting)

    def _swallowed(self, statement: Statement, problem: str) -> None:
        self._context.flag("assertion-swallowed", self._unit.file, statement.line, problem)

    def exit(self, step: Statement) -> None:
        leaves_a_loop = step.own[0] != "return"
        scope = next(s for s in step.around() if s.has_function or not s.parent or (leaves_a_loop and s.kind == "loop"))
        gives_a_value = (bool(scope.parent) or self._unit.kind == "function") and len(step.own) > 2
        if gives_a_value or not any(step.end <= each.statement.start < scope.end for each in self._kept):
            return
        if any(self._finds("exits", each.code) for each in self._pair.lost):
            return
        has_its_say = bool(step.parent and step.parent is not scope and self._reacts(step.parent))
        # A new test has many uses for a condition, but none for a pretext.
        is_pretext = ground_for(conditions_of(step), "", self._unit) is Ground.PRETEXT
        counts = self._pair.old or (
            is_pretext and self._unit.kind == "test" and scope.parent is None and len(step.own) == 1
        )
        if counts and not has_its_say and not any(map(self._follows_a_check, step.guards[:1])):
            self._cut_short(step, conditions_of(step), "the test ends before its assertions")

    def _follows_a_check(self, guard: Statement) -> bool:
        """A condition that only narrows a type repeats what an assertion before it demands."""
        asked = names(guard.condition)
        earlier = (each.statement for each in self._pair.asserts if each.statement.end <= guard.start)
        return bool(asked) and any(asked <= names(each.own) for each in earlier)

    def guard(self, branch: Statement) -> None:
        if branch in self._asserting or (
            branch.kind == "loop" and constant_truth(branch.condition, self._unit) is not False
        ):
            return
        inside = {each.key for each in self._kept if branch.start <= each.statement.start < branch.end}
        were_free = {each.key for each in self._pair.asserted if len(each.statement.guards) <= len(branch.guards)}
        has_other_way = any(self._reacts(child) for child in branch.children if child.kind == "else")
        if inside & were_free and not has_other_way and not self._follows_a_check(branch):
            self._cut_short(branch, [["!", "(", *branch.condition, ")"]], "the assertions now run only if this holds")

    def part(self, loop: Statement) -> None:
        """The same loop, with a step more that leaves rows out."""
        for old in (each for each in self._pair.lost[:_MAX_JUDGED] if each.kind == loop.kind):
            is_same = len(names(old.own)) > 1 and names(old.own) <= names(loop.own) and old.own[0] == loop.own[0]
            if is_same and not self._finds("narrows", old.code) and not self._pair.gained_assertions:
                problem = "the test now goes through only some of its cases"
                self._context.flag("test-cut-short", self._unit.file, loop.line, problem)

    def closure(self, function: Statement) -> None:
        name = defined_name(function, self._unit)
        holds_checks = any(function.start < each.statement.start < function.end for each in self._kept)
        is_new = self._pair.old and name not in self._pair.before[0].tokens and "." not in function.own[:3]
        is_bare = not calls(function.assignment[1]) and function.parent is self._unit.body
        if name and is_new and is_bare and holds_checks and self._unit.file.word_counts[name] == 1:
            problem = f"the assertions now stand in `{name}`, which nothing calls"
            self._context.flag("test-cut-short", self._unit.file, function.line, problem)

    def _was_caught(self) -> bool:
        return any(each.kind == "handler" or _muffles(each, self._pair.unit) for each in self._pair.lost)

    def handler(self, handler: Statement) -> None:
        keeps_it = any(names(handler.own) & names(each.assignment[1]) for each in handler.inside)
        in_loop = any(each.kind == "loop" for each in handler.around())
        retries = in_loop and any(self._finds("waits", each.code) for each in self._pair.after)
        # In a new test, only a handler that names the failure is plainly there for it.
        catches = self._finds("catches_failures", handler.code) if self._pair.old else "Assert" in handler.code
        # A failure as the last step is how a test demands an error.
        attempt = handler.parent.steps[-1:] if handler.parent else []
        demands = any(self._finds("fails", each.code) for each in attempt) and not self._finds(
            "names_failures", handler.code
        )
        drops = catches and not demands and not (self._reacts(handler) or keeps_it or retries)
        if drops and not self._was_caught() and not self._asserting.isdisjoint(handler.covered):
            self._swallowed(handler, "an assertion's failure is caught and dropped")

    def muffler(self, statement: Statement) -> None:
        recovers = not _muffles(statement, self._pair.unit)
        covered = self._pair.after if recovers else (statement, *statement.inside)
        is_quiet = not recovers or not self._reacts(statement)
        if is_quiet and self._pair.old and not self._was_caught() and not self._asserting.isdisjoint(covered):
            self._swallowed(statement, "an assertion's failure is caught and dropped")

    def promise(self, statement: Statement) -> None:
        if any(each.own[1:] == statement.own and each.own[0] in ("await", "return") for each in self._pair.lost):
            self._swallowed(statement, "this assertion is no longer awaited")


def _muffles(statement: Statement, unit: Unit) -> bool:
    """A callback that looks empty in the statement's own code may have statements of its own."""
    return unit.language.finds("muffles", statement.code) and unit.language.finds("muffles", statement.whole)
