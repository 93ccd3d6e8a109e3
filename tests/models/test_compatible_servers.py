"""Servers that stand in for OpenAI keep their tools where they can, and lose nothing in silence."""

from dataclasses import replace

import pytest

from gitverdict.models.interface import ModelError, Tool
from tests.support.asking import GOOD, backend, question
from tests.support.gate import MODEL, attest, edited, gate
from tests.support.model_servers import ModelServer, call, error, say

READ = Tool("read_file", "Read a file", {"type": "object"}, lambda arguments: "word " * arguments["words"])
AZURE = "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. Use /v1/responses."
VLLM = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


def ask(server, prompt="a question", **settings):
    return backend("openai", baseUrl=f"{server.url}/v1", model="m", **settings).ask(question(prompt, tools=[READ]))


def ollama(window, result_words):
    """As Ollama 0.24 does, it drops the oldest messages after the system's, then cuts what still does not fit."""

    def reply(seen):
        system, *others = (len((message.get("content") or "").split()) for message in seen.body["messages"])
        while len(others) > 1 and system + sum(others) > window:
            del others[0]
        reads = result_words and len(seen.body["messages"]) == 2
        said = call("read_file", {"words": result_words}) if reads else say(GOOD)
        return replace(said, input_tokens=min(system + sum(others), window), fingerprint="fp_ollama")

    return reply


@pytest.mark.parametrize(("asked", "read"), [(200, 3900), (3000, 1500), (200, 4500), (4200, 0)])
def test_ollama_gives_no_answer_if_it_drops_even_a_little(server, asked, read):
    server.otherwise = ollama(4096, read)
    with pytest.raises(ModelError, match=r"outgrew.*\nnext: .*OLLAMA_CONTEXT_LENGTH"):
        ask(server, "word " * asked)
    server.otherwise = ollama(8192, read)
    assert ask(server, "word " * asked).value.verdict == GOOD["verdict"]


def test_a_schema_does_not_silence_the_tools_and_is_the_first_to_go(server):
    clash = error(400, "json mode cannot be combined with tool/function calling")
    server.queue(say("It looks fine."), clash, call("read_file", {"words": 1}), say(GOOD))
    assert not ask(server).no_tools
    assert ["response_format" in seen.body for seen in server.requests] == [False, True, False, False]
    assert all(seen.tools == ["read_file"] for seen in server.requests)


@pytest.mark.parametrize(
    "said",
    [
        "Invalid schema for function 'read_file': see tools[0].function.parameters",
        "Unsupported parameter: 'tools[0].function.strict'",
        "messages with role 'tool' must be a response to a preceding message with 'tool_calls'",
        "This model's maximum context length is 8192 tokens, and you requested 9000 (400 in the tools)",
        "Parallel tool calling is not supported",
    ],
)
def test_another_complaint_about_tools_is_an_error(server, said):
    server.queue(error(400, said), say(GOOD))
    with pytest.raises(ModelError, match="HTTP 400"):
        ask(server)


@pytest.mark.parametrize(
    "said",
    [
        VLLM,
        "library/m:latest does not support tools",
        "Unrecognized request argument supplied: tools",
        "No endpoints found that support tool use.",
        "tools param requires --jinja flag",
        "`tool calling` is not supported with this model",
    ],
)
def test_a_model_without_tools_is_told_so_and_so_is_the_caller(server, said):
    server.queue(error(400, said), say(GOOD))
    assert ask(server).no_tools
    assert not server.requests[1].tools and "You have no tools" in server.requests[1].text


def test_tools_that_azure_has_only_in_responses_are_used_there(server):
    server.queue(error(400, AZURE), say(GOOD), error(400, AZURE))
    assert not ask(server).no_tools
    assert (server.requests[1].api, server.requests[1].tools) == ("responses", ["read_file"])
    with pytest.raises(ModelError, match=r"next: git config agent-verdict\.openaiApi responses"):
        ask(server, openaiApi="chat")


def test_a_review_without_tools_says_so_and_is_recorded_so_without_the_address(sandbox, server):
    address = server.url.replace("//", "//ada:open-sesame@")
    gate(sandbox, MODEL)
    sandbox.git("config", "agent-verdict.runner", "openai")
    sandbox.git("config", "agent-verdict.baseUrl", address)
    reviewed = say({"complete": True, "findings": []})
    server.queue(say({"neutral": True, "reason": "plain"}), error(400, f"{address}: {VLLM}"), reviewed)
    shown = attest(sandbox, edited(1)).text
    stored = sandbox.git("cat-file", "--batch-all-objects", "--batch")
    for text in (shown, sandbox.git("log", "-p", "--glob=refs/notes")):
        assert "the reviewer had no tools" in text and "--enable-auto-tool-choice" in text
    assert "open-sesame" not in shown + stored
