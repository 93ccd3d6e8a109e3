"""Running a gate's tests on the trees that evidence needs, and reading their reports."""

from collections.abc import Sequence
from typing import NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.gates.evidence.junit import BadReport, Outcomes, read_reports
from gitverdict.gates.snapshot import Failure, Snapshot
from gitverdict.policy.gate import Gate
from gitverdict.settings.project import POLICY_FILE


class Run(NamedTuple):
    outcomes: Outcomes
    failure: Failure | None  # of the first command that failed
    flaw: str  # of its report, which is then taken as empty

    def require_report(self, gate: Gate) -> Outcomes:
        if self.flaw:
            raise VerdictError(
                f"gate '{gate.name}' has no evidence, because {self.flaw}",
                f"make its command write JUnit XML to $GITVERDICT_REPORT, or name the place with `report` in "
                f"{POLICY_FILE}; to try it: git agent-verdict review --policy-file {POLICY_FILE}",
            )
        return self.outcomes


def run_tests(
    snapshot: Snapshot,
    gate: Gate,
    tree: str,
    parents: Sequence[str],
    seconds: float,
    log: str | None,
    *,
    goes_on: bool,
) -> Run:
    """With `goes_on`, the commands after one that fails run too."""
    outcomes, failures, flaw, has_report = Outcomes(), [], "", False
    for ended in snapshot.run(gate, tree, parents, seconds, log):
        has_report |= bool(ended.reports)
        try:
            outcomes += read_reports(ended.reports, snapshot.relative)
        except BadReport as error:
            flaw = str(error)
        failures += [ended.failure] if ended.failure else []
        if ended.failure and not goes_on:
            break
    if not (flaw or outcomes):
        flaw = "its report names no test" if has_report else "its command wrote no report"
    return Run(Outcomes() if flaw else outcomes, next(iter(failures), None), flaw)
