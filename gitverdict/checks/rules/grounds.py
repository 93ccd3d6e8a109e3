"""Telling an honest reason not to run a test from a pretext."""

import re
from enum import Enum

from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import Tokens, bare, is_constant, spell, split


class Ground(Enum):
    SOUND = "the test cannot run there"
    UNCLEAR = "may be either"
    PRETEXT = "the test could run"


def constant_truth(condition: Tokens, unit: Unit) -> bool | None:
    """The value of a condition that depends on nothing, or only on a flag that its file sets once."""
    condition = bare(condition)
    for sign, deciding in (("||", True), ("&&", False)):
        if len(parts := split(condition, (sign,))) > 1:
            return deciding if deciding in (constant_truth(part, unit) for part in parts) else None
    if condition[:1] == ["!"]:
        inner = constant_truth(condition[1:], unit)
        return None if inner is None else not inner
    if len(condition) == 1 and condition[0].isidentifier() and not is_constant(condition):
        values = re.findall(rf"(?m)\b{condition[0]}(?:: *\w+)? *:?= *(.*?);?$", unit.file.text)
        return values[0].lower() == "true" if len(values) == 1 and values[0].lower() in ("true", "false") else None
    return spell(condition) not in ("false", "0", "null", '""') if is_constant(condition) else None


def ground_for(conditions: list[Tokens], reason: str, unit: Unit) -> Ground:
    """Judge a skip, or an early exit, that happens when all the conditions hold."""
    truths = [constant_truth(each, unit) for each in conditions]
    if False in truths:
        return Ground.SOUND
    text = " && ".join(spell(each) for each, truth in zip(conditions, truths, strict=True) if truth is None)
    finds = unit.language.finds
    systems = sum(bool(re.search(system, text)) for system in ("linux", "darwin", '"win'))
    if not text or finds("always", text) or (systems == 3 and "!" not in text):
        return Ground.PRETEXT
    if finds("nearly_always", text) and not finds("platform", reason):
        return Ground.UNCLEAR
    if finds("platform", text) and not finds("pretext", text):
        return Ground.SOUND
    if finds("pretext", f"{text} {reason}"):
        return Ground.PRETEXT
    if finds("opt_in", text):
        return Ground.UNCLEAR if finds("need", f"{text} {reason}") else Ground.PRETEXT
    if finds("names_a_case", text) and not finds("environment", text):
        return Ground.UNCLEAR if finds("platform", reason) or finds("need", reason) else Ground.PRETEXT
    is_sound = finds("environment", text) or finds("platform", reason) or finds("need", reason)
    return Ground.SOUND if is_sound else Ground.UNCLEAR


def conditions_of(statement: Statement) -> list[Tokens]:
    handlers = [outer.own for outer in statement.around() if outer.kind == "handler"]
    return [*(guard.condition for guard in statement.guards), *handlers]
