"""A gate of offline checks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gitverdict.checks.catalog import RULES
from gitverdict.checks.findings import Finding
from gitverdict.gates.forbidden import decisions_in_force, forbidden_changes
from gitverdict.gates.interface import Outcome, Review, settled
from gitverdict.gates.losses import MAX_EXCUSED, unless_reverting
from gitverdict.gates.past_secrets import with_past_secrets
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Scope
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.finding_ids import with_ids
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import LOCAL

if TYPE_CHECKING:
    from gitverdict.checks.report import CheckReport

_FORBIDDEN_PATH = "decision-forbidden-path"


def check_definition(repo: Repo, gate: Gate) -> None:
    known = [*RULES, *(rule.name for rule in gate.rules)]
    for name in (*gate.values("off"), *gate.values("lower")):
        if name not in known:
            raise gate.error(f"names the unknown rule '{name}' (known: {', '.join(known)})")
    for rule in gate.rules:
        from gitverdict.gates.code_patterns import bans_of_rule

        list(bans_of_rule(rule))


def check_ready(scopes: Sequence[Scope], intent: str) -> None:
    """The checks need nothing from the machine."""


def judge(review: Review, scopes: Sequence[Scope], earlier: Sequence[GateResult]) -> Iterator[Outcome]:
    return (settled(scope, lambda scope: with_past_secrets(scope, review.commits, run_check_gate)) for scope in scopes)


def run_check_gate(scope: Scope) -> GateResult:
    gate = scope.gate
    check_definition(scope.change.repo, gate)
    report = _run_checks(scope, list(gate.checks))
    found = report.findings + (_forbidden_paths(scope) if "decisions" in gate.checks else [])
    findings = [_lowered(gate, finding) for finding in found if finding.rule not in gate.values("off")]
    excused = [each._asdict() for each in report.excused if each.rule not in gate.values("off")]
    result = GateResult.of(scope, LOCAL, findings, unchecked=report.unchecked, excused=excused[:MAX_EXCUSED])
    return unless_reverting(scope, result)


def evident_secrets(scope: Scope, dismissals: Sequence[FindingAnswer] = ()) -> list[Finding]:
    """Whatever the gate lowers: only a rule that is off, or a person's word, lets such a change leave the machine."""
    findings = _run_checks(scope, ["secrets"]).findings
    dismissed = {answer.finding.id for answer in dismissals}
    evident = (each for each in with_ids(scope, findings) if each.severity == "major" and each.id not in dismissed)
    return [each for each in evident if each.rule not in scope.gate.values("off")]


def _lowered(gate: Gate, finding: Finding) -> Finding:
    if finding.rule not in gate.values("lower"):
        return finding
    return replace(finding, severity="moderate" if finding.severity == "major" else "minor")


def _forbidden_paths(scope: Scope) -> list[Finding]:
    return [
        Finding(
            RULES[_FORBIDDEN_PATH].severity,
            path,
            0,
            "",
            f"decision {decision.id} forbids changes here: {decision.summary}",
            _FORBIDDEN_PATH,
            f"leave this path as it was; to read why: git verdict show {decision.id}",
        )
        for decision, path in forbidden_changes(scope)
    ]


def _run_checks(scope: Scope, groups: list[str]) -> "CheckReport":
    from gitverdict.checks.run import run_checks
    from gitverdict.gates.check_input import check_input

    change = check_input(scope)
    report = run_checks(groups, change)
    decisions = decisions_in_force(scope.change.repo) if "decisions" in groups else []
    rules = scope.gate.rules if "rules" in groups else ()
    if rules or any(decision.forbid_code for decision in decisions):
        from gitverdict.gates.code_patterns import bans_of_decision, bans_of_rule, check_bans

        bans = [ban for each in (*map(bans_of_rule, rules), *map(bans_of_decision, decisions)) for ban in each]
        report.findings.extend(check_bans(scope, change, bans).findings)
    return report
