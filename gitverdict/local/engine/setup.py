"""Getting an engine ready, and seeing that it works."""

import os
import platform
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.local.answers import Evaluation
from gitverdict.local.encoders.download import fetch
from gitverdict.local.encoders.store import (
    BASE,
    BUNDLES,
    LAYA,
    MULTILINGUAL,
    READER,
    SPECS,
    ZEROSHOT,
    Spec,
    locate,
    require_runtime,
)
from gitverdict.local.settings import EngineSettings
from gitverdict.settings.table import CLOUD_PROVIDERS
from gitverdict.system.sockets import memory_bytes

SAMPLE_STATE = "I was charged twice for one order. Please send the money back."
SAMPLE_QUESTIONS = {
    "team": {
        "type": "choice",
        "instructions": "Which team should handle this?",
        "criteria": {
            "sales": "new plans and upgrades",
            "billing": "charges, invoices and refunds",
            "support": "bugs and trouble logging in",
        },
    }
}


def needed_models(settings: EngineSettings) -> list[Spec]:
    """What the provider cannot do without."""
    if settings.provider == "local":
        return {"multilingual": [MULTILINGUAL], "accurate": [BASE, ZEROSHOT, READER]}.get(settings.model, [BASE])
    return [LAYA] if settings.provider == "laya" else []


def download(settings: EngineSettings, specs: Sequence[Spec]) -> None:
    for spec in specs:
        require_runtime()
        if not settings.folder and not locate(spec):
            fetch(spec, retry=True)


def release_models() -> None:
    from gitverdict.local.encoders.loaded import unload
    from gitverdict.local.evaluate.choice import forget_phrases
    from gitverdict.local.ranking.meaning import is_content
    from gitverdict.local.skills.shortlist import forget_indexes

    for forget in (unload, forget_phrases, is_content.cache_clear, forget_indexes):
        forget()


def model_table(settings: EngineSettings) -> dict[str, dict[str, str | None]]:
    """By role: the repository, and the file where it is on disk."""
    found = {spec: locate(spec, settings.folder) for spec in SPECS.values()}
    return {
        spec.role: {"repository": spec.repository, "path": files and str(files.graph)} for spec, files in found.items()
    }


def self_test(evaluate: Callable[[Any, Any], Evaluation]) -> dict[str, Any]:
    """Ask one question whose answer is known."""
    started = time.perf_counter()
    answer = evaluate(SAMPLE_STATE, SAMPLE_QUESTIONS)
    taken = round((time.perf_counter() - started) * 1000, 1)
    return {"passed": answer["decisions"]["team"]["choice"] == "billing", "milliseconds": taken, **answer}


def _named_models(names: Sequence[str]) -> list[Spec]:
    if not isinstance(names, list | tuple) or not all(name in (*BUNDLES,) for name in names):
        raise VerdictError(f"{names!r} is not a list of these: {', '.join(BUNDLES)}", "git verdict engine init all")
    return [spec for name in names for spec in BUNDLES[name]]


def initialize(
    settings: EngineSettings, models: Sequence[str], evaluate: Callable[[Any, Any], Evaluation]
) -> dict[str, Any]:
    from gitverdict.local.encoders.encoder import Encoder, Entailment, Reader
    from gitverdict.local.encoders.loaded import LoadedModels
    from gitverdict.local.encoders.runtime import devices
    from gitverdict.local.evaluate.laya import Laya

    specs = list(dict.fromkeys([*(needed_models(settings) or [BASE]), *_named_models(models)]))
    download(settings, specs)
    kinds = {BASE: Encoder, MULTILINGUAL: Encoder, READER: Reader, LAYA: Laya}
    for spec in specs:
        LoadedModels(settings._replace(model="auto")).get(spec, kinds.get(spec, Entailment))
    # A cloud is never called just to be timed.
    runs = [] if settings.provider in CLOUD_PROVIDERS else [self_test(evaluate) for _ in range(4)][1:]
    return {
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "cores": os.cpu_count(),
            "memory_gib": round(memory_bytes() / 2**30, 1),
            "devices": devices(),
        },
        "provider": settings.provider,
        "device": devices()[0] if settings.device == "auto" else settings.device,
        "models": model_table(settings),
        "decision_milliseconds": statistics.median(run["milliseconds"] for run in runs) if runs else None,
    }
