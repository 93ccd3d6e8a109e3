"""Chat Completions, as Ollama, llama.cpp, vLLM and OpenRouter serve it."""

import os
import re
from dataclasses import replace
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from gitverdict.models.apis.conversation import Conversation, CutShort, ToolCall, Turn
from gitverdict.models.apis.openai_client import client_for
from gitverdict.models.apis.openai_responses import Responses
from gitverdict.models.exchange import CutOff, Declined, Failure, Redirected
from gitverdict.models.interface import Usage
from gitverdict.models.schema import with_schema
from gitverdict.settings.table import OPENAI_API

_ABOUT_FORMAT = re.compile(r"response.(format|mime)|json.(schema|mode)|guided decoding|grammar|structured output", re.I)
# Only words that say that there are no tools at all. Any other complaint about tools is an error like the rest.
_NO_TOOLS = re.compile(
    r"""(does\ not|doesn't|no\ endpoints\ found\ that)\ support\ (tools|tool\ use|(tool|function)\ call(s|ing))\b
        (?!\ (with|in|when|of)\b)
    | (?<!parallel\ )\b(tools|tool\ use|(tool|function)\ calling)['"`]?\ (is|are)\ not\ (supported|enabled)
        (?!\ (with|in|when)\ (?!this\ model))
    | (unrecognized\ request\ argument\ supplied|unsupported\ param(eter)?):\ ['"`]?tools(?![\w.\[])
    | requires\ --(enable-auto-tool-choice(\ and\ --tool-call-parser)?|jinja)""",
    re.IGNORECASE | re.VERBOSE,
)
_WITHOUT_TOOLS = "\n\nYou have no tools here, and cannot read any file. Judge from the message alone."
_SPARE_TOKENS = 16


class Chat(Conversation):
    _takes_format = True
    _corrected = False

    def send(self, *, may_call: bool, seconds: float) -> Turn:
        reply = self._create(may_call, seconds)
        if error := getattr(reply, "error", None):  # OpenRouter, with a 200
            raise Failure("the server reported an error", str(error))
        if used := reply.usage:
            cached = used.prompt_tokens_details.cached_tokens if used.prompt_tokens_details else 0
            self.usage += Usage(used.prompt_tokens or 0, used.completion_tokens or 0, cached or 0)
            self.refuse_cut(used.prompt_tokens or 0, may_call)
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
        elif used and reply.system_fingerprint == "fp_ollama":
            self._prove_whole(may_call, used.prompt_tokens, used.completion_tokens)
        return Turn(
            message.content or "", [ToolCall(call.id, call.function.name, call.function.arguments) for call in asked]
        )

    def results(self, answered: list[tuple[ToolCall, str]]) -> list[Any]:
        return [{"role": "tool", "tool_call_id": call.id, "content": text} for call, text in answered]

    def correct(self, answer: str, complaint: str) -> None:
        super().correct(answer, complaint)
        self._corrected = True

    def _body(self, may_call: bool) -> dict[str, Any]:
        # These servers enforce a schema without showing it to the model.
        system = with_schema(self.system + (_WITHOUT_TOOLS if self.no_tools else ""), self.schema)
        body: dict[str, Any] = {"model": self.model, "messages": [self.message("system", system), *self.history]}
        if may_call and not self.no_tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in self.declarations()]
        # Ollama and vLLM let a model that is bound to a schema call no tool, so it is bound only once it needs that.
        if self._takes_format and ("tools" not in body or self._corrected):
            shape = {"name": self.request.purpose, "strict": True, "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        return body

    def _create(self, may_call: bool, seconds: float) -> ChatCompletion:
        while True:
            body = self._body(may_call)
            try:
                reply: ChatCompletion = client_for(self, seconds).chat.completions.create(**body)
                return reply
            except openai.APIStatusError as error:
                if error.status_code not in (400, 404, 422, 500) or not self._adapt(body, error.response.text):
                    raise

    def _adapt(self, body: dict[str, Any], said: str) -> bool:
        """Do without what the server says that it lacks. False if its complaint is another."""
        untried_tools = "tools" in body and not self.tool_turns
        if "response_format" in body and _ABOUT_FORMAT.search(said):
            self._takes_format = False
        elif untried_tools and "/v1/responses" in said:  # Azure's reasoning models have tools only there
            if self.setup.settings.get(OPENAI_API.key):
                fix = "git config agent-verdict.openaiApi responses"
                raise Failure("this model has tools only in the Responses API", said, next_step=fix, final=True)
            raise Redirected(Responses(self.setup, replace(self.request, seconds=self.seconds_left()), self.model))
        elif untried_tools and (words := _NO_TOOLS.search(said)):
            self.no_tools = f"the server says: {words[0]}"  # not the rest, which could hold a key or an address
        else:
            return False
        return True

    def _prove_whole(self, may_call: bool, read: int, written: int) -> None:
        """Ollama drops the question first, however short, and no estimate can see so small a loss.

        So have it count again with the question longer by the answer's length. Only if all fits does the count follow.
        """
        extra = written + _SPARE_TOKENS
        body = self._body(may_call)
        body["messages"][1] = self.message("user", self.prompt + " x" * extra)
        used = client_for(self, self.seconds_left()).chat.completions.create(**body, max_tokens=1).usage
        self.usage += Usage(used.prompt_tokens, used.completion_tokens, calls=1)
        if used.prompt_tokens < read + extra - _SPARE_TOKENS // 2:
            raise CutShort(read)
