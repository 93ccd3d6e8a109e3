"""What `skills`, `evaluate` and `where` answer. These keys are a contract."""

import os
from typing import Any, Literal, NotRequired, TypedDict

CatalogSource = str | os.PathLike[str] | list[Any] | None
Options = list[Any] | dict[str, Any] | None


class ListedSkill(TypedDict):
    name: str
    score: float
    description: str
    path: str | None


class Shortlist(TypedDict):
    shortlist: list[ListedSkill]
    model: str
    notes: list[str]


class TypedAnswer(TypedDict):
    choice: str | None
    confidence: float
    distribution: dict[str, float]
    score: NotRequired[float]
    model: str | None
    reason: NotRequired[str]


class Evaluation(TypedDict):
    decisions: dict[str, TypedAnswer]
    provider: str
    model: str
    notes: list[str]


class Route(TypedDict):
    mode: Literal["local", "tournament", "ask", "cloud"]
    provider: str
    rounds: int
    reason: str
    # Given options and something to choose by:
    choice: NotRequired[str | None]
    confidence: NotRequired[float]
    distribution: NotRequired[dict[str, float]]
    model: NotRequired[str | None]
    notes: NotRequired[list[str]]
