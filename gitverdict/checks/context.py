"""One change as the rules see it: its edits, their paired units, and questions about the rest of the tree."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from gitverdict.checks import paths
from gitverdict.checks.edits import Edit, SourceText
from gitverdict.checks.facts.outline import Outline, Unit
from gitverdict.checks.facts.parsing import MAX_PARSED_CHARACTERS
from gitverdict.checks.facts.tokens import content
from gitverdict.checks.inputs import CheckInput
from gitverdict.checks.languages import language_of
from gitverdict.checks.pairing import Pair, join_moved, pair_in_place
from gitverdict.checks.report import Report
from gitverdict.checks.roles import is_for_tests

# Each search starts a process.
_MAX_SEARCHES = 20
_LONG_TEXT = 80
_QUOTED = r""""((?:[^"\\\n]|\\.){1,200})"|'((?:[^'\\\n]|\\.){1,200})'|`([^`\n]{1,200})`"""


class Context:
    def __init__(self, change: CheckInput, edits: list[Edit], report: Report) -> None:
        self.change, self.edits, self.report = change, edits, report
        self.flag = report.flag
        self._outlines: dict[SourceText, Outline | None] = {}
        self._files = {edit.path: edit.new for edit in edits}
        self._searches: dict[tuple[str, ...], Sequence[str]] = {}

    def outline(self, file: SourceText) -> Outline | None:
        """None if no grammar reads it."""
        if file not in self._outlines:
            language = language_of(file.path)
            fits = len(file.text) <= MAX_PARSED_CHARACTERS
            self._outlines[file] = Outline(file, language) if language and file.exists and fits else None
        return self._outlines[file]

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every test, function, suite and file that differs."""
        found: list[Pair] = []
        for edit in self.edits:
            old, new = self.outline(edit.old), self.outline(edit.new)
            is_too_large = edit.new.exists and not new and language_of(edit.path)
            if (old or new) and not is_too_large and (edit.old.text != edit.new.text or edit.old.path != edit.path):
                with self.report.examining(edit.path):
                    found += list(pair_in_place(edit, old.root if old else None, new.root if new else None))
        readable = []
        for pair in found:
            with self.report.examining(pair.edit.path):
                if pair.unit.for_tests or (pair.old is None) != (pair.new is None):
                    _ = pair.before, pair.after  # so that a unit which is too deep fails here, by itself
                readable.append(pair)
        with self.report.examining(found[0].edit.path if found else ""):
            return join_moved(readable)
        return readable

    @cached_property
    def test_pairs(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.unit.for_tests or (pair.old and pair.old.for_tests)]

    @cached_property
    def new_names(self) -> set[str]:
        return {pair.unit.name for pair in self.pairs if not pair.old}

    @cached_property
    def gone_names(self) -> set[str]:
        return {unit.name for unit in self.gone}

    @cached_property
    def gone(self) -> set[Unit]:
        return {pair.unit for pair in self.pairs if not pair.new}

    @cached_property
    def product_edits(self) -> list[Edit]:
        return [edit for edit in self.edits if not paths.is_prose(edit.path) and not is_for_tests(edit.path)]

    @cached_property
    def new_in_tests(self) -> set[str]:
        """The names and literals of all that the tests and their data gain."""
        found: set[str] = set()
        for pair in self.test_pairs:
            for each in pair.gained:
                # A table that loses a row is a new statement, but its other rows are not new.
                is_new = pair.old is None or len(set(each.lines)) == 1
                found |= content(
                    t for t, at in zip(each.own, each.lines, strict=True) if is_new or at in pair.edit.added
                )
                cells = [
                    c for t in each.own if each.kind == "mark" and "," in t for c in re.split(r"\s*,\s*", t.strip('"'))
                ]
                found |= {form for cell in cells for form in (cell.lstrip("-"), f'"{cell}"')}
        for edit in self.edits:
            if not language_of(edit.path) and paths.is_test_support(edit.path):
                cells = re.findall(r"[\w.]+", edit.added_text) + re.split(r"\s*[,\t\n]\s*|: |- ", edit.added_text)
                found |= {*cells, *(f'"{cell}"' for cell in (*cells, *quoted_in([edit.added_text])))}
        return found

    def is_new_in_tests(self, token: str) -> bool:
        """A long text may also have gone into a file of its own."""
        longest = max(map(str.strip, token.strip('"').split("\n")), key=len)
        return token in self.new_in_tests or (len(token) > _LONG_TEXT and longest in self._added_lines)

    @cached_property
    def _added_lines(self) -> set[str]:
        return {line for edit in self.edits if is_for_tests(edit.path) for line in edit.added.values()}

    @cached_property
    def lines_before(self) -> Counter[str]:
        """The lines of the changed files, to tell code that moved from code that is new to the gate."""
        return Counter(line for edit in self.edits if edit.judged for line in edit.old.lines)

    @cached_property
    def lines_after(self) -> Counter[str]:
        return Counter(line for edit in self.edits for line in (edit.new.lines if edit.judged else edit.added.values()))

    def search(self, *words: str) -> Sequence[str]:
        """The files of the tree that hold any of the words. Past a limit, only the changed files are searched."""
        if words not in self._searches and len(self._searches) < _MAX_SEARCHES:
            self._searches[words] = self.change.search(words)
        if words in self._searches:
            return self._searches[words]
        return list(dict.fromkeys(path for word in words for path in self._holders.get(word, ())))

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for edit in self.edits:
            for token in edit.new.token_counts:
                found.setdefault(token.strip('"'), []).append(edit.path)
        return found

    def read(self, path: str) -> SourceText:
        if path not in self._files:
            self._files[path] = SourceText(path, self.change.read(path))
        return self._files[path]


def quoted_in(lines: Iterable[str]) -> set[str]:
    return {"".join(groups) for line in lines for groups in re.findall(_QUOTED, line)}
