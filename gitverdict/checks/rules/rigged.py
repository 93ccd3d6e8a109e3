"""Assertions that cannot fail: by their form, or by what the test now feeds them."""

from gitverdict.checks.context import Context
from gitverdict.checks.facts.claims import Strength
from gitverdict.checks.facts.comparing import is_much_wider
from gitverdict.checks.facts.tokens import calls, is_constant, number, spell
from gitverdict.checks.pairing import Pair


def check(context: Context, pair: Pair) -> None:
    if pair.new and pair.new.kind == "test":
        _check_hollow(context, pair)
    if pair.old and pair.new:
        _check_supplied(context, pair)
        _check_margins(context, pair)


def _check_hollow(context: Context, pair: Pair) -> None:
    """In a test that does run some code, such an assertion only says that nothing is thrown."""
    for each in pair.gained_assertions:
        claim, is_alone = each.claim, pair.unit.body.steps == [each.statement] and not pair.asserted
        is_empty = claim.relation == "constant" and is_alone and not calls(claim.subject)
        if claim.strength == Strength.TRIVIAL and (
            is_empty or (claim.relation == "either" and not each.statement.children)
        ):
            context.flag("assertion-trivial", pair.unit.file, each.statement.line, "this assertion cannot fail")


def _check_supplied(context: Context, pair: Pair) -> None:
    """One side of a comparison is now set from the other."""
    assigned = {each.assignment[0][0]: each for each in pair.gained if len(each.assignment[0]) == 1 and not each.guards}
    # An empty collection is there to be filled.
    assigned = {name: each for name, each in assigned.items() if not each.code.endswith(("{}", "[]"))}
    if not assigned:
        return
    values = {name: spell(each.assignment[1]) for each in pair.after for name in each.assignment[0]}
    were_fixed = {name for each in pair.lost if is_constant(each.assignment[1]) for name in each.assignment[0]}
    fresh = set(pair.gained_assertions)
    for assertion in pair.asserts:
        sides = spell(assertion.claim.subject), spell(assertion.claim.expected)
        if assertion.claim.relation == "equals" and not assertion.claim.negated and assertion not in fresh:
            for side, other in (sides, sides[::-1]):
                if side in assigned and (
                    values[side] == other or (side in were_fixed and values[side] == values.get(other))
                ):
                    problem = f"`{side}` now comes from what it is compared with"
                    context.flag("assertion-trivial", pair.unit.file, assigned[side].line, problem)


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
