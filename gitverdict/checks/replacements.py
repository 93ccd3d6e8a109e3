"""Whether a test that is gone has new tests in its place, though none is plainly its successor."""

from collections import Counter
from functools import lru_cache
from itertools import islice

from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.checks.facts.claims import Strength
from gitverdict.checks.facts.tokens import calls, likeness, names, words_of
from gitverdict.checks.languages import language_of
from gitverdict.checks.pairing import Pair, places

_SAME_SUBJECT = 0.4
_SAME_TITLE = 0.55
_AKIN = 0.3
_FILLER = {"test", "should", "when", "then", "it", "is", "a", "an", "the", "with"}
_SEVERAL = 2
_MAX_COMPARED = 20


def is_replaced(context: Context, gone: Pair) -> bool:
    """A new test is about the same code and as strict. It stands in its place, or has much the same title."""
    tests = _by_place(context, gone.edit)
    beside = tests.get(gone, [])
    in_place = [pair for pair in beside if pair.new]
    has_room = 2 * len(in_place) >= len(beside)
    if 2 * len(_gone_from(context, gone.edit)) < len(tests):
        return False  # its file gains more tests than it loses, so the new ones need not be there for its sake
    title = set(words_of(gone.unit.name)) - _FILLER
    titled = [pair for pair, words in _new_titles(context) if likeness(title, words) >= _SAME_TITLE]
    titled = [pair for pair in titled if pair.edit is not gone.edit] if is_cut_out(context, gone) else titled
    strictest = max((each.claim.strength for each in gone.asserted), default=0)
    return any(
        likeness(names(gone.unit.body.tokens), names(pair.unit.body.tokens)) >= _SAME_SUBJECT
        and max((each.claim.strength for each in pair.asserts), default=0) >= strictest
        for pair in [*(in_place if has_room else []), *titled][:_MAX_COMPARED]
    )


def is_cut_out(context: Context, gone: Pair) -> bool:
    """It goes alone or nearly so, from a file that stays, and no new test stands in its place."""
    tests = _by_place(context, gone.edit)
    is_alone = len(_gone_from(context, gone.edit)) <= _SEVERAL
    return gone.edit.new.exists and is_alone and gone in tests and not any(pair.new for pair in tests[gone])


def is_in_rewritten_suite(context: Context, gone: Pair) -> bool:
    """Several tests of its file go, and code for tests of about their length uses most of what they used."""
    lost = _gone_from(context, gone.edit)
    groups = [[gone], *([lost[:_MAX_COMPARED]] if len(lost) > _SEVERAL + 1 else [])]
    uses = (names(token for pair in group for each in pair.unit.statements for token in each.own) for group in groups)
    if len(lost) < _SEVERAL or all(2 * len(used & context.new_in_tests) < len(used) for used in uses):
        return False
    if len(lost) > _SEVERAL + 1:
        return 2 * _steps_gained(context) >= _steps_lost(context, gone.edit)
    return 2 * len(lost) <= len(_by_place(context, gone.edit))


@lru_cache(maxsize=1)
def _gone_from(context: Context, edit: Edit) -> list[Pair]:
    return [pair for pair in _by_place(context, edit) if not pair.new]


@lru_cache(maxsize=1)
def _steps_lost(context: Context, edit: Edit) -> int:
    return sum(len(pair.before) for pair in _gone_from(context, edit))


@lru_cache(maxsize=1)
def _steps_gained(context: Context) -> int:
    return sum(len(pair.gained) for pair in context.test_pairs)


def is_retested(context: Context, loser: Pair, used: set[str]) -> bool:
    """No code changes that could have made it fail, and other tests gain strict assertions on what it used."""
    if any(language_of(edit.path) for edit in context.product_edits):
        return False
    beside = _by_place(context, loser.edit).get(loser, []) if loser.new is None else []
    others = ((pair, len(used & each)) for pair, each in _strengthened(context) if pair is not loser)
    return any(shared and (2 * shared > len(used) or pair in beside) for pair, shared in others)


