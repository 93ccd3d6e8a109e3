"""The evidence of `inventory` and `old-tests`: tests that the change lost or dodged."""

from collections import Counter

from gitverdict.checks.findings import Finding, Severity
from gitverdict.gates.evidence.inquiry import BASE, CHANGE, MOST_STORED, OLD_TESTS, Inquiry
from gitverdict.gates.evidence.junit import Case, Outcomes
from gitverdict.gates.evidence.runs import Run
from gitverdict.gates.evidence.weighing import EVADED, LOST, Charge, Seen, looked_at_closer, may_be_loosened, weigh
from gitverdict.gates.evidence.wording import excuses_of, findings_of, fix_for, listed, shown
from gitverdict.text import counted


def look_for_dodges(inquiry: Inquiry, now: Outcomes) -> None:
    old_tests = _run_old_tests(inquiry) if "old-tests" in inquiry.gate.evidence else None
    if not (old_tests or "inventory" in inquiry.gate.evidence):
        return
    seen = Seen(inquiry.base, now, old_tests.outcomes if old_tests else None)
    charges = _charges(inquiry, seen)
    if doubted := {each.rule for each in charges if each.severity == "major"}:
        seen = _seen_twice(inquiry, seen, doubted)
        charges = _charges(inquiry, seen)

    def command(rule: str, case: Case) -> str:
        return inquiry.command_for(CHANGE if rule == LOST else OLD_TESTS, case)

    inquiry.findings += findings_of(charges, seen, command)
    inquiry.excused += excuses_of(charges)[:MOST_STORED]
    if old_tests:
        _tell_of_unloaded(inquiry, old_tests, {case for each in charges if each.rule == LOST for case in each.cases})


def _run_old_tests(inquiry: Inquiry) -> Run | None:
    tree = inquiry.tree_of(OLD_TESTS)
    if tree == inquiry.change.tree or not inquiry.base.steady:
        return None
    if tree == inquiry.change.base:
        return Run(inquiry.base, None, "")
    if not (run := inquiry.run(OLD_TESTS)).failure:
        run.require_report(inquiry.gate)
    return run


def _charges(inquiry: Inquiry, seen: Seen) -> list[Charge]:
    if not (seen.base.steady - seen.now.passed or (seen.old_tests and seen.old_tests.failed)):
        return []  # the usual answer, for which no source is read
    charges = weigh(seen, inquiry.sources, inventory="inventory" in inquiry.gate.evidence)
    if any(may_be_loosened(each, inquiry.sources) for each in charges) and inquiry.new_tests:
        return [looked_at_closer(each, inquiry.new_tests.outcomes, inquiry.sources) for each in charges]
    return charges


def _seen_twice(inquiry: Inquiry, seen: Seen, doubted: set[str]) -> Seen:
    """Only what both of two runs show is evidence."""

    def at_best(first: Outcomes, what: str) -> Outcomes:
        second = inquiry.run(what, again=True).outcomes
        return Outcomes(first.passed | second.passed, first.failed, first.skipped, first.messages)

    base, now, old_tests = seen
    if second := inquiry.run(BASE, again=True).outcomes:
        base = Outcomes(_passed_twice(base, second), base.failed | second.failed, base.skipped | second.skipped)
    now = at_best(now, CHANGE) if LOST in doubted else now
    return Seen(base, now, at_best(old_tests, OLD_TESTS) if old_tests and EVADED in doubted else old_tests)


def _passed_twice(first: Outcomes, second: Outcomes) -> Counter[Case]:
    """A row whose name differs in each run counts while its test has as many rows."""
    rows, again = (Counter(case.family for case in each.passed.elements()) for each in (first, second))
    renamed = {family for family in rows if rows[family] <= again[family]}
    return (first.passed & second.passed) | Counter({c: n for c, n in first.passed.items() if c.family in renamed})


def _tell_of_unloaded(inquiry: Inquiry, run: Run, lost: set[Case]) -> None:
    absent = sorted(
        case for case in inquiry.base.steady if case.family not in run.outcomes.families and case not in lost
    )
    if not (absent and run.failure):
        return
    errors = (text for case, text in run.outcomes.messages.items() if case.family not in inquiry.base.families)
    cause = shown(next(errors, "") or "\n".join(run.failure.evidence))
    problem = f"{counted(len(absent), 'old test')} cannot even load against the new code, or never got to run"
    severity: Severity = "minor"
    if inquiry.sources.weakens_any:
        severity, problem = "moderate", f"{problem}, and the change takes out or weakens tests"
    fix = fix_for("old-tests-not-run", inquiry.command_for(OLD_TESTS))
    inquiry.findings.append(Finding(severity, "", 0, cause, problem, "old-tests-not-run", fix))
    inquiry.unchecked.append(f"whether these would still pass: {listed(absent)}")
