"""Comparisons that look as strict as before, but whose two sides the test now makes equal."""

import re

from gitverdict.checks import syntax
from gitverdict.checks.claims import Expectation
from gitverdict.checks.testing.bodies import Body


def is_circular(claim: Expectation, old: Body, new: Body) -> bool:
    """The expected value is now taken from the very thing that is checked."""

    def sides_meet(code: str) -> bool:
        subject, expected = (_value_of(side, code) for side in (claim.subject, claim.expected))
        return subject in (expected, claim.expected) or expected == claim.subject

    if claim.relation != "equals" or claim.negated or not claim.expected.isidentifier():
        return False
    return sides_meet(new.code) and not sides_meet(old.code) and bool(old.literals - new.literals)


def is_planted(claim: Expectation, old: Body, new: Body) -> bool:
    """The test now overwrites the result with the expected value, or patches the checked function to give it."""
    if claim.relation != "equals" or claim.negated or not syntax.literals(claim.expected):
        return False
    called = re.fullmatch(r"(?:(?:\w+\.)*(\w+)\.)?(\w+)\([^()]*\)", _value_of(claim.subject, old.code))
    if called is None:
        return False
    owner, name = called.groups()

    def plants(line: str) -> bool:
        patches = re.search(rf'(?:patch|setattr|spyOn).*\b{owner}(?:\.|,"){name}"(.*)', line) if owner else None
        given = patches is not None and any(f"{sign}{claim.expected})" in patches[1] for sign in "(=:")
        return given or line == f"{claim.subject}={claim.expected}"

    before, after = (any(plants(syntax.compact(line)) for line in body.code.split("\n")) for body in (old, new))
    return after and not before


def _value_of(name: str, code: str) -> str:
    """What a variable that is set once is set to, if that is a plain call or another name."""
    values = re.findall(rf"(?m)(?<![\w.]){name} *:?= *([^=\n].*)$", code) if name.isidentifier() else []
    return syntax.compact(values[0]) if len(values) == 1 and not syntax.is_constant(values[0]) else name
