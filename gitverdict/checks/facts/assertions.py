"""The assertions of a test or a helper, whatever their library."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gitverdict.checks.facts.claims import Claim, Strength, either, is_condition, of_condition, of_matcher
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import (
    OPENERS,
    Tokens,
    closing,
    content,
    is_string,
    is_word,
    literals,
    outermost,
    spell,
    split,
    words_of,
)
from gitverdict.checks.languages import Language

_RECEIVERS = ("self", "this", "t", "static", "pytest")


@dataclass(eq=False)
class Assertion:
    claim: Claim
    statement: Statement
    helper: Unit | None = None  # the function of the same file that does the asserting

    @cached_property
    def key(self) -> str:
        claim = self.claim
        action = spell(self.statement.tokens) if claim.relation in ("raises", "runs") else ""
        sides = (spell(claim.subject), spell(claim.expected))
        return " ".join(map(str, (claim.relation, claim.strength, claim.negated, *sides, claim.tolerance, action)))

    @cached_property
    def about(self) -> set[str]:
        return content(self.claim.subject)

    @cached_property
    def content(self) -> set[str]:
        """Its names and literals, without its message."""
        acts = self.claim.relation in ("raises", "runs", "fails") or not self.claim.subject
        return content(self.statement.tokens if acts else [*self.claim.subject, *self.claim.expected])


class Link(NamedTuple):
    name: str
    values: list[Tokens] | None  # None when it is not called


def assertions_of(unit: Unit) -> list[Assertion]:
    return [assertion for statement in unit.statements for assertion in _read(statement, unit)]


def _read(statement: Statement, unit: Unit) -> list[Assertion]:
    language, own, code = unit.language, statement.own, statement.code
    if statement.kind == "mark":
        values = split(own[own.index("(") + 1 : closing(own, own.index("("))] if "(" in own else own[3:-1])
        claims = of_matcher(["raises"], values, language) if language.finds("expects_error", code) else []
    elif language.finds("cannot_fail", code):
        claims = [Claim(Strength.TRIVIAL, "constant", own[1:])]
    elif statement.kind == "plain" and language.finds("fails", code):
        return _failure(statement, language)
    elif statement.kind == "handler" or language.finds("imports", code) or language.finds("definition", code):
        claims = []
    else:
        start = _entry(own, language)
        helper = _asserting_helper(own, unit) if start is None else unit.outline.functions.get(own[start])
        if helper and helper is not unit:
            opaque = Claim(Strength.EXACT, "helper", own[start or 0 :], [helper.name])
            return [Assertion(claim, statement, helper) for claim in _by_its_name(own, language) or [opaque]]
        claims = _given_a_condition(statement, language) if start is None else _claims(own, start, language)
    if statement.parent and statement.parent.kind == "handler":  # it only says that nothing is thrown
        claims = [each._replace(strength=Strength.EXISTS) if each.relation == "fails" else each for each in claims]
    return [Assertion(claim, statement) for claim in claims]


def _by_its_name(own: Tokens, language: Language) -> list[Claim]:
    """A project's own `isTrue(t, a)` or `assertEqual(a, b)` means what a library's does."""
    links = _links(own)
    relations = {language.matchers.get(word) for link in links[-1:] for word in words_of(link.name)}
    is_plain = bool(relations & {"true", "false", "equals"}) and relations <= {
        "true",
        "false",
        "equals",
        "filler",
        "not",
    }
    return _chain(None, links[-1:], language) if is_plain and links[-1].values else []


def _given_a_condition(statement: Statement, language: Language) -> list[Claim]:
    """A project's own macro, whatever its name, is given a comparison only to check it."""
    own = statement.own
    if statement.kind != "plain" or statement.children or own[1:2] != ["("] or closing(own, 1) != len(own) - 1:
        return []
    first = (split(own[2:-1]) or [()])[0]
    compares = is_condition(first) and own[0].isupper()
    return of_condition(first, language) if compares or language.finds("checking_macro", statement.code) else []


