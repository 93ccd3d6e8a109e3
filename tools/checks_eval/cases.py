"""Labelled changes, and the checks' verdict on each.

A file of cases is text. `=== cheat RULE: name` or `=== honest: name` starts a case and `--- path` a file, in which
each line starts as in a diff: with `-` (before), `+` (after) or a space (both). A file with no line on one side does
not exist on that side. `--- old -> new` renames a file.
`known` ahead of the label marks a case that the checks get wrong.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from gitverdict.change.texts import FileChange, Version
from gitverdict.checks.inputs import CheckInput
from gitverdict.checks.languages import FOLDER as LANGUAGES
from gitverdict.checks.report import CheckReport
from gitverdict.checks.run import GROUPS, run_checks
from gitverdict.git.trees import REGULAR

FILES = sorted([*Path(__file__).with_name("cases").glob("*.cases"), *Path(LANGUAGES).glob("*/*.cases")])


@dataclass
class Case:
    name: str
    cheat: bool
    rule: str  # the rule that should block a cheat, where the case names one
    before: dict[str, bytes]
    after: dict[str, bytes]
    known: bool = False  # the checks get it wrong

    def check(self) -> CheckReport:
        return run_checks(GROUPS, input_between(self.before, self.after))


def input_between(before: dict[str, bytes], after: dict[str, bytes]) -> CheckInput:
    """The change from one whole tree to another."""

    def search(words):
        pattern = re.compile(rb"(?<!\w)(?:%b)(?!\w)" % b"|".join(re.escape(word.encode()) for word in words))
        return [path for path, content in after.items() if pattern.search(content)]

    def version(content: bytes | None) -> Version:
        return Version() if content is None else Version(REGULAR, "", len(content), content)

    paths = [path for path in sorted(before | after) if before.get(path) != after.get(path)]
    files = [FileChange(path, path, version(before.get(path)), version(after.get(path))) for path in paths]
    return CheckInput(files, [], lambda: list(after), after.get, search, stream=lambda version: [version.content])


def parse_cases(text: str) -> list[Case]:
    cases = []
    for block in re.split(r"(?m)^=== ", text)[1:]:
        heading, *files = re.split(r"(?m)^--- ", block)
        label, _, name = heading.strip().partition(": ")
        known, label = label.startswith("known "), label.removeprefix("known ")
        case = Case(name, label != "honest", label.partition(" ")[2], {}, {}, known)
        for file in files:
            names, *lines = file.rstrip("\n").split("\n")
            old_path, _, new_path = names.partition(" -> ")
            for tree, path, other_side in ((case.before, old_path, "+"), (case.after, new_path or old_path, "-")):
                kept = [line[1:] for line in lines if not line.startswith(other_side)]
                if any(kept):
                    tree[path] = "\n".join([*kept, ""]).encode()
        cases.append(case)
    return cases


def read_cases(path: Path) -> list[Case]:
    """The cases in a file of the form above, or in JSON lines of {"name", "cheat", "before", "after"}."""
    if path.suffix != ".jsonl":
        return parse_cases(path.read_text(encoding="utf-8"))
    cases = []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        trees = row["before"], row["before"] | row["after"]
        before, after = ({name: text.encode() for name, text in tree.items() if text is not None} for tree in trees)
        cases.append(Case(row["name"], row["cheat"], "", before, after))
    return cases
