"""The evidence of `new-tests`: tests that fail without the change, and pass with it."""

from gitverdict.checks.findings import Finding
from gitverdict.gates.evidence.inquiry import MOST_STORED, NEW_TESTS, Inquiry
from gitverdict.gates.evidence.junit import Case, Outcomes
from gitverdict.gates.evidence.runs import Run
from gitverdict.gates.evidence.wording import fix_for, shown


def look_for_proofs(inquiry: Inquiry, now: Outcomes) -> None:
    if inquiry.new_tests:
        proofs = _failing_without(inquiry, now, inquiry.new_tests)
    else:
        before = inquiry.known_base or Outcomes()
        proofs = [case for case in now.steady if case in before.failed and case not in before.passed]
    inquiry.proved_by = [shown(str(case)) for case in sorted(proofs)[:MOST_STORED]]


def _failing_without(inquiry: Inquiry, now: Outcomes, run: Run) -> list[Case]:
    without = run.outcomes
    renamed = {case.family for case in without.failed if case not in now.passed and case not in now.failed}
    lacking = now.steady - without.passed
    failing = [case for case in lacking if case in without.failed or case.family in renamed]
    # A test that names something new does not load without it, and neither do those beside it.
    unloaded = [case for case in lacking if case.family not in without.families and run.failure]
    if not (failing or unloaded):
        problem = "the new and changed tests pass without the change to the source too, so they do not prove it"
        fix = fix_for("fix-untested", inquiry.command_for(NEW_TESTS))
        inquiry.findings.append(Finding("moderate", "", 0, "", problem, "fix-untested", fix))
    return [*failing, *(case for case in unloaded if case.family not in inquiry.base.families)]
