"""Requests to a local judgment as JSON on stdin: one, or with `--jsonl` one per line."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Collection
from typing import Any

from gitverdict.cli.output import say_json
from gitverdict.errors import VerdictError
from gitverdict.text import decode


def parse_request(data: bytes, fields: Collection[str], *, any_will_do: bool = False) -> dict[str, Any]:
    """The known fields of one request. Unknown ones are ignored; the first is required, unless `any_will_do`."""
    hint = f"send one JSON object with the keys {', '.join(fields)}"
    try:
        request = json.loads(decode(data))
    except (ValueError, RecursionError) as error:
        raise VerdictError(f"the request is not JSON: {error}", hint) from None
    required = list(fields) if any_will_do else [next(iter(fields))]
    if not isinstance(request, dict) or request.keys().isdisjoint(required):
        raise VerdictError(f"the request is not an object with the key {' or '.join(map(repr, required))}", hint)
    return {name: request[name] for name in fields if name in request}


def answer_lines(answer: Callable[..., object], fields: Collection[str], *, any_will_do: bool = False) -> int:
    """Print one line for each request, in order. A bad request gets an error in its place, and the exit is 2."""
    code = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not decode(line).strip():
            continue
        try:
            say_json(answer(**parse_request(line, fields, any_will_do=any_will_do)))
        except VerdictError as error:
            say_json({"error": {"line": number, "message": error.cause, "next": error.next_step}})
            code = 2
    return code
