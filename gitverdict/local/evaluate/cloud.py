"""The `typesafe` and `openrouter` providers. Reached only with consent, and trusted with nothing."""

import math
import os
from collections.abc import Callable, Mapping
from typing import Any

import httpx2

from gitverdict.errors import VerdictError
from gitverdict.local.evaluate.questions import Question
from gitverdict.local.evaluate.verdicts import Leaning
from gitverdict.local.settings import cloud_key
from gitverdict.models.keys import without_keys
from gitverdict.system.extras import require_extra
from gitverdict.text import one_line

_DEFAULT_MODELS = {"typesafe": "jev-latest", "openrouter": "~typesafe/jev-latest"}
_SECONDS = 30.0
_NEXT_STEP = "try again, or answer on this machine with: git verdict evaluate --provider local"


class CloudError(VerdictError):
    def __init__(self, provider: str, fault: str, key: str) -> None:
        super().__init__(f"{provider} {one_line(without_keys(fault.replace(key, '[key]')))[:400]}", _NEXT_STEP)


def ask_cloud(
    provider: str, model: str, state: Any, questions: Mapping[str, Question], spend: Callable[[], None]
) -> dict[str, Leaning]:
    """`spend` is called before each request, an SDK's retries included, and raises to stop it."""
    key = cloud_key(provider)
    model = _DEFAULT_MODELS[provider] if model == "auto" else model
    body = {
        "model": model,
        "state": state,
        "questions": {name: _wire(question) for name, question in questions.items()},
    }
    try:
        with httpx2.Client(timeout=_SECONDS, event_hooks={"request": [lambda _: spend()]}) as http:
            reply = (_ask_typesafe if provider == "typesafe" else _ask_openrouter)(http, body, key)
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, RecursionError) as error:
        raise CloudError(provider, f"did not answer: {error}", key) from None
    answers = reply.get("answers") if isinstance(reply, dict) else None
    if not isinstance(answers, dict):
        raise CloudError(provider, "sent no answers", key)
    served = one_line(without_keys(str(reply.get("model") or model).replace(key, "[key]")))[:100]
    leanings = {}
    for name, question in questions.items():
        try:
            shares = _shares(question, answers.get(name))
        except ValueError as error:
            raise CloudError(provider, f"gave an invalid answer to '{name}': {error}", key) from None
        leanings[name] = Leaning([math.log(max(share, 1e-9)) for share in shares], served)
    return leanings


def _wire(question: Question) -> dict[str, Any]:
    wire: dict[str, Any] = {"type": question.type, "instructions": question.instructions or "Which applies?"}
    if question.type == "choice":
        wire["criteria"] = {label: text or None for label, text in question.options}
    elif question.type == "score":
        wire["criteria"] = list(question.labels)
    elif any(question.descriptions):
        wire["criteria"] = {"true": question.descriptions[0] or "yes", "false": question.descriptions[1] or "no"}
    return wire


def _ask_typesafe(http: httpx2.Client, body: dict[str, Any], key: str) -> Any:
    require_extra("typesafe")
    from typesafe_sdk import TypeSafeClient, TypeSafeError

    try:
        with TypeSafeClient(api_key=key, timeout=_SECONDS, compression=False, http_client=http) as client:
            return client.system_one(body["state"], body["questions"], model=body["model"]).model_dump(mode="json")
    except TypeSafeError as error:
        raise CloudError("typesafe", f"did not answer: {error}", key) from None


def _ask_openrouter(http: httpx2.Client, body: dict[str, Any], key: str) -> Any:
    # The variable usually names the chat API, and decisions lie beside that.
    base = (os.environ.get("OPENROUTER_BASE_URL") or "https://openrouter.ai").rstrip("/").removesuffix("/api/v1")
    reply = http.post(f"{base}/api/alpha/decisions", json=body, headers={"Authorization": f"Bearer {key}"})
    if reply.status_code != 200:
        raise CloudError("openrouter", f"answered with HTTP {reply.status_code}: {reply.text}", key)
    return reply.json()


def _number(value: Any, most: float = 1) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        raise ValueError(f"{value!r} is not a number from 0 to {most}")
    return float(value)


def _shares(question: Question, answer: Any) -> list[float]:
    """A probability for each label. Raises ValueError."""
    if not isinstance(answer, dict) or answer.get("type", question.type) != question.type:
        raise ValueError(f"it is missing, or not a {question.type}")
    if question.type == "noul":
        return [_number(answer.get("noul")), 1 - answer["noul"]]
    count = len(question.labels)
    keys = question.labels if question.type == "choice" else tuple(map(str, range(count)))
    if question.type == "score":
        level = _number(answer.get("score"), count - 1)
        shares = [max(0.0, 1 - abs(level - place)) for place in range(count)]
    elif answer.get("choice") in keys:
        # With neither probabilities nor a confidence, claim no more than that it is likelier than all the rest.
        sure = max(_number(0.6 if answer.get("confidence") is None else answer["confidence"]), 1 / count)
        shares = [sure if label == answer["choice"] else (1 - sure) / (count - 1) for label in keys]
    else:
        raise ValueError(f"{answer.get('choice')!r} was not among the options")
    given = answer.get("probabilities")
    if given is None:
        return shares
    if not isinstance(given, dict) or given.keys() - set(keys):
        raise ValueError("its probabilities are for options that were not offered")
    shares = [_number(given.get(label, 0)) for label in keys]
    if abs(sum(shares) - 1) > 0.1:
        raise ValueError("its probabilities do not add up to 1")
    if question.type == "choice" and shares[keys.index(answer["choice"])] < max(shares):
        raise ValueError("its choice is not its likeliest option")
    return shares
