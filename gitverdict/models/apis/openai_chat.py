"""Chat Completions, as Ollama, llama.cpp, vLLM and OpenRouter serve it."""

import os
import re
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from gitverdict.models.apis.conversation import Call, Conversation, Turn
from gitverdict.models.apis.openai_client import client_for
from gitverdict.models.exchange import CutOff, Declined, Failure
from gitverdict.models.interface import Usage
from gitverdict.models.schema import with_schema

# What many servers or models lack, and how they say so. A request works without either.
_OPTIONAL = {
    "tools": re.compile(r"\btool", re.IGNORECASE),
    "response_format": re.compile(r"response_format|json_schema"),
}
_WORD_OR_SIGNS = re.compile(r"\w+|[^\w\s]+")
_SMALLEST_WINDOW = 2000


class Chat(Conversation):
    _unsupported: frozenset[str] = frozenset()

    def send(self, *, may_call: bool, seconds: float) -> Turn:
        reply = self._create(may_call, seconds)
        if error := getattr(reply, "error", None):  # OpenRouter, with a 200
            raise Failure("the server reported an error", str(error))
        if used := reply.usage:
            cached = used.prompt_tokens_details.cached_tokens if used.prompt_tokens_details else 0
            self.usage += Usage(used.prompt_tokens or 0, used.completion_tokens or 0, cached or 0)
            self._refuse_truncated(used.prompt_tokens or 0)
        if reply.model:  # llama.cpp gives a file's path, which has no place in a trailer
            self.served = os.path.basename(reply.model) if os.path.isabs(reply.model) else reply.model
        message, ending = reply.choices[0].message, reply.choices[0].finish_reason
        if message.refusal or ending == "content_filter":
            raise Declined(message.refusal or ending)
        if ending not in ("stop", "tool_calls"):
            raise CutOff(str(ending))
        asked = [call for call in message.tool_calls or [] if call.type == "function"]
        if asked:
            self.history.append(message.to_dict(exclude_none=True))
        return Turn(
            message.content or "", [Call(call.id, call.function.name, call.function.arguments) for call in asked]
        )

    def results(self, answered: list[tuple[Call, str]]) -> list[Any]:
        return [{"role": "tool", "tool_call_id": call.id, "content": text} for call, text in answered]

    def _create(self, may_call: bool, seconds: float) -> ChatCompletion:
        shape = {"name": self.request.purpose, "strict": True, "schema": self.schema}
        body: dict[str, Any] = {
            "model": self.model,
            # These servers enforce a schema without showing it to the model.
            "messages": [self.message("system", with_schema(self.system, self.schema)), *self.history],
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        if may_call:
            body["tools"] = [{"type": "function", "function": self.declaration(tool)} for tool in self.request.tools]
        while True:
            body = {key: value for key, value in body.items() if key not in self._unsupported}
            try:
                reply: ChatCompletion = client_for(self, seconds).chat.completions.create(**body)
                return reply
            except openai.APIStatusError as error:
                named = [key for key, words in _OPTIONAL.items() if key in body and words.search(error.message)]
                if not named or error.status_code not in (400, 404, 422, 500):
                    raise
                self._unsupported |= {named[0]}

    def _refuse_truncated(self, tokens_read: int) -> None:
        """Ollama drops what does not fit its window and answers as if it had read it all."""
        # Tokenizers spend more than one token on the average word or run of signs.
        pieces = len(_WORD_OR_SIGNS.findall(self.system + self.prompt))
        if _SMALLEST_WINDOW <= tokens_read < 0.8 * pieces:
            raise Failure(
                f"the server read only {tokens_read:,} tokens of a prompt of about {pieces:,} or more",
                next_step="give the server a larger context window (Ollama: OLLAMA_CONTEXT_LENGTH), then ask again",
                final=True,
            )
