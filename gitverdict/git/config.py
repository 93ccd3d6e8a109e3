"""The one way to read a setting: git config's own listing."""

import os

from gitverdict.errors import VerdictError

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def parse_listing(listing: bytes) -> list[tuple[str, str | None]]:
    """The output of `git config -z --list`. A key written without `=` has the value None."""
    entries = (entry.partition("\n") for entry in os.fsdecode(listing).split("\0")[:-1])
    return [(key, value if has_value else None) for key, has_value, value in entries]


def parse_boolean(value: str | None) -> bool | None:
    """Git's booleans, or None for anything else."""
    return True if value is None else _BOOLEANS.get(value.lower() or "false")


class GitConfig:
    """Keys have two parts, such as `core.hooksPath`, in any letter case."""

    def __init__(self, listing: bytes) -> None:
        self._values: dict[str, list[str]] = {}
        for key, value in parse_listing(listing):
            self._values.setdefault(key.lower(), []).append("true" if value is None else value)

    def get_all(self, key: str) -> list[str]:
        return self._values.get(key.lower(), [])

    def has_section(self, section: str) -> bool:
        return any(key.startswith(f"{section}.") for key in self._values)

    def get(self, key: str) -> str | None:
        """The value that wins; an empty one counts as unset."""
        return (self.get_all(key) or [""])[-1] or None

    def boolean(self, key: str, default: bool = False) -> bool:
        value = self.get(key)
        parsed = default if value is None else parse_boolean(value)
        if parsed is None:
            raise VerdictError(f"{key} is '{value}', not true or false", f"git config {key} true")
        return parsed
