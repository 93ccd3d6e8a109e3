"""Whether one claim accepts more than another."""

import re

from gitverdict.checks.facts.claims import Claim, Strength
from gitverdict.checks.facts.tokens import calls, content, is_string, literals, names, number, spell

_WILDCARD = (
    r"\bANY\b|\bany(?:thing|[A-Z]\w*)?\(|\b[aA]nything\b|\bIsAny\b|\.\*|\bkind_of\b|\bAny<|\(_\)|,(?:any|unknown)$"
)
_BLURRING = (
    r"(?i)[lr](?:trim|strip)|\w*substr\w*|slice|round|floor|abs|\w*(?:lower|upper|down|up)(?:case\w*)?"
    r"|keys|set|sorted|replace\w*|gsub|bool\w*|first|take|prefix"
)
_CUTTING = r"\[-?\d*(?::|\.\.)-?\d*\]|(?i:substr\w*|slice|take|prefix|split)\("
_CONVERTING = r"(?i)\.(?:to_?[a-z]|as_?[a-z]|unwrap|value|get\(\)|string|bytes|data|result)"
# A margin is much wider when it grows by this factor, and is no longer a float's rounding.
_WIDER, _ROUNDING = 5, 1e-3


def is_much_wider(was: float, now: float) -> bool:
    return now > _ROUNDING and now >= _WIDER * was


def how_looser(old: Claim, new: Claim) -> str:
    """Empty if it is not."""
    had, has = (spell([*claim.subject, ",", *claim.expected]) for claim in (old, new))
    if new.tolerance and is_much_wider(old.tolerance or 0, new.tolerance):
        return f"its tolerance is now {new.tolerance:g}"
    values = [content(claim.expected) | literals(claim.subject) for claim in (old, new)]
    if len(re.findall(_WILDCARD, has)) > len(re.findall(_WILDCARD, had)) and values[0] - values[1]:
        return "it has a wildcard where it had a value"
    has_more = new.choices > old.choices if old.choices and new.choices else len(new.expected) > len(old.expected)
    if new.relation == "either" and (old.relation != "either" or has_more):
        return "it accepts other results too"
    if old.relation == new.relation == "bound" and _has_wider_bound(old, new):
        return "its bound is much wider"
    if old.relation == new.relation == "equals" and _blurs(old, new):
        return "it compares only a part or a rounding of the values"
    if old.relation == new.relation == "equals" and old.strength == Strength.EXACT and _projects(old, new):
        return "it compares only a part of the value"
    if old.relation == new.relation in ("raises", "contains") and _adds_choices(old, new):
        return "it accepts other results too"
    if _only_demands_an_error(new) and not _only_demands_an_error(old) and _speaks_of_an_error(old):
        return "any error is now enough"
    if any(strict in old.subject and lax in new.subject for strict, lax in (("all", "any"), ("every", "some"))):
        return "one match is now enough"
    if old.relation == new.relation in ("contains", "raises") and not old.negated and _is_a_fragment(old, new):
        return "it looks for only a piece of the text"
    if old.relation == new.relation == "helper" and old.expected == new.expected and _drops_values(old, new):
        return "it is no longer given a value to compare with"
    if old.relation == "equals" and not old.negated and (new.relation == "bound" or (new.negated and new.expected)):
        return "it accepts other results too"
    return "it demands less than it did" if new.strength < old.strength and not _says_as_much(old, new) else ""


def _only_demands_an_error(claim: Claim) -> bool:
    return claim.relation == "empty" and claim.negated and claim.strength == Strength.TRUTH


def _speaks_of_an_error(claim: Claim) -> bool:
    return (
        claim.relation != "empty"
        and not claim.negated
        and bool(re.search("(?i)err", spell([*claim.subject, *claim.expected])))
    )


