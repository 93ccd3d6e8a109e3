"""A request, checked against its limits and brought into one form."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gitverdict.errors import VerdictError

TYPES = ("choice", "score", "noul")
MOST_QUESTIONS = 32
MOST_OPTIONS = 255
MOST_LEVELS = 10
MOST_BYTES = 64 << 10
_MOST_QUESTION_BYTES = 1 << 20
_MOST_NESTING = 64
_EXAMPLES = {
    "choice": '{"type": "choice", "instructions": "Which team?", "criteria": {"billing": "payments", "it": "faults"}}',
    "score": '{"type": "score", "instructions": "How urgent is it?", "criteria": ["low", "medium", "high"]}',
    "noul": '{"type": "noul", "instructions": "Is this about a refund?"}',
}


class Question(NamedTuple):
    type: str
    instructions: str
    labels: tuple[str, ...]  # the keys of the distribution; for a noul, yes and no
    descriptions: tuple[str, ...]  # empty where a label stands alone

    @property
    def options(self) -> list[tuple[str, str]]:
        return list(zip(self.labels, self.descriptions, strict=True))


def check_state(state: Any) -> None:
    size = _size(state, "the state")
    if size > MOST_BYTES:
        raise VerdictError(
            f"the state has {size:,} bytes, and the limit is {MOST_BYTES:,}", "send the part that matters"
        )
    if not isinstance(state, str | dict | list | tuple) or not any(text.strip() for _, text in _leaves(state, "", 0)):
        raise VerdictError(
            "the state is empty, or neither text, an object nor a list", "send what the questions are about"
        )


def _size(value: Any, what: str) -> int:
    try:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise VerdictError(f"{what} cannot be written as JSON: {error}", "send text, or plain JSON values") from None
    return len(text.encode("utf-8", "replace"))


def _leaves(value: Any, key: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth > _MOST_NESTING:
        raise VerdictError(f"the state is nested more than {_MOST_NESTING} deep", "send the part that matters")
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, str(name), depth + 1)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _leaves(inner, key, depth + 1)
    elif value is not None:
        yield key, value if isinstance(value, str) else json.dumps(value)


def state_text(state: Any, instructions: str) -> str:
    """The state as prose. Where the question names fields in backticks, only those."""
    if isinstance(state, dict):
        named = {
            name: state[name] for name in re.findall(r"`([^`]+)`", instructions) if state.get(name) not in (None, "")
        }
        state = named or state
    leaves = [(key, text) for key, text in _leaves(state, "", 0) if text.strip()]
    if len(leaves) == 1 and " " in leaves[0][1].strip():
        return leaves[0][1]
    lone_word = len(leaves) == 1 and not re.fullmatch(r"true|false|[-+.\de]+", leaves[0][1])
    return "\n".join(f"{key.replace('_', ' ')}: {text}" if key and not lone_word else text for key, text in leaves)


def parse_questions(questions: Any) -> dict[str, Question]:
    if not isinstance(questions, Mapping) or not questions:
        raise VerdictError(
            "'questions' is not an object with at least one question", f'send {{"q": {_EXAMPLES["noul"]}}}'
        )
    if len(questions) > MOST_QUESTIONS:
        raise VerdictError(
            f"there are {len(questions)} questions, and the limit is {MOST_QUESTIONS}", "ask in several calls"
        )
    if _size(dict(questions), "the questions") > _MOST_QUESTION_BYTES:
        raise VerdictError("the questions are larger than 1 MiB", "shorten the instructions and criteria")
    return {str(name): _parse(str(name), question) for name, question in questions.items()}


def _parse(name: str, question: Any) -> Question:
    kind = str(question.get("type")).strip().lower() if isinstance(question, Mapping) else ""

    def refuse(fault: str) -> VerdictError:
        return VerdictError(f"question '{name}' {fault}", f"write it like {_EXAMPLES.get(kind, _EXAMPLES['choice'])}")

    if kind not in TYPES:
        raise refuse("needs the type choice, score or noul")
    instructions, criteria = _text(question.get("instructions")), question.get("criteria")
    if kind == "noul":
        criteria = criteria or {}
        if not isinstance(criteria, Mapping) or {str(key).lower() for key in criteria} - {"true", "false", "yes", "no"}:
            raise refuse("may only have criteria with the keys true and false")
        sides = {str(key).lower(): _text(text) for key, text in criteria.items()}
        yes, no = sides.get("true") or sides.get("yes", ""), sides.get("false") or sides.get("no", "")
        if not instructions and not yes:
            raise refuse("has no instructions")
        return Question(kind, instructions, ("yes", "no"), (yes, no))
    if isinstance(criteria, Mapping) and kind == "choice":
        labels, descriptions = tuple(map(str, criteria)), tuple(map(_text, criteria.values()))
    elif isinstance(criteria, list | tuple):
        labels = tuple(label if isinstance(label, str) else _text(label) for label in criteria)
        descriptions = ("",) * len(labels)
    else:
        raise refuse("needs criteria: " + ("its options" if kind == "choice" else "a list of levels, from low to high"))
    most, what = (MOST_OPTIONS, "options") if kind == "choice" else (MOST_LEVELS, "levels")
    if not 2 <= len(labels) <= most:
        raise refuse(f"needs from 2 to {most} {what}, and has {len(labels)}")
    if len(set(labels)) < len(labels) or not all(map(str.strip, labels)):
        raise refuse(f"has {what} that are empty or the same")
    return Question(kind, instructions, labels, descriptions)


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
