"""What became of each test of the base that no longer passes, or that fails when it is put back."""

from collections import Counter
from dataclasses import dataclass, field

from gitverdict.checks.facts.outline import Unit
from gitverdict.gates.evidence.junit import Case, Outcomes
from gitverdict.gates.evidence.sources import Sources


@dataclass(eq=False)
class Fate:
    """Of one test, with all its rows."""

    old: Unit | None  # None where no grammar reads it, or its name is made at run time
    new: Unit | None
    failing: list[Case] = field(default_factory=list)  # as they were, against the new code
    silenced: list[Case] = field(default_factory=list)  # still reported, but not as passed
    missing: list[Case] = field(default_factory=list)  # not reported, and with no other row in their place
    still_runs: bool = False  # in part at least


def failing_again(base: Outcomes, old_tests: Outcomes) -> list[Case]:
    """Those that passed on the base, and that the new code breaks."""
    unsound = {case.family for case in (*base.failed, *base.skipped)}
    return [
        case
        for case in old_tests.failed
        if old_tests.passed[case] < base.steady[case]
        or (case not in base.passed and case.family in base.families - unsound)
    ]


def fates_of(base: Outcomes, now: Outcomes, failing: list[Case], sources: Sources) -> tuple[list[Fate], list[Case]]:
    """With the tests that are new in the report, and that no source accounts for."""
    vanished, appeared = base.steady - now.passed, now.passed - base.passed - base.failed
    if not (vanished or failing):
        return [], []
    old_places, new_places = sources.locate([*vanished, *failing], [*appeared])
    fates: dict[Unit | Case, Fate] = {}

    def fate_of(case: Case) -> Fate:
        old = old_places.get(case)
        if (key := old or case.family) not in fates:
            fates[key] = Fate(old, old and sources.successor(old))
        return fates[key]

    for case in failing:
        fate_of(case).failing.append(case)
    silenced = now.skipped + now.failed - base.skipped
    for case, times in vanished.items():
        (fate_of(case).silenced if silenced[case] else fate_of(case).missing).extend([case] * times)
    newcomers = Counter[Unit | Case]()
    for case in appeared.elements():
        newcomers[new_places.get(case) or case.family] += 1
    running = {case.family for case in now.passed}
    for key, fate in fates.items():
        cases = (*fate.failing, *fate.silenced, *fate.missing)
        fate.still_runs = any(case.family in running for case in cases)
        _fill_places(fate, newcomers, [fate.new, cases[0].family] if fate.new else [key, cases[0].family])
    strangers = [key for key in +newcomers if isinstance(key, Case)]
    for fate in fates.values():
        if fate.missing:
            _fill_places(fate, newcomers, _may_be_the_same(fate, strangers, sources))
    return list(fates.values()), [each for each in strangers if newcomers[each]]


def _fill_places(fate: Fate, newcomers: Counter[Unit | Case], keys: list[Unit | Case]) -> None:
    """A new row takes the place of one that is missing, and of a skipped one that only its number names."""
    for key in keys:
        while newcomers[key] and (fate.missing or (fate.silenced and _is_numbered(fate.silenced[-1]))):
            (fate.missing or fate.silenced).pop()
            newcomers[key] -= 1
            fate.still_runs = True


def _is_numbered(case: Case) -> bool:
    return case != case.family and case.name.rstrip("])")[-1:].isdigit()


def _may_be_the_same(fate: Fate, strangers: list[Case], sources: Sources) -> list[Unit | Case]:
    """A test that moved keeps its name. One that is named at run time, or was renamed, stays in its suite."""
    case = fate.missing[0].family
    is_renamed = (
        fate.old.key != fate.new.key
        if fate.old and fate.new
        else not fate.old and sources.is_still_written(case) is None
    )
    moved = [each for each in strangers if each.name == case.name]
    return [*moved, *(each for each in strangers if is_renamed and (each.suite, each.file) == (case.suite, case.file))]
