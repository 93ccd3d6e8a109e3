"""From a backend's leaning to the decision that is reported."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from gitverdict.local.answers import TypedAnswer
from gitverdict.local.evaluate.questions import Question
from gitverdict.local.settings import EngineSettings


class Leaning(NamedTuple):
    """What a backend makes of one question, before a user's own calibration."""

    logits: Sequence[float]  # one for each label
    model: str | None  # None: nothing could read it
    notes: tuple[str, ...] = ()
    method: str = ""  # tells apart a model's ways to answer one type, which are calibrated apart


# Given a state and its questions, a leaning for each.
Provider = Callable[[Any, Mapping[str, Question]], dict[str, Leaning]]


def no_leaning(question: Question, why: str) -> Leaning:
    return Leaning([0.0] * len(question.labels), None, (why,))


def softmax(logits: Sequence[float]) -> list[float]:
    top = max(logits)
    weights = [math.exp(logit - top) for logit in logits]
    total = math.fsum(weights)
    return [weight / total for weight in weights]


def decide(question: Question, leaning: Leaning, settings: EngineSettings) -> TypedAnswer:
    shares = [round(share, 6) for share in softmax(leaning.logits)]
    best, second = sorted(shares, reverse=True)[:2]
    decision: TypedAnswer = {
        "choice": None,
        "confidence": best,
        "distribution": dict(zip(question.labels, shares, strict=True)),
        "model": leaning.model,
    }
    if question.type == "score":
        decision["score"] = round(sum(level * share for level, share in enumerate(shares)), 4)
    if leaning.model is None:
        decision["reason"] = leaning.notes[0]
    elif best - second < max(settings.margin, 1e-4):
        decision["reason"] = "the best options cannot be told apart"
    elif best < settings.threshold:
        decision["reason"] = f"the confidence is under the threshold of {settings.threshold:g}"
    else:
        decision["choice"] = question.labels[shares.index(best)]
    return decision
