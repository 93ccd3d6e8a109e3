"""What an assertion claims and how much it demands, whatever its language or library."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TYPE_CHECKING

from gitverdict.checks import syntax
from gitverdict.checks.syntax import Link, compact, is_constant, text

if TYPE_CHECKING:
    from tree_sitter import Node


class Strength(IntEnum):
    TRIVIAL = 0  # cannot fail
    EXISTS = 1  # there is a value, or one of some type
    TRUTH = 2  # true, false, empty or null
    PARTIAL = 3  # a bound, a part, a length
    EXACT = 4


@dataclass(frozen=True)
class Expectation:
    strength: Strength
    subject: str = ""
    expected: str = ""
    relation: str = ""  # equals, bound, contains, raises and so on; empty for a helper that we cannot see into
    negated: bool = False
    tolerance: float | None = None


WILDCARD = r"\bANY\b|\bany(?:thing|[A-Z]\w*)?\(|\bAnything\b|\.\*"
_EMPTY = r'(?i)none|null|nil|undefined|""|\[\]|\{\}|\(\)'
_ERROR_VALUE = r"(?i)err\w?$"
_LENGTH = r"^len\(.*\)$|\.(?:length|size|len|count)(?:\(\))?$"
_ANY_ERROR = r"(?:\w+\.)*(?:Exception|BaseException|Throwable|Error|RuntimeException)(?:\.class)?"
_EQUALS = (
    r"|(?:deep|strict|deepstrict|array|iterable|list|dict|set|tuple|sequence|multiline|count|json)?(?:equals?|eql?)"
    r"(?:to|values|error)?|same(?:as)?|be|exactly|containsexactly\w*|elementsmatch|text|value|message"
)
_CLOSE = r"almostequals?|closeto|indelta|inepsilon|allclose|approximately|close"
_BOUNDS = r"(?:greater|less)(?:than)?(?:or)?(?:equal)?(?:to)?|above|below|least|most|[gl]te?|within|between"
_CONTAINS = (
    r"in|oneof|contains?\w*|includes?|match(?:es|object)?|regexp?|(?:starts|ends)with|prefix|suffix|subset|like"
    r"|errorcontains|messagecontaining|property|keys?|items?|any|some"
)
_EXISTS = r"defined|exists?|present|instance(?:of)?|type(?:of)?|an?|callable|attr|array|positive|implements|noerror"
_RAISES = r"raises\w*|throws?(?:error|exactly|async)?|thrownby|rejects|panics\w*|warns\w*|exceptionoftype"


def grade(node: Node, negated: bool = False) -> list[Expectation]:
    """The claims that a condition makes."""
    node = syntax.bare(node)
    source, operands, sign = compact(text(node)), syntax.parts(node), syntax.operator(node)
    if sign in ("not", "!") and len(operands) == 1:
        return grade(operands[0], not negated)
    if node.type in syntax.BINARY and len(operands) == 2:
        if sign in ("and", "&&", "or", "||"):
            left, right = grade(operands[0], negated), grade(operands[1], negated)
            return left + right if (sign in ("and", "&&")) != negated else [_either(left, right)]
        return [_comparison(compact(text(operands[0])), sign, compact(text(operands[1])), negated)]
    if is_constant(source) or node.type in ("tuple", "lambda"):
        fails = (source.lower() in ("false", "0", "none", "null", '""')) != negated
        return [Expectation(Strength.TRUTH if fails else Strength.TRIVIAL, source, relation="constant")]
    if node.type in syntax.CALLS:
        return [_predicate(node, source, negated)]
    return [Expectation(Strength.TRUTH, source, relation="true", negated=negated)]


def _either(left: list[Expectation], right: list[Expectation]) -> Expectation:
    one, other = (max(side, key=lambda claim: claim.strength) for side in (left, right))
    if replace(one, negated=not one.negated, strength=other.strength) == other:
        return Expectation(Strength.TRIVIAL, one.subject, relation="either")
    strength = min(one.strength, other.strength, Strength.PARTIAL)
    return Expectation(strength, one.subject, f"{one.expected},{other.expected}", "either")


def _comparison(left: str, sign: str, right: str, negated: bool) -> Expectation:
    negated ^= sign in ("!=", "!==", "is not", "not in")
    if sign in ("==", "===", "is", "!=", "!==", "is not"):
        return equality(left, right, negated)
    if sign in ("in", "not in"):
        subject, expected = (right, left) if is_constant(left) else (left, right)
        relation = "either" if is_constant(right) else "contains"
        if relation == "either" and {"True", "False"} <= set(re.findall(r"\w+", right)):
            return Expectation(Strength.TRIVIAL, subject, relation=relation)
        return Expectation(
            Strength.PARTIAL if expected != '""' else Strength.TRIVIAL, subject, expected, relation, negated
        )
    if sign not in ("<", "<=", ">", ">="):
        return Expectation(Strength.EXISTS, left, right, "type", negated)
    if is_constant(left):
        left, right, sign = right, left, sign.translate(str.maketrans("<>", "><"))
    return bound(left, {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}[sign] if negated else sign, right)


def bound(subject: str, sign: str, limit: str) -> Expectation:
    if sign[0] == "<" and re.search(r"(?i)abs\(", subject):
        return Expectation(Strength.EXACT, subject, relation="equals", tolerance=_number(limit))
    if is_constant(subject) or (re.search(_LENGTH, subject) and sign + limit in (">=0", ">-1")):
        return Expectation(Strength.TRIVIAL, subject, limit, "bound")
    barely = sign + limit in (">0", ">=0", ">=1", ">-1", ">0.0", ">=0.0")
    return Expectation(Strength.EXISTS if barely else Strength.PARTIAL, subject, sign + limit, "bound")


def equality(first: str, second: str, negated: bool = False) -> Expectation:
    first, second = (side.replace("Boolean.TRUE", "true").replace("Boolean.FALSE", "false") for side in (first, second))
    subject, expected = (second, first) if is_constant(first) or re.match(r"want|expected", first) else (first, second)
    if is_constant(subject):
        return Expectation(Strength.TRIVIAL, subject, expected, "constant")
    if subject == expected and not negated:
        return Expectation(Strength.TRIVIAL, subject, expected, "itself")
    if expected.lower() in ("true", "false"):
        return Expectation(Strength.TRUTH, subject, "true", "true", negated != (expected.lower() == "false"))
    if re.fullmatch(_EMPTY, expected) or (expected == "0" and (negated or re.search(_LENGTH, subject))):
        no_error = bool(re.search(_ERROR_VALUE, subject))
        return Expectation(
            Strength.TRUTH if negated == no_error else Strength.EXISTS, subject, expected, "empty", negated
        )
    if re.match(r"typeof|type\(", subject) or re.fullmatch(r"(?:\w+\.)*(?:ANY|any(?:thing)?\(\w*\))", expected):
        return Expectation(Strength.EXISTS, subject, expected, "type", negated)
    if negated or re.search(_LENGTH, subject) or re.match(r"expect\.\w+(?:Containing|Matching)\(", expected):
        return Expectation(Strength.PARTIAL, subject, expected, "equals", negated)
    if approximate := re.fullmatch(r"(?:\w+\.)?approx\((.*?)(?:,(?:rel=|abs=)?([\d.e-]+))?\)", expected):
        return Expectation(
            Strength.EXACT, subject, approximate[1], "equals", tolerance=_number(approximate[2] or "1e-6")
        )
    return Expectation(Strength.EXACT, subject, expected, "equals")


def raises(arguments: list[str]) -> Expectation:
    """`arguments` say what is raised: its type, its message, or nothing."""
    details = [argument for argument in arguments if not re.fullmatch(_ANY_ERROR, argument)]
    if len(details) == 1 and re.fullmatch(rf"\((?:.*,)?{_ANY_ERROR}(?:,.*)?\)", details[0]):
        details = []
    strength = (Strength.TRUTH, Strength.PARTIAL, Strength.EXACT)[min(len(details), 2)]
    return Expectation(strength, "raises", ",".join(details), "raises")


def _number(source: str) -> float | None:
    try:
        return abs(float(source.rstrip("fdFD")))
    except ValueError:
        return None


def _predicate(node: Node, source: str, negated: bool) -> Expectation:
    last = syntax.chain(node)[-1]
    values = [compact(text(argument)) for argument in last.arguments or ()]
    receiver = source.rpartition(f".{last.name}(")[0]
    if receiver and not (len(values) > 1 and receiver.isidentifier()) and receiver != "Array":
        values.insert(0, receiver)
    name = last.name.lower().replace("_", "")
    if name in ("issome", "isnone") and values:
        return equality(values[0], "null", negated != (name == "issome"))
    if name in ("isok", "iserr") and values:
        absent = (name == "iserr") != negated
        return Expectation(Strength.TRUTH if absent else Strength.EXISTS, values[0], "", "present", absent)
    if name == "isinstance" and values[-1:] == ["object"]:
        return Expectation(Strength.TRIVIAL, values[0], relation="type")
    claim = _by_name(name, values, negated) if values and name not in ("is", "has", "value", "exists") else None
    return claim if claim and claim.relation else Expectation(Strength.TRUTH, source, "true", "true", negated)


def matcher(name: str, arguments: list[Node], negated: bool = False) -> list[Expectation]:
    """The claims of `assertEqual(a, b)` or, with the subject as first argument, of `expect(a).toBe(b)`."""
    name = re.sub(r"^(?:debug)?assert", "", name.lower().replace("_", "").rstrip("!"))
    plain = re.sub(r"^(?:tobe|is)", "", name)
    if arguments and (name == "" or plain in ("true", "truthy", "ok", "false", "falsy")):
        has_message = len(arguments) == 2 and arguments[0].type == "string_literal"  # JUnit 4 puts it first
        return grade(arguments[has_message], negated != plain.startswith("fals"))
    values = [compact(text(argument)) for argument in arguments]
    return [_by_name(name, values, negated)]


def _by_name(name: str, values: list[str], negated: bool) -> Expectation:
    name = re.sub(r"^(?:tobe(?!en)|tohave(?:been)?|to|is|has|does(?=not))", "", name)
    if name.startswith("not") or name == "ne":
        name, negated = "equal" if name == "ne" else name[3:], not negated
    subject, rest = (values[0], values[1:]) if values else ("", [])
    expected = ",".join(rest)
    if re.fullmatch(_RAISES, name):
        return Expectation(Strength.EXISTS, subject, relation="runs") if negated else raises(rest)
    if name in ("none", "null", "nil", "undefined", "empty", "zero", "blank"):
        return equality(subject, "null", negated)
    if name == "error":
        return equality(subject if re.search(_ERROR_VALUE, subject) else f"{subject}.err", "nil", not negated)
    if rest and re.fullmatch(_CLOSE, name):
        return replace(equality(subject, rest[0], negated), tolerance=_tolerance(name, rest[1:]))
    if rest and re.fullmatch(_EQUALS, name):
        return replace(equality(subject, rest[0], negated), tolerance=_number(rest[1]) if rest[1:] else None)
    if rest and re.fullmatch(_BOUNDS, name):
        sign = ">" if re.match(r"greater|above|least|gt", name) else "<"
        sign += "=" if re.search(r"equal|least|most|te$", name) else ""
        return _comparison(subject, sign, rest[0], negated)
    if rest and name in ("length", "lengthof", "len", "size", "count"):
        return equality(f"len({subject})", rest[0], negated)
    if re.fullmatch(_CONTAINS, name):
        among = name in ("in", "oneof")
        if is_constant(subject) and rest:
            subject, expected, among = rest[0], subject, not among
        relation = "either" if among and expected.startswith(("[", "(", "{")) else "contains"
        anything = expected in ('""', "/.*/", '".*"', "{}") and not negated
        return Expectation(Strength.TRIVIAL if anything else Strength.PARTIAL, subject, expected, relation, negated)
    if re.fullmatch(_EXISTS, name):
        strength = Strength.TRIVIAL if is_constant(subject) else Strength.TRUTH if negated else Strength.EXISTS
        return Expectation(strength, subject, expected, "type", negated)
    if name.startswith(("called", "awaited")):
        strength = Strength.EXACT if "with" in name else Strength.TRUTH if name == "called" else Strength.PARTIAL
        return Expectation(strength, subject, expected, "called", negated)
    return Expectation(Strength.EXACT, subject, f"{name}({expected})", negated=negated)


def _tolerance(name: str, options: list[str]) -> float | None:
    if not options:
        return 0.005 if name == "closeto" else 1e-7
    keyword, _, value = options[0].rpartition("=")
    number = _number(re.sub(r".*\(|\)", "", value))
    counts_digits = keyword == "places" or (not keyword and value.isdigit() and name in ("closeto", "almostequal"))
    return 0.5 * 10 ** -min(number, 99) if number is not None and counts_digits else number


def fluent(subject: list[Node], links: list[Link]) -> list[Expectation]:
    """The claims of what follows `expect(subject)`. A chain that calls no matcher claims nothing."""
    claims, negated = [], False
    for link in links:
        if link.name in ("not", "Not", "NotTo", "ToNot", "ShouldNot"):
            negated = True
        elif link.name == "rejects":
            claims.append(raises([]))
        elif link.arguments is not None and link.name not in ("as", "describedAs", "withFailMessage"):
            claims += matcher(link.name, [*subject[:1], *link.arguments], negated)
        elif link is links[-1] and not re.match(r"(?:to|is|has)[A-Z]|(?:to|be|equal|eql|resolves)$", link.name):
            claims += matcher(link.name, subject[:1], negated)
    return claims or [
        Expectation(Strength.TRIVIAL, compact(text(subject[0])) if subject else "", relation="unfinished")
    ]


def helper(links: list[Link]) -> list[Expectation]:
    """A call whose name says that it asserts. It gets the benefit of the doubt."""
    last = links[-1]
    if last.arguments is None or not re.match(
        r"_*(?:[aA]ssert|[eE]xpect|[vV]erify|[cC]heck|should|require[A-Z])", last.name
    ):
        return []
    values = [compact(text(argument)) for argument in last.arguments]
    return [Expectation(Strength.EXACT, ",".join(values), last.name)]
