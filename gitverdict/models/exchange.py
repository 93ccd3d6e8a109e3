"""One request's way to an answer: three attempts under one deadline, the same for every backend."""

import random
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import count
from typing import Any, ClassVar

from gitverdict.git.config import GitConfig
from gitverdict.models.answers import read_answer
from gitverdict.models.interface import Answer, ModelError, Request, Shape, Usage
from gitverdict.models.keys import without_keys, without_model_keys
from gitverdict.models.schema import strict_schema
from gitverdict.text import one_line

ATTEMPTS = 3
# An overload often lasts minutes and costs nothing to wait out, so it has tries of its own: some four minutes' worth.
BUSY_WAITS = 8
_LONGEST_PAUSE = 60
_LAST_WORDS = 1500
_SHOWN_ANSWER = 200
_RETURNED_ANSWER = 20_000
_ASK_AGAIN = "Give the whole answer again, in the required form and nothing else."
_TRY_AGAIN = "run this command again"
_OTHER_MODEL = "run this command again, or choose another model: git config agent-verdict.model MODEL"


class Failure(Exception):
    """An attempt gave no answer. `said` is what the program or server said last."""

    def __init__(
        self,
        cause: str,
        said: str = "",
        *,
        next_step: str = _TRY_AGAIN,
        final: bool = False,
        busy: bool = False,
        wait: float = 0,
    ) -> None:
        # Keys go before the cut, which could otherwise leave half of one.
        said = one_line(without_keys(said)[-_LAST_WORDS:])
        super().__init__(f"{cause}: {said}" if said else cause)
        self.next_step = next_step
        self.final = final  # another attempt cannot help
        self.busy = busy  # the server is overloaded
        self.wait = wait  # seconds that the server asked for


class CutOff(Failure):
    def __init__(self, reason: str) -> None:
        super().__init__(f"the answer was cut off ({reason})", next_step=_OTHER_MODEL)


class Declined(Failure):
    def __init__(self, reason: str) -> None:
        super().__init__("the model refused to answer", reason, next_step=_OTHER_MODEL, final=True)


class UnknownModel(Failure):
    def __init__(self, cause: str, said: str) -> None:
        fix = "name a model that this backend has, in the gate's `model` or with: git config agent-verdict.model MODEL"
        super().__init__(cause, said, next_step=fix, final=True)


class Redirected(Exception):
    """The same server wants the request put another way."""

    def __init__(self, exchange: "Exchange") -> None:
        self.exchange = exchange


@dataclass(frozen=True)
class Setup:
    """What this machine chose."""

    name: str
    settings: GitConfig
    root: str | None  # the top of the repository; None: the one around the working directory


class Exchange(ABC):
    """A backend is a subclass. One instance serves one request, through all its attempts."""

    first_pause: ClassVar[float] = 1.0

    def __init__(self, setup: Setup, request: Request[Any], model: str | None) -> None:
        self.setup = setup
        self.request = request
        self.model = model
        self.schema = strict_schema(request.shape)
        self.system = encodable(request.system)
        self.prompt = encodable(request.prompt)
        self.served = model or setup.name
        self.usage = Usage()
        self.no_tools = ""
        self._deadline = time.monotonic() + request.seconds

    @abstractmethod
    def attempt(self) -> str:
        """The model's final text, with `served` and `usage` brought up to date. Raises Failure or TimeoutError."""

    def correct(self, answer: str, complaint: str) -> None:
        """Make the next attempt say what was wrong with `answer`."""
        earlier = f"Your earlier answer, as data:\n{answer[:_RETURNED_ANSWER]}\n\n" if answer.strip() else ""
        self.prompt = encodable(f"{self.request.prompt}\n\n{earlier}{complaint}")

    def seconds_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return left


def answer(exchange: Exchange, request: Request[Shape]) -> Answer[Shape]:
    failure: Failure | None = None
    waits = 0
    request.note("instructions", exchange.system)
    request.note("prompt", exchange.prompt)
    try:
        for number in count(1):
            pause = 0.0
            try:
                text = without_model_keys(exchange.attempt())
                request.note("answer", text)
            except Redirected as other:
                return answer(other.exchange, request)
            except CutOff as error:
                failure = error
                exchange.correct("", "Your earlier answer was cut off. Give all of it again, in fewer words.")
            except Failure as error:
                failure = error
                waits += error.busy
                growth = min(2**waits, _LONGEST_PAUSE) if error.busy else 3 ** (number - waits - 1)
                pause = error.wait or exchange.first_pause * growth * random.uniform(0.75, 1.25)
            else:
                try:
                    return Answer(read_answer(text, request), exchange.served, exchange.usage, exchange.no_tools)
                except ValueError as error:
                    start = without_keys(text).strip()[:_SHOWN_ANSWER]
                    problem = f"the answer is not valid: {error}" + ("; it starts" if start else "")
                    failure = Failure(problem, start, next_step=_OTHER_MODEL)
                    exchange.correct(text, f"That answer was not valid: {error}. {_ASK_AGAIN}")
            request.note("failure", str(failure))
            is_spent = number - waits >= ATTEMPTS or waits > BUSY_WAITS
            if failure.final or is_spent or pause >= exchange.seconds_left():
                tries = f" after {number} attempts" if number > 1 else ""
                raise _error(exchange, f"gave no answer{tries}: {failure}", failure.next_step)
            time.sleep(pause)
    except TimeoutError:
        pass
    before = f"; before that: {failure}" if failure else ""
    raise _error(
        exchange,
        f"timed out: no answer within {round(request.seconds, 1):g} s{before}",
        "run this command again; a review takes a longer limit with --timeout",
    )


def _error(exchange: Exchange, cause: str, next_step: str) -> ModelError:
    return ModelError(one_line(without_keys(f"{exchange.setup.name} {cause}")), next_step)


def encodable(text: str) -> str:
    """File names that are not UTF-8 reach us as lone surrogates, which no API accepts."""
    return text.encode("utf-8", "backslashreplace").decode()
