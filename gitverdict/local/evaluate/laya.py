"""The `laya` provider: Laya's ONNX export, which reads a question, its options and the state in one pass."""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gitverdict.local.encoders.runtime import Model
from gitverdict.local.evaluate.questions import TYPES, Question
from gitverdict.local.evaluate.rounds import in_rounds
from gitverdict.local.evaluate.verdicts import Leaning

_OPTION_TOKENS = 48
_QUESTION_TOKENS = 16
_BUCKETS = ((2, "2"), (5, "3-5"), (10, "6-10"), (math.inf, "11+"))


def option_lines(question: Question) -> list[str]:
    """In the words and the order that Laya was trained on."""
    if question.type == "score":
        return [f"level {level}: {text}" for level, text in enumerate(question.labels)]
    if question.type == "noul":
        yes, no = question.descriptions
        return [f"false: {no or 'no, the statement does not hold'}", f"true: {yes or 'yes, the statement holds'}"]
    return [f"{label}: {text}" if text else label for label, text in question.options]


class Laya(Model):
    def _load(self) -> None:
        path = self.files.folder / "laya_config.json"
        try:
            self._config = json.loads(path.read_bytes())
            self._length, self._head_length = int(self._config["max_len"]), int(self._config["head_max_len"])
            vocabulary = self.tokenizer.get_vocab()
            self._opening, self._closing, self._marker = (vocabulary[name] for name in ("[CLS]", "[SEP]", "[MASK]"))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self._broken(path, error) from None

    def _ids(self, text: str) -> list[int]:
        return self.token_ids(text.replace("[MASK]", " "))

    def row(self, state: Any, question: Question, lines: Sequence[str]) -> tuple[list[int], list[int], bool]:
        """The input ids, the place of each option's marker, and whether the state was cut."""
        options = [[self._marker, *self._ids(f" {line}")[:_OPTION_TOKENS]] for line in lines]
        if self._head_length - sum(map(len, options)) < _QUESTION_TOKENS:
            each = max(4, (self._head_length - _QUESTION_TOKENS) // len(options))
            options = [option[:each] for option in options]
        asked = self._ids(f"{question.type} question: {question.instructions}")
        ids = [self._opening, *asked[: max(8, self._head_length - sum(map(len, options)))], self._closing]
        markers = []
        for option in options:
            markers.append(len(ids))
            ids += option
        told = self._ids(state if isinstance(state, str) else json.dumps(state, ensure_ascii=False))
        excess = max(0, len(ids) + len(told) + 2 - self._length)
        # A list is a conversation, whose end matters most.
        kept = told[excess:] if isinstance(state, list) else told[: max(0, len(told) - excess)]
        return [*ids, self._closing, *kept, self._closing], markers, excess > 0

    def _temperature(self, kind: str, options: int) -> float:
        bucket = next(name for most, name in _BUCKETS if options <= most)
        by_type = self._config.get("temperature") or [1.0] * len(TYPES)
        fitted = self._config.get("temperature_by_options", {}).get(f"{kind}:{bucket}", by_type[TYPES.index(kind)])
        return min(5.0, max(0.5, float(fitted)))

    def lean(self, state: Any, question: Question) -> Leaning:
        notes: set[str] = set()

        def logits_of(lines: Sequence[str]) -> list[float]:
            ids, markers, cut = self.row(state, question, lines)
            if cut:
                notes.add(f"the state is longer than Laya's {self._length} tokens, and was cut")
            places = np.array([markers], np.int64)
            kind = np.array([TYPES.index(question.type)], np.int64)
            logits = self.run(ids, marker_pos=places, marker_mask=np.ones_like(places, bool), qtype=kind)
            return [float(logit) / self._temperature(question.type, len(lines)) for logit in logits]

        lines = option_lines(question)
        logits = in_rounds(lines, logits_of) if question.type == "choice" else logits_of(lines)
        return Leaning(logits[::-1] if question.type == "noul" else logits, self.spec.name, tuple(notes))
