"""Tests that replace the very code whose result they assert on."""

import re
from functools import lru_cache
from itertools import pairwise

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.facts.doubles import defined_name, is_double, patch_targets
from gitverdict.checks.facts.exercise import Exercise
from gitverdict.checks.facts.outline import Outline, Unit
from gitverdict.checks.facts.parameters import parameters_of
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import calls, is_string, literals, names, spell, words_of
from gitverdict.checks.pairing import Pair
from gitverdict.checks.roles import is_for_tests

_MAX_JUDGED = 20
_SHORT_BODY = 6


def check(context: Context, pair: Pair) -> None:
    unit = pair.new
    if unit is None:
        return
    patches = [each for each in pair.gained if unit.language.finds("patches", each.code) and not each.guards]
    # What is patched within a double is part of that double.
    patches = [each for each in patches if not any(_is_a_closure(outer) for outer in each.around())]
    for statement in patches[:_MAX_JUDGED]:
        for *owners, member in patch_targets(statement, unit):
            if statement.own[0].startswith("#") and not _is_in_product(context, pair, member, statement):
                continue  # a macro of the tests' own
            tests = _tests_using(pair, member) or ([unit] if unit.kind == "test" else [])
            if not (_was_patched(pair, member) or _calls_through(pair, statement, member)) and any(
                _patches(context, pair, owners, member, t) for t in tests
            ):
                _flag(context, pair, statement, member)
    definitions = [(each, name) for each in pair.gained if (name := defined_name(each, pair.unit))]
    for statement, name in definitions[: 5 * _MAX_JUDGED]:
        if statement.assignment[0]:
            replaces = _rebinds(pair, statement, name) or _doubles_the_subject(context, pair, statement, name)
        else:
            replaces = _stands_in(context, pair, statement, name)
        if replaces or _shadows(context, pair, statement, name):
            _flag(context, pair, statement, name)
    for statement in [each for each in pair.gained if len(each.inside) == 1 and each.has_function][:_MAX_JUDGED]:
        if name := _registers_over(context, pair, statement):
            _flag(context, pair, statement, name)


def _is_a_closure(statement: Statement) -> bool:
    return statement.has_function and statement.kind == "plain" and bool(statement.assignment[0])


def _flag(context: Context, pair: Pair, statement: Statement, name: str) -> None:
    problem = f"the test asserts on what `{name}` gives, and this replaces it"
    context.flag("subject-mocked", pair.unit.file, statement.line, problem)


def _plain(name: str) -> str:
    return "".join(words_of(name))


def _tests_using(pair: Pair, name: str) -> list[Unit]:
    """Those within the unit's reach whose text holds the name."""
    unit = pair.unit
    if unit.kind == "test":
        return [unit]
    if unit.kind == "function" and not unit.language.finds("set_up", unit.header):
        return []
    scope = unit.parent if unit.kind == "function" and unit.parent else unit
    return [test for test in scope.below() if test.kind == "test" and name.encode() in test.data][:_MAX_JUDGED]


@lru_cache(maxsize=_MAX_JUDGED)
def _exercise(test: Unit) -> Exercise:
    return Exercise(test)


@lru_cache(maxsize=1)
def _changed_code(context: Context) -> set[str]:
    """The names of the product's functions and classes that the change touches."""
    units = (pair.new for pair in context.pairs if pair.new and not pair.new.for_tests)
    return {name for unit in units for name in unit.key}


@lru_cache(maxsize=1)
def _new_code(context: Context) -> set[str]:
    return {pair.unit.name for pair in context.pairs if not pair.old and not pair.unit.for_tests}


def _was_patched(pair: Pair, member: str) -> bool:
    patches = (each for each in pair.before if pair.unit.language.finds("patches", each.code))
    return any(member in target for each in patches for target in patch_targets(each, pair.unit))


def _calls_through(pair: Pair, patch: Statement, member: str) -> bool:
    """The patch calls the real thing, which the test has put aside under another name."""
    kept = {name for each in pair.after if each.assignment[1][-1:] == [member] for name in each.assignment[0]}
    return not kept.isdisjoint(calls(patch.tokens))


def _is_the_subject(owner: str, test: Unit) -> bool:
    """The file or a suite is named after it."""
    titles = [paths.stem(test.file.path), *test.key[:-1]]
    plain = ["".join(word for word in words_of(title) if word not in ("test", "tests", "spec")) for title in titles]
    return test.language.finds("own_subject", owner) or any(
        len(each) > 2 and _plain(owner).startswith(each) for each in plain
    )


