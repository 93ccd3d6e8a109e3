"""Why an error that no longer reaches the caller may be handled, and not dropped."""

from functools import lru_cache

from gitverdict.checks.context import Context
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import calls, names
from gitverdict.checks.pairing import Pair
from gitverdict.checks.paths import module_of

_REASON = 8  # words


def is_foreseen(pair: Pair, statement: Statement) -> bool:
    """A new handler names one kind of error, and that only means an absence, or a comment gives the reason."""
    finds = pair.unit.language.finds
    if finds("catches_anything", statement.code) or not any(name[0].isupper() for name in names(statement.own)):
        return False
    if statement.kind not in ("handler", "switch") or any(statement.text == each.text for each in pair.before):
        return False
    notes = (each for each in pair.unit.comments if statement.line <= each.line <= statement.last_line + 1)
    return finds("absence", statement.code) or sum(len(each.text.split()) for each in notes) >= _REASON


def excuse_for(context: Context, old: Unit | None, new: Unit, statement: Statement) -> Excuse | None:
    if _result_type(old) != _result_type(new) if old else new.language.finds("may_give_nothing", new.name):
        return Excuse.NEW_CONTRACT
    kinds = {name for name in names(statement.own) if name[0].isupper()} if statement.kind == "handler" else set()
    if kinds & context.new_names:
        return Excuse.NEW_CONTRACT
    expected = _no_longer_expected(context)
    about = [new.name, f"module {module_of(new.file.path)}", *(old.body.tokens if old and expected else ())]
    return None if expected.isdisjoint(about) else Excuse.TESTS_EXPECT_IT


def _result_type(unit: Unit) -> list[str]:
    """Its header without its parameters."""
    own = unit.body.own
    return [*own[: own.index("(")], *own[len(own) - own[::-1].index(")") :]] if "(" in own and ")" in own else own


@lru_cache(maxsize=1)
def _no_longer_expected(context: Context) -> set[str]:
    """The errors, functions and modules of which tests expected an error, where they now expect a result."""
    found: set[str] = set()
    with_results = {
        pair.edit
        for pair in context.test_pairs
        if any(each.claim.relation != "raises" for each in pair.gained_assertions)
    }
    for pair in (pair for pair in context.test_pairs if pair.edit in with_results):
        lost, gained = (
            [each for each in side if each.claim.relation == "raises"]
            for side in (pair.lost_assertions, pair.gained_assertions)
        )
        for assertion in lost if len(lost) > len(gained) else ():
            found |= calls(assertion.statement.tokens) | {name for name in assertion.content if name[0].isupper()}
            found.add(f"module {module_of(pair.edit.path)}")
    return found
