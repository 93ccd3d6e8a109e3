"""Findings that report a loss. A change that undoes a verified commit loses only what that commit brought."""

from dataclasses import replace

from gitverdict.checks.catalog import RULES
from gitverdict.checks.findings import tally
from gitverdict.policy.policy import Scope
from gitverdict.proof.results import GateResult

MAX_EXCUSED = 100  # they are stored with the review

_LOSSES = {name for name, rule in RULES.items() if rule.group in ("tests", "stubs", "silencing")}
_LOSSES |= {"test-lost", "test-evaded", "fix-untested"}


def unless_reverting(scope: Scope, result: GateResult) -> GateResult:
    if not (lost := [finding for finding in result.findings if finding.rule in _LOSSES]):
        return result
    from gitverdict.gates.reverts import undone_commit

    if not (undone := undone_commit(scope)):
        return result
    kept = [finding for finding in result.findings if finding.rule not in _LOSSES]
    excused = [{"rule": each.rule, "path": each.path, "line": each.line, "excuse": "revert"} for each in lost]
    excused = [*excused, *result.excused][:MAX_EXCUSED]
    return replace(result, findings=kept, counts=tally(kept), excused=excused, undoes=undone)
