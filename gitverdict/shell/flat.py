"""Shell text as a flat list of simple commands, for callers that search it or edit it in place.

Keywords are plain words and parentheses are blanks, so one line of a longer script reads as well as the whole.
No text is refused.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gitverdict.shell.nodes import Command, Word
from gitverdict.shell.syntax import MAX_TOKENS, REDIRECT, LimitError, Reader

_TOKENS_PER_CHARACTER = 20


class Token(NamedTuple):
    """A word, which may be the target of a redirection."""

    redirect: str  # as written before the word, such as `2>&` or `< `
    text: str  # as written
    start: int
    end: int
    value: str | None  # without quotes; None if it is only known when it runs


class SimpleCommand(NamedTuple):
    joiner: str  # the operator before it
    words: list[Token]
    enclosed: list[tuple[str, int, int]]  # each quote, or "(" for a substitution, and the place of what it holds
    is_enclosed: bool


def simple_commands(text: str, enter: str = "", offset: int = 0) -> Iterator[SimpleCommand]:
    """After each command come those that it encloses in one of the characters of `enter`."""
    for command in _split(text, offset).found:
        yield command
        for opener, start, end in command.enclosed:
            if opener in enter:
                yield from simple_commands(text[start - offset : end - offset], enter, start)


def without_comment(line: str) -> str:
    return line[: _split(line, 0).comment] if "#" in line else line


def _split(text: str, offset: int) -> _Splitter:
    with suppress(LimitError):
        if not (splitter := _Splitter(text, offset).split()).problem:
            return splitter
    # Without brackets nothing nests or stays open, and every word keeps its place.
    return _Splitter(re.sub(r"[(){}`]", " ", text), offset).split()


class _Splitter(Reader):
    def __init__(self, text: str, offset: int) -> None:
        super().__init__(text, 0)
        self.tokens = MAX_TOKENS - _TOKENS_PER_CHARACTER * (len(text) + 1)  # a limit that grows with the text
        self.offset = offset
        self.found: list[SimpleCommand] = []
        self.enclosures: list[tuple[str, int, int]] = []
        self.comment: int | None = None

    def split(self) -> _Splitter:
        joiner, words = "", list[Token]()
        while self.at < len(self.text) or words:
            start, has_more = self.at, self.more()
            if "#" in self.text[start : self.at]:
                self.comment = self.text.index("#", start)
            if self.accept("(") or self.accept(")"):
                continue
            operator = self.operator()
            if has_more and not operator:
                words.append(self.token())
            elif words:
                self.found.append(SimpleCommand(joiner, words, self.enclosures, is_enclosed=self.offset > 0))
                joiner, words, self.enclosures = operator, [], []
        return self

    def token(self) -> Token:
        first = self.at
        if operator := self.take(REDIRECT):
            self.more()
        start = self.at
        word = self.redirect(operator.lstrip("0123456789"))[1] if operator else self.word()
        parts = [part for part in word if isinstance(part, str)]
        value = "".join(parts) if parts == word else None
        redirect, text = self.text[first:start], self.text[start : self.at]
        return Token(redirect, text, self.offset + start, self.offset + self.at, value)

    def special(self, quoted: bool) -> Word:
        opener, start, count = self.text[self.at], self.at + 1, len(self.enclosures)
        if opener not in "'\"`":
            return super().special(quoted)
        self.problem = ""
        word = super().special(quoted)
        if self.problem and self.at == len(self.text):
            # A quote that is never closed must not hide the rest.
            self.at, self.enclosures[count:], self.problem = start, [], ""
            return [opener]
        self.enclose(opener, opener, start, count)
        return word

    def commands(self, closer: str = "") -> list[Command]:
        start, count = self.at, len(self.enclosures)
        commands = super().commands(closer)
        self.enclose("(", ")", start, count)
        return commands

    def enclose(self, opener: str, closer: str, start: int, count: int) -> None:
        """Note what was just read, in place of all that was noted inside it."""
        end = self.at - self.text.endswith(closer, start, self.at)
        self.enclosures[count:] = [(opener, self.offset + start, self.offset + end)]
