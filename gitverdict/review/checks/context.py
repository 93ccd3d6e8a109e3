"""One run of the checks: the change, and where findings go."""

from __future__ import annotations

from dataclasses import dataclass, field

from gitverdict.review.checks.edits import Edit, Version
from gitverdict.review.checks.inputs import CheckInput
from gitverdict.review.checks.rules import RULES
from gitverdict.review.checks.secrets import redact
from gitverdict.review.findings import Finding

MAX_QUOTE = 200
# A secret that starts within the quote is recognised by this much of the line.
_REDACTED_SPAN = 2000


@dataclass
class CheckReport:
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # lines such as "a.rb: no parser for this language"


class Context:
    def __init__(self, change: CheckInput, edits: list[Edit]) -> None:
        self.change = change
        self.edits = edits
        self._judged = {path for edit in edits if edit.judged for path in (edit.old.path, edit.new.path)}
        self._findings: dict[tuple[str, int, str], Finding] = {}
        self._unchecked: dict[str, str] = {}

    def flag(self, rule: str, where: Version, line: int, problem: str, evident: bool = True, quote: str = "") -> None:
        """Report once per line and rule. What is not evident is moderate."""
        key = (where.path, line, rule)
        if where.path not in self._judged or (key in self._findings and not evident):
            return
        self._findings[key] = Finding(
            severity=RULES[rule].severity if evident else "moderate",
            path=where.path,
            line=line,
            quote=_shown(quote or where.line(line), MAX_QUOTE),
            problem=_shown(problem, 2 * MAX_QUOTE),
            rule=rule,
            fix=RULES[rule].fix,
        )

    def leave_unchecked(self, path: str, reason: str) -> None:
        if path in self._judged:
            self._unchecked.setdefault(path, reason)

    def report(self) -> CheckReport:
        return CheckReport(
            [finding for _, finding in sorted(self._findings.items())],
            [f"{path}: {reason}" for path, reason in sorted(self._unchecked.items())],
        )


def _shown(text: str, limit: int) -> str:
    text = redact(text[:_REDACTED_SPAN])
    return text if len(text) <= limit else text[: limit - 1] + "…"
