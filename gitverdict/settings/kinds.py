"""The kinds of setting: what each allows, and how it is read."""

import os

from gitverdict.errors import VerdictError
from gitverdict.git.config import GitConfig, parse_boolean


class GitSetting:
    allowed: str  # completes "KEY is 'VALUE', not ..."

    def __init__(self, key: str, meaning: str, default: object = None, allowed: str = "") -> None:
        self.key = key
        self.meaning = meaning
        self.default = default
        self.allowed = allowed or self.allowed

    def parse(self, text: str) -> object:
        """None for a value that is not allowed."""
        return text if text and text.isprintable() else None

    def error(self, text: str, example: object) -> VerdictError:
        return VerdictError(f"{self.key} is '{text}', not {self.allowed}", f"git config {self.key} {example}")


class Text(GitSetting):
    allowed = "text"

    def read(self, config: GitConfig) -> str | None:
        return config.get(self.key)


class Repeated(GitSetting):
    allowed = "text; the key repeats"

    def read(self, config: GitConfig) -> list[str]:
        return [value for value in config.get_all(self.key) if value]


class Flag(GitSetting):
    allowed = "true or false"

    def parse(self, text: str) -> bool | None:
        return parse_boolean(text)

    def read(self, config: GitConfig) -> bool:
        return config.boolean(self.key, bool(self.default))


class Count(GitSetting):
    allowed = "a whole number above 0"

    def parse(self, text: str) -> int | None:
        return int(text) if text.isdecimal() and int(text) > 0 else None

    def read(self, config: GitConfig) -> int:
        text = config.get(self.key) or str(self.default)
        if (value := self.parse(text)) is None:
            raise self.error(text, self.default)
        return value


class Choice(GitSetting):
    def __init__(self, key: str, meaning: str, default: str | None, choices: tuple[str, ...]) -> None:
        allowed = " or ".join(choices) if len(choices) == 2 else "one of " + ", ".join(choices)
        super().__init__(key, meaning, default, allowed)
        self.choices = choices

    def parse(self, text: str) -> str | None:
        return text.lower() if text.lower() in self.choices else None

    def read(self, config: GitConfig, usual: str) -> str:
        text = (config.get(self.key) or usual).lower()
        if text not in self.choices:
            raise self.error(text, usual)
        return text


class Share(GitSetting):
    allowed = "a number from 0 to 1"

    def parse(self, text: str) -> float | None:
        try:
            return float(text) if 0 <= float(text) <= 1 else None
        except ValueError:
            return None


class Seconds(GitSetting):
    allowed = "a whole number of seconds from 1 to 10000000"

    def parse(self, text: str) -> int | None:
        try:
            return int(text) if 0 < int(text) <= 10**7 else None
        except ValueError:
            return None


class Folder(GitSetting):
    allowed = "a path"

    def parse(self, text: str) -> str | None:
        return text and os.path.abspath(os.path.expanduser(text)) if text.isprintable() else None


def as_text(value: object) -> str:
    """As git config spells it."""
    return str(value).lower() if isinstance(value, bool) else str(value)
