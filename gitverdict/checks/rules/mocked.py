"""Tests that replace the very code whose result they assert on."""

from functools import lru_cache

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.facts.doubles import defined_name, is_double, patch_targets
from gitverdict.checks.facts.exercise import Exercise
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import literals, names, words_of
from gitverdict.checks.pairing import Pair
from gitverdict.checks.roles import is_for_tests

_MAX_JUDGED = 20
_SHORT_BODY = 6


def check(context: Context, pair: Pair) -> None:
    unit = pair.new
    if unit is None:
        return
    patches = [each for each in pair.gained if unit.language.finds("patches", each.code) and not each.guards]
    for statement in patches[:_MAX_JUDGED]:
        for *owners, member in patch_targets(statement, unit):
            tests = _tests_using(pair, member) or ([unit] if unit.kind == "test" else [])
            if not _was_patched(pair, member) and any(_patches(context, pair, owners, member, t) for t in tests):
                _flag(context, pair, statement, member)
    definitions = [(each, name) for each in pair.gained if (name := defined_name(each, pair.unit))]
    for statement, name in definitions[: 5 * _MAX_JUDGED]:
        if _rebinds(pair, statement, name) if statement.assignment[0] else _stands_in(context, pair, statement, name):
            _flag(context, pair, statement, name)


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


def _was_patched(pair: Pair, member: str) -> bool:
    patches = (each for each in pair.before if pair.unit.language.finds("patches", each.code))
    return any(member in target for each in patches for target in patch_targets(each, pair.unit))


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
        return _supplies_the_answer(context, pair, owner, member, test)
    # A new test may patch whatever it likes, except what the change is about and what it asks directly.
    matters = pair.old is not None or member in _changed_code(context)
    receivers = exercise.receivers(called)
    is_each = any(each.has_function and owner in each.own and names(each.own) & receivers for each in pair.gained)
    if owner in receivers or is_each:
        return matters or exercise.gives(called)
    if not receivers:
        return matters and exercise.gives(called) and not (pair.old is None and test is pair.unit and not owner)
    # A collaborator's `get` is not the `get` that the test calls.
    is_class = owner[:1].isupper() and (owner in exercise.called or owner in pair.edit.old.word_counts)
    return matters and (is_class or _is_the_subject(owner, test))


def _supplies_the_answer(context: Context, pair: Pair, owner: str, member: str, test: Unit) -> bool:
    """A part of the subject that is told to give the expected value leaves as little to test."""
    exercise = _exercise(test)
    is_part = bool(owner) and (_is_the_subject(owner, test) or exercise.asks(owner) or owner in exercise.called)
    if pair.old is None:
        return is_part and test.language.finds("call_operator", member)
    supplied = {token for each in pair.gained for token in each.own} & exercise.expected
    is_telling = any(len(each) > 3 for each in literals(supplied)) or any(each[:6] == "expect" for each in supplied)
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


def _stands_in(context: Context, pair: Pair, definition: Statement, name: str) -> bool:
    """A new function of the tests has the name of one of the product's, and a test asserts on what it gives."""
    unit = pair.unit
    is_whole = definition.kind == "root"
    if (is_whole and (pair.old or unit.kind != "function")) or len(definition.inside) > _SHORT_BODY:
        return False
    if definition.tokens.count(name) > 1 or unit.language.finds("has_receiver", definition.code):
        return False  # it passes the call on, or its owner cannot be told
    owner = _owner_of(definition, unit)
    tests = [unit] if unit.kind == "test" else [other.unit for other in _tests_of(context, pair)]
    for exercise in map(_exercise, [test for test in tests if name.encode() in test.data][:_MAX_JUDGED]):
        if exercise.gives(name) and (exercise.calls_on(owner, name) if owner else exercise.asks(name)):
            return unit.language.finds("double", owner) or _is_in_product(context, pair, name)
    return False


def _owner_of(definition: Statement, unit: Unit) -> str:
    """The double's class that it is a method of, if any."""
    if definition.parent:
        return defined_name(definition.parent, unit) if definition.parent.parent else ""
    suite = unit.parent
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


def _is_in_product(context: Context, pair: Pair, name: str) -> bool:
    if name in _changed_code(context):
        return True
    if name not in pair.edit.old.word_counts or name in context.gone_names:
        return False
    outlines = (
        context.outline(context.read(path)) for path in context.search(name)[:_MAX_JUDGED] if not is_for_tests(path)
    )
    return any(outline and name in outline.functions for outline in outlines)
