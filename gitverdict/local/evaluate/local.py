"""The `local` provider: which small model answers which question."""

from typing import Any

import numpy as np

from gitverdict.local.encoders.encoder import Encoder, Entailment, Reading
from gitverdict.local.encoders.loaded import LoadedModels
from gitverdict.local.encoders.runtime import unit
from gitverdict.local.encoders.store import BASE, NLI, XNLI, ModelUnavailable
from gitverdict.local.evaluate.choice import choice_logits, option_texts, read_phrase
from gitverdict.local.evaluate.claims import Claim, claim_of, is_described, level_statement, statement_in_any_language
from gitverdict.local.evaluate.questions import Question, state_text
from gitverdict.local.evaluate.verdicts import Leaning, no_leaning

# The log odds of yes: a weight for each of keyword cosine and token cosine, then a threshold.
_TOPIC_WITH_NLI, _TOPIC_SUPPORT = (15.0, 4.0, -7.2), 0.6
_TOPIC_ALONE = (10.0, 5.5, -4.5)
_FACT_TEMPERATURE = 4.5
_LEVEL_TEMPERATURE = 2.2
# A middle level is a hedge, which texts at both ends of the scale entail too.
_HEDGE_PENALTY = 0.7
_XNLI_THRESHOLD, _XNLI_TEMPERATURE = 1.5, 2.0
CUT = "the state is long, so only its start and its end were read"


class LocalBackend:
    """Answers the questions about one state, which each encoder reads once."""

    def __init__(self, models: LoadedModels, state: Any) -> None:
        self._models = models
        self._state = state
        self._readings: dict[tuple[Encoder, str], Reading] = {}

    def lean(self, question: Question) -> Leaning:
        text = state_text(self._state, question.instructions)
        try:
            return self._answer(question, text)
        except ModelUnavailable as error:
            self._models.get(BASE, Encoder)  # with no model at all, that is the error to report
            return no_leaning(
                question, f"{error.cause}, and {BASE.name} cannot answer this. To mend it: {error.next_step}"
            )

    def _answer(self, question: Question, text: str) -> Leaning:
        if question.type == "choice":
            return self._choose(question, text)
        if question.type == "score":
            is_english = self._models.reads_english(text, " ; ".join([question.instructions, *question.labels]))
            return (self._score if is_english else self._score_in_any_language)(question, text)
        is_english = self._models.reads_english(text, question.instructions or question.descriptions[0])
        return (self._affirm if is_english else self._affirm_in_any_language)(question, text)

    def _read(self, encoder: Encoder, text: str) -> Reading:
        if (encoder, text) not in self._readings:
            self._readings[encoder, text] = encoder.read(text)
        return self._readings[encoder, text]

    def _choose(self, question: Question, text: str) -> Leaning:
        encoder = self._models.encoder_for(
            text, " ; ".join(sorted(option_texts(question))[:: 1 + len(question.labels) // 8])
        )
        state = self._read(encoder, text)
        return Leaning(choice_logits(question, state, encoder), encoder.spec.name, (CUT,) * state.cut)

    def _score(self, question: Question, text: str) -> Leaning:
        nli = self._models.get(NLI, Entailment)
        judged = [nli.support(text, level_statement(question.instructions, level)) for level in question.labels]
        logits = np.array([support for support, _ in judged]) / _LEVEL_TEMPERATURE
        logits[1:-1] -= _HEDGE_PENALTY
        if all(map(is_described, question.labels)):
            logits = (logits + self._choose(question, text).logits) / 2
        return Leaning(logits.tolist(), NLI.name, (CUT,) * judged[0][1])

    def _affirm(self, question: Question, text: str) -> Leaning:
        claim = claim_of(question.instructions or question.descriptions[0])
        if claim.topic and not all(question.descriptions):
            return self._affirm_topic(claim, text)
        return self._affirm_fact(question, claim, text)

    def _affirm_fact(self, question: Question, claim: Claim, text: str) -> Leaning:
        when_yes, when_no = question.descriptions
        nli = self._models.get(NLI, Entailment)
        support, cut = nli.support(text, claim.statement)
        if claim.denied:
            support = -support
        if when_yes and when_no:
            support = (support + nli.support(text, when_yes)[0] - nli.support(text, when_no)[0]) / 2
        return Leaning([support / _FACT_TEMPERATURE, 0.0], NLI.name, (CUT,) * cut, "fact")

    def _affirm_topic(self, claim: Claim, text: str) -> Leaning:
        """Does the text speak of the topic, and does it agree with the claim?"""
        try:
            support, cut = self._models.get(NLI, Entailment).support(f'The message says: "{text}"', claim.statement)
            odds = self._topic_odds(claim, text, _TOPIC_WITH_NLI) + _TOPIC_SUPPORT * support
            model, notes = f"{BASE.name}+{NLI.name}", (CUT,) * cut
        except ModelUnavailable as error:
            odds, model = self._topic_odds(claim, text), BASE.name
            notes = (f"{error.cause}; {BASE.name} answered by similarity alone. To mend it: {error.next_step}",)
        return Leaning([-odds if claim.denied else odds, 0.0], model, notes, "topic")

    def _topic_odds(self, claim: Claim, text: str, weights: tuple[float, float, float] = _TOPIC_ALONE) -> float:
        encoder = self._models.get(BASE, Encoder)
        tokens = unit(self._read(encoder, text).tokens)
        keyword = max(float((tokens @ read_phrase(encoder, word).whole).max()) for word in claim.keywords)
        token = float((tokens @ unit(read_phrase(encoder, claim.topic).tokens).T).max())
        # However plainly the text names the topic, it may be denying it.
        return float(np.dot(weights, (min(keyword, 0.5), min(token, 0.7), 1)))

    def _affirm_in_any_language(self, question: Question, text: str) -> Leaning:
        if all(question.descriptions):
            return self._choose(question._replace(labels=("1", "0")), text)._replace(method="similarity")
        statement = statement_in_any_language(question.instructions or question.descriptions[0])
        support, cut = self._models.get(XNLI, Entailment).support(text, statement)
        return Leaning([(support - _XNLI_THRESHOLD) / _XNLI_TEMPERATURE, 0.0], XNLI.name, (CUT,) * cut)

    def _score_in_any_language(self, question: Question, text: str) -> Leaning:
        nli, asked = self._models.get(XNLI, Entailment), question.instructions.strip("¿?？ ")
        judged = [nli.support(text, f"{asked}: {level}." if asked else level) for level in question.labels]
        return Leaning([support / _XNLI_TEMPERATURE for support, _ in judged], XNLI.name, (CUT,) * judged[0][1])
