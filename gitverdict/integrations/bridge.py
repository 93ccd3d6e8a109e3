"""The local judgments as JSON Lines, for a program that keeps one process open.

Consent to a cloud comes from the command line that started the server. No method has a parameter for it.
"""

import inspect
import json
from collections.abc import Callable, Iterator
from typing import IO, Any

from gitverdict import __version__
from gitverdict.errors import VerdictError
from gitverdict.local.engine import control, health
from gitverdict.local.engine.setup import self_test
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


def _doctor() -> dict[str, Any]:
    problems = [problem.to_json() for problem in health.problems()]
    return {"healthy": not problems, "problems": problems}


METHODS: dict[str, Callable[..., Any]] = {
    **VERBS,
    "ping": lambda: {"version": __version__},
    "init": _init,
    "start": lambda: control.start_daemon(shared_engine(renew=True).settings),
    "stop": _stop,
    "status": lambda: health.status(shared_engine(renew=True).settings),
    "config": _config,
    "test": lambda: self_test(shared_engine().evaluate),
    "doctor": _doctor,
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
    signature = inspect.signature(METHODS[method])
    try:
        arguments = signature.bind(**({} if params is None else params))
    except TypeError as error:
        cause = str(error) if isinstance(params or {}, dict) else "params is not an object"
        takes = ", ".join(signature.parameters) or "no params"
        raise _BadRequest("invalid_params", f"{method}: {cause}", f"{method} takes {takes}") from None
    return METHODS[method](*arguments.args, **arguments.kwargs)


def _described(error: Exception) -> dict[str, str]:
    if not isinstance(error, VerdictError):
        return {"type": "internal", "message": without_keys(repr(error)), "next": "report this as a bug in gitverdict"}
    kind = getattr(error, "kind", "failed")
    return {"type": kind, "message": without_keys(error.cause), "next": without_keys(error.next_step)}