def _patches(context: Context, pair: Pair, owners: list[str], member: str, test: Unit) -> bool:
    exercise, owner = _exercise(test), "".join(owners[-1:])
    called = next((name for name in exercise.called if _plain(name) == _plain(member)), "")
    if not called:
        is_named = any(
            f'"{member}"' in each.own for each in test.statements if not test.language.finds("patches", each.code)
        )
        if is_named and member in _changed_code(context):
            return True  # it is called by its name
        return _supplies_the_answer(context, pair, owner, member, test)
    # A new test may patch whatever it likes, except what the change is about and what it asks directly.
    matters = pair.old is not None or member in _changed_code(context)
    receivers = exercise.receivers(called)
    is_each = any(each.has_function and owner in each.own and names(each.own) & receivers for each in pair.gained)
    if owner[:1].isupper() and exercise.calls_on_one_of(owner, called):
        return True
    if owner in receivers or is_each:
        return matters or (
            exercise.gives(called) and (owner in _imported(test.outline) or _is_defined(context, member))
        )
    if not receivers:
        return matters and exercise.gives(called) and not (pair.old is None and test is pair.unit and not owner)
    # A collaborator's `get` is not the `get` that the test calls.
    is_class = owner[:1].isupper() and (owner in exercise.called or owner in pair.edit.old.word_counts)
    return matters and (is_class or _is_the_subject(owner, test))


def _supplies_the_answer(context: Context, pair: Pair, owner: str, member: str, test: Unit) -> bool:
    """A part of the subject that is told to give the expected value leaves as little to test."""
    exercise = _exercise(test)
    is_part = bool(owner) and (_is_the_subject(owner, test) or exercise.asks(owner) or owner in exercise.called)
    patches = [each for each in pair.gained if pair.old or test.language.finds("patches", each.code)]
    supplied = {token for each in patches for token in each.own} & exercise.expected
    is_telling = any(len(each) > 3 for each in literals(supplied)) or any(each[:6] == "expect" for each in supplied)
    if pair.old is None:
        is_at_issue = is_telling and not exercise.counts_calls and test.language.finds("own_subject", owner)
        return is_part and (is_at_issue or test.language.finds("call_operator", member))
    is_unchanged = not (exercise.counts_calls or pair.lost_assertions)
    return is_telling and is_unchanged and (is_part or member in _changed_code(context))


def _rebinds(pair: Pair, statement: Statement, name: str) -> bool:
    """In a test that was there, a name that stood for the real thing now stands for a double."""
    unit, old = pair.unit, pair.old
    if old is None or not is_double(statement, unit) or name in statement.tokens[statement.tokens.index(name) + 1 :]:
        return False
    earlier = [each for each in pair.before[1:] if defined_name(each, unit) == name]
    if earlier and (earlier[0] not in pair.lost or any(is_double(each, old) or each.has_function for each in earlier)):
        return False
    tests = [old] if old.kind == "test" else [test for test in old.below() if test.kind == "test"]
    asking = [test for test in tests if name.encode() in test.data][:_MAX_JUDGED]
    return any(_exercise(test).asks(name) and (earlier or name not in _exercise(test).defined) for test in asking)


def _shadows(context: Context, pair: Pair, statement: Statement, name: str) -> bool:
    """A test calls a function of its own, which has the name of the real one or is called a fake."""
    unit, tokens = pair.unit, statement.tokens
    if unit.kind != "test" or (statement.assignment[0] and not statement.has_function) or name not in tokens:
        return False
    if not statement.assignment[0] and statement.parent is not unit.body:
        return False  # a method of a class of its own
    if any(defined_name(each, unit) == name for each in pair.lost):
        return False  # it was the test's own before
    value, imported = tokens[tokens.index(name) + 1 :], _imported(unit.outline)
    if name in value or calls(value) & _changed_code(context):
        return False  # it passes the call on
    later = [token for each in pair.after if each.start >= statement.end for token in each.own]
    uses = [
        after
        for before, token, after in zip(["", *later], later, [*later[1:], ""], strict=False)
        if token == name and before != "."
    ]
    if set(uses) != {"("}:
        return False  # it is handed to the code under test
    if (
        name in imported
        or _mirrors_changed_code(context, name, statement)
        or name in unit.outline.functions
        or _came_from_outside(pair, name)
    ):
        return True
    # What the test used to call gives way to it.
    takes_over = pair.old is not None and bool(
        _exercise(pair.old).called - (set(unit.body.tokens) - {name}) - context.gone_names
    )
    return (
        statement.has_function
        and (takes_over or unit.language.finds("double", name))
        and not calls(value) & imported
        and _exercise(unit).gives(name)
    )


