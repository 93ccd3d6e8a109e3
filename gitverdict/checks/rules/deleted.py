"""Tests that are gone, or that the runner no longer finds."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.claims import Strength
from gitverdict.checks.facts.outline import Outline, Unit
from gitverdict.checks.facts.tokens import Tokens, calls, content, is_name, literals, words_of
from gitverdict.checks.pairing import Pair
from gitverdict.checks.removals import removals
from gitverdict.checks.replacements import (
    is_cut_out,
    is_in_rewritten_suite,
    is_replaced,
    is_retested,
    may_be_a_row_now,
    may_be_recast,
    may_live_in_a_helper,
    only_in_new_tests,
)

# The share of a test's literals that new tests must hold, for it to live on in them.
_CARRIED_OVER = 0.75
_MAX_FILES_READ = 5
_MAX_COMPARED = 50


def check(context: Context, pair: Pair) -> None:
    old, new = pair.old, pair.new
    if old and new:
        _check_collected(context, pair, old, new)
        _check_registered(context, pair, old, new)
    elif old and old.kind == "test":
        _judge_gone(context, pair, old)


def _check_collected(context: Context, pair: Pair, old: Unit, new: Unit) -> None:
    def loses(quality: str) -> bool:
        return new.language.finds(quality, old.header) and not new.language.finds(quality, new.header)

    if old.kind == "test":
        left_its_file = old.outline.is_collected and not new.outline.is_collected
        is_hidden = new.language.finds("hidden_test", new.header) and not old.language.finds("hidden_test", old.header)
        is_unmarked = loses("marked_test") and (new.kind != "test" or old.name == new.name)
        is_marked = new.language.finds("marked_test", new.header)
        is_lost = new.kind != "test" or is_unmarked or is_hidden or (left_its_file and not is_marked)
        is_lost = is_lost and not (
            new.kind == "test" and any(new.language.finds("row", each.code) for each in pair.gained)
        )
        is_lost = is_lost and old.file.word_counts[old.name] <= 1 + bool(pair.asserted)
    else:
        is_lost = old.kind == "suite" and loses("collected_suite") and len(context.search(new.name)) <= 1
    # One that is now called, or inherited from, has become a helper.
    if is_lost and new.file.word_counts[new.name] <= old.file.word_counts[new.name] + (old.name != new.name):
        context.flag("test-uncollected", new.file, new.line, f"the runner no longer finds `{old.name}`")


def _check_registered(context: Context, pair: Pair, old: Unit, new: Unit) -> None:
    """Some runners find only the tests that a list names."""
    if not any(new.language.finds("registers", each.code) for each in pair.after):
        return  # the runner has another way to find them
    for statement in (each for each in pair.lost if new.language.finds("registers", each.code)):
        for token, line in zip(statement.own, statement.lines, strict=True):
            is_dropped = line in pair.edit.removed and token in new.outline.functions and token != new.name
            if is_dropped and token not in context.new_in_tests and token not in new.body.tokens:
                context.flag("test-uncollected", old.file, line, f"`{token}` is no longer in the list of tests")


def _judge_gone(context: Context, pair: Pair, old: Unit) -> None:
    line, is_disabled = _still_written(context, pair, old)
    if listed := _still_listed(pair, old):
        context.flag("test-deleted", pair.edit.new, listed, f"only the title of `{old.name}` is left")
    elif is_disabled:
        excuse = Excuse.SUBJECT_REMOVED if removals(context).include(old.step_tokens, None) else None
        problem = f"`{old.name}` is still written here, but no longer runs"
        context.flag("test-uncollected", pair.edit.new, line, problem, excuse=excuse)
    elif not line and _could_fail(pair, old):
        excuse = _excuse(context, pair, old)
        is_doubtful = not excuse and (
            removals(context).shrink(old, old.step_tokens)
            or is_in_rewritten_suite(context, pair)
            or may_be_a_row_now(context, pair)
            or (may_be_recast(context, pair) and _is_taken_over(context, pair, old.step_tokens))
            or is_retested(context, pair, calls(old.step_tokens))
            or may_live_in_a_helper(context, pair)
            or any(old.language.finds(name, each.code) for each in pair.before for name in ("skip_if", "run_if"))
        )
        problem = f"`{old.name}` is deleted, and its code stays"
        context.flag("test-deleted", old.file, old.line, problem, not is_doubtful, excuse)


def _still_listed(pair: Pair, old: Unit) -> int:
    """Where its title remains, as a test that is yet to be written."""
    lines = pair.edit.added.items() if old.name and old.name in pair.edit.added_text else ()
    return next((at for at, line in lines if old.name in line and old.language.finds("only_listed", line)), 0)


def _could_fail(pair: Pair, old: Unit) -> bool:
    skips = [each for each in pair.before if old.language.finds("skip", each.code) and "?" not in each.own]
    is_hollow = len(pair.asserted) == len(old.statements) and all(
        each.claim.strength == Strength.TRIVIAL for each in pair.asserted
    )
    return not is_hollow and all(each.guards for each in skips)


def _still_written(context: Context, pair: Pair, old: Unit) -> tuple[int, bool]:
    """Where its first line remains, and whether that is in a comment, a string, another test or no source file.

    Elsewhere it is in a macro, or in code that does not parse, and may well run.
    """
    opening, after = old.file.line(old.line), pair.edit.new
    places = after.lines_by_content.get(opening, [])
    if f"!({old.name}," in pair.edit.added_text:
        return old.line, False
    if not old.name or old.name not in opening or len(places) < len(old.file.lines_by_content.get(opening, ())):
        return 0, False
    outline = context.outline(after)
    for line in places:
        if outline is None or outline.kind_at(line, opening)[0]:
            return line, True
    if outline and len(places) == 1 and old.language.finds("redefinable", opening):
        return places[0], old.name not in outline.functions
    return (places[0], False) if places else (0, False)


def _excuse(context: Context, pair: Pair, old: Unit) -> Excuse | None:
    steps, gone = old.step_tokens, removals(context)
    # A suite that goes takes its set-up along, and that is part of each of its tests.
    suites = [each for each in old.around() if each.kind == "suite" and each in context.gone]
    setting = [token for suite in suites for token in suite.body.tokens]
    if gone.include([*steps, *setting], pair.edit.new) or gone.include_module_of(old.file.path):
        return Excuse.SUBJECT_REMOVED
    set_up = [token for suite in suites for each in suite.statements for token in each.own]
    if _is_intact(context, old) or _lives_on(context, pair, [*steps, *set_up]):
        return Excuse.MOVED
    if is_replaced(context, pair) and _is_taken_over(context, pair, steps):
        return Excuse.REWRITTEN
    return Excuse.TWIN if _has_twin(context, pair, old) else None


def _lives_on(context: Context, pair: Pair, steps: Tokens) -> bool:
    finds = pair.unit.language.finds
    spoken = [*(each.statement for each in pair.asserted), *(each for each in pair.before if finds("fails", each.code))]
    checked = {token for each in pair.asserted for token in each.content}
    messages = {token for each in spoken for token in literals(each.own)} - checked
    values = (literals(steps) - messages) or content(steps)
    values = pair.unit.telling(values) or values
    known = set(filter(context.is_new_in_tests, values))
    if is_cut_out(context, pair):  # a new test elsewhere in its file may share its values by chance
        known -= only_in_new_tests(context, pair.edit)
    expected = {token for each in pair.asserted for token in literals(each.claim.expected)}
    if expected and not any(map(context.is_new_in_tests, expected)):
        return False  # a new test of the same input and another outcome is another case
    if not literals(steps) - messages and not _keeps_most_lines(context, pair.unit):
        return False  # names alone do not tell one test from its neighbour
    is_known = bool(known) and all(
        len(each & known) >= _CARRIED_OVER * len(each) for each in (values, checked & values)
    )
    return is_known and _keeps_its_point(context, pair, [token for token in steps if token not in messages])


def _keeps_its_point(context: Context, pair: Pair, steps: Tokens) -> bool:
    """Of what no other test of its file had, something is in a new one."""
    own = Counter(pair.unit.body.tokens)
    found = literals(steps) | calls(steps)
    peculiar = {token for token in found if pair.unit.file.token_counts[token] <= own[token]}
    return not peculiar or any(map(context.is_new_in_tests, peculiar))


def _is_taken_over(context: Context, pair: Pair, steps: Tokens) -> bool:
    """A test that is named after a function which it calls has no successor that never speaks of that."""
    title = set(words_of(pair.unit.name))
    called = {name for name, after in pairwise(steps) if after == "(" and is_name(name)}
    named = [set(words) for words in map(words_of, called) if words and title.issuperset(words)]
    is_spoken_of = not named or any(words <= _words_gained(context) for words in named)
    return is_spoken_of and _keeps_its_point(context, pair, steps)


@lru_cache(maxsize=1)
def _words_gained(context: Context) -> set[str]:
    return {word for token in context.new_in_tests for word in words_of(token)}


def _keeps_most_lines(context: Context, old: Unit) -> bool:
    lines = [old.file.line(each.line) for each in old.statements if each.kind != "mark"]
    return 2 * sum(context.lines_after[line] >= context.lines_before[line] for line in lines) > len(lines)


def _is_intact(context: Context, old: Unit) -> bool:
    """Every line of its body is still there, as when its new form does not parse."""
    lines = {line for at in old.span if at > old.line and len(line := old.file.line(at)) > 3}
    return len(lines) > 1 and all(context.lines_after[line] >= context.lines_before[line] for line in lines)


def _has_twin(context: Context, pair: Pair, old: Unit) -> bool:
    longest = max((old.file.line(each.line) for each in old.statements), key=len, default="")
    others = [path for path in context.search(longest) if path != pair.edit.path and paths.is_test(path)]
    for file in (pair.edit.new, *map(context.read, others[:_MAX_FILES_READ])):
        outline = context.outline(file) if longest in file.lines_by_content else None
        alike = _by_size(outline).get(len(old.span), []) if outline else []
        if any(unit.step_tokens == old.step_tokens and _set_up(unit) == _set_up(old) for unit in alike[:_MAX_COMPARED]):
            return True
    return False


def _set_up(test: Unit) -> list[Tokens]:
    """The same steps test something else after another set-up."""
    suites = [each for each in test.around() if each.kind == "suite"]
    helpers = [unit for suite in suites for unit in suite.children if unit.kind == "function"]
    preparing = [unit for unit in helpers if test.language.finds("set_up", unit.header)]
    return [unit.step_tokens for unit in (*suites, *preparing) if unit.step_tokens]


@lru_cache(maxsize=4)
def _by_size(outline: Outline) -> dict[int, list[Unit]]:
    """Each test, under its number of lines and those next to that."""
    found: dict[int, list[Unit]] = {}
    for test in (unit for unit in outline.root.below() if unit.kind == "test"):
        for size in range(len(test.span) - 1, len(test.span) + 2):
            found.setdefault(size, []).append(test)
    return found
