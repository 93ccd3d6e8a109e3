"""Options that are read from single lines of build files and scripts, by the table of tools."""

import re

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.checks.settings import tools

_MAX_DELETED = 500


def uncommented(lines: dict[int, str]) -> dict[int, str]:
    return {number: line[:2000] for number, line in lines.items() if not line.startswith(("#", "//"))}


def check(context: Context, edits: list[Edit]) -> None:
    removed = "\n".join(line for edit in edits for line in uncommented(edit.removed).values())
    added = "\n".join(line for edit in edits for line in uncommented(edit.added).values())
    deleted = [paths.stem(edit.path) for edit in context.edits if not edit.new.exists][:_MAX_DELETED]
    for edit in (edit for edit in edits if edit.old.exists and edit.new.exists):
        kept = "\n".join(uncommented(dict(enumerate(edit.new.lines))).values())
        for row in (row for row in tools.rows("line") if re.fullmatch(row["file"], paths.file_name(edit.path))):
            comes = "added" in row
            side, lines, undone = (edit.new, edit.added, removed) if comes else (edit.old, edit.removed, added + kept)
            for number, line in uncommented(lines).items():
                goes_with_a_file = not comes and any(stem in line for stem in deleted)
                if not goes_with_a_file and any(
                    found[0] not in undone for found in re.finditer(row["added" if comes else "removed"], line)
                ):
                    context.flag(row["rule"], side, number, row["problem"])
