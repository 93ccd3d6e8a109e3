"""Which model a name means on each backend."""

from typing import NamedTuple


class Sizes(NamedTuple):
    """None leaves the choice to the program."""

    large: str | None = None
    usual: str | None = None
    small: str | None = None


_CLAUDE = Sizes("claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5")
_GPT = Sizes("gpt-6.3-astra", "gpt-6.2-sol", "gpt-6-luna")
_GEMINI = Sizes("gemini-pro-latest", "gemini-flash-latest", "gemini-3.5-flash-lite")
SIZES = {
    "anthropic": _CLAUDE,
    "openai": _GPT,
    "google": _GEMINI,
    "claude-code": Sizes(small="haiku"),
    "codex": Sizes(_GPT.large, None, _GPT.small),
    "gemini-cli": Sizes("pro", "pro", "flash"),
}
_ALIASES = {"fable": "large", "opus": "large", "sonnet": "usual", "haiku": "small"}
# These know Claude's aliases themselves, or are given every name as it was typed.
_AS_TYPED = ("claude-code", "pi", "command")


def resolve(backend: str, name: str | None, sizes: Sizes) -> str | None:
    """A policy is shared between machines, so on other makers' backends Claude's aliases name a size."""
    alias = (name or "").lower()
    if alias not in _ALIASES or backend in _AS_TYPED:
        return name
    if backend == "anthropic":
        sizes = _CLAUDE._replace(large="claude-fable-5-2") if alias == "fable" else _CLAUDE
    model: str | None = getattr(sizes, _ALIASES[alias])
    return model
