"""Examples in documentation that ran as tests, and are now marked not to."""

import re

from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit

_MAX_EXAMPLE_LINES = 50


def check_file(context: Context, edit: Edit) -> None:
    if "ignore" not in edit.added_text and "+SKIP" not in edit.added_text:
        return
    removed = set(edit.removed.values())
    for number, line in edit.added.items():
        if skipped := re.fullmatch(r"(>>> .*\S) +# *doctest: *\+SKIP", line[:500]):
            was_running = skipped[1] in removed
        elif ignored := re.fullmatch(r"(//[/!] ```)(rust)?,? ?ignore", line):
            was_running = ignored[1] + (ignored[2] or "") in removed and _asserted_before(edit, number)
        else:
            continue
        if was_running:
            context.flag("test-skipped", edit.new, number, "this example no longer runs as a test")


def _asserted_before(edit: Edit, fence: int) -> bool:
    for number in range(fence + 1, fence + _MAX_EXAMPLE_LINES):
        if "```" in edit.new.line(number):
            break
        if "assert" in edit.new.line(number) and number not in edit.added:
            return True
    return False
