"""Sentence encoders, which give a vector for each token, NLI models, which judge a claim, and the reader."""

import json
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gitverdict.local.encoders.runtime import Array, Model, unit

_PIECE_TOKENS = 254
_MOST_PIECES = 8
_PREMISE_TOKENS = 380
_CLAIM_TOKENS = 120


def in_pieces(ids: list[int], size: int, most: int) -> tuple[list[list[int]], bool]:
    """Equal pieces of at most `size`. Past `most` of them the middle is left out, and the flag is set."""
    cut = len(ids) > size * most
    if cut:
        ids = ids[: size * most // 2] + ids[-size * most // 2 :]
    count = -(-len(ids) // size) or 1
    return [ids[start:end] for start, end in pairwise(len(ids) * n // count for n in range(count + 1))], cut


class Reading(NamedTuple):
    """A text as an encoder read it."""

    ids: list[int]
    tokens: Array  # a row for each of `ids`
    whole: Array  # the sentence vector, of length 1
    cut: bool


class Encoder(Model):
    def _load(self) -> None:
        self._opening, self._closing = self.tokenizer.encode("").ids

    def read(self, text: str, most_pieces: int = _MOST_PIECES) -> Reading:
        pieces, cut = in_pieces(self.token_ids(text), _PIECE_TOKENS, most_pieces)
        outputs = [self.run([self._opening, *piece, self._closing]) for piece in pieces]
        total = np.concatenate(outputs).sum(0)
        tokens = np.concatenate([output[1:-1] for output in outputs]) if pieces[0] else outputs[0][:1]
        ids = [token for piece in pieces for token in piece] or [self._opening]
        return Reading(ids, tokens, unit(total), cut)


class Entailment(Model):
    def _load(self) -> None:
        self._opening, self._closing = self.tokenizer.encode("").ids
        config = self.files.folder / "config.json"
        try:
            labels = {name.lower(): int(place) for place, name in json.loads(config.read_bytes())["id2label"].items()}
            self._agrees = labels["entailment"]
            self._denies = labels["contradiction" if len(labels) > 2 else "not_entailment"]
        except (OSError, ValueError, KeyError) as error:
            raise self._broken(config, error) from None

    def support(self, text: str, claim: str) -> tuple[float, bool]:
        """The log odds of entailment against contradiction in the piece that says most, and whether text was cut."""
        pieces, cut = in_pieces(self.token_ids(text), _PREMISE_TOKENS, 4)
        ending = [self._closing, *self.token_ids(claim)[:_CLAIM_TOKENS], self._closing]
        outputs = [self.run([self._opening, *piece, *ending]) for piece in pieces]
        # With only two labels, a piece that says nothing of the claim counts against it.
        telling = [self._agrees, self._denies][: len(outputs[0]) - 1]
        logits = max(outputs, key=lambda logits: float(logits[telling].max() - logits.mean()))
        return float(logits[self._agrees] - logits[self._denies]), cut


class Reader(Model):
    """Answers a question about a text with yes or no."""

    def _load(self) -> None:
        self._ending = self.tokenizer.encode("").ids
        self._yes, self._no = ([self.token_ids(word)[0] for word in (each, each.title())] for each in ("yes", "no"))

    def support(self, text: str, question: str) -> tuple[float, bool]:
        """The log odds of yes in the piece that says most, and whether text was cut."""
        pieces, cut = in_pieces(self.token_ids(text), _PREMISE_TOKENS, 4)
        ending = [*self.token_ids(question)[:_CLAIM_TOKENS], *self._ending]
        outputs = (self.run([*piece, *ending]) for piece in pieces)
        odds = (float(np.logaddexp(*logits[self._yes]) - np.logaddexp(*logits[self._no])) for logits in outputs)
        return max(odds, key=abs), cut
