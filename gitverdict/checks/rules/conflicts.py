"""The conflicts group: markers that a merge left behind."""

import re

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.checks.roles import is_fixture

# A repository can set a longer marker, and a merge of merges lengthens it.
_MARKER = r"(<{7,32}|>{7,32}|\|{7,32})(?: ([^<>|\s].*))?"
_LABEL = r"\S+|(?:parent of )?[0-9a-f]{7,}\b.*|Updated upstream|Stashed changes|(?:Current|Incoming) [cC]hange"
_DIVIDER = "======="
_FENCES = ("```", "~~~")
_STRICT_FORMATS = (".json", ".toml", ".yml", ".yaml", ".ini", ".cfg", ".lock", ".mod", ".sum", ".css", ".gradle")


def check_file(context: Context, edit: Edit) -> None:
    if not any(sign * 7 in edit.added_text for sign in "<>|="):
        return
    raw = edit.new.text.split("\n")
    markers = {number: match for number, line in edit.added.items() if (match := re.fullmatch(_MARKER, line))}
    markers = {
        number: match for number, match in markers.items() if not (match[2] or "").endswith(("<<", ">>"))
    }  # no banner
    if paths.is_prose(edit.path):
        shown = _fenced(edit)
        markers = {
            number: match for number, match in markers.items() if raw[number - 1][0] in "<>|" and number not in shown
        }
    paired = len({match[1][0] for match in markers.values()}) > 1
    evident = not is_fixture(edit.path)
    inside = False
    for number, match in markers.items():
        sign = match[1][0]
        as_git_writes = len(match[1]) == 7 and bool(re.fullmatch(_LABEL, match[2] or "")) and raw[number - 1][0] == sign
        if (paired or as_git_writes) and (sign == "<" or not inside) and not _is_quoted(context, edit, number):
            context.flag("conflict-marker", edit.new, number, "a conflict marker is left in the file", evident)
        inside = sign != ">"
    for number, line in edit.added.items() if not markers else ():
        if line == _DIVIDER == raw[number - 1] and _is_syntax(context, edit, number):
            context.flag("conflict-marker", edit.new, number, "a conflict's divider is left in the file", evident)


def _fenced(edit: Edit) -> set[int]:
    """The lines of the code blocks that a manual gains."""
    inside, is_new, numbers = False, False, set()
    for number, line in enumerate(edit.new.lines, 1):
        if line.startswith(_FENCES):
            inside, is_new = not inside, number in edit.added or number + 1 in edit.added
        elif inside and is_new:
            numbers.add(number)
    return numbers


def _is_quoted(context: Context, edit: Edit, number: int) -> bool:
    """In a string or comment that is itself new. A merge puts its markers among lines that were there."""
    outline = context.outline(edit.new)
    kind, line = outline.kind_at(number, edit.new.line(number)) if outline else ("", 0)
    return bool(kind) and line in edit.added and (line < number or line - 1 in edit.added)


def _is_syntax(context: Context, edit: Edit, number: int) -> bool:
    """Where a row of equals signs cannot be a heading's underline."""
    if outline := context.outline(edit.new):
        return not outline.kind_at(number, _DIVIDER)[0]
    return paths.suffix(edit.path) in _STRICT_FORMATS or paths.stem(edit.path) == "requirements"
