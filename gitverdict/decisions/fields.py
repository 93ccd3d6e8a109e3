"""The fields of a decision and of a plan, declared once.

Reading a stored document, the answer that a model must give and the published schemas all follow from these classes.
Beside a field's type stand its description, any keywords of JSON Schema, and REQUIRED if a file must give it.
"""

from functools import cache
from types import UnionType
from typing import Annotated, Any, TypedDict, get_args, get_origin

Schema = dict[str, Any]

VERDICTS = ("proceed", "reject", "alternative")
MAX_SUMMARY = 1000
REQUIRED = object()
NOT_BLANK = {"pattern": r"\S"}
_TYPES = {str: "string", float: "number", dict: "object"}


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


# Kept as it is read: other programs add keys of their own.
_METADATA = {
    "additionalProperties": True,
    "properties": {
        "generated_by": {"type": "string"},
        "source": {"enum": ["person", "model", "verdict-ai"]},
        "provider": {"type": "string"},
        "model": {"type": "string"},
        "usage": {"type": "object", "description": "Tokens and calls spent on the verdict."},
        "imported_id": {"type": "string", "description": "The id that verdict-ai gave it."},
    },
}


class Decision(IdeaVerdict):
    idea: Annotated[str, "The question that was put."]
    context: Annotated[str, "What was passed with -c."]
    forbid: Annotated[
        list[Annotated[str, NOT_BLANK]], "Git pathspecs, from the top of the repository, that no change may touch."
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
