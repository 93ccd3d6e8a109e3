"""Where findings go, with what was excused and what was not checked."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gitverdict.checks.catalog import RULES
from gitverdict.checks.edits import Edit, SourceText
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.statements import TooDeep
from gitverdict.checks.findings import Finding
from gitverdict.checks.inputs import CheckInput
from gitverdict.checks.roles import Roles
from gitverdict.errors import VerdictError
from gitverdict.secrets import redact

MAX_QUOTE = 200
# A secret that starts within the quote is recognised by this much of the line.
_REDACTED_SPAN = 2000
_FOR_EVERY_FILE = ("conflicts", "secrets")


class Excused(NamedTuple):
    rule: str
    path: str
    line: int
    excuse: str


class CheckReport(NamedTuple):
    findings: list[Finding]
    unchecked: list[str]  # lines such as "a.lua: no parser for this language"
    excused: list[Excused]


class Report:
    def __init__(self, groups: Collection[str], change: CheckInput, edits: list[Edit]) -> None:
        self._groups = groups
        self._judged = {file.path for file in change.files}
        self._edits = {side: edit for edit in edits for side in (edit.old, edit.new)}
        self.roles = Roles(change)
        self._findings: dict[tuple[str, int, str], Finding] = {}
        self._excused: set[Excused] = set()
        self._unchecked: dict[str, str] = {}

    def flag(
        self, rule: str, where: SourceText, line: int, problem: str, evident: bool = True, excuse: Excuse | None = None
    ) -> None:
        """Once per line and rule. What is not evident is moderate."""
        about = RULES[rule]
        if where.path not in self._judged or about.group not in self._groups:
            return
        if not excuse and about.group not in _FOR_EVERY_FILE and (role := self.roles.of(self._edits[where])):
            excuse = None if (role, rule) == ("fixture", "test-deleted") else Excuse[role.upper()]
        if excuse:
            self._excused.add(Excused(rule, where.path, line, excuse.label))
        else:
            severity = about.severity if evident else "moderate"
            self.add(Finding(severity, where.path, line, where.line(line), problem, rule, about.fix))

    def add(self, finding: Finding) -> None:
        key = (finding.path, finding.line, finding.rule)
        if key not in self._findings or (finding.severity == "major" and self._findings[key].severity != "major"):
            quote, problem = _shown(finding.quote, MAX_QUOTE), _shown(finding.problem, 2 * MAX_QUOTE)
            self._findings[key] = Finding(finding.severity, *key[:2], quote, problem, finding.rule, finding.fix)

    def leave_unchecked(self, path: str, reason: str) -> None:
        if path in self._judged:
            self._unchecked.setdefault(path, reason)

    @contextmanager
    def examining(self, path: str) -> Iterator[None]:
        """Nesting has a stated limit. Any other failure is our fault, and the change is then not reviewed."""
        try:
            yield
        except (TooDeep, RecursionError):
            self.leave_unchecked(path, "nested too deeply")
        except (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise VerdictError(
                f"a rule failed on {path} with {type(error).__name__}, which is a fault in gitverdict",
                'please report it; meanwhile a person can run: git agent-verdict waive GATE --reason "a rule failed"',
            ) from error

    def finish(self) -> CheckReport:
        return CheckReport(
            [finding for _, finding in sorted(self._findings.items())],
            [f"{path}: {reason}" for path, reason in sorted(self._unchecked.items())],
            sorted(self._excused),
        )


def _shown(text: str, limit: int) -> str:
    text = redact(text[:_REDACTED_SPAN])
    return text if len(text) <= limit else text[: limit - 1] + "…"
