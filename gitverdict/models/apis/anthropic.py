"""Anthropic's Messages API."""

import os
import re
from functools import lru_cache
from typing import Any

import anthropic

from gitverdict.models.apis.conversation import Conversation, ToolCall, Turn
from gitverdict.models.apis.reply_limit import HOOKS
from gitverdict.models.exchange import CutOff, Declined
from gitverdict.models.interface import Usage
from gitverdict.models.keys import key_source

# Thinking counts against this, and newer models think unasked. Every current model allows at least as much.
_MAX_TOKENS = 64_000
_LOWER_LIMIT = re.compile(r"max_tokens: \d+ > (\d{1,9})")
_CACHED = {"type": "ephemeral"}


@lru_cache(maxsize=1)  # turns and gates share its connections
def _client(url: str | None, **credential: Any) -> anthropic.Anthropic:
    http = anthropic.DefaultHttpxClient(event_hooks=HOOKS)
    return anthropic.Anthropic(base_url=url, max_retries=0, http_client=http, **credential)


class Messages(Conversation):
    _max_tokens = _MAX_TOKENS

    def send(self, *, may_call: bool, seconds: float) -> Turn:
        body: dict[str, Any] = {
            "model": self.model,
            "system": [{"type": "text", "text": self.system, "cache_control": _CACHED}],
            "messages": self.history,
            "output_config": {"format": {"type": "json_schema", "schema": self.schema}},
        }
        if self.request.tools:
            body["tools"] = self.declarations("input_schema")
            body["tool_choice"] = {"type": "auto" if may_call else "none"}
        if len(self.history) > 1:
            body["cache_control"] = _CACHED  # a conversation that has gone on is likely to go on
        other_server = os.environ.get("ANTHROPIC_BASE_URL") or None
        reply = self._stream(_client(other_server, **self._credential()), body | {"timeout": seconds})

        cached = reply.usage.cache_read_input_tokens or 0
        read = reply.usage.input_tokens + cached + (reply.usage.cache_creation_input_tokens or 0)
        self.usage += Usage(read, reply.usage.output_tokens, cached)
        if other_server:
            self.refuse_cut(read, may_call)
        self.served = reply.model or self.served
        text = "".join(block.text for block in reply.content if block.type == "text")
        calls = [ToolCall(block.id, block.name, block.input) for block in reply.content if block.type == "tool_use"]
        if reply.stop_reason == "refusal":
            raise Declined((reply.stop_details and reply.stop_details.explanation) or text)
        if reply.stop_reason != ("tool_use" if calls else "end_turn"):
            raise CutOff(str(reply.stop_reason))
        if calls:
            self.history.append({"role": "assistant", "content": reply.content})
        return Turn(text, calls)

    def _stream(self, client: anthropic.Anthropic, body: dict[str, Any]) -> anthropic.types.Message:
        """Streamed, since networks drop a connection that is silent for as long as a model may think."""
        try:
            with client.messages.stream(**body, max_tokens=self._max_tokens) as stream:
                return stream.get_final_message()
        except anthropic.BadRequestError as error:
            allowed = _LOWER_LIMIT.search(error.message)
            if not allowed or int(allowed[1]) >= self._max_tokens:
                raise
            self._max_tokens = int(allowed[1])
            return self._stream(client, body)

    def results(self, answered: list[tuple[ToolCall, str]]) -> list[Any]:
        blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": text} for call, text in answered]
        return [{"role": "user", "content": blocks}]

    def _credential(self) -> dict[str, Any]:
        gateway_token = os.environ.get("ANTHROPIC_AUTH_TOKEN")
        if gateway_token and not key_source("anthropic"):
            return {"auth_token": gateway_token}
        return {"api_key": self.required_key()}
