"""How the engine stands, for `engine status` and `doctor`. Nothing here downloads or calls a cloud."""

import os
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.local.encoders.store import locate
from gitverdict.local.engine.client import ask_daemon
from gitverdict.local.engine.control import is_running
from gitverdict.local.engine.core import DecisionEngine
from gitverdict.local.engine.setup import model_table, needed_models
from gitverdict.local.evaluate.calibration import saved_fits
from gitverdict.local.settings import EngineSettings, cloud_key, key_variable
from gitverdict.settings.table import CLOUD_PROVIDERS
from gitverdict.system.extras import is_installed, require_extra


def status(settings: EngineSettings) -> dict[str, Any]:
    daemon = ask_daemon("status")
    return {
        "running": daemon is not None,
        "daemon": daemon,
        "settings": settings._asdict(),
        "models": model_table(settings),
        "runtime_installed": is_installed("onnxruntime"),
        "keys": {provider: bool(os.environ.get(key_variable(provider))) for provider in CLOUD_PROVIDERS},
        "calibrated": sorted(saved_fits()),
    }


def problems() -> list[VerdictError]:
    """A model that is simply not fetched yet is none, nor is a missing onnxruntime: the gate needs neither."""
    found = {}
    for check in (_check_provider, saved_fits, _check_daemon):
        try:
            check()
        except VerdictError as error:
            found[error.cause] = error
    return list(found.values())


def _check_provider() -> None:
    engine = DecisionEngine()
    settings = engine.settings
    if settings.provider in CLOUD_PROVIDERS:
        cloud_key(settings.provider)
        if settings.provider == "typesafe":
            require_extra("typesafe")
    elif is_installed("onnxruntime") and (
        settings.folder or not settings.download or all(map(locate, needed_models(settings)))
    ):
        engine.start()


def _check_daemon() -> None:
    if is_running() and not ask_daemon("status") and is_running():
        raise VerdictError("the engine's daemon is running but does not answer", "git verdict engine start")
