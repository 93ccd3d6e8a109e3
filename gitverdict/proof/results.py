"""What running a gate came to."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from gitverdict.checks.findings import Finding, Severity, tally
from gitverdict.policy.policy import Scope
from gitverdict.proof.verdicts import WAIVED, Verdict


def known_fields(kind: Any, data: dict[str, Any]) -> dict[str, Any]:
    """A server that has run since before an upgrade reads what the newer worker wrote."""
    return {each.name: data[each.name] for each in fields(kind) if each.name in data}


@dataclass(frozen=True)
class GateResult:
    """A finished review of one gate's part of one change. Stored in records: add only fields with defaults."""

    gate: str
    kind: str
    criteria: str
    digest: str
    base: str
    tree: str
    reviewer: str
    findings: list[Finding] = field(default_factory=list)
    counts: tuple[int, int, int] = (0, 0, 0)
    advisory: bool = False
    unchecked: list[str] = field(default_factory=list)  # what the gate could not look at
    excused: list[dict[str, Any]] = field(default_factory=list)  # what a rule found and let pass, with the excuse
    proved_by: list[str] = field(default_factory=list)  # tests that fail without the change and pass with it
    model: str = ""  # the backend and the model that were asked
    rubrics: str = ""  # a hash of the rubrics' texts, which covers those outside the repository
    decisions: list[str] = field(default_factory=list)  # ids of those that the reviewer was given
    usage: dict[str, int] = field(default_factory=dict)
    seconds: float = 0.0
    reused: bool = False  # from an earlier review of the same change, at no cost
    waiver: str = ""  # a person's reason

    @classmethod
    def of(cls, scope: Scope, reviewer: str, findings: list[Finding], **details: Any) -> "GateResult":
        gate, change = scope.gate, scope.change
        worst: Severity = "moderate" if gate.advisory else "major"
        findings = [
            replace(finding, gate=gate.name, severity=worst if finding.severity == "major" else finding.severity)
            for finding in findings
        ]
        facts = (gate.name, gate.kind, gate.criteria, scope.digest, change.base, change.tree)
        return cls(*facts, reviewer, findings, tally(findings), gate.advisory, **details)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "GateResult":
        findings = [Finding(**known_fields(Finding, finding)) for finding in data["findings"]]
        return replace(cls(**known_fields(cls, data)), findings=findings, counts=tuple(data["counts"]))

    @property
    def blocks(self) -> bool:
        return self.counts[0] > 0 and self.reviewer != WAIVED

    def is_for(self, scope: Scope) -> bool:
        return (self.criteria, self.digest) == (scope.gate.criteria, scope.digest)

    def verdict(self, resets: int) -> Verdict:
        verdict = Verdict(self.gate, self.reviewer, self.counts, resets)
        verdict.token = verdict.token_for(self.criteria, self.digest)
        return verdict


@dataclass(frozen=True)
class Unreviewed:
    """A gate that reached no verdict. Never a pass, never cached."""

    gate: str  # empty when it concerns the whole review
    cause: str
    next_step: str

    def to_json(self) -> dict[str, str]:
        return {"gate": self.gate, "message": self.cause, "next": self.next_step}
