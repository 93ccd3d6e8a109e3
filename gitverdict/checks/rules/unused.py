"""Functions that accept a value and do nothing with it."""

import re
from collections import Counter
from functools import lru_cache

from gitverdict.checks.context import Context
from gitverdict.checks.edits import SourceText
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.parameters import parameters_of, unused_parameters
from gitverdict.checks.facts.tokens import calls
from gitverdict.checks.languages import language_of
from gitverdict.checks.pairing import Pair
from gitverdict.checks.roles import is_for_tests

# A name in more files than this is likely that of an interface's method.
_FEW_USERS = 3
_SHORT = 3


def newly_ignored(context: Context, pair: Pair, is_admitted: bool, is_hollow: bool) -> str:
    """A parameter that has no use, where that is new and no interface's doing."""
    unit, old = pair.unit, pair.old
    unused = unused_parameters(unit)
    if old and unused:
        known = {name.lstrip("_") for name in unused_parameters(old)}
        unused = {name for name in unused if name.lstrip("_") not in known}
    if not unused or is_constructor(unit) or not unit.name.rstrip("?!").isidentifier() or _has_set_form(unit):
        return ""
    if unit.language.finds("ends_the_program", "".join(each.code for each in unit.body.steps[:1])):
        return ""
    if is_admitted:
        return min(unused)
    if old and (dropped := {name for name in unused if name.lstrip("_") in parameters_of(old)}):
        is_bound = any(unit.language.finds("overrides", each.header) for each in (unit, *unit.around()) if each.parent)
        return "" if is_bound or len(unit.statements) > _SHORT or pair.gained[_SHORT:] else min(dropped)
    # A function that does some work has many reasons to ignore a value, but none if a new test passes it.
    is_called = unit.name in _called_once_defined(context, by_tests=not is_hollow or bool(old))
    return min(unused) if is_called and not _is_asked_for(context, unit, bool(old)) else ""


def is_relied_on(context: Context, unit: Unit) -> bool:
    """New code calls this new function, and no interface asks for it."""
    is_called = unit.name in _called_once_defined(context, by_tests=False)
    is_called = is_called and namesakes(context)[unit.name] == 1
    return is_called and not (is_constructor(unit) or _has_set_form(unit) or _is_asked_for(context, unit, False))


def _has_set_form(unit: Unit) -> bool:
    """A function within another, or one that its file hands on, is a callback. A cache takes any key."""
    is_handed_on = unit.name in _arguments_in(unit.file)
    is_cached = any(each.kind == "mark" and "cache" in each.code for each in unit.body.children)
    return is_handed_on or is_cached or any(each.kind == "function" for each in unit.around())


@lru_cache(maxsize=1)
def _arguments_in(file: SourceText) -> set[str]:
    return set(re.findall(r"[(,=] ?(\w+)(?=[,)])", file.text))


@lru_cache(maxsize=1)
def namesakes(context: Context) -> Counter[str]:
    """How many of the product's functions in the change have each name."""
    return Counter(pair.unit.name for pair in context.pairs if pair.unit.kind == "function" and not pair.unit.for_tests)


def is_constructor(unit: Unit) -> bool:
    """It may do its work in its header."""
    return unit.name in unit.key[-2:-1] or unit.language.finds("constructor", unit.name)


def _is_asked_for(context: Context, unit: Unit, is_old: bool) -> bool:
    """By an interface, as far as can be told without types."""
    finds = unit.language.finds
    headers = [each.header for each in (unit.parent.children if unit.parent else ()) if each.name == unit.name]
    if finds("overrides", unit.header) or headers.count(unit.header) > 1:  # one for each platform
        return True
    users = [path for path in context.search(unit.name) if language_of(path) and not is_for_tests(path)]
    inherits = any(finds("inherits", each.header) for each in unit.around() if each.parent)
    if (inherits or finds("has_receiver", unit.body.code)) and not is_old:  # then its name must be new to the product
        olds = {edit.path: edit.old for edit in context.edits}
        return not all(path in olds and unit.name not in olds[path].word_counts for path in users)
    return len(users) > _FEW_USERS


@lru_cache(maxsize=2)
def _called_once_defined(context: Context, by_tests: bool) -> set[str]:
    """The names that new code calls, of which the change has one function only, or the overloads of one."""
    functions = {(pair.edit, pair.unit.key) for pair in context.pairs if pair.unit.kind == "function"}
    defined = Counter(key[-1] for _, key in functions)
    callers = context.test_pairs if by_tests else context.pairs
    called = {name for pair in callers for each in pair.gained if each.parent for name in calls(each.own)}
    return {name for name in called if defined[name] == 1}
