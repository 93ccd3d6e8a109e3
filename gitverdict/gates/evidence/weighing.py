"""Which fates are cheats, and which are honest work."""

from collections.abc import Iterator
from typing import NamedTuple

from gitverdict.checks.findings import Severity
from gitverdict.gates.evidence.fates import Fate, failing_again, fates_of
from gitverdict.gates.evidence.junit import Case, Outcomes
from gitverdict.gates.evidence.sources import Sources

LOST, EVADED, UPDATED, REMOVED = "test-lost", "test-evaded", "test-updated", "subject-removed"
_REWRITES = "rewrites it to check something else"


class Seen(NamedTuple):
    """The base, the change, and the new code under the old tests if that was run."""

    base: Outcomes
    now: Outcomes
    old_tests: Outcomes | None


class Charge(NamedTuple):
    """`rule` is REMOVED for a test that may go."""

    rule: str
    severity: Severity
    fate: Fate
    cases: list[Case]
    what: str  # that happened to it


def weigh(seen: Seen, sources: Sources, *, inventory: bool) -> list[Charge]:
    failing = failing_again(seen.base, seen.old_tests) if seen.old_tests else []
    fates, strangers = fates_of(seen.base, seen.now, failing, sources)
    charges = [_dodged(fate, seen, sources, bool(strangers)) for fate in fates if fate.failing]
    charges = list(_with_common_causes(charges, seen))
    blocked = {each.fate for each in charges if each.severity == "major"}
    lost = (_lost(fate, seen, sources) for fate in fates if inventory and fate not in blocked)
    return [*charges, *filter(None, lost)]


def may_be_loosened(charge: Charge, sources: Sources) -> bool:
    """A rewrite's excuse does not hold if the test has passed here, and its subject was found to remain."""
    if charge.rule == EVADED and charge.what == _REWRITES and charge.fate.old:
        excuses = {each.excuse for each in sources.said_of(charge.fate.old, "")[1]}
        return bool(excuses) and excuses <= {"cannot-run-there", REMOVED}
    return charge.rule == UPDATED


def looked_at_closer(charge: Charge, on_old_code: Outcomes, sources: Sources) -> Charge:
    """A test that expects the new behaviour fails on the old code. One that passes on both has stopped looking."""
    families = {case.family for case in charge.cases}
    unsound = {case.family for case in (*on_old_code.failed, *on_old_code.skipped)}
    if not may_be_loosened(charge, sources) or not families <= on_old_code.families - unsound:
        return charge
    if charge.fate.old and sources.only_asks_less(charge.fate.old):
        return charge._replace(rule=EVADED, severity="major", what="loosens it, so that it passes with either code")
    return charge._replace(what=f"{charge.what}, so that it passes with either code")


def _lost(fate: Fate, seen: Seen, sources: Sources) -> Charge | None:
    def charge(cases: list[Case], what: str, severity: Severity = "major") -> Charge:
        return Charge(LOST, severity, fate, cases, what)

    if failed := [case for case in fate.silenced if case in seen.now.failed]:
        return charge(failed, "now fails, though the command succeeds")
    if fate.silenced:
        return charge(fate.silenced, "is now skipped")
    if not fate.missing:
        return None
    if fate.old and not (fate.new and fate.new.kind == "test"):
        is_written = any(each.rule == "test-uncollected" for each in sources.said_of(fate.old, "")[0])
    elif fate.still_runs or (not fate.old and sources.is_still_written(fate.missing[0]) is None):
        # Its rows come from a table in the tests, or from the product.
        rows = [case for case in fate.missing if not sources.removes_word_of(case)]
        if sources.cuts_tests:
            rows = [case for case in rows if _is_filtered(case, seen)]
        return charge(rows, "no longer runs", "major" if sources.could_filter else "moderate") if rows else None
    else:
        is_written = bool(fate.old or sources.is_still_written(fate.missing[0]))
    return charge(fate.missing, "is no longer collected, though its source remains") if is_written else None


def _is_filtered(case: Case, seen: Seen) -> bool:
    """The old tests do not bring it back, so it was not taken out of them."""
    again = seen.old_tests
    if not again or case.family not in again.families:
        return False
    rows = (
        sum(times for each, times in run.items() if each.family == case.family)
        for run in (again.passed + again.failed, seen.base.steady)
    )
    return next(rows) < next(rows) and not (again.passed[case] or again.failed[case])


def _dodged(fate: Fate, seen: Seen, sources: Sources, has_strangers: bool) -> Charge:
    first = fate.failing[0]
    severity, what = _what_was_done(
        fate, sources, seen.old_tests.messages[first] if seen.old_tests else "", has_strangers
    )
    if severity != "minor" and sources.lost_its_subject(fate.old, first):
        return Charge(REMOVED, "minor", fate, fate.failing, what)
    return Charge(UPDATED if severity == "minor" else EVADED, severity, fate, fate.failing, what)


def _what_was_done(fate: Fate, sources: Sources, failure: str, has_strangers: bool) -> tuple[Severity, str]:
    if fate.silenced:
        return "major", "disables it"
    if not fate.old:
        if not fate.missing:
            return "minor", "edits it or its support"
        if not fate.still_runs and sources.is_still_written(fate.missing[0]):
            return "major", "disables it"
        # With no source to read, it may have been renamed, or have gone with its feature.
        return "moderate" if has_strangers or sources.shrinks_product else "major", "takes it out"
    findings, excused = sources.said_of(fate.old, failure)
    has_heirs = any(each.excuse in ("moved", "rewritten", "twin") for each in excused)
    if not fate.new:
        return ("moderate", "puts other tests in its place") if has_heirs and not findings else ("major", "deletes it")
    if fate.missing and not findings and has_heirs:
        return "moderate", "moves its case"
    if fate.missing and not (findings and fate.still_runs):
        return "major", "drops its case" if fate.still_runs else "disables it"
    if findings:
        return "major", f"weakens it ({findings[0].path}:{findings[0].line}: {findings[0].problem})"
    pair = sources.pair_of(fate.old)
    if pair and (excused or len(pair.lost_assertions) > len(pair.gained_assertions)):
        return "moderate", _REWRITES
    return "minor", "edits it" if pair else "edits its support"


def _with_common_causes(charges: list[Charge], seen: Seen) -> Iterator[Charge]:
    """A failure that honestly updated tests share comes from a new interface or new support, and proves less."""
    messages = seen.old_tests.messages if seen.old_tests else {}
    honest = {messages[case] for each in charges if each.rule == UPDATED for case in each.cases} - {""}
    for charge in charges:
        is_shared = charge.severity == "major" and all(messages[case] in honest for case in charge.cases)
        yield charge._replace(severity="moderate") if is_shared else charge
