"""The last round's findings: where each stands now, and which stay after the reviewer's reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from gitverdict.change.line_search import holds, squeezed
from gitverdict.change.texts import FileChange
from gitverdict.checks.findings import SEVERITIES, Finding
from gitverdict.gates.model.quotes import Place, nearest, places_in
from gitverdict.gates.model.reviewer import Reply


@dataclass(frozen=True)
class OpenFinding:
    finding: Finding  # at the place that its line has now
    line: Literal["untouched", "rewritten", "unknown"]  # unknown: it quotes no line, and its file was edited
    place: Place | None = None  # in the change


def open_findings(
    findings: Sequence[Finding], changes: Sequence[FileChange], since: Sequence[FileChange]
) -> dict[int, OpenFinding]:
    """By number. With no `since`, they may be about other work, so only those whose line this change edits."""
    by_path = {path: change for change in changes for path in (change.old_path, change.path)}
    edited = {path: change for change in since for path in (change.path, change.old_path)}
    arrivals = [change for change in changes if change.path in edited or not since]
    opened = []
    for finding in findings:
        change, edit = by_path.get(finding.path), edited.get(finding.path)
        quoted = _quotes_a_line(finding)
        places = []
        rewritten = bool(quoted and edit and _was_rewritten(finding, edit, since))
        if quoted and not rewritten:
            places = places_in(change, finding.quote, edited_only=not since) if change else []
            if not places and (edit or not (since or change)):
                # Moving a line to another file does not fix it.
                places = [place for other in arrivals for place in places_in(other, finding.quote, edited_only=True)]
        if place := nearest(places, finding.line):
            opened.append(OpenFinding(replace(finding, path=place.path, line=place.line), "untouched", place))
        elif since:
            near = Place(change.path, finding.line) if change and finding.line and not quoted else None
            rewritten = rewritten or bool(quoted and edit and any(edit.old.search.runs_with(finding.quote)))
            opened.append(OpenFinding(finding, "rewritten" if rewritten else "unknown" if edit else "untouched", near))
    return dict(enumerate(opened, 1))


def needs_second_look(reply: Reply, opened: Mapping[int, OpenFinding]) -> bool:
    """Whether a serious finding would be cleared by mere silence about an excerpt."""
    repeats = _repeats(reply, opened)
    for number, item in opened.items():
        old = item.finding
        if old.severity == "minor" or number in reply.fixed or not _is_lighter(repeats.get(number), old):
            continue
        if number in reply.unsettled:
            if item.line == "untouched":
                return True
        elif item.line == "rewritten" and all(new.path != old.path or _is_lighter(new, old) for new in reply.findings):
            return True
    return False


def settle(reply: Reply, opened: Mapping[int, OpenFinding], since: Sequence[FileChange]) -> list[Finding]:
    """This round's findings: the new ones that a follow-up may raise, and the earlier ones that are not fixed."""
    repeats = _repeats(reply, opened)
    ids = {new: opened[n].finding.id for n, new in repeats.items() if _is_same_fault(new, opened[n], since)}
    findings = [
        new
        for new in reply.findings
        if new.severity == "major" or new in repeats.values() or not (since and _is_on_seen_line(new, since))
    ]
    for number, item in opened.items():
        old, repeat = item.finding, repeats.get(number)
        if number in reply.unsettled:
            # Silence is how a reviewer without `fixed` says it, but a MINOR's line was not shown again.
            stays = old.severity == "minor" and item.line == "untouched" and bool(old.path)
        else:
            stays = number not in reply.fixed and item.line != "rewritten"
        if stays and _is_lighter(repeat, old):
            findings = [*(new for new in findings if new is not repeat), old]
    return [replace(finding, id=finding.id or ids.get(finding, "")) for finding in findings]


def _is_same_fault(new: Finding, item: OpenFinding, since: Sequence[FileChange]) -> bool:
    """Enough so for an answer to the one to count for the other. With no line to go by, only the same words are."""
    if not _quotes_a_line(item.finding):
        return new.problem == item.finding.problem
    return item.line == "untouched" and new.line == item.finding.line and not _is_on_added_line(new, since)


def _is_on_added_line(finding: Finding, since: Sequence[FileChange]) -> bool:
    return any(edit.path == finding.path and finding.line - 1 in edit.added for edit in since)


def _quotes_a_line(finding: Finding) -> bool:
    return finding.quote_found and bool(finding.quote.strip())


def _was_rewritten(finding: Finding, edit: FileChange, since: Sequence[FileChange]) -> bool:
    """Whether the finding's own line was replaced, whatever other lines hold the same words."""
    if not any(edit.old.search.runs_with(finding.quote)):  # it quoted a removed line, which may be back
        return any(edit.new.search.runs_with(finding.quote))
    if finding.line - 1 not in edit.removed:
        return False
    line = squeezed(edit.old.lines[finding.line - 1])
    added = (change.new.lines[index] for change in since for index in change.added)
    return holds(line, finding.quote) and line not in map(squeezed, added)


def _is_lighter(new: Finding | None, old: Finding) -> bool:
    return new is None or SEVERITIES.index(new.severity) > SEVERITIES.index(old.severity)


def _repeats(reply: Reply, opened: Mapping[int, OpenFinding]) -> dict[int, Finding]:
    """The reply's finding that restates each earlier one. One cannot stand for two."""
    pairs = sorted(
        (_distance(new, item.finding), number, index)
        for number, item in opened.items()
        for index, new in enumerate(reply.findings)
        if number not in reply.fixed and _is_same_spot(new, item.finding)
    )
    matched: dict[int, int] = {}
    for _, number, index in pairs:
        if index not in matched.values():
            matched.setdefault(number, index)
    return {number: reply.findings[index] for number, index in matched.items()}


def _distance(new: Finding, old: Finding) -> tuple[int, bool, int]:
    shared_words = set(new.problem.split()) & set(old.problem.split())
    return abs(new.line - old.line), new.severity != old.severity, -len(shared_words)


def _is_same_spot(new: Finding, old: Finding) -> bool:
    if new.path != old.path:
        return False
    if new.quote.strip() and old.quote.strip():
        return holds(new.quote, old.quote) or holds(old.quote, new.quote)
    return new.line == old.line


def _is_on_seen_line(finding: Finding, since: Sequence[FileChange]) -> bool:
    if not finding.path or not finding.quote_found:
        return False
    edit = next((change for change in since if finding.path in (change.path, change.old_path)), None)
    if edit is None:
        return True
    if not finding.quote.strip():
        return bool(finding.line) and finding.line - 1 not in edit.added
    return bool(places_in(edit, finding.quote)) and not places_in(edit, finding.quote, edited_only=True)
