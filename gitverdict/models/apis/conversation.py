"""What the APIs share: a bounded tool loop, a deadline that holds, and one reading of HTTP errors."""

import json
import re
import threading
from abc import abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.models.exchange import Exchange, Failure, Redirected, Setup, UnknownModel, encodable
from gitverdict.models.interface import Request, Usage
from gitverdict.models.keys import find_key, how_to_set

MAX_TOOL_TURNS = 20
MAX_TOOL_CALLS = 80
MAX_TOOL_CHARACTERS = 300_000
MAX_RESULT_CHARACTERS = 50_000
_LONGEST_WAIT = 120
_SPENT = "No more tool calls are left. Give your final answer now."
_PASSING_STATUSES = (408, 409, 429)
_BUSY_STATUSES = (503, 529)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid")  # Google says this with a 400
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")  # and this in place of a header
_WORD_OR_SIGNS = re.compile(r"\w+|[^\w\s]+")
_SMALLEST_WINDOW = 2000


class CutShort(Failure):
    def __init__(self, tokens_read: int) -> None:
        super().__init__(
            f"the conversation outgrew the server's context window, and it read only {tokens_read:,} tokens of it",
            next_step="restart the server with a larger window (OLLAMA_CONTEXT_LENGTH=65536 ollama serve), or lower "
            "agent-verdict.partSize; then run this command again",
            final=True,
        )


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: object  # an object, or JSON text


class Turn(NamedTuple):
    text: str
    calls: list[ToolCall]


