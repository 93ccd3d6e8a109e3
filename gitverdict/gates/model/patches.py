"""Changed files as unified diff text, packed into parts that each fit one call. No changed line is left out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Literal, NamedTuple

from gitverdict.change.shown_text import BYTE_ORDER_MARK, shown_path
from gitverdict.change.texts import FileChange, Hunk, Version
from gitverdict.git.diffs import SUBMODULE, SYMLINK

_LONGEST_CONTEXT_LINE = 500
# Each cut repeats a little, so that nothing short is only ever seen in halves.
_OVERLAP_CHARS = 300
_OVERLAP_ROWS = 5
_NUMBER_EVERY = 5
_NUMBERED_CHARS = 32
_NO_NEWLINE = "\\ No newline at end of file\n"

Section = Literal["change", "since-last-round", "seen-before"]


class Row(NamedTuple):
    sign: str
    old: int  # how many lines of the old file come before it
    new: int
    text: str  # with its sign and its newline


class Piece(NamedTuple):
    section: Section
    path: str
    text: str
    numbers: str = ""  # of some of its lines. They stand apart, so that the text stays a diff that git applies


@dataclass(frozen=True)
class Part:
    pieces: tuple[Piece, ...]

    def text(self, section: Section | None = None) -> str:
        return "".join(piece.text for piece in self.pieces if section in (None, piece.section))

    def numbers(self) -> str:
        return "".join(piece.numbers for piece in self.pieces)

    @property
    def paths(self) -> set[str]:
        return {piece.path for piece in self.pieces}


def whole_change(changes: Sequence[FileChange], room: int) -> list[Part]:
    """With much context if that fits one call, and less the more calls it takes."""

    def parts(context: int) -> Iterator[Part]:
        return pack((piece for change in changes for piece in pieces(change, "change", context, room)), room)

    edited = sum(change.changed_bytes for change in changes)
    for context, most in ((60, 1), (15, 8)):
        if edited <= room * most and len(tried := list(islice(parts(context), most + 1))) <= most:
            return tried
    return list(parts(3))


def pack(given: Iterable[Piece], room: int) -> Iterator[Part]:
    held: list[Piece] = []
    used = 0
    for piece in given:
        if held and used + len(piece.text) > room:
            yield Part(tuple(held))
            held, used = [], 0
        held.append(piece)
        used += len(piece.text)
    yield Part(tuple(held))


def pieces(change: FileChange, section: Section, context: int, room: int) -> Iterator[Piece]:
    if change.withheld:
        return _summarised(change, section, room)
    if change.conflicted and not change.hunks:
        hunks = [[Row(" ", index, index, f" {line}\n") for index, line in enumerate(change.new.lines)]]
    else:
        hunks = [_rows(change, edits, context) for edits in _neighbours(change.hunks, context)]
    return _cut(change, section, hunks, room)


def _summarised(change: FileChange, section: Section, room: int) -> Iterator[Piece]:
    header, width = _header(change), room // 2
    stretches = (line[start : start + width] for line in change.summary for start in range(0, len(line), width))
    for part in pack((Piece(section, change.path, f"summary: {text}\n") for text in stretches), room - len(header)):
        yield Piece(section, change.path, header + part.text())


def excerpts(change: FileChange, places: Iterable[tuple[int, bool]], context: int, room: int) -> Iterator[Piece]:
    """The diff around some lines, each given as its number and whether that counts in the old file."""
    rows = _rows(change, change.hunks or [Hunk(range(0), range(0))], change.new.line_count)
    old_rows = [index for index, row in enumerate(rows) if row.sign != "+"]
    new_rows = [index for index, row in enumerate(rows) if row.sign != "-"]
    wanted: set[int] = set()
    for line, in_old in places:
        side = (old_rows if in_old else new_rows) or old_rows or [0]
        middle = side[min(line, len(side)) - 1]
        wanted.update(range(max(middle - context, 0), min(middle + context + 1, len(rows))))
    hunks: list[list[Row]] = []
    for index in sorted(wanted):
        if index - 1 not in wanted:
            hunks.append([])
        hunks[-1].append(rows[index])
    return _cut(change, "seen-before", hunks, room)


def _neighbours(edits: Sequence[Hunk], context: int) -> list[list[Hunk]]:
    groups: list[list[Hunk]] = []
    for edit in edits:
        if not groups or edit.new.start - groups[-1][-1].new.stop > 2 * context:
            groups.append([])
        groups[-1].append(edit)
    return groups


def _rows(change: FileChange, edits: Sequence[Hunk], context: int) -> list[Row]:
    old, new = change.old, change.new

    def text(sign: str, version: Version, index: int) -> str:
        line = version.lines[index]
        if sign == " " and len(line) > _LONGEST_CONTEXT_LINE:
            line = line[:_LONGEST_CONTEXT_LINE] + " [the rest of this unchanged line is left out]"
        unended = index == len(version.lines) - 1 and version.lacks_last_newline and version.mode != SYMLINK
        return f"{sign}{line}\n{_NO_NEWLINE * unended}"

    def unchanged(start: int, stop: int, shift: int) -> Iterator[Row]:
        return (Row(" ", index + shift, index, text(" ", new, index)) for index in range(start, stop))

    rows: list[Row] = []
    position = max(edits[0].new.start - context, 0)
    for edit in edits:
        rows += unchanged(position, edit.new.start, edit.old.start - edit.new.start)
        rows += (Row("-", index, edit.new.start, text("-", old, index)) for index in edit.old)
        rows += (Row("+", edit.old.stop, index, text("+", new, index)) for index in edit.new)
        position = edit.new.stop
    rows += unchanged(position, min(position + context, len(new.lines)), edits[-1].old.stop - position)
    return rows


def _cut(change: FileChange, section: Section, hunks: Iterable[list[Row]], room: int) -> Iterator[Piece]:
    """One piece for the file, or several that each repeat its header."""
    header = _header(change)
    room = max(room - len(header), room // 2)
    runs = (run for hunk in hunks for run in _runs(hunk, room - 60))
    for part in pack((Piece(section, change.path, _hunk_text(run), "".join(_numbers(run))) for run in runs), room):
        numbers = part.numbers() and f"In {shown_path(change.path)}\n{part.numbers()}"
        yield Piece(section, change.path, header + part.text(), numbers)


def _numbers(rows: Sequence[Row]) -> Iterator[str]:
    """The first of each run of added or removed lines, and every few after it. All would double the cost."""
    for sign, run in groupby(rows, key=lambda row: row.sign):
        written = [row for row in run if sign != " " and row.text[1:].strip()]
        for row in written[:: _NUMBER_EVERY if sign == "+" else 2 * _NUMBER_EVERY]:
            start = row.text[1:].partition("\n")[0].strip()[:_NUMBERED_CHARS]
            yield f"{row.new + 1}: {start}\n" if sign == "+" else f"old {row.old + 1}: {start}\n"


def _runs(hunk: Iterable[Row], room: int) -> Iterator[list[Row]]:
    run: list[Row] = []
    used = 0
    for row in hunk:
        if run and used + len(row.text) > room:
            yield run
            run = run[-_OVERLAP_ROWS:]
            used = sum(len(kept.text) for kept in run)
            if used > room // 4 or used + len(row.text) > room:
                run, used = [], 0
        if len(row.text) > room:
            yield from ([stretch] for stretch in _stretches(row, room - 100))
        else:
            run.append(row)
            used += len(row.text)
    if run:
        yield run


def _stretches(row: Row, width: int) -> Iterator[Row]:
    line, _, ending = row.text[1:].partition("\n")
    for start in range(0, len(line) - _OVERLAP_CHARS, width - _OVERLAP_CHARS):
        stop = min(start + width, len(line))
        note = f"\\ Characters {start + 1} to {stop} of a line of {len(line)}\n"
        yield row._replace(text=f"{row.sign}{line[start:stop]}\n{note}{ending * (stop == len(line))}")


def _hunk_text(rows: Sequence[Row]) -> str:
    old_count = sum(row.sign != "+" for row in rows)
    new_count = sum(row.sign != "-" for row in rows)
    old, new = f"{rows[0].old + bool(old_count)},{old_count}", f"{rows[0].new + bool(new_count)},{new_count}"
    return f"@@ -{old} +{new} @@\n" + "".join(row.text for row in rows)


def _header(change: FileChange) -> str:
    old, new = change.old, change.new
    old_path, path = shown_path(change.old_path), shown_path(change.path)
    lines = [f"diff --git a/{old_path} b/{path}"]
    if old.mode and new.mode and old.mode != new.mode:
        lines += [f"old mode {old.mode}", f"new mode {new.mode}"]
    elif old.mode != new.mode:
        lines.append(f"new file mode {new.mode}" if new.mode else f"deleted file mode {old.mode}")
    if change.old_path != change.path:
        lines += [f"rename from {old_path}", f"rename to {path}"]
    lines += (f"note: {note}" for note in _notes(change))
    lines += [f"--- a/{old_path}" if old.mode else "--- /dev/null", f"+++ b/{path}" if new.mode else "+++ /dev/null"]
    return "\n".join(lines) + "\n"


def _notes(change: FileChange) -> Iterator[str]:
    """What the lines themselves do not show."""
    old, new = change.old, change.new
    if change.conflicted:
        yield "the merge had a conflict here"
        if (old.mode, old.id) == (new.mode, new.id):
            yield "the author kept the file as git left it" if new.mode else "the author left this path without a file"
    for age, version in (("old", old), ("new", new)):
        if not version.is_read:
            yield f"the {age} content is binary ({version.size:,} bytes) and cannot be shown"
    if change.withheld:
        yield f"{change.withheld}: {old.line_count:,} lines before, {new.line_count:,} now"
    if new.in_lfs:
        yield "the content is in Git LFS and cannot be shown"
    if new.mode == SYMLINK:
        yield "a symbolic link; its text is where it points"
    if new.mode == SUBMODULE:
        yield "a submodule; its own files cannot be shown"
    if old.content and new.content and _form(old) != _form(new):
        yield f"the file had {_form(old)} and now has {_form(new)}"
    elif not old.content and _form(new) != _form(old):
        yield f"the file has {_form(new)}"


def _form(version: Version) -> str:
    crlf = version.content.count(b"\r\n")
    endings = "LF" if not crlf else "CRLF" if crlf == version.content.count(b"\n") else "mixed"
    return f"{endings} line endings" + " and a byte-order mark" * version.content.startswith(BYTE_ORDER_MARK)
