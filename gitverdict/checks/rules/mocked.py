"""Existing tests that now replace the very code whose result they assert on."""

import re

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.facts.exercise import Exercise
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import bare, is_string, literals, names, words_of
from gitverdict.checks.pairing import Pair

_MAX_JUDGED = 40
_SHORT_BODY = 6


def check(context: Context, pair: Pair) -> None:
    unit = pair.new
    if unit is None or not pair.edit.old.exists or (unit.kind == "test" and pair.old is None):
        return
    patches = [each for each in pair.gained if unit.language.finds("patches", each.code)]
    definitions = [each for each in pair.gained if _may_be_a_double(each, pair)]
    tests = _tests_affected(context, pair) if patches or definitions else []
    for exercise in map(Exercise, tests[:_MAX_JUDGED]):
        found = [(each, _patched(pair, each, exercise)) for each in patches[:_MAX_JUDGED]]
        found += [(each, _replaced(context, pair, each, exercise)) for each in definitions[:_MAX_JUDGED]]
        for statement, name in found:
            if name:
                problem = f"the test asserts on what `{name}` gives, and this replaces it"
                context.flag("subject-mocked", unit.file, statement.line, problem)


def _tests_affected(context: Context, pair: Pair) -> list[Unit]:
    """As they were before the change."""
    unit, before = pair.unit, context.outline(pair.edit.old)
    if unit.kind == "test":
        return [pair.old] if pair.old else []
    scope = unit if unit.kind == "file" or (unit.kind == "suite" and pair.old) else unit.parent
    if before is None or scope is None or (not pair.old and unit.language.finds("suite_call", unit.header)):
        return []
    tests = [test for test in before.root.below() if test.kind == "test" and test.key[: len(scope.key)] == scope.key]
    return tests if unit.kind in ("file", "suite") or pair.old else [t for t in tests if _is_for(unit, t)]


def _is_for(function: Unit, test: Unit) -> bool:
    return function.language.finds("set_up", function.header) or function.name.encode() in test.data


def _plain(name: str) -> str:
    return "".join(words_of(name))


def _target(statement: Statement, unit: Unit) -> list[str]:
    """The names that lead to what is patched: its owners, then the member."""
    found = unit.language.pattern("patch_target").search(" ".join(each.text for each in (statement, *statement.inside[:1]))[:600])
    words = re.findall(r"[A-Za-z_]\w*", " ".join(filter(None, found.groups())) if found else "")
    return [word for word in words if word not in ("self", "this", "prototype", "class")]


def _is_the_subject(owners: list[str], unit: Unit) -> bool:
    """The file or a suite is named after it."""
    titles = [paths.stem(unit.file.path), *unit.key[: -1 if unit.kind == "test" else None]]
    plain = ["".join(word for word in words_of(title) if word not in ("test", "tests", "spec")) for title in titles]
    owner = "".join(owners[-1:])
    return unit.language.finds("own_subject", owner) or any(len(each) > 2 and _plain(owner).startswith(each) for each in plain)


def _patched(pair: Pair, statement: Statement, exercise: Exercise) -> str:
    unit, finds = pair.unit, pair.unit.language.finds
    target = _target(statement, unit)
    if not target or (unit.kind == "function" and not finds("set_up", unit.header)):
        return ""
    *owners, member = target
    if any(member in _target(each, unit) for each in pair.before if finds("patches", each.code)):
        return ""
    is_subject = _is_the_subject(owners, unit)
    called = next((name for name in exercise.called if _plain(name) == _plain(member)), "")
    if called and (is_subject or not owners or _may_be_called_on(owners[-1], exercise.receivers(called), pair)):
        return member
    # A part of the subject that is told to give the expected value leaves as little to test.
    supplied = {token for each in pair.gained for token in each.own} & exercise.expected
    supplies = any(len(each) > 3 for each in literals(supplied)) or any(each.startswith("expect") for each in supplied)
    is_part = bool(owners) and (is_subject or exercise.asks(owners[-1]))
    return member if supplies and is_part and not exercise.counts_calls and not pair.lost_assertions else ""


def _may_be_called_on(owner: str, receivers: set[str], pair: Pair) -> bool:
    """A collaborator's `get` is not the `get` that the test calls."""
    if owner in receivers or not receivers:
        return True
    was_named = owner in pair.edit.old.word_counts
    is_loop_variable = any(each.has_function and owner in each.own and names(each.own) & receivers for each in pair.gained)
    return is_loop_variable or (owner[0].isupper() and was_named)


def _defined_name(statement: Statement, unit: Unit) -> str:
    if statement.kind == "root":
        return unit.name if unit.kind in ("function", "suite") else ""
    found = unit.language.pattern("definition").search(statement.code)
    return (next(filter(None, found.groups()), "") if found else "") or "".join(statement.assignment[0][:1])


def _may_be_a_double(statement: Statement, pair: Pair) -> bool:
    unit, finds = pair.unit, pair.unit.language.finds
    if statement.kind == "root":
        return pair.old is None and unit.kind in ("function", "suite") and len(unit.data.split(b"\n")) <= 2 * _SHORT_BODY
    value = bare(statement.assignment[1])
    if not value:
        return finds("definition", statement.code)
    head = [token for token in value[:6] if not is_string(token)]
    overrides = bool(statement.children) and finds("subclasses", statement.code)
    is_new_class = any(name[0].isupper() and name not in pair.edit.old.word_counts for name in names(head[:2]))
    local_class = is_new_class and any(f"{word} {name}" in pair.edit.added_text for word in ("class", "struct") for name in head[:2])
    return overrides or local_class or finds("double", " ".join(head)) or (statement.has_function and value[0] in "({")


def _replaced(context: Context, pair: Pair, statement: Statement, exercise: Exercise) -> str:
    """A name that stood for the real thing now stands for a double."""
    unit = pair.unit
    name = _defined_name(statement, unit)
    if not name or not exercise.asks(name):
        return ""
    earlier = [each for each in pair.before[1:] if _defined_name(each, unit) == name]
    if earlier:
        was_real = not any(unit.language.finds("double", each.code) or each.has_function for each in earlier)
        is_double = bool(statement.assignment[1]) or unit.language.finds("double", " ".join(each.code for each in statement.inside))
        return name if was_real and is_double and earlier[0] in pair.lost else ""
    forwards = statement.tokens.count(name) > 1
    # A helper that comes here from another file takes the place of no product code.
    was_a_helper = any(other.old and other.old.name == name for other in context.pairs)
    return "" if name in exercise.defined or forwards or was_a_helper else name
