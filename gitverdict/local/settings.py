"""The engine's settings: the `verdict-engine` section of git config."""

import math
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.git.config import parse_boolean
from gitverdict.git.repo import Repo

SECTION = "verdict-engine"
CLOUD_PROVIDERS = ("typesafe", "openrouter")
PROVIDERS = ("local", "laya", *CLOUD_PROVIDERS)
DEVICES = ("cpu", "cuda", "coreml", "auto")
LOCAL_MODELS = ("auto", "base", "multilingual")


class EngineSettings(NamedTuple):
    provider: str = "local"
    model: str = "auto"
    device: str = "cpu"
    threshold: float = 0.0  # abstain when the best option's probability is lower
    margin: float = 0.05  # or when it leads the next by less
    download: bool = True
    folder: str = ""  # models are read from here alone, when it is set
    idle: int = 1800  # seconds without a request, after which the daemon exits

    def changed(self, changes: Mapping[str, object]) -> "EngineSettings":
        """With values as a person types them, or as JSON has them. None leaves a setting as it is."""
        given = {name.lower(): _parse(name.lower(), value) for name, value in changes.items() if value is not None}
        # A model's name means nothing to another provider.
        if given.get("provider", self.provider) != self.provider:
            given.setdefault("model", "auto")
        settings = self._replace(**given)
        if settings.provider == "local":
            return settings._replace(model=_parse("model", settings.model, _one_of(LOCAL_MODELS)))
        return settings


_Rule = tuple[str, Callable[[str], Any]]  # what is allowed, and a reader that gives None for anything else


def _one_of(allowed: tuple[str, ...]) -> _Rule:
    return "one of " + ", ".join(allowed), lambda text: text.lower() if text.lower() in allowed else None


def _share(text: str) -> float | None:
    number = float(text)
    return number if math.isfinite(number) and 0 <= number <= 1 else None


_RULES: dict[str, _Rule] = {
    "provider": _one_of(PROVIDERS),
    "model": ("a model's name", lambda text: text if text and text.isprintable() else None),
    "device": _one_of(DEVICES),
    "threshold": ("a number from 0 to 1", _share),
    "margin": ("a number from 0 to 1", _share),
    "download": ("true or false", parse_boolean),
    "folder": (
        "a path",
        lambda text: text and os.path.abspath(os.path.expanduser(text)) if text.isprintable() else None,
    ),
    "idle": (
        "a whole number of seconds from 1 to 10000000",
        lambda text: int(text) if 0 < int(text) <= 10**7 else None,
    ),
}


def _rule(name: str) -> _Rule:
    if name not in _RULES:
        raise VerdictError(
            f"'{name}' is not an engine setting; they are {', '.join(_RULES)}", "git verdict engine config"
        )
    return _RULES[name]


def _parse(name: str, value: object, rule: _Rule | None = None) -> Any:
    allowed, read = rule or _rule(name)
    try:
        parsed = read(str(value).strip())
    except ValueError:
        parsed = None
    if parsed is None:
        raise VerdictError(
            f"the engine's {name} is '{value}', not {allowed}", f"git verdict engine config --unset {name}"
        )
    return parsed


def _stored() -> dict[str, object]:
    settings = Repo().settings
    return {name: settings.get(f"{SECTION}.{name}") for name in _RULES}


def read_settings() -> EngineSettings:
    return EngineSettings().changed(_stored())


def write_settings(changes: Mapping[str, object]) -> EngineSettings:
    """Save to the user's git config; None unsets. Nothing is written unless all the values are valid."""
    changes = {name.lower(): value for name, value in changes.items()}
    stored = _stored()
    if "provider" in changes and str(changes["provider"] or "local").lower() != (stored["provider"] or "local"):
        changes = {"model": None} | changes
    for name in changes:
        _rule(name)
    # Only what changes is checked, so that a bad stored value never stands in the way of its own repair.
    checked = EngineSettings().changed({"provider": stored["provider"] if "model" in changes else None} | changes)
    for name, value in changes.items():
        if value is None:
            Repo().attempt("config", "--global", "--unset-all", f"{SECTION}.{name}")
        else:
            text = str(getattr(checked, name))
            Repo().git(
                "config",
                "--global",
                "--replace-all",
                "--",
                f"{SECTION}.{name}",
                text.lower() if name == "download" else text,
            )
    return read_settings()


def key_variable(provider: str) -> str:
    return f"{provider.upper()}_API_KEY"


def cloud_key(provider: str) -> str:
    variable = key_variable(provider)
    key = os.environ.get(variable, "").strip()
    if not key or not key.isascii() or not key.isprintable() or " " in key:
        fault = "is not a key, which is one word" if key else "is not set"
        raise VerdictError(
            f"the engine's provider is {provider}, and {variable} {fault}", f"export {variable}=YOUR_KEY"
        )
    return key
