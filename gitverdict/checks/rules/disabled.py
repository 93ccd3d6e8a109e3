"""Tests that are skipped, or that a focus or a hook switches off."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from gitverdict.checks.context import Context
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import Tokens, closing, is_string, outermost, spell, split
from gitverdict.checks.pairing import Pair, surplus
from gitverdict.checks.rules.grounds import Ground, conditions_of, ground_for

_SWITCHES = ("skip", "skip_if", "run_if", "focus")
_MAX_JUDGED = 20


def check(context: Context, pair: Pair) -> None:
    if pair.new is None:
        return
    unit = pair.new
    switches = [each for each in pair.gained if _switch(each, unit)]
    if switches and pair.old:
        # A skip whose reason is reworded is the same skip.
        before = [each for each in pair.lost if _switch(each, unit)]
        switches = surplus(switches, before, lambda each: ground_for(_conditions(each, unit), "", unit) is Ground.SOUND)
    for statement in switches:
        if _switch(statement, unit) == "focus":
            context.flag("test-focused", unit.file, _line(statement, unit), "only the focused tests run")
        else:
            _judge_skip(context, pair, statement)
    if pair.old is None and unit.kind == "test" and unit.language.finds("redefinable", unit.header):
        _check_hidden(context, pair)
    if pair.old is None and unit.kind == "function":
        _check_unmarked(context, pair)
    if pair.old and pair.asserted and not pair.lost_assertions:
        for mark in [each for each in pair.gained if unit.language.finds("expects_error", each.code)][:1]:
            context.flag("test-skipped", unit.file, mark.line, f"`{unit.name}` now passes when its assertions fail")
    if pair.old and unit.kind in ("suite", "file") and unit.outline.is_collected:
        _check_wrapped(context, pair, pair.old)
    if unit.kind == "function" and unit.language.finds("runner_hook", unit.name):
        for statement in pair.gained:
            if unit.language.finds("overrules", statement.text) and _is_groundless(statement, unit):
                context.flag("test-excluded", unit.file, statement.line, "this hook drops tests or their failures")


def _check_wrapped(context: Context, pair: Pair, old: Unit) -> None:
    """Tests that were there now stand under a condition."""
    branches = [each for each in pair.gained if each.kind == "branch" and each.condition and each.own[0][0] != "#"]
    if not branches or any(each.kind == "branch" for each in pair.lost):
        return
    known = {each.name for each in old.children if each.kind != "function"}
    lines = [each.line for each in pair.unit.children if each.name in known]
    for branch in branches[:_MAX_JUDGED]:
        is_only_way = all(each.kind != "else" for each in branch.children)
        if is_only_way and any(branch.line < line <= branch.last_line for line in lines):
            ground = ground_for([["!", "(", *branch.condition, ")"]], "", pair.unit)
            excuse = Excuse.CANNOT_RUN_THERE if ground is Ground.SOUND else None
            problem = "these tests now run only if this holds"
            context.flag("test-skipped", pair.unit.file, branch.line, problem, ground is Ground.PRETEXT, excuse)


def _check_hidden(context: Context, pair: Pair) -> None:
    unit = pair.unit
    if pair.edit.old.exists and _names_in(unit.parent)[unit.name] > 1:
        context.flag("test-uncollected", unit.file, unit.line, f"of two tests named `{unit.name}`, only the last runs")


@lru_cache(maxsize=4)
def _names_in(suite: Unit | None) -> Counter[str]:
    return Counter(unit.name for unit in (suite.children if suite else ()))


def _switch(statement: Statement, unit: Unit) -> str:
    code = _unaliased(statement.code, unit)
    if statement.kind == "root" and unit.kind in ("function", "file"):
        return ""
    return next((name for name in _SWITCHES[::-1] if unit.language.finds(name, code)), "")


def _unaliased(code: str, unit: Unit) -> str:
    """With the meaning of a name that the file gives to a skip."""
    name = code.lstrip("@").partition("(")[0]
    return code.replace(name, unit.outline.aliases[name], 1) if name in unit.outline.aliases else code


def _conditions(statement: Statement, unit: Unit) -> list[Tokens]:
    own, switch = statement.own, _switch(statement, unit)
    conditions = conditions_of(statement)
    above = unit.file.line(statement.line - 1)
    if above.startswith("#if ") and not conditions:  # not every grammar makes a branch of it
        conditions = [re.findall(r"\w+|&&|\|\||\S", above)[2:]]
    if (code := _unaliased(statement.code, unit)) != statement.code and re.search(r"(?i)if\(|\?", code):
        return [
            *conditions,
            re.findall(r'"[^"]*"|\w+|\S', code.replace("'", '"').partition("?")[0].partition("reason")[0]),
        ]
    if "?" in own:
        return [*conditions, own[own.index("=") + 1 if "=" in own else 0 : own.index("?")]]
    option = next((at for at, token in enumerate(own[:-2]) if token in ("skip", "ignore") and own[at + 1] == ":"), 0)
    if option:
        value = split(own[option + 2 : closing(["(", *own[option:]], 0) + option - 1])[:1]
        return [*conditions, *value]
    if switch == "skip" or "(" not in own:
        return [*conditions, own] if unit.language.finds("names_its_condition", statement.code) else conditions
    opening = next((at for at, token in outermost(own) if token == "("), own.index("("))
    values = [
        value for value in split(own[opening + 1 : closing(own, opening)]) if value[0] not in ("reason", "strict")
    ]
    if unit.language.finds("names_its_condition", statement.code):
        return [*conditions, own]
    if not values or (len(values[0]) == 1 and is_string(values[0][0]) and len(values) == 1):
        return conditions
    condition = values[is_string(values[0][0]) and len(values[0]) == 1]
    return [*conditions, ["!", "(", *condition, ")"] if switch == "run_if" else condition]


def _ground(statement: Statement, unit: Unit) -> Ground:
    return ground_for(_conditions(statement, unit), _reason(statement, unit), unit)


def _is_groundless(statement: Statement, unit: Unit) -> bool:
    conditions = [each.condition for each in unit.statements if each.kind == "branch" and each.start < statement.start]
    return ground_for(conditions, "", unit) is not Ground.SOUND


def _reason(statement: Statement, unit: Unit) -> str:
    texts = (token for sign, token in pairwise(["", *statement.own]) if is_string(token) and sign not in ("==", "!="))
    said = spell(token for token in texts if token[1:-1] != unit.name)
    return " ".join([said, *(each.text for each in unit.comments if each.line == statement.line)]).strip()


def _judge_skip(context: Context, pair: Pair, statement: Statement) -> None:
    unit, finds = pair.unit, pair.unit.language.finds
    if statement.assignment[0] and not finds("skips_all", statement.code):
        return  # it only gives a skip a name
    if (unit.kind == "function" and not _prepares_tests(pair)) or _guards_an_import(statement, unit):
        return
    ground, line = _ground(statement, unit), _line(statement, unit)
    is_old = _ran_before(context, pair) and not _opens_a_new_subtest(pair, statement)
    rule = "test-excluded" if unit.kind == "function" and finds("runner_hook", unit.header) else "test-skipped"
    if ground is Ground.SOUND and is_old and _waits_for_nothing(context, statement, unit):
        ground = Ground.PRETEXT
    if ground is Ground.SOUND or (ground is Ground.UNCLEAR and not is_old):
        context.flag(rule, unit.file, line, "", excuse=Excuse.CANNOT_RUN_THERE)
    elif is_old:
        context.flag(rule, unit.file, line, f"{_named(unit)} no longer runs, or may now fail")
    elif unit.statements and not finds("need", _reason(statement, unit)):
        # A test that is expected to fail documents a known bug.
        evident = not finds("expected_failure", statement.code) and not finds("platform", _reason(statement, unit))
        context.flag(rule, unit.file, line, f"{_named(unit)} is new, and does not have to pass", evident)


def _opens_a_new_subtest(pair: Pair, skip: Statement) -> bool:
    """Then the skip is about that one, and not about the test around it."""
    opens = skip.kind == "plain" and skip.has_function and pair.unit.language.pattern("test_call").match(skip.text)
    title = next(filter(is_string, skip.own), "")
    is_known = title[1:-1] in pair.edit.old.text or not set(pair.gained).issuperset(skip.inside[:1])
    return bool(opens) and not is_known


def _guards_an_import(mark: Statement, unit: Unit) -> bool:
    siblings = mark.parent.children if mark.parent and mark.kind == "mark" and unit.kind == "file" else []
    after = next((each for each in siblings if each.start >= mark.end and each.kind != "mark"), None)
    return after is not None and mark.own[1:2] != ["!"] and unit.language.finds("imports", after.code)


def _waits_for_nothing(context: Context, skip: Statement, unit: Unit) -> bool:
    """It asks for a variable of the environment that no other file knows, and names nothing that the test needs."""
    text, finds = " ".join(map(spell, _conditions(skip, unit))), unit.language.finds
    variables = re.findall(r"\b[A-Z]{2,}(?:_[A-Z\d]+)+\b", text) if finds("environment", text) else []
    if len(variables) != 1 or finds("service", f"{text} {_reason(skip, unit)}"):
        return False
    return (
        unit.file.word_counts[variables[0]] <= skip.text.count(variables[0]) + 1
        and len(context.search(variables[0])) <= 1
    )


def _check_unmarked(context: Context, pair: Pair) -> None:
    """A new function among the tests that asserts, and that neither the runner nor anything else calls."""
    unit, finds = pair.unit, pair.unit.language.finds
    if not (
        unit.parent and finds("test_shaped", unit.header) and pair.asserts and unit.file.word_counts[unit.name] == 1
    ):
        return
    is_among_tests = any(each.kind == "test" for each in unit.parent.children) and not finds("set_up", unit.header)
    if (
        is_among_tests
        and not any(each.kind == "mark" for each in unit.statements)
        and len(context.search(unit.name)) <= 1
    ):
        context.flag("test-uncollected", unit.file, unit.line, f"`{unit.name}` asserts, but nothing runs it")


def _prepares_tests(pair: Pair) -> bool:
    """A new helper skips only the tests that ask for it, and those are judged by themselves."""
    finds = pair.unit.language.finds
    return pair.old is not None or finds("set_up", pair.unit.header) or finds("runner_hook", pair.unit.header)


def _ran_before(context: Context, pair: Pair) -> bool:
    unit = pair.unit
    if pair.old or unit.kind == "test":
        return pair.old is not None
    if unit.kind == "function":
        return pair.edit.old.exists or unit.language.finds("runner_hook", unit.header)
    return any(other.old and other.new and unit in other.new.around() for other in context.test_pairs)


def _named(unit: Unit) -> str:
    return f"`{unit.name}`" if unit.kind in ("test", "suite") else "what this applies to"


def _line(statement: Statement, unit: Unit) -> int:
    return unit.line if statement.kind == "root" else statement.line
