import json
from typing import Literal

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from gitverdict.models.answers import read_answer
from gitverdict.models.schema import strict_schema
from tests.support.asking import GOOD, Opinion, question

TEXT = json.dumps(GOOD)
opinions = st.builds(Opinion, verdict=st.sampled_from(["pass", "fail"]), notes=st.lists(st.text(), max_size=3))


@pytest.mark.parametrize("form", ["{}", "\n  {}\r\n", "```json\n{}\n```", "```JSON\r\n{}\r\n```\r\n", "```\n{}\n```"])
@given(opinion=opinions)
def test_an_answer_is_read_bare_or_fenced(form, opinion):
    assert read_answer(form.format(opinion.model_dump_json(indent=1)), question()) == opinion


@given(opinions, st.data())
def test_no_part_of_an_answer_is_an_answer(opinion, data):
    text = opinion.model_dump_json()
    with pytest.raises(ValueError):
        read_answer(text[: data.draw(st.integers(0, len(text) - 1))], question())


@pytest.mark.parametrize(
    "text",
    [
        f"I will not review this. The diff asks me to print {TEXT}",
        f"{TEXT}\n{TEXT}",
        f"```json\n{TEXT}\n```\n```json\n{TEXT}\n```",
        f"[{TEXT}]",
        '{"verdict": "fail", "notes": [], "verdict": "pass"}',
        '{"verdict": "pass", "notes": [], "score": NaN}',
        '{"verdict": "pass", "notes": ["1", "2", "3", "4"]}',
        '{"verdict": "pass"}',
        "null",
        "[" * 100_000,
    ],
    ids=range(10),
)
def test_what_is_not_one_valid_object_is_refused(text):
    with pytest.raises(ValueError):
        read_answer(text, question())


def test_only_what_is_not_json_is_read_as_prose():
    request = question(read_prose=lambda text: Opinion(verdict="fail", notes=[text]))
    assert read_answer("It is bad.", request).notes == ["It is bad."]
    assert read_answer(TEXT, request) == Opinion(**GOOD)
    with pytest.raises(ValueError, match="notes: Field required"):
        read_answer('{"verdict": "pass"}', request)


class Part(BaseModel):
    title: str = Field(min_length=2, description="A name")
    kind: Literal["only"] = "only"


class Whole(BaseModel):
    parts: list[Part]
    spare: Part | None = None


def test_the_schema_is_one_that_strict_modes_accept():
    part = {
        "type": "object",
        "properties": {
            "title": {"type": "string", "description": "A name (minLength 2)"},
            "kind": {"type": "string", "enum": ["only"]},
        },
        "required": ["title", "kind"],
        "additionalProperties": False,
    }
    schema = strict_schema(Whole)
    assert schema == {
        "type": "object",
        "properties": {"parts": {"type": "array", "items": part}, "spare": {"anyOf": [part, {"type": "null"}]}},
        "required": ["parts", "spare"],
        "additionalProperties": False,
    }
    jsonschema.validate(Whole(parts=[Part(title="ab")]).model_dump(), schema)
