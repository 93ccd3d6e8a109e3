"""A scripted reply in each API's own form, whole and as server-sent events."""

import json
from collections.abc import Callable
from typing import NamedTuple

SERVED_MODEL = "served-model-1"
OUTPUT_TOKENS, CACHED_TOKENS = 20, 30


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def _data(value):
    return f"data: {json.dumps(value)}\n\n"


def _calls(reply, number):
    return [(f"call_{number}_{place}", *asked) for place, asked in enumerate(reply.calls)]


def _anthropic(reply, number):
    content = [{"type": "thinking", "thinking": reply.thinking, "signature": "c2ln"}] if reply.thinking else []
    content += [{"type": "text", "text": reply.text}] if reply.text else []
    content += [
        {"type": "tool_use", "id": id, "name": name, "input": args} for id, name, args, _ in _calls(reply, number)
    ]
    endings = {"done": "tool_use" if reply.calls else "end_turn", "cut-off": "max_tokens", "refusal": "refusal"}
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": SERVED_MODEL,
        "content": content,
        "stop_reason": endings[reply.ending],
        "usage": {
            "input_tokens": reply.input_tokens - CACHED_TOKENS,
            "cache_read_input_tokens": CACHED_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
        },
    }


def _anthropic_stream(message):
    yield _event("message_start", message=message | {"content": [], "stop_reason": None})
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        elif block["type"] == "thinking":
            empty, delta = {"thinking": ""}, {"type": "thinking_delta", "thinking": block["thinking"]}
        else:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield _event("content_block_start", index=index, content_block=block | empty)
        yield _event("content_block_delta", index=index, delta=delta)
        yield _event("content_block_stop", index=index)
    yield _event("message_delta", delta={"stop_reason": message["stop_reason"]}, usage=message["usage"])
    yield _event("message_stop")


def _chat(reply, number):
    message = {"role": "assistant", "content": reply.text}
    if reply.ending == "refusal":
        message |= {"content": None, "refusal": reply.text}
    if reply.calls:
        message["tool_calls"] = [
            {"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
            for index, (id, name, args, _) in enumerate(_calls(reply, number))
        ]
    ending = "length" if reply.ending == "cut-off" else "tool_calls" if reply.calls else "stop"
    return {
        "id": f"chat_{number}",
        "object": "chat.completion",
        "created": 0,
        "system_fingerprint": reply.fingerprint,
        "model": SERVED_MODEL,
        "choices": [{"index": 0, "message": message, "finish_reason": ending}],
        "usage": {
            "prompt_tokens": reply.input_tokens,
            "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": reply.input_tokens + OUTPUT_TOKENS,
        },
    }


def _chat_stream(completion):
    choices = [choice | {"delta": choice["message"]} for choice in completion["choices"]]
    yield _data(completion | {"object": "chat.completion.chunk", "choices": choices})
    yield "data: [DONE]\n\n"


def _responses(reply, number):
    part = {"type": "output_text", "text": reply.text, "annotations": []}
    if reply.ending == "refusal":
        part = {"type": "refusal", "refusal": reply.text}
    message = {"type": "message", "id": f"msg_{number}", "role": "assistant", "status": "completed", "content": [part]}
    output = [message] if reply.text else []
    for id, name, args, fields in _calls(reply, number):
        item = {"type": "function_call", "arguments": json.dumps(args)}
        if isinstance(args, str):
            item = {"type": "custom_tool_call", "input": args}
        output.append(item | {"call_id": id, "name": name} | fields)
    cut = reply.ending == "cut-off"
    return {
        "id": f"resp_{number}",
        "object": "response",
        "model": SERVED_MODEL,
        "status": "incomplete" if cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": output,
        "usage": {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": reply.input_tokens + OUTPUT_TOKENS,
        },
    }


def _responses_stream(response):
    yield _event("response.created", response={"id": response["id"]})
    for index, item in enumerate(response["output"]):
        yield _event("response.output_item.done", output_index=index, item=item)
    yield _event(f"response.{response['status']}", response=response)


def _google(reply, number):
    parts = [{"text": reply.text}] if reply.text else []
    parts += [
        {"functionCall": {"name": name, "args": args}, "thoughtSignature": "c2ln"} for name, args, _ in reply.calls
    ]
    ending = {"done": "STOP", "cut-off": "MAX_TOKENS", "refusal": "SAFETY"}[reply.ending]
    return {
        "responseId": f"resp_{number}",
        "modelVersion": SERVED_MODEL,
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": ending}],
        "usageMetadata": {
            "promptTokenCount": reply.input_tokens,
            "cachedContentTokenCount": CACHED_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": reply.input_tokens + OUTPUT_TOKENS,
        },
    }


class Api(NamedTuple):
    routes: tuple
    whole: Callable
    stream: Callable


APIS = {
    "anthropic": Api(("/messages",), _anthropic, _anthropic_stream),
    "chat": Api(("/chat/completions",), _chat, _chat_stream),
    "responses": Api(("/responses",), _responses, _responses_stream),
    "google": Api((":generateContent", ":streamGenerateContent"), _google, lambda whole: [_data(whole)]),
}
