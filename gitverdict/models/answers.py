"""Our own validation of what a model said. Whatever a provider promised, nothing else makes an answer."""

import json
import re
from typing import Any

from gitverdict.models.interface import Request, Shape

MAX_CHARACTERS = 8_000_000
_MAX_PROBLEMS = 8
_FENCED = re.compile(r"```(?:json)?[ \t]*\r?\n(.*)\n[ \t]*```", re.DOTALL | re.IGNORECASE)


def read_answer(text: str, request: Request[Shape]) -> Shape:
    """The answer in `text`, or ValueError saying what is wrong with it.

    JSON is never picked out of prose: a model that declines may be quoting the change under review.
    """
    from pydantic import ValidationError

    text = text.strip()
    if not text:
        raise ValueError("it is empty")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"it is longer than {MAX_CHARACTERS:,} characters")
    fenced = _FENCED.fullmatch(text)
    document = fenced[1] if fenced else text
    try:
        json.loads(document, object_pairs_hook=_refuse_repeats, parse_constant=_refuse_constant)
    except (json.JSONDecodeError, RecursionError) as error:
        if request.read_prose:
            return request.read_prose(text)
        raise ValueError(f"it is not one JSON object ({error})") from None
    try:
        return request.shape.model_validate_json(document)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc'])) or 'the answer'}: {problem['msg']}"
            for problem in error.errors()[:_MAX_PROBLEMS]
        )
        raise ValueError("; ".join(problems)) from None


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    # A parser would keep the last, and so could drop a list of findings.
    if len(dict(pairs)) < len(pairs):
        raise ValueError("an object in it gives the same key twice")


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
