"""Typed questions about a state: choice, score and noul (yes or no)."""

from typing import Any

from gitverdict.local.engine.answers import Evaluation, Route
from gitverdict.local.engine.core import shared_engine


def evaluate(state: Any, questions: dict[str, Any]) -> Evaluation:
    """Answer narrow questions about a text or JSON state, each with a probability for every option.

    `questions` maps an id to {"type": "choice" | "score" | "noul", "instructions", "criteria"}. The criteria of a
    choice map each label to when it applies; those of a score list its levels from low to high; a noul (yes or no)
    needs none. An answer's `choice` is null when the options cannot be told apart.
    """
    return shared_engine().evaluate(state, questions)


def where(n: int) -> Route:
    """Say how a choice among n options would be answered: local, tournament, ask or cloud."""
    return shared_engine().where(n)
