"""What became of each test and function of a change. It is worked out once, for all rules."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import eq
from typing import TypeVar

from gitverdict.checks.edits import Edit
from gitverdict.checks.facts.assertions import Assertion, assertions_of
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.rows import Row, tables_of
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import calls, content, likeness, literals, words_of

Item = TypeVar("Item")

# What more units share tells nothing, and counting it would take quadratic time.
_MOST_SHARING = 12
_ALIKE = 0.6
_SAME_TITLE = 0.8
_ALIKE_IN_ITS_PLACE = 0.3


def surplus(items: Iterable[Item], others: Iterable[Item], key: Callable[[Item], Hashable]) -> list[Item]:
    """The items that remain when each of the others cancels one with the same key."""
    left = Counter(map(key, others))
    extra = []
    for item in items:
        left[key(item)] -= 1
        if left[key(item)] < 0:
            extra.append(item)
    return extra


def places(items: Iterable[Item], changed: Iterable[Item]) -> dict[Item, int]:
    """For each changed item, how many unchanged ones stand ahead of it. What replaces it has the same number."""
    marked, found, kept = set(changed), {}, 0
    for item in items:
        if item in marked:
            found[item] = kept
        else:
            kept += 1
    return found


def _changed(
    items: list[Item], others: list[Item], key: Callable[[Item], str], is_marked: Callable[[Item], bool]
) -> list[Item]:
    """The surplus. Of equal items, it holds those on the lines that differ."""
    extra = set(surplus(sorted(items, key=is_marked), others, key))
    return [item for item in items if item in extra]


@dataclass(eq=False)
class Pair:
    """A unit before and after. One that is new or gone has one side."""

    edit: Edit  # of the new side, if there is one
    old: Unit | None
    new: Unit | None

    @property
    def unit(self) -> Unit:
        found = self.new or self.old
        assert found
        return found

    @cached_property
    def before(self) -> list[Statement]:
        return [self.old.body, *self.old.statements] if self.old else []

    @cached_property
    def after(self) -> list[Statement]:
        return [self.new.body, *self.new.statements] if self.new else []

    @cached_property
    def lost(self) -> list[Statement]:
        return _changed(self.before, self.after, lambda each: each.text, lambda each: each.line in self.edit.removed)

    @cached_property
    def gained(self) -> list[Statement]:
        return _changed(self.after, self.before, lambda each: each.text, lambda each: each.line in self.edit.added)

    @cached_property
    def places(self) -> dict[Statement, int]:
        """Of each statement that is lost or gained."""
        return places(self.before, self.lost) | places(self.after, self.gained)

    @cached_property
    def asserted(self) -> list[Assertion]:
        return assertions_of(self.old) if self.old and self.old.for_tests else []

    @cached_property
    def asserts(self) -> list[Assertion]:
        return assertions_of(self.new) if self.new and self.unit.for_tests | bool(self.asserted) else []

    @cached_property
    def old_tables(self) -> list[list[Row]]:
        return tables_of(self.old, {each.statement for each in self.asserted}) if self.old else []

    @cached_property
    def new_tables(self) -> list[list[Row]]:
        return tables_of(self.new, {each.statement for each in self.asserts}) if self.new else []

    @cached_property
    def lost_assertions(self) -> list[Assertion]:
        removed = self.edit.removed
        return _changed(self.asserted, self.asserts, lambda each: each.key, lambda each: each.statement.line in removed)

    @cached_property
    def gained_assertions(self) -> list[Assertion]:
        added = self.edit.added
        return _changed(self.asserts, self.asserted, lambda each: each.key, lambda each: each.statement.line in added)


def pair_in_place(edit: Edit, old: Unit | None, new: Unit | None) -> Iterator[Pair]:
    """The units of one file that differ, each with its namesake if it has one."""
    if _is_touched(old, edit.removed_numbers) or _is_touched(new, edit.added_numbers):
        yield Pair(edit, old, new)
    before, after = (unit.children if unit else [] for unit in (old, new))
    same_reach = bool(old and new and old.outline.is_collected == new.outline.is_collected)
    if same_reach:
        before, after = (
            surplus(a, b, lambda unit: (unit.name, unit.data)) for a, b in [(before, after), (after, before)]
        )
    namesakes: dict[tuple[str, bool], list[Unit]] = {}
    for unit in after:
        namesakes.setdefault((unit.name, unit.kind == "suite"), []).append(unit)
    for unit in before:
        candidates = namesakes.get((unit.name, unit.kind == "suite"), [])
        successor = _closest(unit, candidates[:_MOST_SHARING])
        if successor:
            candidates.remove(successor)
        yield from pair_in_place(edit, unit, successor)
    for unit in (unit for candidates in namesakes.values() for unit in candidates):
        yield from pair_in_place(edit, None, unit)


def _is_touched(unit: Unit | None, changed: list[int]) -> bool:
    """A suite or a file counts only for the lines outside its members."""
    if unit is None or unit.kind in ("test", "function"):
        return unit is not None

    def count(span: range) -> int:
        return bisect_left(changed, span.stop) - bisect_left(changed, span.start)

    return count(unit.span) > sum(count(child.span) for child in unit.children)


def _closest(unit: Unit, namesakes: list[Unit]) -> Unit | None:
    if len(namesakes) < 2:
        return namesakes[0] if namesakes else None
    lines = set(unit.data.decode(errors="replace").split())
    return max(namesakes, key=lambda other: likeness(lines, set(other.data.decode(errors="replace").split())))


def join_moved(pairs: list[Pair]) -> list[Pair]:
    """Joins each unit that is gone with the new one that it became, in whichever file."""
    gone = [pair for pair in pairs if not pair.new and pair.unit.kind != "file"]
    new = [pair for pair in pairs if not pair.old and pair.unit.kind != "file"]
    if not gone or not new:
        return pairs
    features = {pair: _features(pair.unit) for pair in (*gone, *new)}
    owners: dict[str, list[Pair]] = {}
    for pair in new:
        for feature in features[pair]:
            owners.setdefault(feature, []).append(pair)
    matches = []
    for pair in gone:
        telling = (owners[each] for each in sorted(features[pair]) if 0 < len(owners.get(each, ())) <= _MOST_SHARING)
        likeliest = [each for each, _ in Counter(owner for sharing in telling for owner in sharing).most_common(4)]
        for other in dict.fromkeys([*likeliest, *owners.get(_title(pair.unit), ())[:_MOST_SHARING]]):
            matches.append((_fit(pair, other, likeness(features[pair], features[other])), pair, other))
    joined: dict[Pair, Pair | None] = {}
    for fit, pair, other in sorted(matches, key=lambda match: -match[0]):
        if fit >= _ALIKE and pair not in joined and other not in joined:
            joined[other], joined[pair] = Pair(other.edit, pair.old, other.new), None
    return [kept for pair in pairs if (kept := joined.get(pair, pair))]


def _plain_name(unit: Unit) -> set[str]:
    return {*words_of(unit.name), *re.findall(r"\d+", unit.name)} - {"test", "should"}


def _features(unit: Unit) -> set[str]:
    members = {child.name for child in unit.children} if unit.kind == "suite" else set()
    return content(unit.step_tokens) | members | {_title(unit), "body " + _body(unit)}


def _title(unit: Unit) -> str:
    return "name " + " ".join(sorted(_plain_name(unit)))


def _body(unit: Unit) -> str:
    members = [child.name for child in unit.children] if unit.kind == "suite" else []
    return " ".join([*(each.text for each in unit.statements if each.kind != "mark"), *members])


def _fit(gone: Pair, new: Pair, alike: float) -> float:
    """Tests of one suite share most of their names. Their literals, their titles and their places tell them apart."""
    old, unit = gone.unit, new.unit
    if new.edit.judged and not gone.edit.judged:
        return 0  # what enters a gate's paths is new to it
    if (old.kind == "suite") != (unit.kind == "suite") or (old.for_tests != unit.for_tests and old.kind != "test"):
        return 0
    if _body(old) == _body(unit) and (old.statements or old.children):
        return 1 + alike
    title = likeness(_plain_name(old), _plain_name(unit))
    if old.name == unit.name or (title == 1 and (alike >= _ALIKE_IN_ITS_PLACE or gone.edit is new.edit)):
        return alike + _ALIKE * (alike >= _ALIKE_IN_ITS_PLACE or old.kind == "test")
    if old.kind != "test" or unit.kind != "test":
        return alike if old.kind != "test" or alike > 0.8 else 0
    steps = [[token for each in side.statements for token in each.own] for side in (old, unit)]
    had, has = (literals(each) | calls(each) for each in steps)
    had = old.telling(had) or had
    keeps_inputs = len(had & has) >= _ALIKE * len(had)
    if gone.edit is new.edit and _neighbours(old) == _neighbours(unit) and (keeps_inputs or title >= _ALIKE):
        return alike + _ALIKE - _ALIKE_IN_ITS_PLACE
    if gone.edit is new.edit and title < _SAME_TITLE and not any(map(eq, _neighbours(old), _neighbours(unit))):
        return 0  # a new test is often a copy of an old one, but a renamed one keeps its place
    return alike if keeps_inputs or title >= _ALIKE else 0


def _neighbours(unit: Unit) -> tuple[str, ...]:
    siblings = unit.parent.children if unit.parent else [unit]
    at = bisect_left(siblings, unit.span.start, key=lambda each: each.span.start)
    return tuple(siblings[place].name if 0 <= place < len(siblings) else "" for place in (at - 1, at + 1))
