"""Which new assertion takes an old one's place, and whether it accepts more."""

import re

from gitverdict.checks import syntax
from gitverdict.checks.claims import WILDCARD, Expectation, Strength
from gitverdict.checks.edits import WORD
from gitverdict.checks.testing.bodies import Assertion


def expected_values(claim: Expectation) -> set[str]:
    return set(syntax.literals(claim.expected))


def successor_of(claim: Expectation, gained: list[Assertion]) -> Assertion | None:
    """The new assertion about the same thing; of several, the most demanding."""
    words = set(WORD.findall(claim.subject)) | set(syntax.literals(claim.subject))

    def fit(other: Assertion) -> tuple[bool, bool, float, int]:
        theirs = set(WORD.findall(other.claim.subject)) | set(syntax.literals(other.claim.subject))
        shared = len(words & theirs) / (len(words | theirs) or 1)
        same_value = bool(claim.expected) and claim.expected == other.claim.expected
        return claim.subject == other.claim.subject, same_value, shared, other.claim.strength

    best = max(gained, key=fit, default=None)
    return best if best and any(fit(best)[:3]) else None


def loosening(old: Expectation, new: Expectation) -> bool | None:
    """None: no looser. False: looser, but in a way that honest changes also are."""
    if not new.relation or old.relation == "runs":
        return None
    if new.tolerance and new.tolerance > (old.tolerance or 0) and old.strength is Strength.EXACT:
        wide = new.tolerance >= (0.01 if 0 < 1000 * (old.tolerance or 0) <= new.tolerance else 0.1)
        return (wide and new.tolerance >= 5 * (old.tolerance or 0)) or (False if old.tolerance else None)
    keeps_values = expected_values(old) <= expected_values(new) | (
        set(syntax.literals(new.subject)) - set(syntax.literals(old.subject))
    )
    if len(re.findall(WILDCARD, new.expected)) > len(re.findall(WILDCARD, old.expected)) and not keeps_values:
        return True
    if old.relation == new.relation == "bound" and old.subject == new.subject and old.expected[:1] == new.expected[:1]:
        return _bound_loosening(old, new)
    if old.relation == new.relation == "called" and old.strength > new.strength:
        return new.strength is Strength.TRUTH or not keeps_values
    if new.relation == "either" and old.relation != "either":
        return old.subject == new.subject
    if new.strength >= old.strength:
        return None
    if old.relation == new.relation == "raises":
        return new.strength is Strength.TRUTH
    if not old.relation or old.relation == "unreached":
        return False if new.strength is Strength.EXISTS else None
    if (new.relation == "empty" and not new.negated) or (new.relation == "true" and new.negated):
        return None  # another exact value
    if old.strength is Strength.TRUTH:
        demanded = old.relation == "true" or (old.relation == "empty" and new.negated)
        return True if old.subject == new.subject and old.expected and demanded and new.relation != "runs" else None
    if old.expected in ("0", "[]", '""') and new.strength is Strength.TRUTH:
        return None
    if new.strength <= Strength.TRUTH:
        # Some other predicate may say as much as the comparison did.
        is_same_value = new.strength is Strength.EXISTS or new.subject in old.subject
        return None if expected_values(old) and keeps_values else is_same_value
    if new.relation == "bound" or new.negated != old.negated:
        return True
    pieces = set(re.findall(r"[^\W_]+", old.expected))
    if keeps_values or 4 * sum(piece in new.expected for piece in pieces) >= 3 * len(pieces):
        return False if old.subject == new.subject else None
    return True


def asks_some_for_all(before: Assertion, after: Assertion) -> bool:
    old, new = (syntax.compact(syntax.text(assertion.node)) for assertion in (before, after))
    widened = old.replace("all(", "any(").replace(".every(", ".some(").replace("allMatch(", "anyMatch(")
    return old != new == widened and not before.claim.negated


def _bound_loosening(old: Expectation, new: Expectation) -> bool | None:
    try:
        before, after = (float(claim.expected.lstrip("<>=").replace("_", "")) for claim in (old, new))
    except ValueError:
        return None
    low, high = (before, after) if old.expected[0] == "<" else (after, before)
    return high >= 10 * low if high > low else None
