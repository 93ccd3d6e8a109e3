"""What a condition or a matcher claims, and how much that demands."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

from gitverdict.checks.facts.tokens import (
    Tokens,
    bare,
    closing,
    is_constant,
    is_literal,
    is_string,
    literals,
    names,
    number,
    outermost,
    spell,
    split,
    words_of,
)
from gitverdict.checks.languages import Language


class Strength(IntEnum):
    TRIVIAL = 0  # cannot fail
    EXISTS = 1  # there is a value, or one of some type
    TRUTH = 2  # something holds
    PARTIAL = 3  # a bound, a part, a length
    EXACT = 4


class Claim(NamedTuple):
    strength: Strength
    relation: str  # one of the `matchers` in common.toml, `either`, or `helper` for a call that we cannot see into
    subject: Tokens = ()
    expected: Tokens = ()
    negated: bool = False
    tolerance: float | None = None
    choices: int = 0  # how many claims an `either` joins


_EMPTY = ("null", '""', "[]", "{}", "()")
_WRAPPERS = {"std", "string", "String", "str", "from", "to_string", "toString", "to_s", "valueOf", "Ok", "Some"}
_LENGTH = r"(?i)^(?:len|count|strlen|sizeof)\(.*\)$|\.(?:length|size|len|count)(?:\(\))?$"
_TYPE_OF = (
    r"^(?:typeof\b|(?:type|gettype|get_class|reflect\.TypeOf)\()"
    r"|\.(?:class|__class__|javaClass|constructor|getClass\(\)|GetType\(\))$"
)
_ERROR = r"(?i)\berr(?:or)?\w?$"
_ANY_ERROR = (
    r"(?:\w+[.=]|\\)*(?:Exception|BaseException|Throwable|Error|RuntimeException|StandardError|exception)(?:\.class)?"
)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_SIGNS = (("==", "!=", "is", "is not"), ("in", "not in", "=~"), tuple(_MIRRORED), ("instanceof",))
_BOUNDS = {"above": ">", "least": ">=", "below": "<", "most": "<="}
_ROUNDING = 1e-7  # what a library allows when it is given no tolerance


def of_condition(tokens: Tokens, language: Language, negated: bool = False) -> list[Claim]:
    tokens = bare(tokens)
    for sign in ("||", "&&"):
        if len(parts := split(tokens, (sign,))) > 1:
            sides = [of_condition(part, language, negated) for part in parts]
            return [claim for side in sides for claim in side] if (sign == "&&") != negated else [either(sides)]
    if tokens[:1] == ["!"] and tokens[1:]:
        return of_condition(tokens[1:], language, not negated)
    if is_constant(tokens) or not tokens:
        fails = (spell(tokens) in ("false", "0", "null", '""')) != negated
        return [Claim(Strength.TRUTH, "fails") if fails else Claim(Strength.TRIVIAL, "constant", tokens)]
    outer = list(outermost(tokens))
    for signs in _SIGNS:
        places = [at for at, token in outer if token in signs and 0 < at < len(tokens) - 1]
        if places and not (signs[0] == "<" and tokens[places[-1]] == ">" and len(places) > 1):  # else a generic type
            at = places[0]
            return [_comparison(bare(tokens[:at]), tokens[at], bare(tokens[at + 1 :]), negated)]
    return [_predicate(tokens, language, negated)]


def as_condition(claim: Claim, language: Language) -> list[Claim]:
    """That `a.isEmpty` equals true says what `a.isEmpty` says."""
    return of_condition(claim.subject, language, claim.negated) if claim.relation == "true" else [claim]


def is_condition(tokens: Tokens) -> bool:
    signs = ("==", "!=", "&&", "||", ">=") if "<" in tokens else ("==", "!=", "&&", "||", ">", ">=")  # a generic type
    return "=>" not in tokens and any(token in signs for _, token in outermost(tokens))


def either(sides: list[list[Claim]]) -> Claim:
    best = [max(side, key=lambda claim: claim.strength) for side in sides]
    told = {(spell(claim.subject), spell(claim.expected), claim.negated) for claim in best}
    covers_all = any((subject, expected, not negated) in told for subject, expected, negated in told)
    strength = Strength.TRIVIAL if covers_all else min(Strength.PARTIAL, *(claim.strength for claim in best))
    subject = next((claim.subject for claim in best if not is_constant(claim.subject)), ())
    expected = [token for claim in best for token in claim.expected or claim.subject]
    return Claim(strength, "either", subject, expected, choices=sum(claim.choices or 1 for claim in best))


def _comparison(left: Tokens, sign: str, right: Tokens, negated: bool) -> Claim:
    if sign in _MIRRORED:
        if is_constant(left):
            left, sign, right = right, _MIRRORED[sign], left
        return _bound(left, _OPPOSITE[sign] if negated else sign, right)
    negated ^= sign in ("!=", "is not", "not in")
    if sign in _SIGNS[0]:
        return equality(left, right, negated)
    if sign == "instanceof":
        return Claim(Strength.EXISTS, "type", left, right, negated)
    return _containment(left, right, negated) if sign == "=~" else _containment(right, left, negated)


def _containment(whole: Tokens, part: Tokens, negated: bool) -> Claim:
    if is_constant(whole) and not is_constant(part) and (whole[0] in "([{" or len(whole) > 1):
        anything = {"true", "false"} <= set(whole)
        return Claim(Strength.TRIVIAL if anything else Strength.PARTIAL, "either", part, whole, negated)
    whole, part = (part, whole) if is_constant(whole) else (whole, part)
    anything = spell(part) in ('""', '"/.*/"', '".*"', '"//"', "{}") and not negated
    return Claim(Strength.TRIVIAL if anything else Strength.PARTIAL, "contains", whole, part, negated)


def _bound(subject: Tokens, sign: str, limit: Tokens) -> Claim:
    text, demand = spell(subject), sign + spell(limit)
    if sign[0] == "<" and re.search(r"(?i)abs\(", text):
        return Claim(Strength.EXACT, "equals", subject, tolerance=_last_number(limit))
    if is_constant(subject) or (re.search(_LENGTH, text) and demand in (">=0", ">-1")):
        return Claim(Strength.TRIVIAL, "bound", subject, limit)
    barely = demand in (">0", ">=0", ">=1", ">-1", ">0.0", ">=0.0")
    return Claim(Strength.EXISTS if barely else Strength.PARTIAL, "bound", subject, [sign, *limit])


def equality(first: Tokens, second: Tokens, negated: bool = False) -> Claim:
    is_built = first[0][0].isupper() and len(second) == 1 and second[0].islower() if first else False
    is_wanted = re.search(r"(?i)want|expect", spell(first[:3])) or (
        is_built and not re.search(r"(?i)want|exp", second[0])
    )
    swapped = is_constant(first) or (is_wanted and not is_constant(second))
    subject, expected = (second, first) if swapped else (first, second)
    text, wanted = spell(subject), spell(expected)
    wanted = {"Boolean.TRUE": "true", "Boolean.FALSE": "false"}.get(wanted, wanted)
    if wanted == "-1" and ".indexOf(" in text:
        return Claim(Strength.PARTIAL, "contains", subject[: subject.index(".")], subject[-2:-1], not negated)
    is_wrapped = names(subject) <= _WRAPPERS and literals(subject) == literals(expected) != set()
    if is_constant(subject) or ((text == wanted or is_wrapped) and not negated):
        return Claim(Strength.TRIVIAL, "constant" if is_constant(subject) else "itself", subject, expected)
    if wanted in ("true", "false"):
        return Claim(Strength.TRUTH, "true", subject, (), negated != (wanted == "false"))
    if wanted in _EMPTY or (wanted == "0" and (negated or re.search(_LENGTH, text))):
        is_error = bool(re.search(_ERROR, text))
        strength = Strength.EXISTS if negated != is_error else Strength.TRUTH if is_error else Strength.EXACT
        return Claim(strength, "empty", subject, (), negated)
    if re.search(_TYPE_OF, text) or re.fullmatch(r"(?:\w+\.)*(?:ANY|any(?:thing)?\(\w*\))", wanted):
        return Claim(Strength.EXISTS, "type", subject, expected, negated)
    if negated or re.search(_LENGTH, text) or re.match(r"expect\.\w+(?:Containing|Matching)\(", wanted):
        return Claim(Strength.PARTIAL, "equals", subject, expected, negated)
    if "approx" in expected[:3] and "(" in expected:
        value, *options = split(expected[expected.index("(") + 1 : -1]) or [()]
        return Claim(Strength.EXACT, "equals", subject, value, tolerance=_tolerance(options, False))
    return Claim(Strength.EXACT, "equals", subject, expected)


def _predicate(tokens: Tokens, language: Language, negated: bool) -> Claim:
    """`a.contains(b)`, `isinstance(a, B)` and `a.isEmpty` say what a matcher of that name says."""
    opening = next(
        (at for at, token in outermost(tokens) if token == "(" and closing(tokens, at) == len(tokens) - 1), 0
    )
    callee, values = (tokens[:opening], split(tokens[opening + 1 : -1])) if opening else (tokens, [])
    if re.fullmatch(r"(?:strn?|mem)(?:case)?cmp", spell(callee[-1:])) and len(values) > 1:
        return equality(tokens, ["0"], not negated)
    if callee[-2:] == ["matches", "!"] and len(values) == 2:  # a pattern without gaps is a value
        is_open = not {"_", "..", "|"}.isdisjoint(values[1])
        return _containment(values[0], values[1], negated) if is_open else equality(values[0], values[1], negated)
    receiver = callee[:-2] if callee[-2:-1] == ["."] else ()
    if receiver and not (len(values) > 1 and len(receiver) == 1) and spell(receiver) != "Array":
        values.insert(0, receiver)
    words = [word for word in words_of(callee[-1]) if word not in ("is", "to", "of", "with", "deep")]
    relations = [language.matchers.get(word) for word in words if word not in ("not", "ignore", "case")]
    relations = [] if "exists" in words else relations  # it asks about a file, not about its path
    while len(values) > 2 and is_constant(values[0]) and is_constant(values[1]) and not is_constant(values[-1]):
        del values[0]  # an option, ahead of what it compares
    if values and relations and all(relations) and relations[-1] not in ("true", "false", "raises", "called", "length"):
        return of_matcher(words, values, language, negated)[0]
    return Claim(Strength.TRUTH, "true", tokens, (), negated)


def of_matcher(words: list[str], values: list[Tokens], language: Language, negated: bool = False) -> list[Claim]:
    """The claims of `assertEqual(a, b)` or, with the subject first among the values, of `expect(a).toBe(b)`."""
    # A project may put its own name ahead of its macros.
    words = words[1:] if words[1:2] in (["assert"], ["check"]) and words[0] not in language.matchers else words
    relations = [language.matchers.get(word, "") for word in words]
    negated ^= bool(sum(relation in ("not", "differs") for relation in relations) % 2)
    if len(values) > 2 and is_string(values[0][0]) and language.finds("message_first", " ".join(words)):
        values = values if is_string(values[-1][0]) and not is_string(values[1][0]) else values[1:]
    subject, *rest = values or [()]
    expected = [token for value in rest for token in value]
    found = set(relations)
    if "raises" in found:
        return [Claim(Strength.EXISTS, "runs", subject) if negated else _raises(values)]
    if "called" in found:
        strength = (
            Strength.EXACT
            if "with" in words
            else Strength.PARTIAL
            if rest or "once" in words or literals(subject)
            else Strength.TRUTH
        )
        strength = Strength.TRUTH if "any" in words and "args" in words else strength
        return [Claim(Strength.EXACT if negated else strength, "called", subject, expected, negated)]
    if rest and rest[0][0] in _MIRRORED and rest[0][1:]:  # `be >= 1`
        return [_comparison(subject, rest[0][0], rest[0][1:], negated)]
    if rest and "close" in found:
        counts_digits = len(rest) > 1 and spell(rest[1]).isdigit() and not found & {"equals"} and "delta" not in words
        return [equality(subject, rest[0], negated)._replace(tolerance=_tolerance(rest[1:], counts_digits))]
    if rest and (sign := next((_BOUNDS[each] for each in relations if each in _BOUNDS), "")):
        return [_comparison(subject, sign[0] + "=" if "equals" in found else sign, rest[0], negated)]
    if "single" in found:
        return [equality(["len", "(", *subject, ")"], ["1"], negated)]
    if rest and "length" in found and "equals" not in found:
        subject, size = (rest[0], subject) if is_constant(subject) else (subject, rest[0])
        return [equality(["len", "(", *subject, ")"], size, negated)]
    if rest and words[-1:] == ["match"] and rest[0][0] == "[":  # a whole list
        return [equality(subject, rest[0], negated)]
    if rest and found & {"contains", "among"} and not {"exactly", "snapshot"} & set(words):
        whole, part = (rest[0], subject) if "among" in found else (subject, rest[0])
        return [_containment(whole, part, negated)]
    if found & {"empty", "present", "error"} and not (rest and (found & {"equals", "differs"} or "is" in words[1:])):
        subject = max(values[:2], key=lambda value: not is_constant(value), default=())
        subject = [*subject, ".", "err"] if "error" in found and not re.search(_ERROR, spell(subject)) else subject
        return [equality(subject, ["null"], negated != ("empty" not in found))]
    if rest and {"between", "range"} & set(words):
        return [Claim(Strength.PARTIAL, "bound", subject, expected, negated)]
    if rest and words[-2:] == ["any", "of"]:
        return [Claim(Strength.PARTIAL, "either", subject, expected, negated)]
    if "type" in found and "error" not in found and not found & {"equals"}:
        anything = is_constant([token for value in values for token in value]) or expected == ["object"]
        return [Claim(Strength.TRIVIAL if anything else Strength.EXISTS, "type", subject, expected, negated)]
    if found & {"true", "false"} or (not found - {"not", "filler"} and not (rest and {"be", "is"} & set(words))):
        has_message_first = len(values) == 2 and is_literal(subject[0]) and subject[1:2] in ([], ["+"])
        return of_condition(rest[0] if has_message_first else subject, language, negated != ("false" in found))
    if rest and "equals" in found and not negated and {"case", "fold", "canonicalizing", "order"} & set(words):
        return [equality(subject, rest[0])._replace(strength=Strength.PARTIAL)]
    if rest and (found & {"equals", "differs"} or not found - {"not", "filler"}):
        margin = _last_number(rest[1]) if rest[1:] and {"[", "=>"}.isdisjoint(rest[1]) and "<" not in subject else None
        return [equality(subject, rest[0], negated)._replace(tolerance=margin)]
    if is_condition(subject):
        return of_condition(subject, language, negated)  # whatever its name, it is given a condition
    return [Claim(Strength.EXACT, "helper", subject, ["_".join(words) or "_", *expected], negated)]


def _raises(values: list[Tokens]) -> Claim:
    """Among the values are the action, and perhaps the error's type and message."""
    values = [value for value in values if value != ["subject"]]  # it stands for a block
    details = [value for value in values if _describes_an_error(value) and not re.fullmatch(_ANY_ERROR, spell(value))]
    if any(re.fullmatch(rf"\((?:.*,)?{_ANY_ERROR}(?:,.*)?\)", spell(value)) for value in details):
        details = []
    has_message = any(literals(value) or "=" in value for value in details[1:])
    strength = Strength.EXACT if has_message else Strength.PARTIAL if details else Strength.TRUTH
    return Claim(strength, "raises", (), [token for value in details for token in value])


def _describes_an_error(value: Tokens) -> bool:
    """As against the action, which is a closure or a call."""
    if not value or {"=>", "->", "lambda", "function", "func"} & set(value):
        return False
    return value[-1] != ")" or value[0] in ("(", "new")


def _last_number(tokens: Tokens) -> float | None:
    return next((found for token in reversed(tokens) if token[0] in "0123456789." and (found := number(token))), None)


def _tolerance(options: list[Tokens], counts_digits: bool) -> float | None:
    if not options:
        return _ROUNDING
    if counts_digits or options[0][0] in ("places", "decimal", "precision"):
        return 0.5 * 10 ** -min(_last_number(options[0]) or 0, 99)
    return _last_number([token for option in options for token in option])
