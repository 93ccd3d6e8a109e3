"""A small question for any backend, and the failures that every agent program is put through."""

import json
import sys
from typing import Literal
from unittest import mock

from pydantic import BaseModel, Field

from gitverdict.git.config import GitConfig
from gitverdict.models import exchange
from gitverdict.models.interface import ModelError, Request
from gitverdict.models.programs import agent
from gitverdict.models.select import review_backend

AGENTS = ("claude-code", "codex", "gemini-cli", "pi")
GOOD = {"verdict": "pass", "notes": ["fine"]}
# What each situation must end in: None is the answer GOOD, the rest are patterns for the error.
OUTCOMES = {
    "answer": None,
    "prose": "not valid",
    "cut-off": "cut off|not valid|max_output_tokens|output token maximum",
    "refusal": "refused|not valid|reported an error",
    "bad-key": "(?s)the key is wrong.*next: log in",
    "server-error": "500|it went wrong|high demand",
    "unknown-model": "(?s)next: name a model",
}


class Opinion(BaseModel):
    verdict: Literal["pass", "fail"]
    notes: list[str] = Field(max_length=3)


def settings(values):
    return GitConfig("".join(f"{key}\n{value}\0" for key, value in values.items()).encode())


def backend(runner, root=None, **values):
    named = {f"agent-verdict.{key}": value for key, value in {"runner": runner, **values}.items()}
    return review_backend(settings(named), root and str(root))


def question(prompt="the change", **details):
    return Request("review", "the standing instructions", prompt, Opinion, **{"seconds": 120, **details})


def ask_once(runner, prompt, folder):
    """One attempt's outcome, with what the program printed."""
    runs = []
    run = agent.run_with_deadline
    watched = mock.patch.object(agent, "run_with_deadline", lambda *a, **k: runs.append(run(*a, **k)) or runs[-1])
    with watched, mock.patch.object(exchange, "ATTEMPTS", 1):
        try:
            answer = backend(runner).ask(question(prompt, folder=folder or None))
            outcome = {"value": answer.value.model_dump(), "model": answer.model}
        except ModelError as error:
            outcome = {"error": str(error)}
    return outcome | {"code": runs[0].code, "stdout": runs[0].out.decode()}


if __name__ == "__main__":
    print(json.dumps(ask_once(*sys.argv[1:])))