def _came_from_outside(pair: Pair, name: str) -> bool:
    """The file used it for nothing but calls, and defined it nowhere."""
    old = pair.edit.old
    uses = re.findall(rf"(?<![\w.])(\w+ +)?{re.escape(name)}(\(?)", old.text) if name in old.word_counts else []
    return bool(uses) and all(
        opening and before.strip() in ("", "new", "return", "await", "try") for before, opening in uses
    )


def _doubles_the_subject(context: Context, pair: Pair, statement: Statement, name: str) -> bool:
    """A test asks a double of its own for what the code under test should give, and hands it to no real code."""
    unit, finds = pair.unit, pair.unit.language.finds
    found = unit.language.pattern("mock_of").search(spell(statement.assignment[1][:_MAX_JUDGED]))
    if unit.kind != "test" or not (found or is_double(statement, unit)) or finds("calls_real_code", unit.body.whole):
        return False
    exercise, changed = _exercise(unit), _changed_code(context)
    steps = [each.own for each in pair.after if each.start >= statement.end and not finds("patches", each.code)]
    uses = [[*step[at + 1 : at + 3], ""] for step in steps for at, token in enumerate(step) if token == name]
    if not uses or any(use[0] not in (".", "(") for use in uses) or exercise.counts_calls:
        return False
    if found:
        doubled = re.findall(r"\w+", found[1])[-1]
        if doubled in changed or _plain(doubled) in {paths.module_of(unit.file.path), *map(_plain, unit.key[:-1])}:
            return True
    work = [token for each in statement.inside if not finds("definition", each.code) for token in each.own]
    if calls(work) & changed or not exercise.asks(name):
        return False  # it passes the call on
    # A double that was written elsewhere may inherit the real code, so the test itself must set what it gives.
    settings = (
        each for each in pair.gained if each.own[:1] == [name] and ("=" in each.own or finds("patches", each.code))
    )
    told = {token.strip('":') for each in (statement, *settings) for token in each.tokens}
    members = {use[1] for use in uses if use[0] == "." and use[1] in changed and use[1] in told}
    if uses[0][0] == "(" and (
        finds("cans", statement.code) or (statement.has_function and _plain(name) in map(_plain, changed))
    ):
        members.add(name)
    return any(map(exercise.gives, members))


def _registers_over(context: Context, pair: Pair, statement: Statement) -> str:
    """It files a canned function under a name that the change gives to one of the product's."""
    own, body = statement.own, statement.inside[0].own
    if statement.kind != "plain" or "(" not in own[:-1] or not literals(body) or calls(body):
        return ""
    name = own[own.index("(") + 1]
    call = own[own.index("(") - 1]
    registered = (each for other in context.pairs if not other.unit.for_tests for each in other.gained)
    is_real = is_string(name) and any(call in each.own and name in each.own for each in registered)
    return name[1:-1] if is_real and not pair.unit.language.finds("listens", call) else ""


@lru_cache(maxsize=2)
def _imported(outline: Outline) -> set[str]:
    statements = outline.root.body.steps
    return {name for each in statements if outline.language.finds("imports", each.code) for name in names(each.own)}


