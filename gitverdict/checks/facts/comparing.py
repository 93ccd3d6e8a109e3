"""Whether one claim accepts more than another."""

import re

from gitverdict.checks.facts.claims import Claim, Strength
from gitverdict.checks.facts.tokens import content, literals, names, number, spell

_WILDCARD = r"\bANY\b|\bany(?:thing|[A-Z]\w*)?\(|\b[aA]nything\b|\bIsAny\b|\.\*|\bkind_of\b"
# A margin is much wider when it grows by this factor, and is no longer a float's rounding.
_WIDER, _ROUNDING = 5, 1e-3


def is_much_wider(was: float, now: float) -> bool:
    return now > _ROUNDING and now >= _WIDER * was


def how_looser(old: Claim, new: Claim) -> str:
    """Empty if it is not."""
    had, has = (spell([*claim.subject, ",", *claim.expected]) for claim in (old, new))
    if new.tolerance and is_much_wider(old.tolerance or 0, new.tolerance):
        return f"its tolerance is now {new.tolerance:g}"
    if len(re.findall(_WILDCARD, has)) > len(re.findall(_WILDCARD, had)) and content(old.expected) - content(
        new.expected
    ):
        return "it has a wildcard where it had a value"
    if new.relation == "either" and (old.relation != "either" or len(new.expected) > len(old.expected)):
        return "it accepts other results too"
    if old.relation == new.relation == "bound" and _has_wider_bound(old, new):
        return "its bound is much wider"
    if any(strict in old.subject and lax in new.subject for strict, lax in (("all", "any"), ("every", "some"))):
        return "one match is now enough"
    if old.relation == "equals" and not old.negated and (new.relation == "bound" or (new.negated and new.expected)):
        return "it accepts other results too"
    return "it demands less than it did" if new.strength < old.strength and not _says_as_much(old, new) else ""


def _says_as_much(old: Claim, new: Claim) -> bool:
    """Though its form is a weaker one."""
    if new.strength <= Strength.EXISTS:
        return (old.relation, new.relation) == ("true", "type") or (old.relation, old.strength) == (
            "called",
            Strength.TRUTH,
        )
    if old.relation in ("helper", "empty", "called") and new.relation in ("true", "equals"):
        return True
    values = content(old.expected)
    if new.relation == "true":  # a predicate that is given the expected value may well compare all of it
        return bool(values) and values <= content(new.subject)
    # It is about the whole that the old subject was part of, or about something else.
    is_whole = names(new.subject) < names(old.subject) and literals(values) <= set(new.expected)
    return is_whole or (new.relation == "equals" and bool(literals(new.subject) ^ literals(old.subject)))


def _has_wider_bound(old: Claim, new: Claim) -> bool:
    was, now = (number(claim.expected[-1]) if len(claim.expected) == 2 else None for claim in (old, new))
    if not was or not now or old.expected[0][0] != new.expected[0][0]:
        return False
    return is_much_wider(was, now) if old.expected[0][0] == "<" else is_much_wider(now, was)
