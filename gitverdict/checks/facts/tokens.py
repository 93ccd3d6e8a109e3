"""Code as a row of words and signs. A string is one token, in double quotes however it was written."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence

Tokens = Sequence[str]

OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")
CONSTANTS = frozenset({"true", "false", "null"})
_KEYWORDS = CONSTANTS | frozenset(
    {"if", "else", "for", "in", "is", "as", "return", "new", "let", "var", "val", "const", "await", "async", "try"}
    | {"self", "this", "def", "func", "fun", "function", "lambda", "do", "end", "with", "mut", "final", "auto"}
    | {"void", "public", "private", "static", "class", "pass", "unless", "while", "case", "when", "_", "t"}
)


def is_word(token: str) -> bool:
    return token[0].isalpha() or token[0] == "_"


def is_name(token: str) -> bool:
    return is_word(token) and token not in _KEYWORDS


def is_string(token: str) -> bool:
    return token[0] == '"'


def is_literal(token: str) -> bool:
    return token[0] == '"' or token[0].isdigit()


def is_constant(tokens: Tokens) -> bool:
    return bool(tokens) and all(token in CONSTANTS or not is_word(token) for token in tokens)


def names(tokens: Iterable[str]) -> set[str]:
    return set(filter(is_name, tokens))


def literals(tokens: Iterable[str]) -> set[str]:
    return set(filter(is_literal, tokens))


def content(tokens: Iterable[str]) -> set[str]:
    return {token for token in tokens if is_name(token) or is_literal(token)}


def calls(tokens: Tokens) -> set[str]:
    """The names that are called, or reached through a dot."""
    neighbours = zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False)
    return {token for before, token, after in neighbours if (after == "(" or before == ".") and is_name(token)}


def spell(tokens: Iterable[str], strings: bool = True) -> str:
    """With a space only between two words. Without `strings`, each string is empty."""
    parts, after_word = [], False
    for token in tokens:
        word = token[0].isalnum() or token[0] == "_"
        parts.append(" " + token if word and after_word else token if strings or token[0] != '"' else '""')
        after_word = word
    return "".join(parts)


def outermost(tokens: Tokens) -> Iterator[tuple[int, str]]:
    """The tokens that no bracket encloses, with their places."""
    depth = 0
    for at, token in enumerate(tokens):
        depth -= token in CLOSERS
        if depth <= 0:
            yield at, token
        depth += token in OPENERS


def closing(tokens: Tokens, opening: int) -> int:
    depth = 0
    for at in range(opening, len(tokens)):
        depth += (tokens[at] in OPENERS) - (tokens[at] in CLOSERS)
        if not depth:
            return at
    return len(tokens)


def split(tokens: Tokens, signs: Container[str] = (",",)) -> list[Tokens]:
    cuts = [at for at, token in outermost(tokens) if token in signs]
    parts = (tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True))
    return [part for part in parts if part]


def bare(tokens: Tokens) -> Tokens:
    """Without the brackets around it, and without waiting for it."""
    while tokens and (tokens[0] in ("await", "try") or (tokens[0] == "(" and closing(tokens, 0) == len(tokens) - 1)):
        tokens = tokens[1:-1] if tokens[0] == "(" else tokens[1:]
    return tokens


def number(token: str) -> float | None:
    try:
        return float(token.replace("_", "").rstrip("fFdDlLuUmMn"))
    except ValueError:
        return None


def words_of(name: str) -> list[str]:
    """`assertNotEqual`, `ASSERT_NOT_EQUAL` and "assert not equal" give the same."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def likeness(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)