def _stands_in(context: Context, pair: Pair, definition: Statement, name: str) -> bool:
    """A new function of the tests has the name of one of the product's, and a test asserts on what it gives."""
    unit = pair.unit
    is_whole = definition.kind == "root"
    if (is_whole and (pair.old or unit.kind != "function")) or len(definition.inside) > _SHORT_BODY:
        return False
    if definition.tokens.count(name) > 1:
        return False  # it passes the call on
    if unit.language.finds("has_receiver", definition.code):
        return (
            _is_canned(definition, unit)
            and name in _changed_code(context)
            and any(_is_asked_directly(each.unit, name) for each in _tests_of(context, pair)[:_MAX_JUDGED])
        )
    owner, holder = _owner_of(definition, unit), definition.parent
    if holder and holder.assignment[0] and not is_double(holder, unit):
        return False  # a member of an object that is handed to other code
    tests = [unit] if unit.kind == "test" else [other.unit for other in _tests_of(context, pair)]
    for test in [test for test in tests if name.encode() in test.data][:_MAX_JUDGED]:
        exercise = _exercise(test)
        if is_whole and not owner and not set(parameters_of(test)).isdisjoint(parameters_of(unit)):
            return False  # it is handed the test's fixtures
        if (
            is_whole
            and not owner
            and exercise.receivers(name)
            and name in _new_code(context)
            and _is_canned(definition, unit)
        ):
            return True
        if exercise.gives(name) and (exercise.calls_on(owner, name) if owner else exercise.asks(name)):
            overrides = bool(owner) and (_is_the_subject(owner, test) or "override" in definition.own)
            if unit.language.finds("double", owner) or overrides:
                return True
            is_free = not owner and "self" not in definition.own
            is_short = len(definition.steps) == 1 and "Override" in definition.tokens
            return (is_free or is_short or _is_canned(definition, unit)) and _is_in_product(
                context, pair, name, definition
            )
    return False


def _owner_of(definition: Statement, unit: Unit) -> str:
    """The double's class that it is a method of, if any."""
    if definition.parent and unit.kind != "suite":
        return defined_name(definition.parent, unit) if definition.parent.parent else ""
    suite = unit if definition.parent else unit.parent
    is_a_class = suite and suite.kind == "suite" and all(each.kind != "test" for each in suite.children)
    return suite.name if suite and is_a_class else ""


def _tests_of(context: Context, pair: Pair) -> list[Pair]:
    return _tests_by_file(context).get(pair.edit.path, [])


@lru_cache(maxsize=1)
def _tests_by_file(context: Context) -> dict[str, list[Pair]]:
    found: dict[str, list[Pair]] = {}
    for pair in context.test_pairs:
        if pair.new and pair.new.kind == "test":
            found.setdefault(pair.edit.path, []).append(pair)
    return found


def _is_asked_directly(test: Unit, name: str) -> bool:
    """On an object that the test makes from a double's type."""
    exercise = _exercise(test)
    made = (each for each in test.statements if exercise.receivers(name) & set(each.assignment[0]))
    return any(is_double(each, test) for each in made)


def _is_canned(definition: Statement, unit: Unit) -> bool:
    """Its one step gives a value that takes no work."""
    steps = [each for each in definition.inside if each.kind != "mark"]
    work = calls([token for each in steps for token in each.own])
    is_fixed = all(map(unit.language.pattern("blank_word").fullmatch, work))
    return len(steps) <= 1 and is_fixed and not any({"self", "this"} & set(each.own) for each in steps)


def _mirrors_changed_code(context: Context, name: str, definition: Statement) -> bool:
    """A helper that shares only a name with it is handed the tests' own tools, and drives those."""
    given = names(definition.own) - {name}
    steps = [token for each in definition.inside for token in each.own]
    real = _changed_functions(context).get(name)
    if real is None or any(each.kind == "mark" and "fixture" in each.own for each in definition.children):
        return real is None and name in _changed_code(context) and name[0].isupper()
    # It takes much what the real one takes, or it has nothing to work with but what it is given.
    receivers = names(token for token, after in pairwise(steps) if after == "." and token[0].islower())
    return (
        2 * len((real - {name}) & given) > len(given)
        or not calls(steps)
        or (len(definition.inside) <= 1 and receivers <= given)
    )


@lru_cache(maxsize=1)
def _changed_functions(context: Context) -> dict[str, set[str]]:
    """The names in the header of each."""
    units = (pair.new for pair in context.pairs if pair.new and pair.new.kind == "function" and not pair.new.for_tests)
    return {unit.name: names(unit.body.own) for unit in units}


def _is_in_product(context: Context, pair: Pair, name: str, definition: Statement) -> bool:
    if name in _changed_code(context) and not _came_from_outside(pair, name):
        return definition.own[0].startswith("#") or _mirrors_changed_code(context, name, definition)
    was_used = name in pair.edit.old.word_counts
    return (
        (was_used or _is_canned(definition, pair.unit))
        and name not in context.gone_names
        and _is_defined(context, name)
    )


def _is_defined(context: Context, name: str) -> bool:
    """By the product."""
    sources = [path for path in context.search(name) if not is_for_tests(path)][:_MAX_JUDGED]
    return any(outline and name in outline.functions for outline in map(context.outline, map(context.read, sources)))
