"""A choice by similarity: one pass over the state, matched token by token with options that are read once."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gitverdict.system_one.encoders.encoder import Encoder, Reading
from gitverdict.system_one.encoders.runtime import Array, unit
from gitverdict.system_one.evaluate.questions import Question
from gitverdict.system_one.ranking.words import spaced, words

_STATE_WEIGHT, _OPTION_WEIGHT, _DISTINCT_WEIGHT = 0.5, 0.3, 0.2
_LABEL_WEIGHT = 0.3
# Only so many of a state's tokens count for each option, or a long log would drown the line that matters.
_TELLING_TOKENS = 12
_TEMPERATURE = {"base": 0.047, "multilingual": 0.045}
# Nothing is similar to "none of these", so it gets the score that a true option usually beats, among 20 options.
_CATCH_ALL_SCORE = {"base": 0.26, "multilingual": 0.26}
_CATCH_ALL = re.compile(
    r"(?:(?:any|some|every)thing else|(?:none|neither)(?: of (?:the above|these|them|those|the others?|the options))?"
    r"|others?|misc(?:ellaneous)?|unknown|unrelated|irrelevant|fallback|out of (?:scope|domain)|oos|off topic|n a"
    r"|no match|not applicable|outr[oa]s?|otr[oa]s?|autres?|altro|anderes?"
    r"|sonstiges?|nenhuma?|ningun[oa]|其他)"
)


class _Option(NamedTuple):
    whole: Array
    tokens: Array


def option_texts(question: Question) -> list[str]:
    return [text or spaced(label) for label, text in zip(question.labels, question.descriptions, strict=True)]


@lru_cache(maxsize=4096)
def _is_catch_all(text: str) -> bool:
    return bool(_CATCH_ALL.fullmatch(" ".join(words(spaced(text)))))


@lru_cache(maxsize=1024)
def _read_option(encoder: Encoder, label: str, description: str) -> _Option:
    name = spaced(label)
    reading = encoder.read(description or name, 1)
    # A label such as `a` or `option_2` only numbers its option.
    tells_more = description and re.search(r"[^\W\d_]{3}", re.sub("(?i)option|choice|label", "", name))
    if not tells_more or set(words(name)) <= set(words(description)):
        return _Option(reading.whole, unit(reading.tokens))
    labelled = encoder.read(f"{name}: {description}", 1)
    return _Option(unit((1 - _LABEL_WEIGHT) * reading.whole + _LABEL_WEIGHT * labelled.whole), unit(reading.tokens))


def forget_options() -> None:
    _read_option.cache_clear()


def choice_logits(question: Question, state: Reading, encoder: Encoder) -> list[float]:
    pairs = list(zip(question.labels, question.descriptions, strict=True))
    options = [_read_option(encoder, *pair) for pair in pairs]
    lengths = np.array([len(option.tokens) for option in options])
    starts = lengths.cumsum() - lengths
    cosines = np.concatenate([option.tokens for option in options]) @ unit(state.tokens).T
    # How well each option accounts for the state's tokens, and how well the state accounts for the option's.
    of_state = np.sort(np.maximum.reduceat(cosines, starts), 1)[:, -_TELLING_TOKENS:].mean(1)
    of_option = np.add.reduceat(cosines.max(1), starts) / lengths
    # Ridge regression of the state on the options discounts what they all share, such as their field.
    wholes = np.array([option.whole for option in options])
    distinct = 2 * np.linalg.solve(wholes @ wholes.T + np.eye(len(options)), wholes @ state.whole)
    scores = _STATE_WEIGHT * of_state + _OPTION_WEIGHT * of_option + _DISTINCT_WEIGHT * distinct
    temperature = _TEMPERATURE[encoder.spec.role]
    logits: list[float] = (scores / temperature).tolist()
    floor = _CATCH_ALL_SCORE[encoder.spec.role] / temperature + math.log((len(options) - 1) / 19)
    for place, (label, description) in enumerate(pairs):
        if _is_catch_all(description or label):
            logits[place] = floor
        elif _is_catch_all(label):
            logits[place] = max(floor, logits[place])
    return logits
