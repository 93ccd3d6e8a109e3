"""One request, sent to the provider that the settings name. No provider ever stands in for another."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gitverdict.errors import VerdictError
from gitverdict.local.engine.answers import Evaluation, Route
from gitverdict.local.engine.settings import CLOUD_PROVIDERS, EngineSettings
from gitverdict.local.evaluate.calibration import fit_key, saved_fits
from gitverdict.local.evaluate.questions import MOST_OPTIONS, Question, check_state, parse_questions
from gitverdict.local.evaluate.rounds import CAP, count_rounds
from gitverdict.local.evaluate.verdicts import Leaning, decide

if TYPE_CHECKING:
    from gitverdict.local.engine.core import DecisionEngine


class ConsentNeeded(VerdictError):
    kind = "consent_needed"

    def __init__(self, provider: str) -> None:
        super().__init__(
            f"the provider {provider} would send the state off this machine, and nobody has agreed to that",
            "a person adds --allow-cloud for one run; or stay here: git verdict engine config provider local",
        )


def leanings_of(engine: "DecisionEngine", state: Any, questions: Mapping[str, Question]) -> dict[str, Leaning]:
    provider = engine.settings.provider
    if provider in CLOUD_PROVIDERS:
        if not engine.allow_cloud:
            raise ConsentNeeded(provider)
        from gitverdict.local.evaluate.cloud import ask_cloud

        return ask_cloud(provider, engine.settings.model, state, questions)
    if provider == "laya":
        from gitverdict.local.encoders.store import LAYA
        from gitverdict.local.evaluate.laya import Laya

        laya = engine.models.get(LAYA, Laya)
        return {name: laya.lean(state, question) for name, question in questions.items()}
    from gitverdict.local.evaluate.local import LocalBackend

    backend = LocalBackend(engine.models, state)
    return {name: backend.lean(question) for name, question in questions.items()}


def answer(engine: "DecisionEngine", state: Any, questions: Any) -> Evaluation:
    check_state(state)
    parsed = parse_questions(questions)
    fits = saved_fits()
    leanings = leanings_of(engine, state, parsed)
    decisions = {}
    for name, leaning in leanings.items():
        if fit := fits.get(fit_key(parsed[name], leaning)):
            leaning = leaning._replace(logits=fit.applied(leaning.logits))
        decisions[name] = decide(parsed[name], leaning, engine.settings)
    models = dict.fromkeys(name for leaning in leanings.values() if leaning.model for name in leaning.model.split("+"))
    notes = dict.fromkeys(note for leaning in leanings.values() for note in leaning.notes)
    return {
        "decisions": decisions,
        "provider": engine.settings.provider,
        "model": "+".join(models) or "none",
        "notes": list(notes),
    }


def route(options: Any, settings: EngineSettings, consent: bool) -> Route:
    if isinstance(options, bool) or not isinstance(options, int) or not 2 <= options <= MOST_OPTIONS:
        raise VerdictError(
            f"a choice has from 2 to {MOST_OPTIONS} options, not {options!r}",
            "give a number in that range; to narrow a longer list first: git verdict skills TASK --catalog FILE",
        )
    provider = settings.provider
    if provider in CLOUD_PROVIDERS and consent:
        return {"mode": "cloud", "provider": provider, "rounds": 1, "reason": f"one call to {provider}, with consent"}
    if provider in CLOUD_PROVIDERS:
        reason = f"{provider} is off this machine: a person must add --allow-cloud, or choose the provider local"
        return {"mode": "ask", "provider": provider, "rounds": 1, "reason": reason}
    if provider == "laya" and options > CAP:
        reason = f"Laya reads {CAP} options at once, so heats on this machine send their best to a final"
        return {"mode": "tournament", "provider": provider, "rounds": count_rounds(options), "reason": reason}
    return {
        "mode": "local",
        "provider": provider,
        "rounds": 1,
        "reason": f"all {options} are weighed at once on this machine",
    }
