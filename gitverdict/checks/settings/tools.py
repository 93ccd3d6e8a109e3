"""The table of tools, gathered from every language's folder. `common-tools.toml` describes it."""

import os
from functools import cache
from typing import Any

from gitverdict.checks.languages import FOLDER, names, read_table


@cache
def _tables() -> list[dict[str, Any]]:
    present = [name for name in names() if os.path.exists(os.path.join(FOLDER, name, "tools.toml"))]
    return [*(read_table(name, "tools.toml") for name in present), read_table("common-tools.toml")]


@cache
def rows(part: str) -> list[Any]:
    return [row for table in _tables() for row in table.get(part, ())]


@cache
def command_pattern(kind: str) -> str:
    return "|".join(pattern for table in _tables() for pattern in table["commands"].get(kind, ()))