def _failure(statement: Statement, language: Language) -> list[Assertion]:
    """A call that fails the test claims that its condition does not hold."""
    guard = statement.parent
    if language.finds("raises", statement.code) and any(s.has_function and s.parent for s in statement.around()):
        return []  # a double that throws
    if guard and guard.kind in ("branch", "else") and guard.condition:
        holder = guard.parent if guard.kind == "else" and guard.parent else guard
        if guard.kind == "else" and holder.own[1:2] == ["let"] and "=" in holder.own:  # it unwraps a value
            return [Assertion(Claim(Strength.EXISTS, "empty", holder.assignment[1], negated=True), holder)]
        return [Assertion(claim, holder) for claim in of_condition(guard.condition, language, negated=True)]
    only_runs = guard is not None and guard.kind == "handler"
    return [Assertion(Claim(Strength.EXISTS if only_runs else Strength.TRUTH, "fails"), statement)]


def _asserting_helper(own: Tokens, unit: Unit) -> Unit | None:
    functions = unit.outline.functions
    for name in own[:4] if "=" not in own else ():
        if (helper := functions.get(name)) and helper is not unit and helper.for_tests:
            finds = unit.language.finds
            if any(_entry(s.own, unit.language) is not None or finds("fails", s.code) for s in helper.statements):
                return helper
    return None


def _entry(own: Tokens, language: Language) -> int | None:
    """Where the name stands that starts an assertion."""
    starts, is_infix = language.pattern("assertion").match, language.pattern("infix_assertion").fullmatch
    if infix := next(
        (at for at, token in outermost(own[:-1]) if at and is_infix(token) and own[at + 1] not in "=:"), 0
    ):
        return infix
    for at, (token, after) in enumerate(zip(own, [*own[1:], ""], strict=False)):
        if not is_word(token) or after in ("=", ":", ",", ")", "]", "}"):
            continue
        if after in ("(", ".", "!", "<") or (after and at < 2):
            opening = "".join(own[at : at + 4]) if after == "." else f"{token}{after if after == '(' else ' '}"
            leads = at == 0 or (at < 3 and own[0] in (*_RECEIVERS, "try", "await"))
            if starts(opening) or (leads and language.pattern("leading_assertion").match(opening)):
                return at
        if at and is_infix(token):
            return at
    return None


def _links(tokens: Tokens) -> list[Link]:
    """`a.b(c).d e` is a, b(c) and d(e)."""
    links, at = [], 0
    while at < len(tokens) and is_word(tokens[at]):
        name, at = tokens[at], at + 1
        at += tokens[at : at + 2] in (["!", "("], ["!", "["], ["!", "{"])  # a macro
        types: list[Tokens] = []
        if tokens[at : at + 1] == ["<"] and ">" in tokens[at + 2 :]:
            end = tokens.index(">", at)
            types, at = [tokens[at + 1 : end]], end + 1
        rest = tokens[at:]
        end = closing(rest, 0) if rest[:1] == ["("] else -1
        if end >= 0 and (end >= len(rest) - 1 or rest[end + 1] in (".", ")", ",", "as", "<<", "^", "or")):
            links.append(Link(name, [*split(rest[1:end]), *types]))
            at += end + 1
        elif not rest or rest[0] in (".", ")", ",") or (name in ("to", "not_to", "to_not", "should", "or")):
            links.append(Link(name, types or None))
        else:
            return [*links, Link(name, split(rest))]
        at += tokens[at : at + 1] == ["."]
    return links


