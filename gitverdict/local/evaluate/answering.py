"""One request: checked, put to a provider and decided."""

from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.local.answers import Evaluation, Route
from gitverdict.local.evaluate.calibration import fit_key, saved_fits
from gitverdict.local.evaluate.questions import MOST_OPTIONS, check_state, parse_questions
from gitverdict.local.evaluate.rounds import CAP
from gitverdict.local.evaluate.verdicts import Provider, decide
from gitverdict.local.settings import EngineSettings
from gitverdict.settings.table import CLOUD_PROVIDERS


def answer(provider: Provider, settings: EngineSettings, state: Any, questions: Any) -> Evaluation:
    check_state(state)
    parsed = parse_questions(questions)
    fits = saved_fits()
    leanings = provider(state, parsed)
    decisions = {}
    for name, leaning in leanings.items():
        if fit := fits.get(fit_key(parsed[name], leaning)):
            leaning = leaning._replace(logits=fit.applied(leaning.logits))
        decisions[name] = decide(parsed[name], leaning, settings)
    models = dict.fromkeys(name for leaning in leanings.values() if leaning.model for name in leaning.model.split("+"))
    notes = dict.fromkeys(note for leaning in leanings.values() for note in leaning.notes)
    return {
        "decisions": decisions,
        "provider": settings.provider,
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
        return {"mode": "tournament", "provider": provider, "rounds": 2, "reason": reason}
    reason = f"all {options} are weighed at once on this machine"
    return {"mode": "local", "provider": provider, "rounds": 1, "reason": reason}
