"""Adding and removing one table of a TOML file, leaving every other line as it is.

The table is found by its header, not by marker comments: Codex edits the file too, and puts tables between them.
"""

import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any

_HEADER = re.compile(r"^(?=[ \t]*\[\[?[^\[\]\n]+\]\]?[ \t]*(?:#.*)?\r?$)", re.MULTILINE)
_TRAILING_COMMENTS = re.compile(r"(?:^[ \t]*(?:#.*)?\r?(?:\n|\Z))*\Z", re.MULTILINE)


def table(text: str, parent: str, name: str) -> Any:
    """The value of `parent.name`, or None. Raises ValueError for text that is not TOML."""
    tables = tomllib.loads(text).get(parent, {})
    if not isinstance(tables, dict):
        raise ValueError(f"{parent} is not a table")
    return tables.get(name)


def with_table(text: str, parent: str, name: str, values: Mapping[str, object] | None) -> str:
    """The text with `[parent.name]` holding just these values; with None, without it."""
    header = re.compile(rf"""\s*\[\s*["']?{parent}["']?\s*\.\s*["']?{name}["']?\s*[.\]]""")
    edited = ""
    for section in _HEADER.split(text):
        if header.match(section):
            # Comments at its end are about whatever comes next.
            ending = _TRAILING_COMMENTS.search(section)
            edited = re.sub(r"(?<=\n)\r?\n\Z", "", edited) + (ending[0] if ending else "")
        else:
            edited += section
    if values is not None:
        newline = "\r\n" if "\r\n" in text else "\n"
        gap = "" if not edited else newline if edited.endswith("\n") else newline * 2
        lines = [f"[{parent}.{name}]", *(f"{_key(key)} = {_rendered(value)}" for key, value in values.items()), ""]
        edited += gap + newline.join(lines)
    try:
        exact = table(edited, parent, name) == values and _rest(edited, parent, name) == _rest(text, parent, name)
    except ValueError:
        exact = False
    if not exact:
        raise ValueError(f"{parent} is not written as [{parent}.NAME] tables, the only form that gitverdict can edit")
    return edited


def _rest(text: str, parent: str, name: str) -> str:
    document = tomllib.loads(text)
    document.setdefault(parent, {}).pop(name, None)
    return json.dumps(document, sort_keys=True, default=str)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _rendered(key)


def _rendered(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_rendered(inner)}" for key, inner in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
