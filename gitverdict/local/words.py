"""Words and their stems, and ranking by those that two texts share (BM25)."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Chinese and Japanese are written without spaces, so there each character counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_SUFFIX = re.compile(
    r"(?<=\w{3})(?:ations?|ating|ators?|ate[sd]?|ions?|ings?|ments?|ers?|ors?|ie[sd]|ed|es|(?<!s)s|ly|e|y)$"
)
COMMON_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being but by can could did do does for from get
    had has have he her here him his how i if in into is it its just like me more most much my need no not of on or our
    please s she should so some such t than that the their them then there these they this those to us use used using
    very want was we were what when where which while who why will with would you your""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def spaced(name: str) -> str:
    """An identifier as words: `HouseRenting_tool` becomes `House Renting tool`."""
    return " ".join(re.split(r"[\s_-]+", _CASE_CHANGE.sub(" ", name))).strip()


@lru_cache(maxsize=1 << 15)
def _stem(word: str) -> str:
    stem = _SUFFIX.sub("", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


def terms(text: str) -> list[str]:
    return [_stem(word) for word in words(text) if word not in COMMON_WORDS]


class WordIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        counted = [Counter(terms(text)) for text in texts]
        usual_length = sum(counts.total() for counts in counted) / max(len(texts), 1) or 1
        self._size = len(texts)
        self._weights: dict[str, list[tuple[int, float]]] = {}
        for index, counts in enumerate(counted):
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * counts.total() / usual_length)
            for term, count in counts.items():
                self._weights.setdefault(term, []).append((index, count * (_SATURATION + 1) / (count + damping)))

    def holders(self, word: str) -> int:
        """How many texts have it."""
        return len(self._weights.get(_stem(word), ()))

    def scores(self, query: str) -> list[float]:
        """One for each text; 0 where no word is shared."""
        scores = [0.0] * self._size
        for term, count in Counter(terms(query)).items():
            holders = self._weights.get(term, ())
            rarity = math.log(1 + (self._size - len(holders) + 0.5) / (len(holders) + 0.5)) * (1 + math.log(count))
            for index, weight in holders:
                scores[index] += rarity * weight
        return scores
