"""What a reviewer may answer."""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, StrictBool

from gitverdict.checks.findings import SEVERITIES, Severity

VERDICT_MARKER = "VERDICT:"
_MOST_COUNTED = 1000
# Markdown around the line changes nothing.
_VERDICT_LINE = re.compile(rf"^[ \t*_`#]*{VERDICT_MARKER}(.*)$", re.MULTILINE)

_Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


class ReportedFinding(BaseModel):
    severity: Annotated[Severity, BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)]
    path: _Text = Field(description="From the repository's top; empty if it concerns the whole change")
    line: Annotated[int, BeforeValidator(lambda value: 0 if value is None else value)] = Field(
        description="In the new file, or in the old one for removed text; 0 if there is none"
    )
    quote: _Text = Field(description="That line, copied exactly, without the diff's + or -")
    problem: str = Field(description="What goes wrong, the criterion that it breaks, and the fix")


class ReviewAnswer(BaseModel):
    complete: StrictBool = Field(description="True only if everything shown was read and judged")
    findings: list[ReportedFinding]


class FollowUp(ReviewAnswer):
    fixed: list[int] = Field(default_factory=list, description="The numbers of the earlier findings that are fixed")


class Ruling(BaseModel):
    upheld: StrictBool = Field(description="True if the finding stands")
    reason: str


class IntentJudgment(BaseModel):
    neutral: StrictBool
    reason: str


def read_verdict_line(reply: str, advisory: bool) -> FollowUp:
    """A prose review that ends in counts, as a template asks for. Each counted finding is without a place."""
    lines = _VERDICT_LINE.findall(reply)
    if len(lines) != 1:
        raise ValueError(f"the answer needs exactly one line that starts with {VERDICT_MARKER}, and has {len(lines)}")
    prose = _VERDICT_LINE.sub("", reply).strip() or "The reviewer counted this finding and did not describe it."
    findings: list[ReportedFinding] = []
    for severity in SEVERITIES:
        counts = re.findall(rf"(?<![^\s*_`,;]){severity}=([^\s*_`,;]*)", lines[0], re.IGNORECASE)
        if not counts and advisory and severity == "major":
            continue
        if len(counts) != 1 or not counts[0].isdecimal() or int(counts[0]) > _MOST_COUNTED:
            raise ValueError(f"the {VERDICT_MARKER} line needs {severity}=N once, with N from 0 to {_MOST_COUNTED}")
        for number in range(1, int(counts[0]) + 1):
            problem = f"{severity.upper()} {number} of {counts[0]} in the report above." if findings else prose
            findings.append(ReportedFinding(severity=severity, path="", line=0, quote="", problem=problem))
    return FollowUp(complete=True, findings=findings)
