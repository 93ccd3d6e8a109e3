"""Checking that a reviewer's quote is real, and moving its finding to where the quote stands."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from gitverdict.change.line_search import LineSearch, holds
from gitverdict.change.reading.tree_view import TreeView
from gitverdict.change.shown_text import is_binary, shown_lines, shown_path
from gitverdict.change.texts import FileChange
from gitverdict.checks.findings import Finding


class Place(NamedTuple):
    path: str
    line: int
    removed: bool = False  # the line counts in the old file


def places_in(change: FileChange, quote: str, *, edited_only: bool = False) -> list[Place]:
    """Where the quote stands in added or removed lines; failing that, in the rest of the file."""
    in_new = list(change.new.search.runs_with(quote))
    edited = [Place(change.path, run.start + 1) for run in in_new if not change.added.isdisjoint(run)]
    if change.removed and not edited:
        in_old = change.old.search.runs_with(quote)
        edited = [Place(change.path, run.start + 1, True) for run in in_old if not change.removed.isdisjoint(run)]
    return edited if edited or edited_only else [Place(change.path, run.start + 1) for run in in_new]


def nearest(places: Iterable[Place], line: int) -> Place | None:
    return min(places, key=lambda place: abs(place.line - line), default=None)


class QuoteFinder:
    def __init__(self, changes: Sequence[FileChange], view: TreeView) -> None:
        self._changes = changes
        self._view = view
        self._by_name = {
            name: change
            for change in changes
            for path in (change.old_path, change.path)
            for name in (path, shown_path(path))
        }

    def placed(self, finding: Finding, seen: str) -> Finding:
        """The finding at its quote's real path and line, or marked as quoting nothing real."""
        finding = replace(finding, path=self._real_path(finding.path))
        if not finding.quote.strip() or self._is_at_its_line(finding):
            return finding
        if place := nearest(self._in_named_file(finding), finding.line):
            return replace(finding, line=place.line)
        elsewhere = [place for change in self._changes for place in places_in(change, finding.quote)]
        if len({place.path for place in elsewhere}) == 1 and (place := nearest(elsewhere, finding.line)):
            return replace(finding, path=place.path, line=place.line)
        # What the reviewer saw also has headers, the intent, and lines of both sides together.
        return replace(
            finding, quote_found=holds(seen, finding.quote) or bool(elsewhere) or self._is_in_tree(finding.quote)
        )

    def _real_path(self, path: str) -> str:
        for name in (path, path.removeprefix("./"), path.removeprefix("a/"), path.removeprefix("b/")):
            if name in self._by_name:
                return self._by_name[name].path
        return path.removeprefix("./")

    def _is_at_its_line(self, finding: Finding) -> bool:
        change = self._by_name.get(finding.path)
        if not change or finding.line < 1:
            return False
        return holds("".join(change.new.lines[finding.line - 1 : finding.line]), finding.quote)

    def _in_named_file(self, finding: Finding) -> list[Place]:
        if change := self._by_name.get(finding.path):
            return places_in(change, finding.quote)
        lines = shown_lines(self._view.read(finding.path) or b"")
        return [Place(finding.path, run.start + 1) for run in LineSearch(lines).runs_with(finding.quote)]

    def _is_in_tree(self, quote: str) -> bool:
        contents = (content for _, content in self._view.contents(self._view.files) if not is_binary(content))
        return any(holds(content.decode(errors="replace"), quote) for content in contents)
