"""The stored documents. Anyone can make a tag, so reading one trusts nothing about its shape."""

import json
import re
import time
from collections.abc import Mapping
from typing import Any, cast

from gitverdict.decisions.fields import VERDICTS, Decision, Plan, Schema, schema_of
from gitverdict.errors import VerdictError
from gitverdict.text import decode

VERSION = 1
MAX_BYTES = 1024 * 1024
ID = re.compile(r"[0-9a-f]{12}")
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)
# JSON may hold these raw, but `git show` would hand them to a terminal, and UTF-8 has no lone surrogates.
_UNSAFE = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_KINDS = {"string": str, "number": float, "object": dict, "array": list}


class UnknownVersion(VerdictError):
    def __init__(self, what: str, version: object) -> None:
        super().__init__(
            f"{what} has format version {version!r:.20}, and this gitverdict reads version {VERSION}",
            "upgrade gitverdict, then run this command again",
        )


def _fit(value: Any, schema: Schema, name: str) -> Any:
    """`value` with the fields and types of `schema`. What is absent is left empty."""
    named = schema.get("type", "string")
    if isinstance(named, list) and value is None:
        return None
    kind = _KINDS[named[0] if isinstance(named, list) else named]
    if value is None:
        value = kind()
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise ValueError(f"'{name}' has the wrong type")
    if kind is list:
        return [_fit(item, schema["items"], name) for item in value]
    if kind is dict and not schema.get("additionalProperties"):
        return {key: _fit(value.get(key), inner, key) for key, inner in schema["properties"].items()}
    return value


def as_decision(fields: Mapping[str, Any]) -> Decision:
    """Raises ValueError."""
    decision = cast(Decision, _fit(fields, schema_of(Decision), "decision"))
    if decision["decision"] not in VERDICTS:
        raise ValueError(f"'decision' is not one of {', '.join(VERDICTS)}")
    if not decision["verdict_summary"].strip():
        raise ValueError("'verdict_summary' is empty")
    if not 0 <= (decision["confidence"] or 0) <= 1:
        raise ValueError("'confidence' is not between 0 and 1")
    if not all(spec and "\0" not in spec for spec in decision["forbid"]):
        raise ValueError("'forbid' holds something that is not a pathspec")
    if not TIMESTAMP.fullmatch(decision["timestamp"]):
        raise ValueError("'timestamp' is not a UTC time with microseconds")
    epoch_seconds(decision["timestamp"])
    return decision


def as_plan(fields: Mapping[str, Any]) -> Plan:
    """Raises ValueError."""
    plan = cast(Plan, _fit(fields, schema_of(Plan), "plan"))
    if not task_count(plan):
        raise ValueError("the plan has no tasks")
    return plan


def task_count(plan: Plan | None) -> int:
    return sum(len(phase["tasks"]) for phase in plan["phases"]) if plan else 0


def parse_object(content: bytes, what: str) -> dict[str, Any]:
    """A JSON object of a version that we know. Raises ValueError or UnknownVersion."""
    if len(content) > MAX_BYTES:
        raise ValueError("it is larger than 1 MiB")
    try:
        fields = json.loads(decode(content))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")
    if fields.get("version", VERSION) != VERSION:
        raise UnknownVersion(what, fields["version"])
    return fields


def encode(fields: Mapping[str, Any], indent: int | None = None) -> bytes:
    """Versioned JSON that stays readable in any script. Never more than `parse_object` reads back."""
    text = json.dumps({"version": VERSION, **fields}, ensure_ascii=False, indent=indent)
    content = re.sub(_UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", text).encode()
    if len(content) >= MAX_BYTES:
        raise VerdictError("this is larger than the 1 MiB that one record may hold", "shorten the text and try again")
    return content


def now() -> str:
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{nanoseconds // 1000:06}Z"


def epoch_seconds(timestamp: str) -> int:
    from datetime import datetime

    return int(datetime.fromisoformat(timestamp).timestamp())
