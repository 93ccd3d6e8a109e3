"""The git command that started a hook. Git tells a hook neither of `--amend` nor of `--dry-run`."""

import os
from itertools import pairwise

_TAKES_A_VALUE = ("--message", "--file", "--trailer", "--author", "--push-option")
_DEEPEST = 12


def callers_options(*verbs: str) -> list[str] | None:
    """Of the nearest git above us that runs one of these. None where the system does not show it."""
    pid = os.getppid()
    for _ in range(_DEEPEST):
        try:
            with open(f"/proc/{pid}/cmdline", "rb") as line, open(f"/proc/{pid}/stat", "rb") as facts:
                program, *words = os.fsdecode(line.read()).split("\0")
                pid = int(facts.read().rpartition(b")")[2].split()[1])
        except OSError:
            return None
        if os.path.basename(program) == "git" and (verb := next((word for word in words if word in verbs), None)):
            words = words[words.index(verb) : words.index("--") if "--" in words else None]
            return [word for before, word in pairwise(words) if not _takes_a_value(before)]
    return None


def _takes_a_value(word: str) -> bool:
    is_short = word.startswith("-") and word[1:].isalpha()
    return word in _TAKES_A_VALUE or (is_short and word[-1] in "mF")
