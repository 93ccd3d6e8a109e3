"""The stored documents. Anyone can make a tag, so reading one trusts nothing about its shape."""

import json
import re
import time
from collections.abc import Mapping
from typing import Any, TypedDict, cast

from gitverdict.errors import VerdictError
from gitverdict.text import decode

VERSION = 1
VERDICTS = ("proceed", "reject", "alternative")
MAX_BYTES = 1024 * 1024
MAX_SUMMARY = 1000
ID = re.compile(r"[0-9a-f]{12}")
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)
# JSON may hold these raw, but `git show` would hand them to a terminal, and UTF-8 has no lone surrogates.
_UNSAFE = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


class Boundaries(TypedDict):
    included: list[str]
    excluded: list[str]
    constraints: list[str]


class Alternative(TypedDict):
    description: str
    why_better: str


class Decision(TypedDict):
    decision: str
    verdict_summary: str
    reasoning: str
    confidence: float | None
    scope: Boundaries
    alternative: Alternative | None
    idea: str
    context: str
    forbid: list[str]
    supersedes: list[str]
    timestamp: str
    author: str
    metadata: dict[str, Any]


class Phase(TypedDict):
    name: str
    goal: str
    tasks: list[str]
    done_criteria: str
    estimated_effort: str


class Risk(TypedDict):
    risk: str
    mitigation: str


class Plan(TypedDict):
    mvp_boundary: str
    phases: list[Phase]
    success_metrics: list[str]
    total_estimated_effort: str
    risks: list[Risk]
    dependencies: list[str]


class UnknownVersion(VerdictError):
    def __init__(self, what: str, version: object) -> None:
        super().__init__(
            f"{what} has format version {version!r:.20}, and this gitverdict reads version {VERSION}",
            "upgrade gitverdict, then run this command again",
        )


# Each field by example. A tuple marks one that may be null, and an empty object takes any keys.
_DECISION = {
    "decision": "",
    "verdict_summary": "",
    "reasoning": "",
    "confidence": (0.0,),
    "scope": {"included": [""], "excluded": [""], "constraints": [""]},
    "alternative": ({"description": "", "why_better": ""},),
    "idea": "",
    "context": "",
    "forbid": [""],
    "supersedes": [""],
    "timestamp": "",
    "author": "",
    "metadata": {},
}
_PLAN = {
    "mvp_boundary": "",
    "phases": [{"name": "", "goal": "", "tasks": [""], "done_criteria": "", "estimated_effort": ""}],
    "success_metrics": [""],
    "total_estimated_effort": "",
    "risks": [{"risk": "", "mitigation": ""}],
    "dependencies": [""],
}


def _fit(value: Any, example: Any, name: str) -> Any:
    """`value` in the shape of `example`, with what is absent left empty."""
    if isinstance(example, tuple):
        return None if value is None else _fit(value, example[0], name)
    kind = type(example)
    if value is None:
        value = kind()
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise ValueError(f"'{name}' has the wrong type")
    if kind is list:
        return [_fit(item, example[0], name) for item in value]
    if kind is dict and example:
        return {key: _fit(value.get(key), inner, key) for key, inner in example.items()}
    return value


def as_decision(fields: Mapping[str, Any]) -> Decision:
    """Raises ValueError."""
    decision = cast(Decision, _fit(fields, _DECISION, "decision"))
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
    plan = cast(Plan, _fit(fields, _PLAN, "plan"))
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
