"""The accurate tier: the base model answers what it is sure of, and larger models take the rest."""

import numpy as np

from gitverdict.local.encoders.encoder import Entailment, Reader
from gitverdict.local.encoders.store import BASE, READER, ZEROSHOT, ModelUnavailable
from gitverdict.local.evaluate.choice import is_catch_all, option_texts
from gitverdict.local.evaluate.claims import Claim, level_statement
from gitverdict.local.evaluate.local import CUT, LocalBackend
from gitverdict.local.evaluate.questions import Question
from gitverdict.local.evaluate.verdicts import Leaning, softmax

_SURE_SHARE, _SURE_ODDS = 0.93, 3.0
# Each option costs a pass, so a long list is cut to the likeliest.
_ALL_OPTIONS_UP_TO, _FINALISTS = 7, 4
# The weight of the base model's logit and of the larger one's, and for yes or no a threshold.
_CHOICE, _TOPIC = (0.55, 0.35), (0.7, 0.3, 1.4)
_CATCH_ALL_SUPPORT = -3.0
_LEVEL_TEMPERATURE, _HEDGE_PENALTY = 2.0, 0.5
_FACT_THRESHOLD, _FACT_TEMPERATURE = 0.5, 1.2
_BOTH = f"{BASE.name}+{ZEROSHOT.name}"


class AccurateBackend(LocalBackend):
    def _answer(self, question: Question, text: str) -> Leaning:
        try:
            return super()._answer(question, text)
        except ModelUnavailable as error:
            quick = LocalBackend(self._models, self._state).lean(question)
            note = f"{error.cause}, so this is not the accurate tier's answer. To mend it: {error.next_step}"
            return quick._replace(notes=(*quick.notes, note)) if quick.model else quick

    def _supports(self, text: str, claims: list[str]) -> tuple[list[float], tuple[str, ...]]:
        judged = [self._models.get(ZEROSHOT, Entailment).support(text, claim) for claim in claims]
        return [support for support, _ in judged], (CUT,) * any(cut for _, cut in judged)

    def _choose(self, question: Question, text: str) -> Leaning:
        quick = super()._choose(question, text)
        if quick.model != BASE.name or max(softmax(quick.logits)) > _SURE_SHARE:
            return quick
        texts = option_texts(question)
        ranked = sorted(range(len(texts)), key=lambda place: (-round(quick.logits[place], 4), texts[place]))
        finalists = ranked if len(ranked) <= _ALL_OPTIONS_UP_TO else ranked[:_FINALISTS]
        judged = [place for place in finalists if not any(map(is_catch_all, question.options[place]))]
        found, notes = self._supports(text, [f"This text is about {texts[place].rstrip('.')}." for place in judged])
        supports = dict.fromkeys(finalists, _CATCH_ALL_SUPPORT) | dict(zip(judged, found, strict=True))
        least = min(supports.values())
        logits = [np.dot(_CHOICE, (logit, supports.get(place, least))) for place, logit in enumerate(quick.logits)]
        return Leaning(list(map(float, logits)), _BOTH, notes)

    def _score(self, question: Question, text: str) -> Leaning:
        supports, notes = self._supports(
            text, [level_statement(question.instructions, each) for each in question.labels]
        )
        logits = np.array(supports) / _LEVEL_TEMPERATURE
        logits[1:-1] -= _HEDGE_PENALTY
        return Leaning(logits.tolist(), ZEROSHOT.name, notes)

    def _affirm_topic(self, claim: Claim, text: str) -> Leaning:
        odds, sign = self._topic_odds(claim, text), -1 if claim.denied else 1
        # Similarity cannot see a denial, so it can be sure only of a no.
        if odds < -_SURE_ODDS:
            return Leaning([sign * odds, 0.0], BASE.name, (), "topic")
        [support], notes = self._supports(text, [claim.statement])
        return Leaning([sign * float(np.dot(_TOPIC, (odds, support, 1))), 0.0], _BOTH, notes, "topic")

    def _affirm_fact(self, question: Question, claim: Claim, text: str) -> Leaning:
        asked = question.instructions or f"Is it true that {claim.statement.rstrip('.')}?"
        meanings = "".join(
            f" {word} means: {each}." for word, each in question.options if each and question.instructions
        )
        odds, cut = self._models.get(READER, Reader).support(text, f"Question: {asked}{meanings} Answer:")
        return Leaning([(odds - _FACT_THRESHOLD) / _FACT_TEMPERATURE, 0.0], READER.name, (CUT,) * cut, "fact")
