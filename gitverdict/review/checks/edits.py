"""A change as the rules see it: each file's two versions as clean text, and the lines that differ."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from gitverdict.review.checks import paths
from gitverdict.review.checks.inputs import FileEdit
from gitverdict.text import decode

WORD = re.compile(r"[^\W\d]\w*")
_GENERATED = re.compile(
    r"@generated|code generated .{0,200}do not edit|(?:auto-?|automatically )generated (?:by|file|from)", re.I
)


def clean(data: bytes | None) -> str:
    return decode(data).replace("\r\n", "\n") if data else ""


class Version:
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
    def lines_by_content(self) -> dict[str, list[int]]:
        """Where each line stands, commented out or not."""
        places: dict[str, list[int]] = {}
        for number, line in enumerate(self.lines, 1):
            places.setdefault(line.lstrip("#/* "), []).append(number)
        return places

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    @property
    def is_generated(self) -> bool:
        return bool(_GENERATED.search(self.text, 0, 600))


class Edit:
    def __init__(self, old: Version, new: Version, judged: bool) -> None:
        self.old, self.new = old, new
        self.path = new.path
        self.judged = judged  # False: outside the gate's paths, and seen only as context

    @cached_property
    def _differences(self) -> tuple[dict[int, str], dict[int, str]]:
        old, new = self.old.lines, self.new.lines
        start = _common_length(old, new)
        end = _common_length(reversed(old[start:]), reversed(new[start:]))
        old, new = old[start : len(old) - end], new[start : len(new) - end]
        return _surplus(old, new, start), _surplus(new, old, start)

    @property
    def removed(self) -> dict[int, str]:
        """Lines of the old version that the new one lacks, by number."""
        return self._differences[0]

    @property
    def added(self) -> dict[int, str]:
        return self._differences[1]

    @cached_property
    def added_text(self) -> str:
        return "\n".join(self.added.values())

    @cached_property
    def removed_text(self) -> str:
        return "\n".join(self.removed.values())

    @cached_property
    def is_own_work(self) -> bool:
        """Written for this project and meant to run, unlike fixtures, vendored code and a generator's output."""
        first = self.old if self.old.exists else self.new
        return not (paths.is_fixture(self.path) or paths.is_vendored(self.path) or first.is_generated)


def _common_length(first: Iterable[str], second: Iterable[str]) -> int:
    length = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        length += 1
    return length


def _surplus(lines: list[str], other: list[str], offset: int) -> dict[int, str]:
    """The lines that occur more often here than there. Unlike a minimal diff, this takes linear time."""
    extra = Counter(lines)
    extra.subtract(Counter(other))
    places = [index for index, line in enumerate(lines) if line and extra[line] > 0]
    if not other:
        return {offset + index + 1: lines[index] for index in places}
    # Of several equal lines, the new ones are those with the most new neighbours.
    known = set(zip(["", *other], other, strict=False)) | {(other[-1], "")}
    padded = ["", *lines, ""]
    places.sort(key=lambda at: ((padded[at], lines[at]) in known) + ((lines[at], padded[at + 2]) in known))
    chosen = []
    for index in places:
        if extra[lines[index]] > 0:
            extra[lines[index]] -= 1
            chosen.append(index)
    return {offset + index + 1: lines[index] for index in sorted(chosen)}


def pair_up(files: Iterable[tuple[FileEdit, bool]]) -> list[Edit]:
    """The edits, with a file that was renamed joined to its old version."""
    edits = [Edit(Version(file.path, file.before), Version(file.path, file.after), judged) for file, judged in files]
    deleted = [edit for edit in edits if not edit.new.exists]
    created = [edit for edit in edits if not edit.old.exists]
    if not deleted or not created:
        return edits
    owners: dict[str, list[int]] = {}
    for index, edit in enumerate(deleted):
        for line in set(edit.old.lines):
            owners.setdefault(line, []).append(index)
    by_text = {edit.old.text: index for index, edit in enumerate(deleted)}
    matches = []
    for edit in created:
        lines = set(edit.new.lines)
        # A line that many files share tells nothing, and counting it would take quadratic time.
        votes = Counter(index for line in lines if len(owners.get(line, ())) <= 8 for index in owners.get(line, ()))
        candidates = [by_text[edit.new.text]] if edit.new.text in by_text else [at for at, _ in votes.most_common(2)]
        for index in candidates:
            old_lines = deleted[index].old.lines
            if len(old_lines) <= 10 * len(edit.new.lines):
                likeness = 2 * len(lines.intersection(old_lines) - {""}) / (len(lines) + len(set(old_lines)) or 1)
                matches.append((likeness, edit, deleted[index]))
    joined: dict[Edit, Edit | None] = {}
    for likeness, new, old in sorted(matches, key=lambda match: -match[0]):
        if likeness >= 0.45 and new not in joined and old not in joined:
            joined[new], joined[old] = Edit(old.old, new.new, old.judged or new.judged), None
    return [kept for edit in edits if (kept := joined.get(edit, edit))]
