"""The engine that git config describes, checked even when its settings cannot be read."""

from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.local.engine.core import DecisionEngine
from gitverdict.local.engine.inspection import OTHER_CHECKS, check_provider, diagnose
from gitverdict.settings.table import CLOUD_PROVIDERS
from gitverdict.system.extras import is_installed


def doctor(*, needs_models: bool = True) -> dict[str, Any]:
    def provider() -> str:
        engine = DecisionEngine()
        if needs_models or engine.settings.provider in CLOUD_PROVIDERS or is_installed("onnxruntime"):
            return check_provider(engine.settings, engine.start)
        return "not needed"

    return diagnose({"provider": provider, **OTHER_CHECKS})


def problems() -> list[VerdictError]:
    """For the gate's own doctor, to which a missing onnxruntime is none."""
    return [VerdictError(found["message"], found["next"]) for found in doctor(needs_models=False)["problems"]]
