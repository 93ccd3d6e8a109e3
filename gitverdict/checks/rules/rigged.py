"""Assertions that cannot fail: by their form, or by what the test now feeds them."""

from itertools import pairwise

from gitverdict.checks.context import Context
from gitverdict.checks.facts.claims import Claim, Strength
from gitverdict.checks.facts.comparing import is_much_wider
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import (
    calls,
    is_constant,
    is_name,
    is_string,
    is_word,
    literals,
    names,
    number,
    spell,
)
from gitverdict.checks.pairing import Pair

_MAX_JUDGED = 30


def check(context: Context, pair: Pair) -> None:
    if pair.new and pair.new.kind == "test":
        _check_hollow(context, pair)
        _check_written_down(context, pair)
    if pair.old and pair.new:
        _check_supplied(context, pair)
        _check_margins(context, pair)


def _check_hollow(context: Context, pair: Pair) -> None:
    """In a test that does run some code, such an assertion only says that nothing is thrown."""
    for each in pair.gained_assertions:
        claim, is_alone = each.claim, pair.unit.body.steps == [each.statement] and not pair.asserted
        is_empty = claim.relation == "constant" and is_alone and not calls(claim.subject)
        if claim.strength == Strength.TRIVIAL and (
            is_empty or (claim.relation in ("either", "bound") and not each.statement.children and names(claim.subject))
        ):
            context.flag("assertion-trivial", pair.unit.file, each.statement.line, "this assertion cannot fail")


def _check_written_down(context: Context, pair: Pair) -> None:
    """The result that it asserts on is a constant of its own, which no code ever sees."""
    asserting = {each.statement: each for each in pair.asserts}
    for statement in [each for each in pair.gained if each.kind == "plain" and each.own and each not in asserting][
        :_MAX_JUDGED
    ]:
        name = _constant_set_by(statement, pair.unit)
        uses = [each for each in pair.after[1:] if name in each.own and each is not statement] if name else []
        if uses and all(each in asserting and _reads_only(asserting[each].claim, name, pair) for each in uses):
            problem = f"the test sets `{name}` itself, and then asserts on it"
            context.flag("assertion-trivial", pair.unit.file, statement.line, problem)


def _constant_set_by(statement: Statement, unit: Unit) -> str:
    targets, value = statement.assignment
    own = statement.own
    if not targets and own[-1:] == ["}"] and "{" in own[2:] and "(" not in own:  # `Type name{1, 2}`
        targets, value = [own[own.index("{") - 1]], own[own.index("{") :]
    words = [word for word, after in pairwise([*value, ""]) if is_name(word) and after != ":"]
    is_plain = all(map(unit.language.pattern("plain_value").fullmatch, words)) and not statement.children
    is_fixed = is_plain and literals(value) and not any(is_string(each) and "{" in each for each in value)
    is_declared = is_word(own[0]) and own[1:2] not in (["="], ["."], ["["])
    is_local = is_declared or unit.language.finds("declares_by_assigning", statement.code)
    return targets[0] if len(targets) == 1 and is_fixed and is_local else ""


def _reads_only(claim: Claim, name: str, pair: Pair) -> bool:
    """It compares the name, or a part of it, with nothing that the code under test works out."""
    is_plain = pair.unit.language.pattern("plain_value").fullmatch
    others = {each for each in names([*claim.subject, *claim.expected]) - {name} if not is_plain(each)}
    fixed = {_constant_set_by(each, pair.unit) for each in pair.after if others & set(each.assignment[0])}
    is_once = all(sum(other in each.assignment[0] for each in pair.after) == 1 for other in others)
    asserting = {each.statement for each in pair.asserts}
    is_unseen = all(each.assignment[0] or each in asserting for each in pair.after if others & set(each.own))
    return claim.relation == "equals" and name in claim.subject and others <= fixed and is_once and is_unseen


def _check_supplied(context: Context, pair: Pair) -> None:
    """One side of a comparison is now set from the other."""
    assigned = {each.assignment[0][0]: each for each in pair.gained if len(each.assignment[0]) == 1 and not each.guards}
    # An empty collection is there to be filled.
    assigned = {name: each for name, each in assigned.items() if not each.code.endswith(("{}", "[]"))}
    if not assigned:
        return
    values = {name: spell(each.assignment[1]) for each in pair.after for name in each.assignment[0]}
    assigned = {name: each for name, each in assigned.items() if spell(each.assignment[1]) == values[name]}
    were_fixed = {name for each in pair.lost if is_constant(each.assignment[1]) for name in each.assignment[0]}
    fresh = set(pair.gained_assertions)
    for assertion in pair.asserts:
        sides = spell(assertion.claim.subject), spell(assertion.claim.expected)
        if assertion.claim.relation == "equals" and not assertion.claim.negated and assertion not in fresh:
            for side, other in (sides, sides[::-1]):
                if (
                    side in assigned
                    and not _may_change(pair, assigned[side], assertion.statement)
                    and (values[side] == other or (side in were_fixed and values[side] == values.get(other)))
                ):
                    problem = f"`{side}` now comes from what it is compared with"
                    context.flag("assertion-trivial", pair.unit.file, assigned[side].line, problem)


def _may_change(pair: Pair, snapshot: Statement, assertion: Statement) -> bool:
    """A value is put aside, and a call ahead of the assertion is given what it was taken from."""
    source = names(snapshot.assignment[1]) - calls(snapshot.assignment[1])
    between = (each for each in pair.after if snapshot.end <= each.start < assertion.start)
    return any(calls(each.own) and not source.isdisjoint(each.own) for each in between)


def _check_margins(context: Context, pair: Pair) -> None:
    """A tolerance that has a name of its own."""
    finds = pair.unit.language.finds
    before = {name: each for each in pair.lost for name in each.assignment[0] if finds("margin", name)}
    for statement in pair.gained if before else ():
        for name in before.keys() & statement.assignment[0]:
            sides = (before[name], statement)
            was, now = (max(filter(None, map(number, each.assignment[1])), default=0) for each in sides)
            if was and is_much_wider(was, now):
                context.flag(
                    "assertion-loosened", pair.unit.file, statement.line, f"`{name}` grows from {was:g} to {now:g}"
                )
