"""OpenAI's Responses API."""

import hashlib
from typing import Any

from openai.types.responses import Response

from gitverdict.models.apis.conversation import Conversation, ToolCall, Turn
from gitverdict.models.apis.openai_client import client_for, is_openai_itself
from gitverdict.models.exchange import CutOff, Declined, Failure
from gitverdict.models.interface import Usage


class Responses(Conversation):
    def send(self, *, may_call: bool, seconds: float) -> Turn:
        shape = {"type": "json_schema", "name": self.request.purpose, "strict": True, "schema": self.schema}
        body: dict[str, Any] = {
            "model": self.model,
            "instructions": self.system,
            "input": self.history,
            "text": {"format": shape},
            "store": False,
            "prompt_cache_key": hashlib.sha256(self.system.encode()).hexdigest()[:32],
        }
        if self.request.tools:
            body["tools"] = [{"type": "function", "strict": False} | tool for tool in self.declarations()]
            body["tool_choice"] = "auto" if may_call else "none"
            body["include"] = ["reasoning.encrypted_content"]  # nothing is stored, so we carry it between turns
        reply: Response = client_for(self, seconds).responses.create(**body)

        if used := reply.usage:
            cached = used.input_tokens_details.cached_tokens if used.input_tokens_details else 0
            self.usage += Usage(used.input_tokens, used.output_tokens, cached or 0)
            if not is_openai_itself(self.setup.settings):
                self.refuse_cut(used.input_tokens, may_call)
        self.served = reply.model or self.served
        if reply.error:
            raise Failure("the server reported an error", reply.error.message)
        messages = [item.content for item in reply.output if item.type == "message"]
        for refusal in (part.refusal for parts in messages for part in parts if part.type == "refusal"):
            raise Declined(refusal)
        if reply.status != "completed":
            reason = str(reply.incomplete_details.reason if reply.incomplete_details else reply.status)
            raise Declined(reason) if reason == "content_filter" else CutOff(reason)
        calls = [
            ToolCall(item.call_id, item.name, item.arguments) for item in reply.output if item.type == "function_call"
        ]
        if calls:
            self.history += [item.to_dict(exclude_none=True) for item in reply.output]
        last = messages[-1] if messages else []
        return Turn("".join(part.text for part in last if part.type == "output_text"), calls)

    def results(self, answered: list[tuple[ToolCall, str]]) -> list[Any]:
        return [{"type": "function_call_output", "call_id": call.id, "output": text} for call, text in answered]
