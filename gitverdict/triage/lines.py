"""Output of any size, boiled down to its start, its end and the telling lines between."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from gitverdict.text import decode
from gitverdict.triage.labels import FAILURES
from gitverdict.triage.phrases import find_phrases
from gitverdict.triage.traces import Causes, Traces
from gitverdict.triage.words import WIDTH, clip, to_words

CHUNK = 1 << 18
_HEAD, _TAIL = 40, 80
_KEPT_PER_KIND = 4
_READ_PER_STEM = 15  # from each end of a chunk
_REMEMBERED = 20_000

_ESCAPE = re.compile(r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|\([A-Z])|\ufeff")
_NO_DIGITS = str.maketrans("", "", "123456789")
# In the middle of a long log, only lines with one of these are read.
_STEMS = (
    *("err", "fail", "fatal", "exception", "panic", "not ", "n't ", "no ", "unable", "denied", "refused", "invalid"),
    *("timed out", "timeout", "exceed", "too many", "out of", "conflict", "already", "unauth", "killed", "fault"),
    *("undefined", "unknown", "unrecog", "unexpected", "missing", "would re", "limit", "truncated", "omitted"),
)
# Lines that may hold alarming words without reporting a failure.
_ASIDE = re.compile(
    r"""
    (?P<passed> ^\s*(?:[✓✔√]|ok\s|PASS\b|---\ PASS|===\ RUN|\#\ Subtest|\(pass\)) | \b(?:PASSED|XFAIL|SKIPPED)\b
        | \.\.\.\ (?:ok|skipped|ignored)\b | \sPassed\s+\d | ^\s*Scenario:
        | ^\[[\w/\ ()-]+\ [0-9a-f]{7,}\]\s | ^(?:HEAD\ is\ now|Saved\ working) )
    | (?P<frame> ^\s+(?:at\ \S.*(?:\)|:\d+)(?:\ \{)?$|File\ ".*",\ line|from\ \S+:\d+) | ^\s*\#?\d+:?\ +0x )
    | (?P<source> ^\s*>?\s*\d+\s*[|│] | ^\s*(?:raise|throw|except|def|class|import|return|if|const|let|assert)\ \S )
    | (?P<data> ^\s+"[\w-]+":\ (?:\d+|null|true|false|\[\]),?$ )
    | (?P<warning> (?:^|[\s\[])(?:\w*[Ww]arning|WARNING|WARN|warn|NOTICE|notice|INFO|DEBUG|[Nn]ote|hint)(?:[:\]]|\ ) )
    | (?P<manual> ^\s+(?:--?\w|\[-) )
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    words: str
    phrases: dict[str, int]
    aside: str  # a group of _ASIDE, or empty for a line that speaks for itself
    on_stderr: bool
    number: int

    @property
    def cause(self) -> str | None:
        """The failure that this line attests best."""
        return max((label for label in FAILURES if label in self.phrases), key=self.phrases.__getitem__, default=None)

    @property
    def strength(self) -> int:
        """How well it attests its cause; 0 with none."""
        return self.phrases.get(self.cause or "", 0)


@dataclass(frozen=True, slots=True)
class Stream:
    lines: list[Line]  # in order; blank lines and repeats are left out
    line_count: int
    causes: Causes  # of its stack traces


def _read_line(number: int, text: str, on_stderr: bool, previous: str = "") -> Line:
    words = to_words(text)
    aside = _ASIDE.search(text)
    quoted_by_traceback = previous.lstrip().startswith('File "') and text.startswith("    ")
    kind = "source" if quoted_by_traceback else str(aside.lastgroup) if aside else ""
    phrases = find_phrases(words)
    if "none_failed" in phrases:
        phrases.pop("alarm", None)
        phrases.pop("syntax", None)
        if phrases.get("test_failure", 0) < 3:
            phrases.pop("test_failure", None)
    return Line(text, words, phrases, kind, on_stderr, number)


def _batches(chunks: Iterable[str]) -> Iterator[list[str]]:
    """Whole lines without colours. A progress bar's carriage return also ends a line."""
    rest = ""
    for chunk in chunks:
        text = _ESCAPE.sub("", rest + chunk)
        held = "\r" if text.endswith("\r") else ""  # its line feed may open the next chunk
        *lines, rest = text.removesuffix(held).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        rest = clip(rest) + held
        yield lines
    if rest:
        yield [rest.removesuffix("\r")]


class _Middle:
    """The first and the last few lines of each kind."""

    def __init__(self, on_stderr: bool) -> None:
        self._on_stderr = on_stderr
        self._seen: set[str] = set()
        self._kept: dict[object, tuple[list[Line], deque[Line]]] = {}
        self._offset = _HEAD

    def add(self, lines: list[str]) -> None:
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        shapes = "\n".join(lines).translate(_NO_DIGITS).lower().split("\n")
        # A log repeats itself with other numbers, so only the first line of each shape is searched.
        first_at = dict(zip(reversed(shapes), range(len(shapes) - 1, -1, -1), strict=True))
        fresh = [shape for shape in reversed(first_at) if shape not in self._seen]
        together = "\n".join(fresh)
        chosen: set[str] = set()
        for stem in _STEMS:
            if stem in together:
                hits = [shape for shape in fresh if stem in shape]
                for end in (hits, reversed(hits)):
                    plain = (shape for shape in end if not _ASIDE.search(lines[first_at[shape]][:WIDTH]))
                    chosen.update(islice(plain, _READ_PER_STEM))
        for number in sorted(first_at[shape] for shape in chosen):
            self._seen.add(shapes[number][:WIDTH])
            self._keep(_read_line(self._offset + number, clip(lines[number]), self._on_stderr))
        self._offset += len(lines)

    def _keep(self, line: Line) -> None:
        if line.phrases and not line.aside:
            kind = (line.cause, line.strength, "not_run" in line.phrases, "cut" in line.phrases)
            first, last = self._kept.setdefault(kind, ([], deque(maxlen=_KEPT_PER_KIND)))
            (first if len(first) < _KEPT_PER_KIND else last).append(line)

    def lines(self) -> list[Line]:
        kept = (line for first, last in self._kept.values() for line in (*first, *last))
        return sorted(kept, key=lambda line: line.number)


def _read_all(texts: list[str], on_stderr: bool, start: int = 0) -> list[Line]:
    numbers = {clip(text).rstrip(): number for number, text in reversed(list(enumerate(texts, start)))}
    previous = {clip(text).rstrip(): before for before, text in zip(["", *texts], texts, strict=False)}
    return [_read_line(numbers[text], text, on_stderr, before) for text, before in previous.items() if text]


def read_stream(chunks: Iterable[str], *, on_stderr: bool = False) -> Stream:
    """Holds one chunk at a time."""
    head: list[str] = []
    tail: list[str] = []
    middle, traces = _Middle(on_stderr), Traces()
    count = 0
    for lines in _batches(chunks):
        count += len(lines)
        traces.add(lines)
        room = _HEAD - len(head)
        head += map(clip, lines[:room])
        tail += lines[room:]
        if len(tail) > _TAIL:
            middle.add(tail[:-_TAIL])
        tail = [clip(line) for line in tail[-_TAIL:]]
    if count <= _HEAD + _TAIL:
        return Stream(_read_all(head + tail, on_stderr), count, traces.causes())
    kept = _read_all(head, on_stderr) + middle.lines() + _read_all(tail, on_stderr, count - _TAIL)
    return Stream(kept, count, traces.causes())


def in_chunks(text: str) -> Iterator[str]:
    return (text[start : start + CHUNK] for start in range(0, len(text), CHUNK))


def last_lines(path: str, count: int) -> list[str]:
    """The end of a log of any size, without colours."""
    with open(path, "rb") as log:
        log.seek(max(0, os.path.getsize(path) - CHUNK))
        text = decode(log.read(CHUNK))
    return [clip(line) for lines in _batches([text]) for line in lines][-count:]
