"""Whether a test that is gone has new tests in its place, though none is plainly its successor."""

from functools import lru_cache

from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.checks.facts.tokens import likeness, names, words_of
from gitverdict.checks.pairing import Pair, places

_SAME_SUBJECT = 0.4
_SAME_TITLE = 0.55
_FILLER = {"test", "should", "when", "then", "it", "is", "a", "an", "the", "with"}
_SEVERAL = 2
_MAX_COMPARED = 20


def is_replaced(context: Context, gone: Pair) -> bool:
    """A new test is about the same code and as strict. It stands in its place, or has much the same title."""
    beside = _by_place(context, gone.edit).get(gone, [])
    in_place = [pair for pair in beside if pair.new]
    has_room = 2 * len(in_place) >= len(beside)
    title = set(words_of(gone.unit.name)) - _FILLER
    titled = [pair for pair, words in _new_titles(context) if likeness(title, words) >= _SAME_TITLE]
    strictest = max((each.claim.strength for each in gone.asserted), default=0)
    return any(
        likeness(names(gone.unit.body.tokens), names(pair.unit.body.tokens)) >= _SAME_SUBJECT
        and max((each.claim.strength for each in pair.asserts), default=0) >= strictest
        for pair in [*(in_place if has_room else []), *titled][:_MAX_COMPARED]
    )


def is_in_rewritten_suite(context: Context, gone: Pair) -> bool:
    """Several tests of its file go, and as many come that use most of what it used."""
    tests = list(_by_place(context, gone.edit))
    new = [pair for pair in tests if pair.new]
    used = names(gone.unit.body.tokens) - {gone.unit.name}
    still_used = {name for pair in new[:_MAX_COMPARED] for name in names(pair.unit.body.tokens)}
    return _SEVERAL <= len(tests) - len(new) <= len(new) and 2 * len(used & still_used) >= len(used)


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
