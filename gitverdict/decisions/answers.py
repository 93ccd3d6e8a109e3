"""What a model must answer: the fields of a verdict or a plan. Only a few may be left out."""

from types import GenericAlias
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, create_model, model_validator

from gitverdict.decisions.fields import NOT_BLANK, IdeaVerdict, Plan, Schema, schema_of

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_EMPTY_IF_LEFT_OUT = ("excluded", "constraints", "cites", "risks", "dependencies")
_IF_LEFT_OUT: dict[str, Any] = {"alternative": None} | {name: [] for name in _EMPTY_IF_LEFT_OUT}
_BOUNDS = {"minimum": "ge", "maximum": "le", "minItems": "min_length", "maxLength": "max_length"}


def _model(name: str, schema: Schema) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for key, field in schema["properties"].items():
        kind, default = _type(key, field), _IF_LEFT_OUT.get(key, ...)
        bounds = {bound: field[keyword] for keyword, bound in _BOUNDS.items() if keyword in field}
        fields[key] = (kind | None if default is None else kind, Field(default, **bounds))
    return create_model(name, **fields)


def _type(name: str, schema: Schema) -> Any:
    if "enum" in schema:
        return Literal[*schema["enum"]]
    if "properties" in schema:
        return _model(name, schema)
    if "items" in schema:
        return GenericAlias(list, _type(name, schema["items"]))
    if "number" in schema["type"]:
        return float
    return _Text if NOT_BLANK.items() <= schema.items() else str


class VerdictAnswer(_model("verdict", schema_of(IdeaVerdict))):  # type: ignore[misc]
    reasoning: _Text  # a person may give no reason, but a model may not

    @model_validator(mode="after")
    def _names_one_path(self) -> Self:
        if self.decision != "alternative":
            self.alternative = None
        elif not (self.alternative and self.alternative.description.strip()):
            raise ValueError("the decision is 'alternative', so `alternative` must describe it")
        return self


PlanAnswer = _model("plan", schema_of(Plan))
