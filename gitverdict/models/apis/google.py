"""Google's Gemini API."""

import os
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from gitverdict.models.apis.conversation import Conversation, ToolCall, Turn
from gitverdict.models.apis.reply_limit import HOOKS
from gitverdict.models.exchange import CutOff, Declined, Exchange, Setup
from gitverdict.models.interface import Request, Usage
from gitverdict.models.schema import with_schema
from gitverdict.system.extras import require_extra

if TYPE_CHECKING:
    from google.genai import Client
    from google.genai.types import GenerateContentResponse

_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")


def start(setup: Setup, request: Request[Any], model: str | None) -> Exchange:
    require_extra("google")
    return GenerateContent(setup, request, model)


@lru_cache(maxsize=1)  # turns and gates share its connections
def _client(url: str | None, key: str) -> "Client":
    from google.genai import Client

    return Client(api_key=key, vertexai=False, http_options={"base_url": url, "client_args": {"event_hooks": HOOKS}})


class GenerateContent(Conversation):
    def message(self, role: str, text: str) -> Any:
        return {"role": "model" if role == "assistant" else role, "parts": [{"text": text}]}

    def send(self, *, may_call: bool, seconds: float) -> Turn:
        reply = self._generate(may_call, seconds)
        if used := reply.usage_metadata:
            written = (used.candidates_token_count or 0) + (used.thoughts_token_count or 0)
            self.usage += Usage(used.prompt_token_count or 0, written, used.cached_content_token_count or 0)
        self.served = reply.model_version or self.served
        if reply.prompt_feedback and reply.prompt_feedback.block_reason:
            raise Declined(reply.prompt_feedback.block_reason.name)
        if not reply.candidates:
            raise CutOff("no candidate")
        candidate = reply.candidates[0]
        ending = candidate.finish_reason.name if candidate.finish_reason else "no finish reason"
        if ending != "STOP":
            raise Declined(ending) if ending in _REFUSALS else CutOff(ending)
        parts = (candidate.content and candidate.content.parts) or []
        asked = [part.function_call for part in parts if part.function_call]
        if asked:
            self.history.append(candidate.content)  # whole, for its thought signatures
        text = "".join(part.text or "" for part in parts if not part.thought)
        return Turn(text, [ToolCall(call.id or "", call.name or "", call.args or {}) for call in asked])

    def results(self, answered: list[tuple[ToolCall, str]]) -> list[Any]:
        parts = [
            {"function_response": {"id": call.id or None, "name": call.name, "response": {"output": text}}}
            for call, text in answered
        ]
        return [{"role": "user", "parts": parts}]

    def _generate(self, may_call: bool, seconds: float) -> "GenerateContentResponse":
        config: Any = {
            "system_instruction": self.system,
            "response_mime_type": "application/json",
            "response_json_schema": self.schema,
            "automatic_function_calling": {"disable": True},
        }
        if self.request.tools:
            config["tools"] = [{"function_declarations": self.declarations("parameters_json_schema")}]
            config["tool_config"] = {"function_calling_config": {"mode": "AUTO" if may_call else "NONE"}}
            if str(self.model).startswith("gemini-2"):  # these take tools or a schema, never both
                del config["response_mime_type"], config["response_json_schema"]
                config["system_instruction"] = with_schema(self.system, self.schema)
        # The SDK tells the server its timeout, and the server refuses one under ten seconds.
        config["http_options"] = {"timeout": int(max(seconds, 10) * 1000)}
        client = _client(os.environ.get("GOOGLE_GEMINI_BASE_URL") or None, self.required_key())
        return client.models.generate_content(model=str(self.model), contents=self.history, config=config)
