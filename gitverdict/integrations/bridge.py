"""The local judgments as JSON Lines, for a program that keeps one process open.

Consent to a cloud comes from the command line that started the server. No method has a parameter for it.
"""

import inspect
import json
from collections.abc import Callable, Iterator
from typing import IO, Any

from gitverdict import __version__
from gitverdict.errors import VerdictError
from gitverdict.integrations.referee import TOOLS
from gitverdict.local.engine import control, health
from gitverdict.local.engine.shared import evaluate, shared_engine, skills, where
from gitverdict.local.settings import write_settings
from gitverdict.models.keys import without_keys
from gitverdict.shield import shield
from gitverdict.text import decode
from gitverdict.triage import triage
from gitverdict.triage.subagent import subagent

MOST_LINE_BYTES = 64 << 20

# The public functions themselves. A server calls them inside `engine.shared.serving`.
VERBS: dict[str, Callable[..., Any]] = {
    "shield": shield,
    "triage": triage,
    "subagent": subagent,
    "skills": skills,
    "evaluate": evaluate,
    "where": where,
}


def _init(models: list[str] | None = None) -> dict[str, Any]:
    return shared_engine().initialize(models or [])


def _config(**changes: object) -> dict[str, Any]:
    """Each parameter saves a setting, and null unsets it."""
    settings = write_settings(changes)
    shared_engine(renew=True)
    return settings._asdict()


def _stop() -> dict[str, bool]:
    shared_engine().stop()
    return control.stop_daemon()


def _warm() -> dict[str, Any]:
    """Load the model in the background, unless the daemon, which answers in our place, has it."""
    engine = shared_engine(renew=True)
    before = engine.status()
    if not before["running"] and not before["warming"]:
        engine.start_async()
    return engine.status()


def _referee(tool: str, **params: Any) -> Any:
    if not isinstance(tool, str) or tool not in TOOLS:
        raise _BadRequest("invalid_params", f"the referee has no tool {tool!r}", f"use one of {', '.join(TOOLS)}")
    return _with_params(f"the referee's {tool}", TOOLS[tool], params) | {"authorized": False}


METHODS: dict[str, Callable[..., Any]] = {
    **VERBS,
    "ping": lambda: {"version": __version__},
    "init": _init,
    "start": lambda: control.start_daemon(shared_engine(renew=True).settings),
    "stop": _stop,
    "status": lambda: shared_engine(renew=True).status(),
    "config": _config,
    "test": lambda: shared_engine().test(),
    "doctor": lambda: health.doctor(),
    "warm": _warm,
    "plan": lambda: shared_engine(renew=True).plan(),
    "probe": lambda: shared_engine(renew=True).probe(),
    "referee": _referee,
    "shutdown": lambda: {"closed": True},
}


class _BadRequest(VerdictError):
    def __init__(self, kind: str, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.kind = kind


def replies(requests: IO[bytes]) -> Iterator[dict[str, Any]]:
    """One for each line that is not blank, in order, until the input ends or `shutdown` is called."""
    while line := requests.readline(MOST_LINE_BYTES + 1):
        rest = line
        while len(rest) > MOST_LINE_BYTES and not rest.endswith(b"\n"):
            rest = requests.readline(MOST_LINE_BYTES + 1)
        if not decode(line).strip():
            continue
        request: dict[str, Any] = {}
        try:
            request = _parse(line)
            reply = {"ok": True, "result": _call(request)}
        except Exception as error:  # one request's fault must not end the others
            reply = {"ok": False, "error": _described(error)}
        yield {"id": request.get("id"), **reply}
        if reply["ok"] and request["method"] == "shutdown":
            return


def _parse(line: bytes) -> dict[str, Any]:
    hint = 'send one object a line: {"id": 1, "method": "ping", "params": {}}'
    if len(line) > MOST_LINE_BYTES:
        raise _BadRequest("invalid_request", f"the line is longer than {MOST_LINE_BYTES >> 20} MiB", hint)
    try:
        request = json.loads(decode(line))
        if isinstance(request, dict):
            json.dumps(request.get("id"), allow_nan=False)  # it has to come back as JSON
            return request
    except (ValueError, RecursionError) as error:
        raise _BadRequest("invalid_json", f"the line is not JSON: {error}", hint) from None
    raise _BadRequest("invalid_request", "the line is not a JSON object", hint)


def _call(request: dict[str, Any]) -> Any:
    method, params = request.get("method"), request.get("params")
    if not isinstance(method, str) or method not in METHODS:
        raise _BadRequest("unknown_method", f"there is no method {method!r}", f"use one of {', '.join(METHODS)}")
    return _with_params(method, METHODS[method], params)


def _with_params(method: str, function: Callable[..., Any], params: Any) -> Any:
    signature = inspect.signature(function)
    try:
        arguments = signature.bind(**({} if params is None else params))
    except TypeError as error:
        cause = str(error) if isinstance(params or {}, dict) else "params is not an object"
        takes = ", ".join(signature.parameters) or "no params"
        raise _BadRequest("invalid_params", f"{method}: {cause}", f"{method} takes {takes}") from None
    return function(*arguments.args, **arguments.kwargs)


def _described(error: Exception) -> dict[str, str]:
    if not isinstance(error, VerdictError):
        return {"type": "internal", "message": without_keys(repr(error)), "next": "report this as a bug in gitverdict"}
    kind = getattr(error, "kind", "failed")
    return {"type": kind, "message": without_keys(error.cause), "next": without_keys(error.next_step)}
