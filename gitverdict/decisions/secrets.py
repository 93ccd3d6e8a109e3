"""Keeping secrets out of decisions: what a person gives is refused, and what a model answers is masked."""

from collections.abc import Callable, Mapping
from typing import Any

from gitverdict.secrets import refuse_secrets


def refuse_secrets_in(what: str, value: object) -> None:
    """Every text in `value`, however nested. Call it first: other errors quote what they were given."""
    if isinstance(value, str):
        refuse_secrets(what, value)
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            # A password has no form of its own, and is known by its name.
            refuse_secrets_in(what, f"{name}: {inner}" if isinstance(inner, str) else [name, inner])
    elif isinstance(value, list | tuple):
        for inner in value:
            refuse_secrets_in(what, inner)


def with_texts(change: Callable[[str], str], value: Any) -> Any:
    """A document with each of its texts changed."""
    if isinstance(value, dict):
        return {name: with_texts(change, inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [with_texts(change, inner) for inner in value]
    return change(value) if isinstance(value, str) else value
