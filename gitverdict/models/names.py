"""Which model a name means on each backend."""

from typing import NamedTuple


class Sizes(NamedTuple):
    """None leaves the choice to the program."""

    large: str | None = None
    medium: str | None = None
    small: str | None = None


_CLAUDE = Sizes("claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5")
_GPT = Sizes("gpt-6.3-astra", "gpt-6.2-sol", "gpt-6-luna")
SIZES = {
    "anthropic": _CLAUDE,
    "openai": _GPT,
    "google": Sizes("gemini-pro-latest", "gemini-flash-latest", "gemini-3.5-flash-lite"),
    "claude-code": Sizes(small="haiku"),
    "codex": _GPT._replace(medium=None),
    "gemini-cli": Sizes("pro", "pro", "flash"),
}
_ALIASES = {"fable": 0, "opus": 0, "sonnet": 1, "haiku": 2}
# These know Claude's aliases themselves, or are given every name as it was typed.
_AS_TYPED = ("claude-code", "pi", "command")
# These reach servers of any kind, where the model that the user names may be the only one.
_ANY_SERVER = ("openai", "codex", "pi", "command")


class ModelNames:
    """A policy is shared between machines, so on other makers' backends Claude's aliases name a size."""

    def __init__(self, backend: str, usual: str | None, small: str | None) -> None:
        """`usual` and `small` are the user's settings."""
        self._backend = backend
        self._sizes = SIZES.get(backend, Sizes())
        self.usual = self.resolve(usual) if usual else self._sizes.medium
        if backend in _ANY_SERVER and self.usual not in self._sizes:
            self._sizes = Sizes(self.usual, self.usual, self.usual)
        self.small = self.resolve(small) if small else self._sizes.small

    def resolve(self, name: str) -> str | None:
        alias = name.lower()
        if alias not in _ALIASES or self._backend in _AS_TYPED:
            return name
        return "claude-fable-5-2" if (self._backend, alias) == ("anthropic", "fable") else self._sizes[_ALIASES[alias]]
