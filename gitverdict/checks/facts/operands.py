"""The literals that a statement compares something with or gives a name to, as against its messages and results."""

import re

from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import CLOSERS, OPENERS, Tokens, is_literal, is_name, is_word
from gitverdict.checks.languages import Language

_SIGNS = ("==", "!=", "=~", "!~", "in", "is")
_READ = 200


def operands_of(statement: Statement, language: Language) -> list[str]:
    """A negative number has its sign, and a pattern that matches one text is that text."""
    own = statement.own[:_READ]
    is_key = language.finds("looks_up", statement.code)
    if not is_key and (named := constants_in(statement.assignment[1], language)):
        return named
    found = []
    for at, token in enumerate(own):
        if (is_literal(token) or re.match(r"-\d", token)) and (
            statement.kind == "case" or (is_key and own[at + 1 : at + 2] != [","]) or _is_compared(own, at, language)
        ):
            is_negative = token[0].isdigit() and at > 1 and own[at - 1] == "-" and own[at - 2] in (*_SIGNS, "case")
            found.append("-" + token if is_negative else _as_text(token))
    return found


def constants_in(value: Tokens, language: Language) -> list[str]:
    """Those of a value that is one literal, or a collection of nothing else."""
    is_plain = all(map(language.pattern("plain_value").fullmatch, filter(is_name, value)))
    return list(filter(is_literal, value)) if is_plain else []


def _is_compared(own: Tokens, at: int, language: Language) -> bool:
    """It stands beside a sign, or in or ahead of a call that compares, perhaps in a list with others."""
    is_wrapping = language.pattern("plain_value").fullmatch
    start, end = at - 1, at + 1
    while start > 0 and (
        is_literal(own[start]) or own[start] in (*OPENERS, ",", "-", "&", "!", "**") or is_wrapping(own[start])
    ):
        start -= 1
    while end < len(own) and (is_literal(own[end]) or own[end] in (*CLOSERS, ",")):
        end += 1
    if (start >= 0 and own[start] in _SIGNS) or (own[end:] and own[end] in _SIGNS and own[at - 1] != "["):
        return True
    callees = [_callee(own, at), *(own[end + 1 : end + 2] if own[end : end + 1] == ["."] else ())]
    return any(language.finds("compares", f'"".{callee}(') for callee in callees)


def _callee(own: Tokens, at: int) -> str:
    depth = 0
    for place in range(at, 0, -1):
        depth += (own[place] in CLOSERS) - (own[place] in OPENERS)
        if depth < 0 and own[place] == "(":
            name = own[place - 2] + "!" if own[place - 1] == "!" and place > 1 else own[place - 1]
            return name if is_word(name) else ""
    return ""


def _as_text(token: str) -> str:
    found = re.fullmatch(r'"/(?:\^|\\A)?((?:[\w @:=,-]|\\[^\w])+?)(?:\$|\\z)?/i?"', token)
    return '"' + found[1].replace("\\", "") + '"' if found else token
