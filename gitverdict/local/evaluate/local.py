"""The `local` provider: which small model answers which question."""

from typing import Any

import numpy as np

from gitverdict.local.encoders.encoder import Encoder, Entailment, Reading
from gitverdict.local.encoders.loaded import LoadedModels
from gitverdict.local.encoders.runtime import unit
from gitverdict.local.encoders.store import BASE, NLI, ModelUnavailable
from gitverdict.local.evaluate.choice import choice_logits, option_texts, read_phrase
from gitverdict.local.evaluate.claims import Claim, claim_of, is_described, level_statement
from gitverdict.local.evaluate.questions import Question, state_text
from gitverdict.local.evaluate.verdicts import Leaning, no_leaning

# The log odds of yes: a weight for each of keyword cosine, token cosine and NLI support, then a threshold.
_TOPIC_WITH_NLI = (15.0, 4.0, 0.6, -7.2)
_TOPIC_ALONE = (10.0, 5.5, 0.0, -4.5)
_FACT_TEMPERATURE = 4.5
_LEVEL_TEMPERATURE = 2.2
# A middle level is a hedge, which texts at both ends of the scale entail too.
_HEDGE_PENALTY = 0.7
_CUT = "the state is long, so only its start and its end were read"


class LocalBackend:
    """Answers the questions about one state, which each encoder reads once."""

    def __init__(self, models: LoadedModels, state: Any) -> None:
        self._models = models
        self._state = state
        self._readings: dict[tuple[Encoder, str], Reading] = {}

    def lean(self, question: Question) -> Leaning:
        text = state_text(self._state, question.instructions)
        try:
            if question.type == "choice":
                return self._choose(question, text)
            return self._score(question, text) if question.type == "score" else self._affirm(question, text)
        except ModelUnavailable as error:
            self._models.get(BASE, Encoder)  # with no model at all, that is the error to report
            return no_leaning(
                question, f"{error.cause}, and {BASE.name} cannot answer this. To mend it: {error.next_step}"
            )

    def _read(self, encoder: Encoder, text: str) -> Reading:
        if (encoder, text) not in self._readings:
            self._readings[encoder, text] = encoder.read(text)
        return self._readings[encoder, text]

    def _choose(self, question: Question, text: str) -> Leaning:
        encoder = self._models.encoder_for(
            text, " ; ".join(sorted(option_texts(question))[:: 1 + len(question.labels) // 8])
        )
        state = self._read(encoder, text)
        return Leaning(choice_logits(question, state, encoder), encoder.spec.name, (_CUT,) * state.cut)

    def _score(self, question: Question, text: str) -> Leaning:
        if not self._models.reads_english(text, " ; ".join([question.instructions, *question.labels])):
            return no_leaning(question, f"a score needs {NLI.name}, which reads only English")
        nli = self._models.get(NLI, Entailment)
        judged = [nli.support(text, level_statement(question.instructions, level)) for level in question.labels]
        logits = np.array([support for support, _ in judged]) / _LEVEL_TEMPERATURE
        logits[1:-1] -= _HEDGE_PENALTY
        if all(map(is_described, question.labels)):
            logits = (logits + self._choose(question, text).logits) / 2
        return Leaning(logits.tolist(), NLI.name, (_CUT,) * judged[0][1])

    def _affirm(self, question: Question, text: str) -> Leaning:
        when_yes, when_no = question.descriptions
        if not self._models.reads_english(text, question.instructions or when_yes):
            return self._affirm_in_any_language(question, text)
        claim = claim_of(question.instructions or when_yes)
        if claim.topic and not (when_yes and when_no):
            return self._affirm_topic(claim, text)
        nli = self._models.get(NLI, Entailment)
        support, cut = nli.support(text, claim.statement)
        if claim.denied:
            support = -support
        if when_yes and when_no:
            support = (support + nli.support(text, when_yes)[0] - nli.support(text, when_no)[0]) / 2
        return Leaning([support / _FACT_TEMPERATURE, 0.0], NLI.name, (_CUT,) * cut, "fact")

    def _affirm_topic(self, claim: Claim, text: str) -> Leaning:
        """Does the text speak of the topic, and does it agree with the claim?"""
        encoder = self._models.get(BASE, Encoder)
        state = self._read(encoder, text)
        tokens = unit(state.tokens)
        keyword = max(float((tokens @ read_phrase(encoder, word).whole).max()) for word in claim.keywords)
        token = float((tokens @ unit(read_phrase(encoder, claim.topic).tokens).T).max())
        try:
            support, cut = self._models.get(NLI, Entailment).support(f'The message says: "{text}"', claim.statement)
            weights, model, notes = _TOPIC_WITH_NLI, f"{BASE.name}+{NLI.name}", (_CUT,) * cut
        except ModelUnavailable as error:
            support, weights, model = 0.0, _TOPIC_ALONE, BASE.name
            notes = (f"{error.cause}; {BASE.name} answered by similarity alone. To mend it: {error.next_step}",)
        # However plainly the text names the topic, it may be denying it.
        odds = float(np.dot(weights, (min(keyword, 0.5), min(token, 0.7), support, 1)))
        return Leaning([-odds if claim.denied else odds, 0.0], model, notes, "topic")

    def _affirm_in_any_language(self, question: Question, text: str) -> Leaning:
        if not all(question.descriptions):
            return no_leaning(
                question,
                f"{NLI.name} reads only English; for other languages, describe both true and false in the criteria",
            )
        return self._choose(question._replace(labels=("1", "0")), text)._replace(method="similarity")
