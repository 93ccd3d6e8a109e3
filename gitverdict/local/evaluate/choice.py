"""A choice by similarity: one pass over the state, matched token by token with options that are read once."""

import math
import re
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from gitverdict.local.encoders.encoder import Encoder, Reading
from gitverdict.local.encoders.runtime import Array, unit
from gitverdict.local.encoders.vectors import Entry, kept_vectors
from gitverdict.local.evaluate.questions import Question
from gitverdict.local.words import COMMON_WORDS, spaced, words


class _Recipe(NamedTuple):
    """The weights of the ways to compare an option with a state."""

    covers_state: float
    covered: float
    distinct: float
    framed: float
    keyword: float
    temperature: float
    # Nothing is similar to "none of these", so it gets the score that a true option usually beats, among 20 options.
    catch_all: float


_RECIPES = {
    "base": _Recipe(0.3, 0.25, 0.15, 0.3, 0.0, temperature=0.048, catch_all=0.25),
    # Across languages, word order and phrasing differ, and single words carry over best.
    "multilingual": _Recipe(0.4, 0.25, 0.15, 0.0, 0.2, temperature=0.044, catch_all=0.3),
}
# Only so many of a state's tokens count for each option, or a long log would drown the line that matters.
_TELLING_TOKENS = 12
_MOST_KEYWORDS = 8
_MOST_IN_MEMORY = 1024
_UNRELATED, _RELATED = 0.5, 0.8  # the best score, as a share of the catch-all's
_CATCH_ALL = re.compile(
    r"(?:(?:any|some|every)thing else|(?:none|neither)(?: of (?:the above|these|them|those|the others?|the options))?"
    r"|others?|misc(?:ellaneous)?|unknown|unrelated|irrelevant|fallback|out of (?:scope|domain)|oos|off topic|n a"
    r"|no match|not applicable|outr[oa]s?|otr[oa]s?|autres?|altro|anderes?"
    r"|sonstiges?|nenhuma?|ningun[oa]|其他)"
)


class _Option(NamedTuple):
    whole: Array
    tokens: Array
    framed: Array
    keywords: Array


def option_texts(question: Question) -> list[str]:
    return [text or spaced(label) for label, text in question.options]


@lru_cache(maxsize=4096)
def is_catch_all(text: str) -> bool:
    return bool(_CATCH_ALL.fullmatch(" ".join(words(spaced(text)))))


@lru_cache(maxsize=4096)
def read_phrase(encoder: Encoder, phrase: str) -> Reading:
    return encoder.read(phrase, 1)


def _read_option(encoder: Encoder, entry: Entry) -> Array:
    """The fields of an _Option in one array, after the counts that part them."""
    label, description = entry
    recipe = _RECIPES[encoder.spec.role]
    name = spaced(label)
    text = description or name
    # A label such as `a` or `option_2` only numbers its option.
    if re.search(r"[^\W\d_]{3}", re.sub("(?i)option|choice|label", "", name)) and set(words(name)) - set(words(text)):
        framed = f"{name}: {text}"
    else:
        name, framed = "", f"a question about {text}"
    reading = encoder.read(text, 1)
    keywords = [word for word in words(f"{name} {text}") if word not in COMMON_WORDS][:_MOST_KEYWORDS]
    rows = [reading.whole, encoder.read(framed, 1).whole if recipe.framed else reading.whole, *unit(reading.tokens)]
    rows += [read_phrase(encoder, word).whole for word in keywords if recipe.keyword] or [reading.whole]
    return np.concatenate([[len(rows), len(reading.tokens)], *rows])


_options: dict[tuple[Encoder, Entry], _Option] = {}


def _options_of(encoder: Encoder, entries: list[Entry]) -> list[_Option]:
    """From memory, else from disk: the same options tend to be asked about again and again."""
    found = {entry: option for entry in entries if (option := _options.get((encoder, entry)))}
    if missing := [entry for entry in entries if entry not in found]:
        if len(_options) > _MOST_IN_MEMORY:
            _options.clear()
        kept = kept_vectors("option-1", missing, encoder, partial(_read_option, encoder))
        for entry, flat in zip(missing, kept, strict=True):
            rows, end = flat[2:].reshape(int(flat[0]), -1), 2 + int(flat[1])
            found[entry] = _options[encoder, entry] = _Option(rows[0], rows[2:end], rows[1], rows[end:])
    return [found[entry] for entry in entries]


def forget_phrases() -> None:
    _options.clear()
    read_phrase.cache_clear()


def choice_logits(question: Question, state: Reading, encoder: Encoder) -> list[float]:
    recipe = _RECIPES[encoder.spec.role]
    options = _options_of(encoder, question.options)
    tokens = unit(state.tokens).T
    lengths = np.array([len(option.tokens) for option in options])
    starts = lengths.cumsum() - lengths
    cosines = np.concatenate([option.tokens for option in options]) @ tokens
    # How well each option accounts for the state's tokens, and how well the state accounts for the option's.
    scores = recipe.covers_state * np.sort(np.maximum.reduceat(cosines, starts), 1)[:, -_TELLING_TOKENS:].mean(1)
    scores += recipe.covered * np.add.reduceat(cosines.max(1), starts) / lengths
    # Ridge regression of the state on the options discounts what they all share, such as their field.
    wholes = np.array([option.whole for option in options])
    scores += recipe.distinct * 2 * np.linalg.solve(wholes @ wholes.T + np.eye(len(options)), wholes @ state.whole)
    scores += recipe.framed * np.array([option.framed for option in options]) @ state.whole
    if recipe.keyword:
        scores += recipe.keyword * np.array([(option.keywords @ tokens).max() for option in options])
    logits: list[float] = (scores / recipe.temperature).tolist()
    floor = recipe.catch_all / recipe.temperature + math.log((len(options) - 1) / 19)
    catch_alls = [place for place, option in enumerate(question.options) if any(map(is_catch_all, option))]
    for place in catch_alls:
        label, description = question.options[place]
        logits[place] = floor if is_catch_all(description or label) else max(floor, logits[place])
    if catch_alls:
        return logits
    # Among options that all miss the state, small differences are noise.
    relevance = (float(scores.max()) / recipe.catch_all - _UNRELATED) / (_RELATED - _UNRELATED)
    return [logit * min(1.0, max(0.02, relevance)) for logit in logits]
