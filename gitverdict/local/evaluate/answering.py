"""One request: checked, put to a provider and decided."""

from collections.abc import Callable
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.local.answers import Evaluation, Route
from gitverdict.local.evaluate.calibration import fit_key, saved_fits
from gitverdict.local.evaluate.questions import MOST_OPTIONS, check_state, parse_questions
from gitverdict.local.evaluate.rounds import CAP
from gitverdict.local.evaluate.verdicts import Provider, decide
from gitverdict.local.settings import EngineSettings
from gitverdict.settings.table import CLOUD_PROVIDERS


class _NothingToRoute(VerdictError):
    kind = "invalid_params"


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
    if options is None:
        raise _NothingToRoute("there is neither a number n nor a list of options", "git verdict where 20")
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


def choose(
    route_of: Callable[[int], Route],
    evaluate: Callable[[Any, Any], Evaluation],
    count: int | None,
    options: Any,
    instructions: Any,
    state: Any,
) -> Route:
    """The route for these options and, given something to choose by, the choice that it leads to."""
    if isinstance(options, list | tuple):
        options = list({repr(option): option for option in options}.values())
    elif not isinstance(options, dict):
        raise VerdictError("the options are not a list", 'give ["a", "b"], or {"a": "when it applies", "b": ...}')
    if count not in (None, len(options)):
        raise VerdictError(f"n is {count!r}, but there are {len(options)} different options", "leave n out")
    found = route_of(len(options))
    if not state and not instructions:
        return found
    if found["mode"] == "ask":
        return {**found, "choice": None}
    # With no state, the instructions are all that there is to choose by.
    question = {"type": "choice", "instructions": instructions if state else "", "criteria": options}
    answered = evaluate(state or instructions, {"where": question})
    decision = answered["decisions"]["where"]
    why_none = [decision["reason"]] if "reason" in decision else []
    return {
        **found,
        "choice": decision["choice"],
        "confidence": decision["confidence"],
        "distribution": decision["distribution"],
        "model": decision["model"],
        "notes": list(dict.fromkeys([*answered["notes"], *why_none])),
    }
