"""The conflicts group: markers that a merge left behind."""

import re

from gitverdict.review.checks import paths
from gitverdict.review.checks.context import Context
from gitverdict.review.checks.edits import Edit

_MARKER = re.compile(r"(<{7,32}|>{7,32}|\|{7,32})(?: ([^<>|\s].*))?")
_DIVIDER = "======="
_FENCE = ("```", "~~~")


def check_file(context: Context, edit: Edit) -> None:
    if not any(sign * 7 in edit.added_text for sign in "<>|="):
        return
    raw = edit.new.text.split("\n")
    markers = {number: match for number, line in edit.added.items() if (match := _MARKER.fullmatch(line))}
    if paths.is_prose(edit.path):
        shown = _fenced(edit.new.lines)
        markers = {at: match for at, match in markers.items() if raw[at - 1][0] in "<>|" and at not in shown}
    opened = False
    for number, match in markers.items():
        sign, label = match[1][0], match[2]
        if label and label.endswith(("<<", ">>", "||")):  # a banner
            continue
        whole = len({found[1][0] for found in markers.values()}) > 1 if len(markers) < 9 else True
        if not whole and (len(match[1]) != 7 or not label or raw[number - 1][0] != sign):
            continue
        if not opened or sign == "<":
            evident = not paths.is_fixture(edit.path)
            context.flag("conflict-marker", edit.new, number, "a conflict marker is left in the file", evident)
        opened = sign != ">"


def _fenced(lines: list[str]) -> set[int]:
    inside, numbers = False, set()
    for number, line in enumerate(lines, 1):
        inside ^= line.startswith(_FENCE)
        if inside:
            numbers.add(number)
    return numbers
