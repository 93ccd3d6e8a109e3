"""The models that an engine may use, each loaded once in a process."""

import threading
from typing import TypeVar, cast

from gitverdict.local.encoders.download import fetch
from gitverdict.local.encoders.encoder import Encoder
from gitverdict.local.encoders.language import is_english
from gitverdict.local.encoders.runtime import Model
from gitverdict.local.encoders.store import (
    BASE,
    MULTILINGUAL,
    Files,
    ModelUnavailable,
    Spec,
    fetched_files,
    locate,
    require_runtime,
)
from gitverdict.local.settings import EngineSettings

Kind = TypeVar("Kind", bound=Model)

_loaded: dict[tuple[Files, str], Model] = {}
_loading = threading.Lock()


class DownloadNeeded(Exception):
    """Raised in the daemon, which leaves downloads to the caller, where a person can see them."""


def loaded_models() -> list[str]:
    return sorted({model.spec.name for model in list(_loaded.values())})


def unload() -> None:
    _loaded.clear()


class LoadedModels:
    def __init__(self, settings: EngineSettings, *, in_daemon: bool = False) -> None:
        self.settings = settings
        self._in_daemon = in_daemon
        self._models: dict[str, Model] = {}

    def get(self, spec: Spec, kind: type[Kind]) -> Kind:
        """Raises ModelUnavailable."""
        if spec.role not in self._models:
            require_runtime()
            with _loading:
                key = (self._files(spec), self.settings.device)
                if key not in _loaded:
                    _loaded[key] = kind(spec, *key)
                self._models[spec.role] = _loaded[key]
        return cast(Kind, self._models[spec.role])

    def _files(self, spec: Spec) -> Files:
        if self.settings.provider == "local" and self.settings.model == "base" and spec is not BASE:
            raise ModelUnavailable(
                f"{spec.name} is not used while the engine's model is base", "git verdict engine config model auto"
            )
        if files := locate(spec, self.settings.folder):
            return files
        if self.settings.folder:
            copying = f"copy {fetched_files(spec).folder} to {self.settings.folder}/{spec.role}"
            raise ModelUnavailable(
                f"{spec.name} is not in {self.settings.folder}",
                f"where no folder is set, run git verdict engine init {spec.role}; then {copying}",
            )
        if not self.settings.download:
            raise ModelUnavailable(f"{spec.name} is not on disk", f"git verdict engine init {spec.role}")
        if self._in_daemon:
            raise DownloadNeeded
        return fetch(spec)

    def reads_english(self, *texts: str) -> bool:
        """Whether the English models can be trusted with all of these."""
        vocabulary = self.get(BASE, Encoder).tokenizer
        return all(is_english(text, vocabulary) for text in texts)

    def encoder_for(self, *texts: str) -> Encoder:
        """The smallest that can read them."""
        english = self.settings.model != "multilingual" and self.reads_english(*texts)
        return self.get(BASE if english else MULTILINGUAL, Encoder)
