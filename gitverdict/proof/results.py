"""What running a gate came to."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from gitverdict.checks.findings import Finding, Severity, tally
from gitverdict.policy.policy import Scope
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.verdicts import WAIVED, Verdict
from gitverdict.text import one_line


def known_fields(kind: Any, data: dict[str, Any]) -> dict[str, Any]:
    """A server that has run since before an upgrade reads what the newer worker wrote."""
    return {each.name: data[each.name] for each in fields(kind) if each.name in data}


def answer_from_json(data: dict[str, Any]) -> FindingAnswer:
    finding = Finding(**known_fields(Finding, data["finding"]))
    return replace(FindingAnswer(**known_fields(FindingAnswer, data)), finding=finding)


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
    answers: list[FindingAnswer] = field(default_factory=list)  # a finding that one closes is here, and not above
    disputable: bool = False
    disputes: int = 0  # in this round and those before it
    follows: str = ""  # the tree of the round that a model's review built on
    undoes: str = ""  # the verified commit that the change reverts
    transcript: str = ""  # its name in the clone that made the review

    @classmethod
    def of(cls, scope: Scope, reviewer: str, findings: list[Finding], **details: Any) -> "GateResult":
        gate, change = scope.gate, scope.change
        worst: Severity = "moderate" if gate.advisory else "major"
        findings = [
            replace(finding, gate=gate.name, severity=worst if finding.severity == "major" else finding.severity)
            for finding in findings
        ]
        if findings:
            from gitverdict.proof.finding_ids import with_ids

            findings = with_ids(scope, findings)
        facts = (gate.name, gate.kind, gate.criteria, scope.digest, change.base, change.tree)
        return cls(*facts, reviewer, findings, tally(findings), gate.advisory, disputable=gate.disputes, **details)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "GateResult":
        findings = [Finding(**known_fields(Finding, finding)) for finding in data["findings"]]
        answers = list(map(answer_from_json, data.get("answers", [])))
        return replace(cls(**known_fields(cls, data)), findings=findings, counts=tuple(data["counts"]), answers=answers)

    @property
    def blocks(self) -> bool:
        return self.counts[0] > 0 and self.reviewer != WAIVED

    @property
    def dismissals(self) -> list[FindingAnswer]:
        return [answer for answer in self.answers if not answer.is_dispute]

    @property
    def all_findings(self) -> list[Finding]:
        return self.findings + [answer.finding for answer in self.answers if answer.outcome != "upheld"]

    def answered(self, answers: Iterable[FindingAnswer]) -> "GateResult":
        """Less the findings that these close. An answer to no open finding changes nothing."""
        known = {(answer.finding.id, answer.is_dispute) for answer in self.answers}
        new = {
            (finding.id, answer.is_dispute): replace(answer, finding=finding)
            for answer in answers
            for finding in self.findings
            if answer.covers(finding) and (finding.id, answer.is_dispute) not in known
        }
        if not new:
            return self
        closed = {answer.finding.id for answer in new.values() if answer.outcome != "upheld"}
        findings = [finding for finding in self.findings if finding.id not in closed]
        disputes = self.disputes + sum(answer.is_dispute for answer in new.values())
        every = [*self.answers, *new.values()]
        return replace(self, findings=findings, counts=tally(findings), answers=every, disputes=disputes)

    def unanswered(self) -> "GateResult":
        return replace(self, findings=self.all_findings, counts=tally(self.all_findings), answers=[], disputes=0)

    def as_stated(self) -> "GateResult":
        """As its verdict puts it. A pass that rests on a dismissal is a waiver, with the counts that were overruled."""
        if not self.dismissals or self.blocks or self.reviewer == WAIVED:
            return self
        reasons = "; ".join(f"finding {each.finding.id}: {each.reason}" for each in self.dismissals)
        counts = tally([*self.findings, *(each.finding for each in self.dismissals)])
        return replace(self, reviewer=WAIVED, waiver=one_line(reasons), counts=counts)

    def is_for(self, scope: Scope) -> bool:
        return (self.criteria, self.digest) == (scope.gate.criteria, scope.digest)

    def verdict(self, resets: int) -> Verdict:
        stated = self.as_stated()
        verdict = Verdict(self.gate, stated.reviewer, stated.counts, resets, disputes=self.disputes)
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
