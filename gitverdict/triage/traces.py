"""The lines that explain stack traces, found by their place beside the frames and whatever their words."""

import re
from collections import deque
from typing import NamedTuple

from gitverdict.triage.words import clip

_FRAME = r"""
    [ \t]+at\ \S.*(?:\)|:\d+|:line\ \d+|\]|<anonymous>)(?:\ \{|\ ~?\[.*\])?$   # JavaScript, the JVM, .NET
    | [ \t|]+File\ ".*",\ line\ \d | [ \t]+(?:from|\#)\ \S+:\d+ | [ \t]*\#\d+\ +\S  # Python, Ruby, PHP, gdb, sanitizers
    | [ \t]+\d+:\ +(?:0x|[\w<]+::|\w+$) | [ \t]+\S+\.(?:go|s|exs?|erl|lua):\d+ | [ \t]+\S.*\ called\ at\ \S+\ line\ \d
    | [ \t]+(?:\[C\]:\ in\ |❯\ \S.*:\d+:\d+$|\(\w+\ [\d.]+\)\ \S+:\d+|\S.*\ \(\S+:\d+:\d+\)$)
    | [^\s:(]++(?::\d+:in\ [`'][^'\n]*'|\([^\s)]*\)\ ?\[0x[0-9a-f]+\])$  # rake, glibc
    | \d+\ +\S+\ +0x[0-9a-f]+\ \S | \ +@\ \S.*:\d+(?:\ \[inlined\])?$ | \ *\[\d+\]\ [\w!#.]+\(\w*::  # Swift, Julia
    | note:\ run\ with\ `RUST_BACKTRACE | \ +while\ executing$
"""
_MARKED = ("E   ", "  what():  ")  # pytest and C++ mark the message itself
# What docker compose and CI put before each line.
_PREFIX = r"(?:[\w.-]{1,40}\ +\|\ |\d{4}-\d\d-\d\dT[\d:.]+Z\ )?"
FRAME = re.compile(_FRAME, re.VERBOSE)
_ANY = re.compile(rf"\n{_PREFIX}(?:{_FRAME}|{'|'.join(map(re.escape, _MARKED))})", re.VERBOSE | re.MULTILINE)
_BARE = re.compile(_PREFIX, re.VERBOSE)
_OPENER = re.compile(
    r"""(?:Error|Exception|Failure|Throwable)(?:\ \[\w+\]|\ \(\w+\))?(?::\s|:?$) | Sanitizer:\ | ^\s*\*\*\ \(
    | ^\s*(?:panic|error|SIG[A-Z]+|what\(\)|lua\S*):\s | [Ff]atal\ error:\s | DATA\ RACE$ | Assertion\ .*\ failed
    | panicked\ at | ^\s*expect\( | Exception\ in\ thread
    | \ at\ \S+\ line\ \d+\.$ | :\d+:in\ [`'].*':\ | Uncaught\ """,
    re.VERBOSE,
)
_CAUSE = re.compile(r"\s*(?:Caused by:|\[cause\]:|---> |Next \S+:)")
_LINK = ("During handling of the above", "The above exception was the direct")
_FILLER = re.compile(
    r"""\s*(?:$|[\^~|\s]+$|>?\s*\d+\s*[|│]|\.\.\.|---\ End|\[Previous\ line|\}
    |(?i:stack(?:\ ?(?:back)?trace(?:back)?)?:)|goroutine\ \d|note:|created\ by\b
    |[\w./*()\[\]-]+\((?:|\.\.\.|[{0].*)\)$)""",
    re.VERBOSE,
)
_REACH = 12  # lines between a message's start and its frames
_FURTHER = 3

Numbered = tuple[int, str]


class Causes(NamedTuple):
    chief: list[Numbered]
    further: list[Numbered]  # the rest of those messages


class Traces:
    """Keeps both ends of the first chain of exceptions and of the last, since runtimes differ on which is the root."""

    def __init__(self) -> None:
        self._number = 0
        self._recent: deque[Numbered] = deque(maxlen=_REACH)
        self._chains: list[list[list[Numbered]]] = []
        self._is_linked = False
        self._indent: int | None = None  # of a Python frame, whose message comes after it
        self._marked: list[Numbered] = []
        self._guess: list[Numbered] = []

    def add(self, lines: list[str]) -> None:
        start, self._number = self._number, self._number + len(lines)
        if len(lines) > 200 and self._indent is None and not _ANY.search("\n" + "\n".join(lines)):
            start, lines = self._number - 200, lines[-200:]
        for number, line in enumerate(lines, start):
            self._read(number, clip(line))

    def _read(self, number: int, shown: str) -> None:
        line = _BARE.sub("", shown, count=1)
        if line.startswith(_MARKED):
            if not self._marked:
                self._keep(self._marked)
            self._marked += [(number, shown)] * (len(self._marked) <= _FURTHER)
            return
        self._marked, indent = [], len(line) - len(line.lstrip(" |"))
        if FRAME.match(line):
            if line.startswith("File ", indent):
                self._indent = indent
            elif self._recent:
                self._explain(list(self._recent))
            self._recent.clear()
        elif self._indent is not None and (indent >= self._indent or not line.strip()):
            self._indent = self._indent if line.strip() else None
        elif self._indent is not None:
            self._indent = None
            if re.match(r"[ |]*[A-Za-z_][\w.<>]*(?::\s|$)", line):
                self._keep([(number, shown)])
        elif line.startswith(_LINK):
            self._is_linked = True
        elif not _FILLER.match(line):
            self._recent.append((number, shown))

    def _explain(self, recent: list[Numbered]) -> None:
        lines = [_BARE.sub("", shown, count=1) for _, shown in recent]
        places = [place for place, line in enumerate(lines) if _OPENER.search(line) or _CAUSE.match(line)]
        if not places:
            self._guess = self._guess or recent[-1:]
            return
        # .NET names the outer exception and the inner ones before any frame.
        if len(places) > 1 and lines[places[-1]].startswith(" ---> "):
            self._keep([recent[places[-2]]])
        self._is_linked |= bool(_CAUSE.match(lines[places[-1]]))
        self._keep(recent[places[-1] :][: 1 + _FURTHER])

    def _keep(self, message: list[Numbered]) -> None:
        if self._is_linked and self._chains:
            self._chains[-1][1:] = [message]
        else:
            self._chains[1:] = [[message]]
        self._is_linked = False

    def causes(self) -> Causes:
        causes = Causes([], [])
        for message in [message for chain in self._chains for message in chain] or [self._guess]:
            # After a line such as "panicked at main.rs:1:31:", the message has yet to come.
            cut = 1 + any(line.endswith((":", "|-")) for _, line in message[:1])
            causes.chief.extend(message[:cut])
            causes.further.extend(message[cut:])
        return causes
