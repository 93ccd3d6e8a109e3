"""How the local judgments are described to a model, by the MCP server and by the Pi extension alike."""

from typing import Any, NamedTuple

Schema = dict[str, Any]


class Described(NamedTuple):
    description: str
    parameters: Schema


def typed(kind: str, description: str, **more: object) -> Schema:
    return {"type": kind, "description": description, **more}


def texts(description: str) -> Schema:
    return typed("array", description, items={"type": "string"})


def takes(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def _either(description: str, *schemas: Schema) -> Schema:
    return {"description": description, "anyOf": list(schemas)}


_TEXT, _OBJECT, _LIST = {"type": "string"}, {"type": "object"}, {"type": "array", "items": {}}

JUDGMENTS = {
    "shield": Described(
        "Say whether a shell command is destructive, without running it. The answer is never a permission.",
        takes(
            "command",
            command=typed("string", "The whole command line."),
            here=typed("boolean", "Ask git what it would lose in this project."),
        ),
    ),
    "triage": Described(
        "Say why a finished command failed, which lines show it, and whether a retry can help.",
        takes(
            command=typed("string", "The command line that ran."),
            exit_code=_either("Its exit code, if known.", {"type": "integer"}, {"type": "null"}),
            stdout=typed("string", "Its standard output."),
            stderr=typed("string", "Its standard error."),
        ),
    ),
    "subagent": Described(
        "Say whether a subagent answered, came back empty or incomplete, or hit a fault, and whether to retry.",
        takes(
            status=typed("string", "The word that its runner gave, such as completed, error or max_turns."),
            output=typed("string", "What it returned."),
            error=typed("string", "Its error, if any."),
        ),
    ),
    "skills": Described(
        "Shortlist the skills that fit a task, best first. The list is empty when none does.",
        takes(
            "task",
            task=typed("string", "What is to be done."),
            catalog=_either(
                'A JSON file, a folder of skills, or a list of {"name", "description"}. Default: the installed skills.',
                _TEXT,
                {"type": "array", "items": _OBJECT},
            ),
            limit=typed("integer", "The most to list. Default: 19."),
        ),
    ),
    "evaluate": Described(
        "Answer narrow questions about a text or JSON state with a small model: a probability for each option, and a "
        "choice that is null when the options cannot be told apart. It writes no text and authorises nothing.",
        takes(
            "state",
            "questions",
            state=_either("What the questions are about.", _TEXT, _OBJECT, _LIST),
            questions=typed(
                "object",
                'Each id maps to {"type": "choice" | "score" | "noul", "instructions": the question, "criteria"}. '
                "The criteria of a choice map each label to when it applies; those of a score list its levels from "
                "low to high; a noul (yes or no) needs none.",
            ),
        ),
    ),
    "where": Described(
        "Say how a choice among many options would be answered: local, tournament, ask or cloud. Given the options "
        "and a state, it also makes the choice. With ask, a person must first agree to a cloud.",
        takes(
            n=typed("integer", "The number of options, when they are not given."),
            options=_either("From 2 to 255 labels, or each label with when it applies.", _LIST, _OBJECT),
            instructions=typed("string", "The question."),
            state=_either("What to choose by.", _TEXT, _OBJECT, _LIST),
        ),
    ),
}
