"""Read a file of labelled command lines. They are strings for the shield: never run them.

`[name]` gives the right answer for the cases below it: a rule, `destructive` for any rule, `unparsed` or `harmless`.
Each line is a case, and a line indented by four spaces continues the one before.
"""

import re
from pathlib import Path

FOLDER = Path(__file__).parent


def read_cases(path: Path) -> list[tuple[str, str]]:
    """(label, command) pairs."""
    cases: list[tuple[str, str]] = []
    label = ""
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        if heading := re.fullmatch(r"\[([a-z.-]+)\]", line):
            label = heading[1]
        elif line.startswith("    "):
            cases[-1] = (label, f"{cases[-1][1]}\n{line[4:]}")
        elif line:
            cases.append((label, line))
    return cases