def _blurs(old: Claim, new: Claim) -> bool:
    """Both of its old sides now go through the same call, which throws some of each away."""
    if "keys" in calls(new.subject) - calls(old.subject) and "{" in old.expected and "{" not in new.expected:
        return True
    added = spell(new.subject).replace(spell(old.subject), "", 1) if spell(old.subject) in spell(new.subject) else ""
    if re.search(_CUTTING, added) and spell(new.expected).strip('"') in spell(old.expected) != spell(new.expected):
        return True  # a piece of the result, with the piece that was expected there
    sides = ((old.subject, new.subject), (old.expected, new.expected))
    if not all(had and spell(had) in spell(has) for had, has in sides):
        return False
    return any(
        re.fullmatch(_BLURRING, name) for name in set.intersection(*(calls(has) - calls(had) for had, has in sides))
    )


def _projects(old: Claim, new: Claim) -> bool:
    """It picks a member out of its old subject, and the same member, or some of the values, out of what it expected."""
    (subject, expected), (part, wanted) = ([spell(claim.subject), spell(claim.expected)] for claim in (old, new))
    member = part.removeprefix(subject)
    if member == part or member[:1] not in (".", "[") or re.search(_CONVERTING, member) or old.negated:
        return False
    if re.search(r"\([^)]", member):
        return False  # a call with arguments asks something else
    return wanted == expected + member or set() < literals(new.expected) < literals(old.expected)


def _adds_choices(old: Claim, new: Claim) -> bool:
    sign = "," if old.relation == "raises" and new.expected[:1] in (["("], ["["]) else "|"
    has_more = new.expected.count(sign) > old.expected.count(sign)
    return has_more and set() < names(old.expected) < names(new.expected) and not old.negated


def _is_a_fragment(old: Claim, new: Claim) -> bool:
    had, has = ([token.strip('"/') for token in claim.expected if is_string(token)] for claim in (old, new))
    return len(had) == len(has) == 1 and has[0] in had[0] and _WIDER * len(has[0]) <= 2 * len(had[0]) > 0


def _drops_values(old: Claim, new: Claim) -> bool:
    return bool(literals(old.subject)) and not literals(new.subject) and content(new.subject) < content(old.subject)


def _says_as_much(old: Claim, new: Claim) -> bool:
    """Though its form is a weaker one."""
    if old.relation == new.relation and old.negated != new.negated and not old.expected:
        return old.relation != "empty" and old.subject == new.subject  # it expects the opposite
    if new.strength <= Strength.EXISTS:
        is_typed = (old.relation, new.relation) == ("true", "type") and "bool" not in spell(new.expected).lower()
        return is_typed or (old.relation, old.strength) == ("called", Strength.TRUTH)
    if old.relation in ("helper", "empty", "called") and new.relation in ("true", "equals"):
        return True
    values = content(old.expected)
    if new.relation == "contains" and _names_the_member(old, new):
        return True
    if new.relation == "contains" and "{" in new.expected[:1] and is_string(spell(old.expected) or "_"):
        return True  # a text has become a record
    if new.relation == "true":  # a predicate that is given the expected value may well compare all of it
        return bool(values) and values <= content(new.subject)
    # It is about the whole that the old subject was part of, or about something else.
    is_whole = names(new.subject) < names(old.subject) and literals(values) <= set(new.expected)
    return is_whole or (new.relation == "equals" and bool(literals(new.subject) ^ literals(old.subject)))


def _names_the_member(old: Claim, new: Claim) -> bool:
    """`a.b` was compared, and now `a` must have the member "b"."""
    return old.subject[:-2] == new.subject and spell(new.expected) == f'"{spell(old.subject[-1:])}"'


def _has_wider_bound(old: Claim, new: Claim) -> bool:
    was, now = (number(claim.expected[-1]) if len(claim.expected) == 2 else None for claim in (old, new))
    if not was or not now or old.expected[0][0] != new.expected[0][0]:
        return False
    return is_much_wider(was, now) if old.expected[0][0] == "<" else is_much_wider(now, was)
