"""A pydantic shape as the JSON schema that every provider's strict mode accepts."""

import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import BaseModel

Schema = dict[str, Any]

# One provider or another refuses these, so they are told in words. Our own validation still enforces them.
_TOLD = (
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "pattern",
)


def strict_schema(shape: "type[BaseModel]") -> Schema:
    """Every field required, no other fields, no references and no bounds."""
    schema = shape.model_json_schema()
    return _strict(schema, schema.get("$defs", {}))


def with_schema(system: str, schema: Schema) -> str:
    """Standing instructions for a model that is not shown the schema in any other way."""
    form = "Whatever form is described above, your final message is one JSON object and nothing else."
    return f"{system}\n\n{form} Its schema:\n{json.dumps(schema)}"


def _strict(node: Schema, definitions: dict[str, Schema]) -> Schema:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    strict: Schema = {key: node[key] for key in ("type", "enum") if key in node}
    if "const" in node:
        strict["enum"] = [node["const"]]
    if choices := node.get("anyOf") or node.get("oneOf"):
        strict["anyOf"] = [_strict(choice, definitions) for choice in choices]
    if "items" in node:
        strict["items"] = _strict(node["items"], definitions)
    if node.get("type") == "object":
        if "properties" not in node:
            raise TypeError("a model's answer cannot hold a map with free keys")
        fields = {name: _strict(field, definitions) for name, field in node["properties"].items()}
        strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    limits = ", ".join(f"{key} {node[key]}" for key in _TOLD if key in node)
    if description := " ".join(filter(None, [node.get("description"), limits and f"({limits})"])):
        strict["description"] = description
    return strict
