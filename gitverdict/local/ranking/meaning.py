"""Ranking by meaning, fused with shared words."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gitverdict.local.encoders.encoder import Encoder
from gitverdict.local.encoders.runtime import Array, unit
from gitverdict.local.encoders.vectors import Entry, kept_vectors
from gitverdict.local.words import COMMON_WORDS

_NAME_WEIGHT = 0.2
_PHRASE_TOKENS = 8
_PHRASE_WEIGHT = 0.55
# A long, technical query says most through its words; a short one needs help from its best entries' neighbours.
_QUERY_TOKENS, _WORD_WEIGHTS, _NEIGHBOUR_WEIGHTS = (40, 110), (0.22, 0.45), (0.35, 0.0)
_USUAL_SPREAD = 0.08


@lru_cache(maxsize=1 << 14)
def is_content(encoder: Encoder, token: int) -> bool:
    word = (encoder.tokenizer.id_to_token(token) or "").strip("#▁").lower()
    return word.isalnum() and word not in COMMON_WORDS


class MeaningIndex:
    def __init__(self, entries: Sequence[Entry], encoder: Encoder) -> None:
        self._encoder = encoder
        self._vectors = np.array(kept_vectors("ranking-1", entries, encoder, self._vector))

    def _vector(self, entry: Entry) -> Array:
        name, text = entry
        vector = self._encoder.read(text or name, most_pieces=2).whole
        return unit(vector + _NAME_WEIGHT * self._encoder.read(name, 1).whole) if name else vector

    def scores(self, query: str, word_scores: Sequence[float]) -> tuple[list[float], list[float]]:
        """For each entry: the score to rank by, and its plain closeness in meaning, which is a cosine."""
        reading = self._encoder.read(query)
        content = np.array([is_content(self._encoder, token) + 0.01 for token in reading.ids], np.float32)
        # A task has several needs, and each entry is measured against the run of tokens that suits it best.
        width = min(_PHRASE_TOKENS, len(content))
        starts = np.arange(0, len(content) - width + 2, 2).clip(max=len(content) - width)
        offsets = np.arange(len(content)) - starts[:, None]
        spans = np.vstack([content, (offsets >= 0) & (offsets < width)], dtype=np.float32)
        cosines = self._vectors @ unit(spans @ reading.tokens).T
        whole, phrase = cosines[:, 0], cosines[:, 1:].max(1)
        closeness = (1 - _PHRASE_WEIGHT) * whole + _PHRASE_WEIGHT * phrase
        # Entries that resemble the best ones are likely too, whatever words the query used.
        leaders = unit(np.exp(2 * _standardised(whole).clip(max=20)) @ self._vectors)
        word_weight = np.interp(len(content), _QUERY_TOKENS, _WORD_WEIGHTS)
        neighbour_weight = np.interp(len(content), _QUERY_TOKENS, _NEIGHBOUR_WEIGHTS)
        words = np.array(word_scores, np.float32)
        bonus = word_weight * words / max(words.std(), 1) + neighbour_weight * _standardised(self._vectors @ leaders)
        return (closeness + _USUAL_SPREAD * bonus).tolist(), closeness.tolist()


def _standardised(scores: Array) -> Array:
    centred: Array = scores - scores.sum() / len(scores)
    return centred / max(float(centred @ centred / len(scores)) ** 0.5, 0.05)
