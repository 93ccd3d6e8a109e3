"""An answer to one finding: a person's dismissal, or an author's dispute with its ruling."""

from dataclasses import dataclass, field
from typing import Literal

from gitverdict.checks.findings import SEVERITIES, Finding

AnswerOutcome = Literal["dismissed", "withdrawn", "upheld"]


@dataclass(frozen=True)
class FindingAnswer:
    """Stored in records: add only fields with defaults."""

    finding: Finding
    outcome: AnswerOutcome
    reason: str  # the person's or the author's
    ruling: str = ""  # this and the rest are a dispute's: the second reviewer's reason
    reviewer: str = ""
    usage: dict[str, int] = field(default_factory=dict)
    seconds: float = 0.0
    transcript: str = ""

    @property
    def is_dispute(self) -> bool:
        return self.outcome != "dismissed"

    def covers(self, finding: Finding) -> bool:
        """An answer to a small matter says nothing of a grave one on the same line."""
        own = self.finding
        is_graver = SEVERITIES.index(finding.severity) < SEVERITIES.index(own.severity)
        return (finding.id, finding.rule) == (own.id, own.rule) and not is_graver
