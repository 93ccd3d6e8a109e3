"""What a later round is shown."""

from collections.abc import Mapping, Sequence

from gitverdict.change.change import change_between
from gitverdict.change.texts import FileChange
from gitverdict.errors import VerdictError
from gitverdict.gates.model.assignment import Earlier
from gitverdict.gates.model.open_findings import OpenFinding
from gitverdict.gates.model.patches import Part, Piece, excerpts, pack, pieces
from gitverdict.gates.model.shown_files import shown_files
from gitverdict.policy.policy import Scope

_CONTEXT = 8


def edits_since(scope: Scope, earlier: Earlier, generated: frozenset[str]) -> list[FileChange]:
    """What differs from the tree that was reviewed. Empty when that round cannot be built on."""
    if earlier.base != scope.change.base:
        return []
    try:
        since = change_between(scope.change.repo, earlier.tree, scope.change.tree)
        # A file put back as it was has left the change, and the rest may have relied on it.
        wanted = {file.path for file in scope.policy.covered(scope.gate, since) + scope.files}
        return shown_files(since, [file for file in since.files if file.path in wanted], generated)
    except VerdictError:  # git gc took the earlier objects
        return []


def follow_up_parts(
    changes: Sequence[FileChange], since: Sequence[FileChange], opened: Mapping[int, OpenFinding], room: int
) -> list[Part] | None:
    """The edits, and the lines of findings that still stand. None if the whole change is the thing to show."""
    if sum(edit.changed_bytes for edit in since) > max(sum(change.changed_bytes for change in changes), room):
        return None
    places: dict[str, list[tuple[int, bool]]] = {}
    whole = {change.path for change in changes if change.conflicted and not change.hunks}
    withheld = {change.path for change in changes if change.withheld}
    for item in opened.values():
        if item.finding.severity == "minor":
            continue
        if item.finding.path in withheld:
            whole.add(item.finding.path)
        elif item.place:
            places.setdefault(item.place.path, []).append((item.place.line, item.place.removed))
        elif not item.finding.path and item.finding.severity == "major":
            return None
        elif item.line != "rewritten":
            whole.add(item.finding.path)
    shown: list[Piece] = []
    for change in changes:
        if change.path in whole:
            shown += pieces(change, "seen-before", _CONTEXT, room)
        elif change.path in places:
            shown += excerpts(change, places[change.path], _CONTEXT // 2, room)
    shown += (piece for change in since for piece in pieces(change, "since-last-round", _CONTEXT, room))
    # By file, so that a finding's line and the edits near it land in the same part.
    return list(pack(sorted(shown, key=lambda piece: piece.path), room))
