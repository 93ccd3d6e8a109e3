"""Adding and removing one table of a TOML file, leaving every other line as it is."""

import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import Table, Whitespace

_TRAILING_COMMENTS = re.compile(r"(?:^[ \t]*(?:#.*)?\r?(?:\n|\Z))*\Z", re.MULTILINE)


def table(text: str, parent: str, name: str) -> Any:
    """The value of `parent.name`, or None. Raises ValueError for text that is not TOML."""
    tables = tomllib.loads(text).get(parent, {})
    if not isinstance(tables, dict):
        raise ValueError(f"{parent} is not a table")
    return tables.get(name)


def with_table(text: str, parent: str, name: str, values: Mapping[str, object] | None) -> str:
    """The text with `[parent.name]` holding just these values; with None, without it."""
    edited = text if table(text, parent, name) is None else _without(text, parent, name)
    if values is not None:
        # At the end, where it parts no comment from the table that the comment is about.
        gap = "" if not edited else "\n" if edited.endswith("\n") else "\n\n"
        added = gap + tomlkit.dumps({parent: {name: values}})
        edited += added.replace("\n", "\r\n") if "\r\n" in text else added
    try:
        if table(edited, parent, name) == values and _rest(edited, parent, name) == _rest(text, parent, name):
            return edited
    except ValueError:
        pass
    raise ValueError(f"{parent} is not written as [{parent}.NAME] tables, the only form that gitverdict can edit")


def _without(text: str, parent: str, name: str) -> str:
    """tomlkit's `del` would also take the comments at the table's end, which are about whatever comes next."""
    document = tomlkit.parse(text)
    for key, tables in document.body:
        body = tables.value.body if key and key.key == parent and isinstance(tables, Table) else []
        for place, (inner, ours) in enumerate(body):
            if inner and inner.key == name and isinstance(ours, Table):
                ending = _TRAILING_COMMENTS.search(ours.as_string())
                body[place] = (None, Whitespace("\0\n" + (ending[0] if ending else "")))
    # NUL, which TOML never holds, marks the place, so that the blank line above the table goes with it.
    return re.sub(r"(?:(?<=\n)\r?\n)?\0\n", "", document.as_string())


def _rest(text: str, parent: str, name: str) -> str:
    document = tomllib.loads(text)
    document.setdefault(parent, {}).pop(name, None)
    return json.dumps(document, sort_keys=True, default=str)
