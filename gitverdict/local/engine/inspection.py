"""How an engine stands, and what it would need. Nothing here calls a cloud."""

import os
import statistics
from collections.abc import Callable
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.local.answers import Evaluation
from gitverdict.local.encoders.store import Spec, locate, require_runtime
from gitverdict.local.engine.client import ask_daemon
from gitverdict.local.engine.control import is_running
from gitverdict.local.engine.setup import model_table, needed_models, self_test
from gitverdict.local.evaluate.calibration import saved_fits
from gitverdict.local.settings import EngineSettings, cloud_key, key_variable
from gitverdict.settings.table import CLOUD_PROVIDERS
from gitverdict.system.extras import is_installed, require_extra

# A check says what it found, or raises VerdictError.
Checks = dict[str, Callable[[], str]]

_TIMED_RUNS = 7
# An accelerator must beat the CPU by more than the noise of so few runs.
_WORTH_CHANGING = 0.9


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


def _absent_models(settings: EngineSettings) -> list[Spec]:
    return [] if settings.folder else [spec for spec in needed_models(settings) if not locate(spec)]


def check_provider(settings: EngineSettings, start: Callable[[], None]) -> str:
    """A model that is simply not fetched yet is no fault, and is not fetched here."""
    if settings.provider in CLOUD_PROVIDERS:
        cloud_key(settings.provider)
        if settings.provider == "typesafe":
            require_extra("typesafe")
        return f"{key_variable(settings.provider)} is set; {settings.provider} was not called"
    require_runtime()
    if settings.download and (absent := _absent_models(settings)):
        return f"the first question downloads {', '.join(spec.name for spec in absent)}"
    start()
    return f"{settings.provider} loads its model and answers"


def _check_daemon() -> str:
    if daemon := is_running() and ask_daemon("status"):
        return f"answers (pid {daemon['pid']})"
    if is_running():
        raise VerdictError("the engine's daemon is running but does not answer", "git verdict engine start")
    return "not running, so each command loads the models itself"


OTHER_CHECKS: Checks = {"calibration": lambda: ", ".join(sorted(saved_fits())) or "as shipped", "daemon": _check_daemon}


def diagnose(checks: Checks) -> dict[str, Any]:
    rows, problems = [], []
    for name, check in checks.items():
        try:
            rows.append({"name": name, "ok": True, "detail": check()})
        except VerdictError as error:
            rows.append({"name": name, "ok": False, "detail": error.cause, "next": error.next_step})
            problems += [error.to_json()] * (error.to_json() not in problems)
    return {"healthy": not problems, "problems": problems, "checks": rows}


def plan(settings: EngineSettings) -> dict[str, Any]:
    absent = _absent_models(settings)
    return {
        "provider": settings.provider,
        "model": settings.model,
        "device": settings.device,
        "remote": settings.provider in CLOUD_PROVIDERS,
        "downloads": [spec.repository for spec in absent],
        "download_bytes": sum(size for spec in absent for size, _ in spec.pin.files.values()),
    }


def probe(evaluate_on: Callable[[str], Callable[[Any, Any], Evaluation]]) -> dict[str, Any]:
    """Time a decision on each device that onnxruntime was built for, one device at a time."""
    require_runtime()
    from gitverdict.local.encoders.runtime import devices

    measured: list[dict[str, Any]] = []
    for device in reversed(devices()):
        try:
            evaluate = evaluate_on(device)
            _loading, *runs = (self_test(evaluate) for _ in range(1 + _TIMED_RUNS))
        except VerdictError as error:
            if device == "cpu":
                raise
            measured.append({"id": device, "ok": False, "median_ms": None, "error": error.cause})
            continue
        right, median = all(run["passed"] for run in runs), statistics.median(run["milliseconds"] for run in runs)
        measured.append({"id": device, "ok": right, "median_ms": median, "error": None if right else "a wrong answer"})
    cpu, *others = measured
    faster = [row for row in others if row["ok"] and row["median_ms"] < cpu["median_ms"] * _WORTH_CHANGING]
    best = min(faster, key=lambda row: row["median_ms"], default=cpu)
    why = "it is clearly the quickest" if faster else "no other device that works here is clearly quicker"
    return {"measured": measured, "recommended": best["id"], "why": why}
