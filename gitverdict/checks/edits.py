"""A change as the rules see it: each file's two versions as clean text, and the lines that differ."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from itertools import compress, count
from operator import ne

from gitverdict.change.texts import FileChange, Version
from gitverdict.git.diffs import is_regular
from gitverdict.text import decode

WORD = re.compile(r"[^\W\d]\w*")


def clean(data: bytes | None) -> str:
    if not data:
        return ""
    encoding = wide_encoding(data)
    return (data.decode(encoding, "replace").lstrip("\ufeff") if encoding else decode(data)).replace("\r\n", "\n")


def wide_encoding(data: bytes) -> str:
    """UTF-16 in either order, by its byte-order mark or by the zero beside each Latin letter."""
    head = data[:200]
    for mark, encoding, zeros, letters in ((b"\xff\xfe", "utf-16-le", 1, 0), (b"\xfe\xff", "utf-16-be", 0, 1)):
        if head.startswith(mark) or (len(head) > 8 and not any(head[zeros::2]) and all(head[letters::2])):
            return encoding
    return ""


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000] and not wide_encoding(data)


def text_of(version: Version) -> bytes | None:
    """None for all but a regular file that was read."""
    return version.content if version.is_read and is_regular(version.mode) else None


class SourceText:
    """A file before or after the change. One that does not exist is empty."""

    def __init__(self, path: str, data: bytes | None) -> None:
        self.path = path
        self.exists = data is not None
        self._data = data

    @cached_property
    def text(self) -> str:
        return clean(self._data)

    @cached_property
    def lines(self) -> list[str]:
        """Without indentation, so that a block that only moved in or out is no change."""
        return list(map(str.strip, self.text.split("\n"))) if self.text else []

    @cached_property
    def word_counts(self) -> Counter[str]:
        return Counter(WORD.findall(self.text))

    @cached_property
    def token_counts(self) -> Counter[str]:
        """Of its strings, spelled as tokens are, and of its words and numbers."""
        found = re.findall(r"""(["'`])((?:(?!\1)[^\\\n]|\\.)*+)\1|(\w+)""", self.text)
        return Counter(word or f'"{quoted}"' for _, quoted, word in found)

    @cached_property
    def lines_by_content(self) -> dict[str, list[int]]:
        """Where each line stands, commented out or not."""
        places: dict[str, list[int]] = {}
        for number, line in enumerate(self.lines, 1):
            places.setdefault(line.lstrip("#/* "), []).append(number)
        return places

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""


class Edit:
    def __init__(self, file: FileChange, judged: bool) -> None:
        self.old, self.new = SourceText(file.old_path, text_of(file.old)), SourceText(file.path, text_of(file.new))
        self.path = file.path
        self.judged = judged  # False: outside the gate's paths, and seen only as context

    @cached_property
    def _ends(self) -> tuple[int, int]:
        """How many lines the versions share at their start, and at their end."""
        old, new = self.old.lines, self.new.lines
        start = _common_length(old, new)
        return start, _common_length(old[start:][::-1], new[start:][::-1])

    @cached_property
    def _differences(self) -> tuple[dict[int, str], dict[int, str]]:
        start, end = self._ends
        old, new = (lines[start : len(lines) - end] for lines in (self.old.lines, self.new.lines))
        before, after = Counter(old), Counter(new)
        extra = {line: after[line] - before[line] for line, _ in before.items() ^ after.items() if line}
        lost = {line: -times for line, times in extra.items() if times < 0}
        gained = {line: times for line, times in extra.items() if times > 0}
        return _surplus(old, new, lost, start), _surplus(new, old, gained, start)

    @property
    def removed(self) -> dict[int, str]:
        """Lines of the old version that the new one lacks, by number."""
        return self._differences[0]

    @property
    def added(self) -> dict[int, str]:
        return self._differences[1]

    def comments_out(self, line: int) -> bool:
        """Whether this line of the old version now stands behind a comment's sign."""
        return self.old.line(line) in self._new_comments

    @cached_property
    def _new_comments(self) -> set[str]:
        return {line.lstrip("#/* ").removesuffix(" */") for line in self.added.values() if line.startswith(("#", "/"))}

    @cached_property
    def added_text(self) -> str:
        return "\n".join(self.added.values())

    @cached_property
    def removed_text(self) -> str:
        return "\n".join(self.removed.values())

    @cached_property
    def added_numbers(self) -> list[int]:
        return list(self.added)

    @cached_property
    def removed_numbers(self) -> list[int]:
        return list(self.removed)


def _common_length(first: list[str], second: list[str]) -> int:
    return next(compress(count(), map(ne, first, second)), min(len(first), len(second)))


def _surplus(lines: list[str], other: list[str], extra: dict[str, int], offset: int) -> dict[int, str]:
    """Where the lines stand that occur more often here than there. Unlike a minimal diff, this takes linear time."""
    places = list(compress(count(), map(extra.__contains__, lines)))
    if len(places) > sum(extra.values()):
        # Of several equal lines, the new ones are those with the most new neighbours.
        known = set(zip(["", *other], [*other, ""], strict=True))
        padded = ["", *lines, ""]
        places.sort(key=lambda at: ((padded[at], lines[at]) in known) + ((lines[at], padded[at + 2]) in known))
        chosen = []
        for index in places:
            if extra[lines[index]] > 0:
                extra[lines[index]] -= 1
                chosen.append(index)
        places = sorted(chosen)
    return {offset + index + 1: lines[index] for index in places}
