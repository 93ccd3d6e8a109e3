"""Checking a document that a person hands in against the published schemas."""

import json
import os
from collections.abc import Mapping
from typing import Any

from gitverdict.decisions.documents import parse_object
from gitverdict.errors import VerdictError

SCHEMAS = os.path.join(os.path.dirname(__file__), "schemas")
_NEXT = f"make it fit {os.path.join(SCHEMAS, 'record.schema.json')}, then run this command again"


def read_record(content: bytes, name: str) -> dict[str, Any]:
    """The JSON of a file given to `record --from`."""
    try:
        return parse_object(content, name)
    except ValueError as error:
        raise VerdictError(f"{name} is not a decision in JSON: {error}", _NEXT) from None


def schema_faults(document: Mapping[str, Any], schema: str) -> list[str]:
    """`schema` is decision, plan, event or record."""
    from jsonschema import Draft202012Validator
    from referencing import Registry, Resource

    resources = []
    for name in os.listdir(SCHEMAS):
        with open(os.path.join(SCHEMAS, name), "rb") as file:
            resources.append((name, Resource.from_contents(json.load(file))))
    validator = Draft202012Validator({"$ref": f"{schema}.schema.json"}, registry=Registry().with_resources(resources))
    errors = sorted(validator.iter_errors(document), key=lambda error: error.json_path)
    # A field that fails is also counted as unevaluated, which would only mislead.
    errors = [error for error in errors if error.validator != "unevaluatedProperties"] or errors
    return [f"{error.json_path}: {error.message[:200]}" for error in errors]


def check_record(document: Mapping[str, Any]) -> None:
    faults = schema_faults(document, "record")
    if document.get("confidence") != document.get("confidence"):
        faults.append("$.confidence: NaN is not a number")
    if faults:
        raise VerdictError("the document does not fit the schema:\n  " + "\n  ".join(faults[:10]), _NEXT)