def _claims(own: Tokens, start: int, language: Language) -> list[Claim]:
    links = _links(own[start:])
    first = links[0]
    receiver = own[: start - (own[start - 1 : start] == ["."])] if start else []
    subject: list[Tokens] | None = None
    if receiver and receiver[-1] not in _RECEIVERS and language.finds("suffix_assertion", first.name):
        subject = [receiver]
        sign = own[start + 1 : start + 2]
        if sign in (["=="], ["!="], ["=~"], [">"], ["<"], [">="], ["<="]):  # `a.should == b`
            return of_condition([*receiver, *own[start + 1 :]], language, "not" in first.name)
    elif receiver and language.finds("expects_in_a_chain", spell(own[start - 1 : start + 2])):
        wanted = [value for link in links if link.name == first.name for value in link.values or ()]
        return [Claim(Strength.EXACT, "helper", value, [first.name]) for value in wanted if literals(value)]
    elif (
        receiver
        and own[start - 1] == "."
        and (len(links) == 1 or receiver[-1] == ")")
        and _is_foreign(receiver, first, language)
    ):
        return [Claim(Strength.EXACT, "helper", own[start + 1 :], [first.name])]
    elif len(links) > 1 and (first.values is not None or first.name in ("expect", "is_expected")):
        if language.finds("fluent_assertion", first.name):
            subject, links = (first.values or [["subject"]])[:1], links[1:]
            if "raises" in map(language.matchers.get, words_of(first.name)):
                links.insert(0, Link("raises", []))
    elif (values := links[-1].values) and len(values) > 1 and language.finds("matcher_argument", links[-1].name):
        values = values[:-1] if len(values[-1]) == 1 and is_string(values[-1][0]) else values
        if len(values) > 1:
            subject, links = values[-2:-1], _nested(values[-1]) or links
    elif language.finds("needs_matcher", first.name) and len(links) == 1 and start < 2 and own[0] != "#":
        return [Claim(Strength.TRIVIAL, "unfinished", (first.values or [()])[0])]
    return _chain(subject, links, language)


def _is_foreign(receiver: Tokens, link: Link, language: Language) -> bool:
    """`golden.Assert(...)` and `request.expect(...)` say nothing of what they check."""
    says_nothing = all(language.matchers.get(word) == "filler" for word in words_of(link.name))
    return says_nothing and receiver[-1] not in (*_RECEIVERS, "console", "Debug")


def _nested(tokens: Tokens) -> list[Link]:
    """`is(not(empty()))` as a chain."""
    links = _links(tokens)
    values = links[-1].values if links else None
    if values and len(values) == 1 and links[-1].name.lower() in ("is", "not") and OPENERS & set(values[0]):
        return [*links[:-1], Link(links[-1].name, None), *(_nested(values[0]) or [Link("equal", values)])]
    return links


def _with_margins(links: list[Link]) -> list[Link]:
    """`be_within(d).of(a)` and `equalTo(a).within(d)` are one matcher."""
    if len(links) > 1 and (one := links[-2].values) and (other := links[-1].values):
        if links[-2].name.endswith("within") and links[-1].name == "of":
            return [*links[:-2], Link("equal_delta", [*other, *one])]
        if links[-1].name.lower() == "within":
            return [*links[:-2], Link("equal_delta", [*one, *other])]
    return links


def _chain(subject: list[Tokens] | None, links: list[Link], language: Language) -> list[Claim]:
    claims: list[Claim] = []
    words: list[str] = []
    is_alternative = False
    links = _with_margins([link for link in links if not language.finds("remark", link.name)])
    for link in links:
        if link.name.lower() == "or":
            is_alternative = True
        else:
            words += words_of(link.name)
            says_something = any(language.matchers.get(word) not in ("filler", "not") for word in words)
            says_something = says_something and words[0] != "ignoring"  # it qualifies the next one
            if link.values or link is links[-1] or (link.values == [] and subject and says_something):
                values = [*(subject or []), *(link.values or [])]
                values = (
                    values[1:]
                    if len(values) > 1 and language.finds("runner_argument", spell(values[0][:6]))
                    else values
                )
                found = of_matcher(words, values, language)
                claims += [either([[claims.pop()], found])] if is_alternative and claims else found
                words, is_alternative = [], False
    return claims
