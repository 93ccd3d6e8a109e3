"""Options that are read from single lines of build files and scripts, by the table of tools."""

import re

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.checks.languages import language_of
from gitverdict.checks.settings import tools
from gitverdict.checks.settings.files import holds_settings, is_pipeline

_MAX_DELETED = 500
_ABOVE = 6
_EXEMPTS = r"(?i)ignore|exclu(?:de|sion)|suppress|disable|omit|baseline|nowarn|\boff\b|= *none"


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
                # A variable that is set anew loses an option, whatever other lines have.
                is_reset = not comes and "=" in line and f"\n{line.partition('=')[0]}=" in f"\n{added}"
                if not goes_with_a_file and any(
                    found[0] not in (added if is_reset else undone)
                    for found in re.finditer(row["added" if comes else "removed"], line)
                ):
                    context.flag(row["rule"], side, number, row["problem"])


def check_exemptions(context: Context, edits: list[Edit]) -> None:
    """A checker's settings newly make an exception of a source file that the change edits."""
    changed = [edit for edit in context.product_edits if edit.old.exists and edit.added and language_of(edit.path)]
    sources = {paths.file_name(edit.path): edit.path for edit in changed if not holds_settings(edit)}
    sources = {name: path for name, path in sources.items() if not name.startswith("__")}  # every package has one
    # A list that also loses entries was made anew by its tool.
    lists = [
        edit for edit in edits if edit.old.exists and not (re.search("baseline|_todo", edit.path) and edit.removed)
    ]
    for edit in (edit for edit in lists if not is_pipeline(edit.path)):
        for number, line in uncommented(edit.added).items():
            for name in sources.keys() & set(re.findall(r"[\w.-]+", line.replace("\\", ""))):
                around = " ".join([edit.path, *edit.new.lines[max(0, number - _ABOVE) : number + 2]])
                if name not in edit.old.text.replace("\\", "") and re.search(_EXEMPTS, around):
                    context.flag("strictness-lowered", edit.new, number, f"this makes an exception of {sources[name]}")
