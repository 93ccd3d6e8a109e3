"""The tools of the bridge's `referee`: our judgments, with the params and the keys that Decisors' clients know."""

from collections.abc import Callable
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.local.answers import CatalogSource, Options, Route
from gitverdict.local.engine.shared import shared_engine, skills
from gitverdict.settings.table import CLOUD_PROVIDERS
from gitverdict.triage import triage
from gitverdict.triage.subagent import subagent

Answer = dict[str, Any]

# Programs compare these words, so they stay in Decisors' Portuguese.
_UNSURE = "incerto"
_COMMAND_VERDICTS = {
    "success": "ok",
    "differences": "ok",
    "no_results": "vazio",
    "command_not_found": "quirk",
    "unknown": _UNSURE,
}
_SUBAGENT_VERDICTS = {"answered": "resposta", "empty": "vazio", "infrastructure": "infra"}


def _command(command: str = "", exit_code: int | None = None, stdout: str = "", stderr: str = "") -> Answer:
    found = triage(command, exit_code, stdout, stderr)
    verdict = "truncado" if found["truncated"] else _COMMAND_VERDICTS.get(found["label"], "falhou")
    verdict = "risco" if found["destructive"] else verdict
    say = "; ".join(["the command is destructive"] * found["destructive"] + [found["label"], *found["evidence"][:1]])
    return {**found, "verdict": verdict, "say": say, "needs_model": verdict == _UNSURE}


def _subagent(status: str = "", output: str = "", error: str = "") -> Answer:
    found = subagent(status, output, error)
    verdict = _SUBAGENT_VERDICTS.get(found["label"], _UNSURE)
    return {**found, "verdict": verdict, "say": found["reason"], "needs_model": verdict == _UNSURE}


def _skill(task: str, catalog: CatalogSource = None) -> Answer:
    found = skills(task, catalog)
    best = next((skill["name"] for skill in found["shortlist"]), None)
    say = f"the closest skill is {best}" if best else "no skill fits"
    return {**found, "recommended": best, "choice": best, "say": say, "needs_model": False}


def _routed(found: Route) -> Answer:
    mode = "local_loop" if found["mode"] == "tournament" else found["mode"]
    say = f"the choice is {found['choice']}" if found.get("choice") else [found["reason"], *found.get("notes", ())][-1]
    return {**found, "mode": mode, "say": say} | ({"scores": found["distribution"]} if "distribution" in found else {})


def _provider_here() -> str:
    provider = shared_engine().settings.provider
    return "local" if provider in CLOUD_PROVIDERS else provider


def _where(options: Options, cloud_allowed: bool | None = None) -> Answer:
    """A request may decline a cloud. It cannot agree to one."""
    engine = shared_engine().varied(provider=_provider_here() if cloud_allowed is False else None)
    return _routed(engine.where(options=options))


def _choose(provider: str, options: Options, instructions: str, state: Any) -> Answer:
    if not state and not instructions:
        raise VerdictError("there is nothing to choose by", "send a state, or instructions")
    engine = shared_engine().varied(provider=provider)
    found = engine.where(None, options, instructions, state)
    if found["mode"] == "ask":
        engine.consent.require(provider)
    return _routed(found)


def _conclude(options: Options, instructions: str = "", state: Any = None) -> Answer:
    return _choose(_provider_here(), options, instructions, state)


def _cloud_once(provider: str, options: Options, instructions: str = "", state: Any = None) -> Answer:
    if provider not in CLOUD_PROVIDERS:
        raise VerdictError(f"{provider!r} is not a cloud", f"name {' or '.join(CLOUD_PROVIDERS)}, or use conclude")
    return _choose(provider, options, instructions, state)


TOOLS: dict[str, Callable[..., Answer]] = {
    "command": _command,
    "subagent": _subagent,
    "skill": _skill,
    "where": _where,
    "conclude": _conclude,
    "cloud_once": _cloud_once,
}
