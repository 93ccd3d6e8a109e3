"""A language is a folder of data. `common.toml` describes its files, and holds what all languages share."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

FOLDER = os.path.dirname(__file__)
_NEVER = r"(?!)"


@cache
def read_table(*place: str) -> dict[str, Any]:
    import tomllib

    with open(os.path.join(FOLDER, *place), "rb") as file:
        return tomllib.load(file)


@cache
def _index() -> list[list[str]]:
    """Each line of each `files.txt`, after its folder's name. Only the languages of a change are read further."""
    rows = []
    for name in sorted(os.listdir(FOLDER)):
        if os.path.isfile(path := os.path.join(FOLDER, name, "files.txt")):
            with open(path, encoding="utf-8") as file:
                rows += [[name, *line.split()] for line in file if line.strip()]
    return rows


def names() -> list[str]:
    return list(dict.fromkeys(row[0] for row in _index()))


def listed(kind: str) -> Iterator[str]:
    """The patterns of every language's `settings` or `pipeline` files."""
    return (pattern for _, label, *patterns in _index() if label == kind for pattern in patterns)


class Language:
    def __init__(self, name: str, grammar: str) -> None:
        self.name = name
        self.grammar = grammar
        self._compiled: dict[str, re.Pattern[str]] = {}

    @cached_property
    def _tables(self) -> list[dict[str, Any]]:
        tables = [read_table(self.name, "language.toml")]
        while like := tables[0].get("like"):
            tables.insert(0, read_table(like, "language.toml"))
        return [read_table("common.toml"), *tables]

    @cached_property
    def kinds(self) -> dict[str, str]:
        """What each type of the grammar's nodes is to the engine."""
        return {
            node: kind for table in self._tables for kind, nodes in table["nodes"].items() for node in nodes.split()
        }

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {word: same for table in self._tables for word, same in table.get("spellings", {}).items()}

    @cached_property
    def matchers(self) -> dict[str, str]:
        """The relation that a word in an assertion's name stands for."""
        rows = (row for table in self._tables for row in table.get("matchers", {}).items())
        return {word: relation for relation, words in rows for word in words.split()}

    def sources(self, name: str) -> list[str]:
        return [*self._tables[0]["patterns"][name], *(p for t in self._tables[1:] for p in t["patterns"].get(name, ()))]

    def pattern(self, name: str) -> re.Pattern[str]:
        if name not in self._compiled:
            self._compiled[name] = re.compile("|".join(f"(?:{each})" for each in self.sources(name)) or _NEVER)
        return self._compiled[name]

    def finds(self, name: str, text: str) -> bool:
        return self.pattern(name).search(text) is not None


@cache
def by_suffix() -> dict[str, Language]:
    sources = (row for row in _index() if row[1] == "source")
    return {end: found for name, _, grammar, *ends in sources for found in [Language(name, grammar)] for end in ends}


def language_of(path: str) -> Language | None:
    return by_suffix().get(path[path.rfind(".") :].lower())
