"""What a gate found. Every kind of gate reports in this one form."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Severity = Literal["major", "moderate", "minor"]
SEVERITIES: tuple[Severity, ...] = ("major", "moderate", "minor")


@dataclass(frozen=True)
class Finding:
    severity: Severity
    path: str  # empty when it concerns the whole change
    line: int  # in the new file; for removed text, in the old one; 0 when there is none
    quote: str  # never holds a secret in full
    problem: str
    rule: str = ""  # an offline rule's stable name, such as `test-skipped`
    fix: str = ""  # what to do
    quote_found: bool = True  # False: a model quoted a line that is in neither the change nor the snapshot
    gate: str = ""
    id: str = field(default="", compare=False)  # given when it enters a gate's result; the same in later rounds

    @property
    def place(self) -> str:
        return self.path + (f":{self.line}" if self.path and self.line else "")


def tally(findings: Iterable[Finding]) -> tuple[int, int, int]:
    """How many are major, moderate and minor."""
    severities = [finding.severity for finding in findings]
    return severities.count("major"), severities.count("moderate"), severities.count("minor")
