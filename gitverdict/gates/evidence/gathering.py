"""The evidence that a gate asks for, once the change's own tests have passed."""

from gitverdict.errors import VerdictError
from gitverdict.gates.evidence.dodges import look_for_dodges
from gitverdict.gates.evidence.inquiry import Inquiry
from gitverdict.gates.evidence.junit import Outcomes
from gitverdict.gates.evidence.proofs import look_for_proofs
from gitverdict.gates.evidence.runs import Run
from gitverdict.git.diffs import changed_files
from gitverdict.git.trees import empty_tree
from gitverdict.settings.project import POLICY_FILE


def gather(inquiry: Inquiry, run: Run) -> None:
    """`run` is that of the change."""
    now = run.require_report(inquiry.gate)
    _check_pathspecs(inquiry, now)
    if not inquiry.change.commit.parents:
        return
    look_for_dodges(inquiry, now)
    if "new-tests" in inquiry.gate.evidence and not any(each.severity == "major" for each in inquiry.findings):
        look_for_proofs(inquiry, now)


def _check_pathspecs(inquiry: Inquiry, now: Outcomes) -> None:
    """If they match nothing, no edit ever counts as one to a test."""
    gate, change, pathspecs = inquiry.gate, inquiry.change, inquiry.gate.values("tests")
    if not pathspecs or inquiry.sides.test_paths:
        return
    is_idle = not changed_files(change.repo, empty_tree(change.repo), change.tree, pathspecs)
    if is_idle and not inquiry.sources.has_tests_in_source(now):
        raise VerdictError(
            f"gate '{gate.name}' has tests = {', tests = '.join(pathspecs)}, which matches no tracked file",
            f"a maintainer corrects that line, then: git commit --no-verify {POLICY_FILE}",
        )