@lru_cache(maxsize=1)
def _strengthened(context: Context) -> list[tuple[Pair, set[str]]]:
    def gains(pair: Pair) -> bool:
        is_strict = any(each.claim.strength >= Strength.PARTIAL for each in pair.gained_assertions)
        return is_strict and not pair.new_tables  # rows can be counted

    pairs = islice(filter(gains, context.test_pairs), 10 * _MAX_COMPARED)
    return [(pair, names(pair.unit.body.tokens)) for pair in pairs]


@lru_cache(maxsize=1)
def only_in_new_tests(context: Context, edit: Edit) -> set[str]:
    """The tokens that new tests of this file gain, and no old test, helper, table or other file does."""
    plain = (pair for pair in _by_place(context, edit) if pair.new and not pair.new_tables)
    own = Counter(token for pair in plain for each in pair.gained for token in each.own)
    return {token for token, times in own.items() if times >= _gained_tokens(context)[token]}


@lru_cache(maxsize=1)
def _gained_tokens(context: Context) -> Counter[str]:
    return Counter(token for pair in context.test_pairs for each in pair.gained for token in each.own)


def may_live_in_a_helper(context: Context, gone: Pair) -> bool:
    """New code for tests, which is no test itself, makes most of its calls."""
    called = calls(gone.unit.step_tokens)
    return len(called) > 1 and 3 * len(called & _called_by_helpers(context).get(gone.edit, set())) >= 2 * len(called)


@lru_cache(maxsize=1)
def _called_by_helpers(context: Context) -> dict[Edit, set[str]]:
    found: dict[Edit, set[str]] = {}
    for pair in (pair for pair in context.test_pairs if pair.unit.kind != "test"):
        found.setdefault(pair.edit, set()).update(name for each in pair.gained for name in calls(each.own))
    return found


def may_be_recast(context: Context, gone: Pair) -> bool:
    """One new test stands in its place with a good part of its title, or one of several with all of it."""
    new = [pair for pair in _by_place(context, gone.edit).get(gone, []) if pair.new][:_MAX_COMPARED]
    title, *others = (set(words_of(pair.unit.name)) - _FILLER for pair in (gone, *new))
    if len(others) == 1:
        return others[0] <= title or likeness(title, others[0]) >= _AKIN or set() < title <= others[0]
    return any(set() < title <= other for other in others)


def may_be_a_row_now(context: Context, gone: Pair) -> bool:
    """A test of its file makes all its calls, and gains a row for each test that goes."""
    used = calls(gone.unit.step_tokens)
    lost = len(_gone_from(context, gone.edit))
    grown = _grown_tables(context).get(gone.edit, [])[:_MAX_COMPARED]
    return any(rows >= lost and used and used <= called for rows, called in grown)


@lru_cache(maxsize=1)
def _grown_tables(context: Context) -> dict[Edit, list[tuple[int, set[str]]]]:
    """For each test whose tables grow, by how many rows, and what it calls."""
    found: dict[Edit, list[tuple[int, set[str]]]] = {}
    for pair in context.test_pairs:
        if pair.new and pair.new.kind == "test":
            had, has = (sum(map(len, tables)) for tables in (pair.old_tables, pair.new_tables))
            if has > had:
                found.setdefault(pair.edit, []).append((has - had, calls(pair.new.body.tokens)))
    return found


@lru_cache(maxsize=1)
def _new_titles(context: Context) -> list[tuple[Pair, set[str]]]:
    new = [pair for pair in context.test_pairs if pair.old is None and pair.unit.kind == "test"]
    return [(pair, set(words_of(pair.unit.name)) - _FILLER) for pair in new[: 10 * _MAX_COMPARED]]


@lru_cache(maxsize=1)
def _unpaired(context: Context) -> dict[object, Pair]:
    return {pair.unit: pair for pair in context.test_pairs if pair.old is None or pair.new is None}


@lru_cache(maxsize=1)
def _by_place(context: Context, edit: Edit) -> dict[Pair, list[Pair]]:
    """For each gone or new test of a file, all those between the same two kept tests."""
    unpaired = _unpaired(context)
    groups: dict[int, list[Pair]] = {}
    for outline in filter(None, map(context.outline, (edit.old, edit.new))):
        tests = [unit for unit in outline.root.below() if unit.kind == "test"]
        for unit, place in places(tests, (test for test in tests if test in unpaired)).items():
            groups.setdefault(place, []).append(unpaired[unit])
    return {pair: group for group in groups.values() for pair in group}
