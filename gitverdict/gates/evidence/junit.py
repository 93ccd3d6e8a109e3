"""JUnit XML, as the runners really write it."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

MAX_REPORT_BYTES = 128 << 20
MAX_NESTING = 100
_MESSAGE_LINES, _MESSAGE_WIDTH = 4, 2000

# Runners copy a test's output as it is, though XML has no place for these.
_CONTROLS = re.compile(
    rb"(?i)[\x01-\x08\x0b\x0c\x0e-\x1f]|&#x0*(?:[0-8bcef]|1[0-9a-f]);|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);"
)
# What pytest, JUnit and .NET, Go, rstest and PHPUnit put after a test's name to tell its rows apart.
_WITH_ROW = re.compile(r"([\w.:$]+?)(?:\[.*\]|\(.*\)(?:\[\d+\])?|/\S*|::case_\d.*| with data set .*)", re.DOTALL)
_RETRIED = ("flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun")
_NOISE = ("=== ", "--- ", "at ", "thread '", "note: ")
_SAYS_NOTHING = ("", "Failed", "test failed", "collection failure")


class BadReport(ValueError):
    pass


class Case(NamedTuple):
    """One test, or one row of it, as a report names it."""

    suite: str
    name: str
    file: str = ""

    @property
    def family(self) -> "Case":
        """The test that this is a row of. Rows' names are often renumbered, or hold a time or an address."""
        found = _WITH_ROW.fullmatch(self.name)
        return self._replace(name=found[1]) if found else self

    def __str__(self) -> str:
        return f"{self.suite}::{self.name}" if self.suite else self.name


@dataclass(frozen=True)
class Outcomes:
    """Counts, since two tests may have one name. A test that passed on a retry has both passed and failed."""

    passed: Counter[Case] = field(default_factory=Counter)
    failed: Counter[Case] = field(default_factory=Counter)
    skipped: Counter[Case] = field(default_factory=Counter)
    messages: dict[Case, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.passed or self.failed or self.skipped)

    def __add__(self, other: "Outcomes") -> "Outcomes":
        counts = self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped
        return Outcomes(*counts, other.messages | self.messages)

    @cached_property
    def steady(self) -> Counter[Case]:
        return Counter({case: times for case, times in self.passed.items() if case not in self.failed})

    @cached_property
    def families(self) -> set[Case]:
        return {case.family for case in (*self.passed, *self.failed, *self.skipped)}


def read_reports(files: Sequence[Path], relative: Callable[[str], str] = str) -> Outcomes:
    """`relative` takes the folder that the tests ran in out of a text."""
    if sum(file.stat().st_size for file in files) > MAX_REPORT_BYTES:
        raise BadReport(f"its report is larger than {MAX_REPORT_BYTES >> 20} MiB")
    found = Outcomes()
    for file in files:
        try:
            _count(found, _entries(file.read_bytes(), relative))
        except (ParseError, LookupError, ValueError) as error:
            raise BadReport(f"its report {file.name} is broken: {error}") from None
    return found


class _Entry(NamedTuple):
    case: Case
    outcome: str
    message: str
    was_retried: bool


def _count(found: Outcomes, entries: Iterator[_Entry]) -> None:
    kept: dict[object, _Entry] = {}
    for number, entry in enumerate(entries):
        # A function cannot be declared twice, as a title can, so its repeats are reruns and the last one counts.
        key = entry.case if re.fullmatch(r"[tT]est\w+", entry.case.family.name) else number
        if (earlier := kept.get(key)) and (earlier.outcome == "failed" or earlier.was_retried):
            entry = entry._replace(was_retried=True)
        kept[key] = entry
    for case, outcome, message, was_retried in kept.values():
        {"passed": found.passed, "failed": found.failed, "skipped": found.skipped}[outcome][case] += 1
        if was_retried and outcome == "passed":
            found.failed[case] += 1
        if outcome != "passed":
            found.messages.setdefault(case, message)


def _entries(content: bytes, relative: Callable[[str], str]) -> Iterator[_Entry]:
    around: list[Element] = []
    for event, element in iterparse(io.BytesIO(_CONTROLS.sub(b"?", content)), ("start", "end")):
        element.tag = element.tag.rpartition("}")[2]
        if event == "start":
            around.append(element)
            if len(around) > MAX_NESTING:
                raise ValueError(f"it is nested more than {MAX_NESTING} deep")
        elif around.pop().tag == "testcase":
            yield _entry(element, [each for each in around if each.tag == "testsuite"], relative)
            element.clear()


def _entry(element: Element, suites: list[Element], relative: Callable[[str], str]) -> _Entry:
    name, suite = element.get("name", "").strip(), element.get("classname", "").strip()
    if suite in ("", "test"):  # the second is Node's word for every class
        suite = " > ".join(filter(None, (each.get("name") for each in suites)))
    elif f" {name}".endswith(f" {suite}"):
        suite = ""
    case = Case(relative(suite), relative(name), relative(element.get("file", "")).removeprefix("./"))
    parts = {part.tag: part for part in reversed(element)}
    outcome, part = "passed", None
    for tag, meaning in (("error", "failed"), ("failure", "failed"), ("skipped", "skipped")):
        if tag in parts:
            outcome, part = meaning, parts[tag]
    if outcome == "passed" and element.get("status") in ("notrun", "disabled", "skipped"):
        outcome = "skipped"
    message = "" if part is None else relative(_message(part, name))
    return _Entry(case, outcome, message, not parts.keys().isdisjoint(_RETRIED))


def _message(part: Element, name: str) -> str:
    """The summary, or the start of the details where those begin with it or it says nothing."""
    summary, details = part.get("message", "").strip(), (part.text or "").strip()
    text = details if details and (summary in _SAYS_NOTHING or details.startswith(summary)) else summary
    marked = re.findall(r"(?m)^E   (.*)", text)  # by pytest
    lines = (line.strip() for line in marked or text.partition("stack backtrace:")[0].splitlines())
    telling = [line for line in lines if line and not line.startswith(_NOISE) and f"::{name}" not in line]
    return "\n".join(telling[:_MESSAGE_LINES])[:_MESSAGE_WIDTH]
