"""One run of the checks: the change, and where findings go."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from gitverdict.checks.edits import Edit, SourceText
from gitverdict.checks.findings import Finding
from gitverdict.checks.inputs import CheckInput
from gitverdict.checks.languages import language_of
from gitverdict.checks.languages.base import ParsedFile
from gitverdict.checks.parsing import MAX_PARSED_CHARACTERS
from gitverdict.checks.rules import RULES
from gitverdict.secrets import redact

_MAX_SEARCHES = 10
MAX_QUOTE = 200
# A secret that starts within the quote is recognised by this much of the line.
_REDACTED_SPAN = 2000


@dataclass
class CheckReport:
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # lines such as "a.rb: no parser for this language"


class Context:
    def __init__(self, groups: Collection[str], change: CheckInput, edits: list[Edit]) -> None:
        self._groups = groups
        self.change = change
        self.edits = edits
        self._own_edits = [edit for edit in edits if edit.judged]
        self._judged = {file.path for file in change.files}
        self._findings: dict[tuple[str, int, str], Finding] = {}
        self._sources: dict[SourceText, ParsedFile | None] = {}
        self._searches: dict[str, Sequence[str]] = {}
        self._unchecked: dict[str, str] = {}

    @cached_property
    def lines_before(self) -> Counter[str]:
        """The lines of the changed files, to tell code that moved from code that is new to the gate."""
        return Counter(line for edit in self._own_edits for line in edit.old.lines)

    @cached_property
    def lines_after(self) -> Counter[str]:
        return Counter(line for edit in self.edits for line in (edit.new.lines if edit.judged else edit.added.values()))

    @cached_property
    def removed_text(self) -> str:
        return "\n".join(
            line for edit in self._own_edits for line in edit.removed.values() if not line.startswith(("//", "# "))
        )

    def search(self, word: str) -> Sequence[str]:
        """The files of the tree that hold a word. Each search starts a process, so a change gets only so many."""
        if word not in self._searches and len(self._searches) < _MAX_SEARCHES:
            self._searches[word] = self.change.search([word])
        return self._searches.get(word, [])

    def source(self, version: SourceText) -> ParsedFile | None:
        """The version with its syntax tree, which may hold errors. None if no parser reads it."""
        if version not in self._sources:
            language = language_of(version.path)
            fits = len(version.text) <= MAX_PARSED_CHARACTERS if language else False
            self._sources[version] = ParsedFile(version, language) if language and fits else None
        return self._sources[version]

    def sound_source(self, version: SourceText) -> ParsedFile | None:
        """The version with a syntax tree that can be relied on. A file without one is named as unchecked."""
        source = self.source(version)
        if source and source.root.has_error:
            self.leave_unchecked(version.path, "does not parse, before or after the change")
            return None
        return source

    @contextmanager
    def examining(self, path: str) -> Iterator[None]:
        """A file that a rule cannot get through is named as unchecked, and the other files are still checked."""
        try:
            yield
        except RecursionError:
            self.leave_unchecked(path, "nested too deeply")
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            self.leave_unchecked(path, f"a rule failed on it with {type(error).__name__}; please report this")

    def flag(
        self, rule: str, where: SourceText, line: int, problem: str, evident: bool = True, quote: str = ""
    ) -> None:
        """Report once per line and rule. What is not evident is moderate."""
        key = (where.path, line, rule)
        if where.path not in self._judged or RULES[rule].group not in self._groups:
            return
        if key in self._findings and (not evident or self._findings[key].severity == RULES[rule].severity):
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
