"""The engine's settings: the `verdict-engine` section of git config."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.settings.kinds import GitSetting, as_text
from gitverdict.settings.table import LOCAL_MODEL, section

SECTION = "verdict-engine"
_DECLARED = section(SECTION)
_DECISORS_NAMES = {"confidence_threshold": "threshold"}


def setting_name(given: str) -> str:
    return _DECISORS_NAMES.get(given.lower(), given.lower())


class EngineSettings(NamedTuple):
    provider: str
    model: str
    device: str
    threshold: float
    margin: float
    download: bool
    folder: str
    idle: int

    def changed(self, changes: Mapping[str, object]) -> "EngineSettings":
        """With values as a person types them, or as JSON has them. None leaves a setting as it is."""
        named = {setting_name(name): value for name, value in changes.items()}
        given = {name: _parse(name, value) for name, value in named.items() if value is not None}
        # A model's name means nothing to another provider.
        if given.get("provider", self.provider) != self.provider:
            given.setdefault("model", _DEFAULTS.model)
        settings = self._replace(**given)
        if settings.provider == "local":
            return settings._replace(model=_parse("model", settings.model, LOCAL_MODEL))
        return settings


_DEFAULTS = EngineSettings._make(_DECLARED[name].default for name in EngineSettings._fields)


def _declared(name: str) -> GitSetting:
    if name not in _DECLARED:
        raise VerdictError(
            f"'{name}' is not an engine setting; they are {', '.join(_DECLARED)}", "git verdict engine config"
        )
    return _DECLARED[name]


def _parse(name: str, value: object, setting: GitSetting | None = None) -> Any:
    setting = setting or _declared(name)
    if (parsed := setting.parse(str(value).strip())) is None:
        raise VerdictError(
            f"the engine's {name} is '{value}', not {setting.allowed}", f"git verdict engine config --unset {name}"
        )
    return parsed


def _stored() -> dict[str, object]:
    config = Repo().settings
    return {name: config.get(setting.key) for name, setting in _DECLARED.items()}


def read_settings() -> EngineSettings:
    return _DEFAULTS.changed(_stored())


def write_settings(changes: Mapping[str, object]) -> EngineSettings:
    """Save to the user's git config; None unsets. Nothing is written unless all the values are valid."""
    changes = {setting_name(name): value for name, value in changes.items()}
    stored, usual = _stored(), _DEFAULTS.provider
    if "provider" in changes and str(changes["provider"] or usual).lower() != (stored["provider"] or usual):
        changes = {"model": None} | changes
    keys = {name: _declared(name).key for name in changes}
    # Only what changes is checked, so that a bad stored value never stands in the way of its own repair.
    checked = _DEFAULTS.changed({"provider": stored["provider"] if "model" in changes else None} | changes)
    for name, key in keys.items():
        if changes[name] is None:
            Repo().attempt("config", "--global", "--unset-all", key)
        else:
            Repo().git("config", "--global", "--replace-all", "--", key, as_text(getattr(checked, name)))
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
