"""The fields of a decision and of a plan, declared once.

Reading a stored document, the answer that a model must give and the published schemas all follow from these classes.
Beside a field's type stand its description, any keywords of JSON Schema, and REQUIRED if a file must give it.
"""

from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Annotated, Any, TypedDict, cast, get_args, get_origin

from gitverdict.decisions.documents import TIMESTAMP, epoch_seconds

Schema = dict[str, Any]

VERDICTS = ("proceed", "reject", "alternative")
MAX_SUMMARY = 1000
REQUIRED = object()
NOT_BLANK = {"pattern": r"\S"}
_TYPES = {str: "string", float: "number", dict: "object", list: "array"}
_KINDS = {name: kind for kind, name in _TYPES.items()}


@cache
def schema_of(document: type) -> Schema:
    fields = document.__annotations__
    required = [name for name, hint in fields.items() if REQUIRED in get_args(hint)]
    properties = {name: _field_schema(hint) for name, hint in fields.items()}
    return {"type": "object", **({"required": required} if required else {}), "properties": properties}


def _field_schema(hint: Any) -> Schema:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind is Annotated:
        schema = dict(_field_schema(parts[0]))
        for note in parts[1:]:
            if note is not REQUIRED:
                schema |= {"description": note} if isinstance(note, str) else note
        return {"enum": schema["enum"]} if "enum" in schema else schema
    if kind is UnionType:
        schema = _field_schema(parts[0])
        return schema | {"type": [schema["type"], "null"]}
    if kind is list:
        return {"type": "array", "items": _field_schema(parts[0])}
    return {"type": _TYPES[kind]} if kind in _TYPES else schema_of(kind)


class DecisionScope(TypedDict):
    included: list[str]
    excluded: Annotated[list[str], "Work that a model gate blocks."]
    constraints: list[str]


class Alternative(TypedDict):
    description: Annotated[str, REQUIRED]
    why_better: Annotated[str, REQUIRED]


class IdeaVerdict(TypedDict):
    """The part of a decision that a model gives."""

    decision: Annotated[str, REQUIRED, {"enum": list(VERDICTS)}]
    verdict_summary: Annotated[
        str, REQUIRED, "What was decided, in one sentence.", NOT_BLANK, {"maxLength": MAX_SUMMARY}
    ]
    reasoning: str
    confidence: Annotated[float | None, {"minimum": 0, "maximum": 1}, "Null where none was given."]
    scope: Annotated[DecisionScope, {"additionalProperties": False}]
    alternative: Alternative | None
    cites: Annotated[list[str], "The files that the verdict rests on, each as PATH or PATH:LINE."]


# Kept as it is read: other programs add keys of their own.
_METADATA = {
    "additionalProperties": True,
    "properties": {
        "generated_by": {"type": "string"},
        "source": {"enum": ["person", "model", "verdict-ai"]},
        "provider": {"type": "string"},
        "model": {"type": "string"},
        "usage": {"type": "object", "description": "Tokens and calls spent on the verdict."},
        "commit": {"type": "string", "description": "The commit whose files the model could read."},
        "proposal": {"type": "string", "description": "The id that the verdict had before it was accepted."},
        "imported_id": {"type": "string", "description": "The id that verdict-ai gave it."},
    },
}


class Decision(IdeaVerdict):
    idea: Annotated[str, "The question that was put."]
    context: Annotated[str, "What was passed with -c."]
    forbid: Annotated[
        list[Annotated[str, NOT_BLANK]], "Git pathspecs, from the top of the repository, that no change may touch."
    ]
    forbid_code: Annotated[
        list[Annotated[str, {"pattern": r"^[^:]+:\s*\S"}]], "Code that no change may add, each as LANGUAGE:PATTERN."
    ]
    supersedes: Annotated[
        list[Annotated[str, {"pattern": "^[0-9a-f]{12}$"}]], "The ids of the decisions that this one ends."
    ]
    timestamp: Annotated[str, "When it was decided. Stored as UTC with microseconds: 2031-04-05T06:07:08.000000Z."]
    author: Annotated[str, "Name <email> of whoever froze it."]
    metadata: Annotated[dict[str, Any], _METADATA]


class Phase(TypedDict):
    name: str
    goal: str
    tasks: Annotated[list[Annotated[str, NOT_BLANK]], REQUIRED, {"minItems": 1}]
    done_criteria: str
    estimated_effort: str


class Risk(TypedDict):
    risk: Annotated[str, REQUIRED]
    mitigation: str


class Plan(TypedDict):
    mvp_boundary: Annotated[str, "Where the work stops."]
    phases: Annotated[list[Phase], REQUIRED, {"minItems": 1}]
    success_metrics: list[str]
    total_estimated_effort: str
    risks: list[Risk]
    dependencies: list[str]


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
    """Anyone can make a tag, so nothing about `fields` is trusted. Raises ValueError."""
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
