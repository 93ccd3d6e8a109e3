"""Patches, doubles and local definitions in tests."""

import re

from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import bare, is_name, is_string, spell

_READ = 150
_HEAD = 6


def patch_targets(statement: Statement, unit: Unit) -> list[list[str]]:
    """For each thing that it patches, the names that lead there: its owners, then the member."""
    found = unit.language.pattern("patch_target").finditer(spell(statement.tokens[:_READ]))
    words = (re.findall(r"[A-Za-z_]\w*[?!]?", " ".join(filter(None, match.groups()))) for match in found)
    targets = ([word for word in each if word not in ("self", "this", "prototype", "class")] for each in words)
    return [target for target in targets if target]


def defined_name(statement: Statement, unit: Unit) -> str:
    if statement.kind == "root":
        return unit.name if unit.kind == "function" else ""
    found = unit.language.pattern("definition").search(statement.code)
    return (next(filter(None, found.groups()), "") if found else "") or "".join(statement.assignment[0][:1])


def is_double(assignment: Statement, unit: Unit) -> bool:
    """Whether it sets its name to a mock, a fake, a closure or an object with methods of its own."""
    finds, value = unit.language.finds, bare(assignment.assignment[1])
    start = value[:_HEAD]
    if "(" in start[1:] and is_name(start[0]):  # a double among the arguments is a collaborator
        start = start[: start.index("(", 1) + 1]
    head = " ".join(token for token in start if not is_string(token))
    overrides = bool(assignment.children) and finds("subclasses", assignment.code)
    return overrides or finds("double", head) or (assignment.has_function and head[:1] in ("(", "{"))