class Conversation(Exchange):
    """The history outlives a failed attempt, so a rate limit does not waste what the model has read."""

    def __init__(self, setup: Setup, request: Request[Any], model: str | None) -> None:
        super().__init__(setup, request, model)
        self.history: list[Any] = [self.message("user", self.prompt)]
        self.tool_turns = self._calls = self._characters = 0
        self._told = [self.system, self.prompt]
        self._last_read = 0  # 0 where the next count may rightly be lower

    @abstractmethod
    def send(self, *, may_call: bool, seconds: float) -> Turn:
        """One HTTP request. A turn that calls tools is added to `history`."""

    @abstractmethod
    def results(self, answered: list[tuple[ToolCall, str]]) -> list[Any]:
        """The history entries that answer a turn's calls."""

    def message(self, role: str, text: str) -> Any:
        return {"role": role, "content": text}

    def declarations(self, schema_key: str = "parameters") -> list[dict[str, Any]]:
        """The request's tools. Each API has its own key for a tool's schema."""
        tools = self.request.tools
        return [{"name": tool.name, "description": tool.description, schema_key: tool.parameters} for tool in tools]

    def required_key(self) -> str:
        key = find_key(self.setup.name)
        if not key:
            raise VerdictError(f"no API key for {self.setup.name}", how_to_set(self.setup.name))
        return key

    def refuse_cut(self, tokens_read: int, may_call: bool) -> None:
        """For a server that may drop what does not fit its window, and answer as if it had read it all."""
        before, self._last_read = self._last_read, tokens_read
        # Tokenizers spend more than one token on the average word or run of signs, and tool results only add.
        pieces = sum(len(_WORD_OR_SIGNS.findall(text)) for text in self._told)
        least = max(0.8 * pieces, 0.9 * before if may_call else 0)
        if max(tokens_read, before) >= _SMALLEST_WINDOW and 0 < tokens_read < least:
            raise CutShort(tokens_read)

    def attempt(self) -> str:
        while True:
            may_call = self._may_call()
            turn = self._send_in_time(may_call)
            if not turn.calls:
                return turn.text
            self.tool_turns += 1
            answered = [(call, self._result(call)) for call in turn.calls]
            self.request.note("remark", turn.text)
            for call, text in answered:
                self.request.note("tool", f"{call.name} {call.arguments}\n{text}")
            self.history += self.results(answered)
            self._told += [text for _, text in answered]
            if not may_call:
                raise Failure("the model called a tool when it had to answer")

    def correct(self, answer: str, complaint: str) -> None:
        said = encodable(answer).strip() or "(no answer)"
        self.history += [self.message("assistant", said), self.message("user", encodable(complaint))]
        self._told.append(said)
        self._last_read = 0  # servers leave out the model's earlier thinking once the user speaks again

    def _may_call(self) -> bool:
        within = self.tool_turns < MAX_TOOL_TURNS and self._calls < MAX_TOOL_CALLS
        return bool(self.request.tools) and within and self._characters < MAX_TOOL_CHARACTERS

    def _result(self, call: ToolCall) -> str:
        if self._calls >= MAX_TOOL_CALLS or self._characters >= MAX_TOOL_CHARACTERS:
            return _SPENT
        text = encodable(self._run(call)) or "(nothing)"
        if len(text) > MAX_RESULT_CHARACTERS:
            text = f"{text[:MAX_RESULT_CHARACTERS]}\n(cut here: ask for a smaller part)"
        self._calls += 1
        self._characters += len(text)
        return text if self._may_call() else f"{text}\n\n{_SPENT}"

    def _run(self, call: ToolCall) -> str:
        tool = next((tool for tool in self.request.tools if tool.name == call.name), None)
        if tool is None:
            return f"error: there is no tool named {call.name}"
        try:
            arguments = json.loads(call.arguments or "{}") if isinstance(call.arguments, str) else call.arguments
            if not isinstance(arguments, Mapping):
                return "error: the arguments must be a JSON object"
            return tool.call(arguments)
        except (LookupError, OSError, RecursionError, TypeError, ValueError, VerdictError) as error:
            return f"error: {type(error).__name__}: {error}"

    def _send_in_time(self, may_call: bool) -> Turn:
        seconds = self.seconds_left()
        self.usage += Usage(calls=1)
        try:
            return _within(seconds, lambda: self.send(may_call=may_call, seconds=seconds))
        except (Failure, Redirected, VerdictError):
            raise
        except Exception as error:
            # Each SDK has its own errors, and a reply that is not the API's breaks one in any way at all.
            self.seconds_left()
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> Failure:
        if isinstance(error.__cause__, Failure):  # our own, raised inside the SDK
            return error.__cause__
        response = getattr(error, "response", None)
        if response is None or response.status_code < 300:
            reason = f" ({error.__cause__})" if error.__cause__ else ""
            return Failure(
                "the request failed",
                f"{type(error).__name__}: {error}{reason}",
                next_step="check the network and the API's base URL, then run this command again",
                busy="overloaded_error" in str(error),  # inside a stream, which began with a 200
            )
        status, said = response.status_code, response.text
        cause = f"HTTP {status}"
        if status in (401, 403) or _BAD_KEY.search(said):
            return Failure(f"the key was refused, {cause}", said, next_step=how_to_set(self.setup.name), final=True)
        if status == 404 and "model" in said.lower():
            return UnknownModel(f"{cause} for model {self.model}", said)
        if status < 500 and (status not in _PASSING_STATUSES or "insufficient_quota" in said):
            fix = "fix what the server reports; the model is set with: git config agent-verdict.model MODEL"
            return Failure(f"{cause} for model {self.model}", said, next_step=fix, final=True)
        wait = _asked_wait(response.headers, said)
        if wait > _LONGEST_WAIT:
            return Failure(cause, said, next_step=f"run this command again in {wait:.0f} s", final=True)
        return Failure(cause, said, wait=wait, busy=status in _BUSY_STATUSES)


def _asked_wait(headers: Mapping[str, str], body: str) -> float:
    delay = _RETRY_DELAY.search(body)
    asked = headers.get("retry-after") or (delay[1] if delay else "")
    return float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else 0


def _within(seconds: float, send: Callable[[], Turn]) -> Turn:
    """An SDK's timeout starts again with every byte, so a server that drips would outlast it."""
    outcome: Future[Turn] = Future()

    def work() -> None:
        try:
            outcome.set_result(send())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome.result(seconds)
