"""What every lock file comes to."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple


class Package(NamedTuple):
    name: str
    version: str
    source: str  # where it is fetched from; empty for the tool's default registry
    checksums: frozenset[str]
    script: str  # how it runs code when it is installed, if the file says so
    details: str  # all else that may bear on an install, to be searched for hosts


class Lock(NamedTuple):
    packages: list[Package]
    rest: list[str]  # whatever belongs to no package, a line for each fact


def checksums_in(fields: Iterable[str]) -> frozenset[str]:
    """One field may hold several, and an installer is content with any of them."""
    return frozenset(word for field in fields for word in re.findall(r"[^\s\"']+", field))


def flattened(value: Any, place: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from flattened(inner, f"{place}.{key}" if place else str(key))
    elif isinstance(value, list):
        for inner in value:
            is_row = isinstance(inner, Mapping)  # its fields make sense only together
            yield from [f"{place}: {json.dumps(inner, default=str)}"] if is_row else flattened(inner, place)
    else:
        yield f"{place}: {value}"
