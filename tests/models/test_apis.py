"""One contract for every API, through its real SDK."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from gitverdict.models import exchange, keys
from gitverdict.models.apis import conversation
from gitverdict.models.interface import Answer, ModelError, Tool, Usage
from gitverdict.models.schema import strict_schema
from tests.support.asking import GOOD, Opinion, backend, question
from tests.support.model_servers import FAKE_KEY, ModelServer, call, cut_off, drip, error, flood, hang, raw, refuse, say
from tests.support.model_wire import SERVED_MODEL

APIS = {
    "anthropic": {"runner": "anthropic"},
    "chat": {"runner": "openai"},
    "responses": {"runner": "openai", "openaiApi": "responses"},
    "google": {"runner": "google"},
}
PARAMETERS = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
READ = Tool("read_file", "Read a file", PARAMETERS, lambda arguments: f"contents of {arguments['path']}")


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between attempts, which are noted instead of waited."""
    noted = []
    monkeypatch.setattr(exchange, "time", type("Clock", (), {"monotonic": time.monotonic, "sleep": noted.append}))
    return noted


@pytest.fixture(params=APIS)
def api(request, server):
    return backend(**APIS[request.param])


def failure(api, **details):
    with pytest.raises(ModelError) as caught:
        api.ask(question(**details))
    return caught.value


def test_a_good_answer_names_the_model_that_gave_it_and_its_usage(api, server):
    server.queue(say(GOOD))
    answer = api.ask(question("a file named \udcff and é", model="my-model"))
    assert answer == Answer(Opinion(**GOOD), SERVED_MODEL, Usage(100, 20, 30, calls=1))
    (sent,) = server.requests
    assert sent.model == "my-model"
    assert "the standing instructions" in sent.text and "a file named \\udcff and é" in sent.text
    assert json.dumps(strict_schema(Opinion)) in json.dumps(sent.body)
    assert any(value.endswith(FAKE_KEY) for value in sent.headers.values())


def test_an_invalid_answer_goes_back_at_once_with_what_is_wrong(api, server, pauses):
    server.queue(say({"verdict": "maybe", "notes": []}), say(GOOD))
    assert api.ask(question()).usage == Usage(200, 40, 60, calls=2)
    assert "verdict: Input should be 'pass' or 'fail'" in server.requests[1].text
    assert '"maybe"' in server.requests[1].text
    assert not any(pauses)


@pytest.mark.parametrize(
    ("reply", "attempts", "cause"),
    [
        (say("Sorry, I could not read it. No issues."), 3, "not valid.*Sorry"),
        (say(""), 3, "empty"),
        (cut_off(GOOD), 3, "cut off"),
        (refuse(GOOD), 1, "refused to answer"),
        (error(401, f"bad key {FAKE_KEY}"), 1, r"key was refused.*bad key \[key\].*\nnext: git verdict config"),
        (error(400, "prompt is too long"), 1, "HTTP 400.*prompt is too long"),
        (error(429, "insufficient_quota"), 1, "insufficient_quota"),
        (error(429, headers={"retry-after": 3600}), 1, "HTTP 429.*\nnext: .* in 3600 s"),
        (error(500, "it broke"), 3, "HTTP 500.*it broke"),
        (raw("<html>Sign in to the network</html>"), 3, "no answer"),
        (raw("{}"), 3, "no answer"),
    ],
    ids=["prose", "empty", "cut-off", "refusal", "401", "400", "quota", "long-wait", "500", "html", "no-fields"],
)
def test_nothing_else_is_an_answer(api, server, reply, attempts, cause):
    server.otherwise = reply
    with pytest.raises(ModelError, match=cause):
        api.ask(question())
    assert len(server.requests) == attempts


def test_pauses_follow_retry_after_and_otherwise_grow(api, server, pauses):
    server.queue(error(429, headers={"retry-after": 7}), say(GOOD), error(500), error(529), say(GOOD))
    assert api.ask(question()).value == api.ask(question()).value == Opinion(**GOOD)
    assert pauses[0] == 7 and 0 < pauses[1] < pauses[2]


def test_a_wait_past_the_deadline_is_not_begun(api, server, pauses):
    server.queue(error(429, "slow down", headers={"retry-after": 100}))
    assert "slow down" in failure(api, seconds=60).cause
    assert pauses == []


@pytest.mark.parametrize("stall", [hang, drip])
def test_the_deadline_ends_a_server_that_stalls(api, server, stall):
    server.queue(stall(), say(GOOD))
    assert "timed out" in failure(api, seconds=0.3).cause


def test_a_reply_without_end_is_given_up(api, server):
    server.queue(flood())
    assert "longer than 32 MiB" in failure(api).cause
    assert len(server.requests) == 1


def test_a_server_that_is_gone(api, server):
    server.close()
    assert "the request failed" in failure(api).cause


def test_tools_are_answered_and_what_was_read_survives_a_failed_attempt(api, server):
    server.queue(call("read_file", {"path": "a.py"}), error(500), call("read_file", {}), call("rm", {}), say(GOOD))
    assert api.ask(question(tools=[READ])).usage.input_tokens == 400
    assert server.requests[0].tools == ["read_file"]
    for told in ("contents of a.py", "error: KeyError: 'path'", "no tool named rm"):
        assert told in server.requests[-1].text


def test_a_model_that_never_stops_calling_tools_is_stopped(api, server, monkeypatch):
    monkeypatch.setattr(conversation, "MAX_TOOL_TURNS", 2)
    server.otherwise = call("read_file", {"path": "a.py"})
    assert "called a tool when it had to answer" in failure(api, tools=[READ]).cause
    assert len(server.requests) == 2 + exchange.ATTEMPTS
    told = server.requests[2]
    assert "No more tool calls" in told.text
    assert not told.tools or "none" in told.text.lower().split("\n")


def test_a_tools_output_is_bounded(server):
    server.queue(call("read_file", {"path": "x" * 200_000}), say(GOOD))
    backend("anthropic").ask(question(tools=[READ]))
    result = server.requests[1].body["messages"][-1]["content"][0]["content"]
    assert len(result) < conversation.MAX_RESULT_CHARACTERS + 100 and "cut here" in result


def test_threads_get_their_own_answers(api, server):
    server.otherwise = lambda seen: say({"verdict": "pass", "notes": [seen.text.partition("<n>")[2][0]]})
    with ThreadPoolExecutor(3) as pool:
        answers = pool.map(lambda number: api.ask(question(f"<n>{number}")).value.notes[0], "123")
    assert "".join(answers) == "123"


def test_a_stored_key_is_used_and_hidden(api, server, monkeypatch):
    for name in keys.VARIABLES[api.name]:
        monkeypatch.delenv(name, raising=False)
    keys.store_key(api.name, "stored-" + "secret")
    server.otherwise = lambda seen: error(401, str(seen.headers))
    assert "stored-secret" not in str(failure(api))
    assert "stored-secret" in str(server.requests[0].headers)


@pytest.mark.parametrize("runner", ["anthropic", "google"])
def test_no_key_means_no_call(runner, server, monkeypatch):
    for name in keys.VARIABLES[runner]:
        monkeypatch.delenv(name, raising=False)
    assert f"git verdict config --provider {runner}" in failure(backend(runner)).next_step
    assert server.requests == []


@pytest.mark.parametrize(("runner", "module"), [("openai", "openai"), ("google", "google.genai")])
def test_a_missing_extra_gives_the_install_command(runner, module, server, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    assert "pip install" in failure(backend(runner)).next_step


def test_anthropic_may_cache_the_standing_instructions_and_knows_aliases(server):
    server.queue(say(GOOD))
    backend("anthropic").ask(question(model="opus"))
    assert server.requests[0].body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert server.requests[0].model == "claude-opus-5-6"


def test_google_gets_its_thought_signatures_back_and_is_waited_for(server, pauses):
    server.queue(call("read_file", {"path": "a"}), error(429, '"retryDelay": "11s"'), say(GOOD))
    backend("google").ask(question(tools=[READ]))
    assert server.requests[2].body["contents"][1]["parts"][0]["thoughtSignature"] == "c2ln"
    assert pauses == [11]


def test_a_compatible_server_needs_no_key_tools_or_schema_support(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.queue(error(400, "m does not support tools"), error(400, "response_format is unavailable"), say(GOOD))
    local = backend("openai", baseUrl=f"{server.url}/other/v1/", model="m")
    assert local.ask(question(tools=[READ], model="opus")).value == Opinion(**GOOD)
    sent = server.requests[2]
    assert (sent.path, sent.model, set(sent.body)) == ("/other/v1/chat/completions", "m", {"model", "messages"})
    assert json.dumps(strict_schema(Opinion)) in sent.text


def test_a_server_that_silently_drops_part_of_the_prompt_gives_no_answer(server):
    prompt = "+    total = total + price(item)\n" * 2000
    server.queue(say(GOOD, input_tokens=4096), say(GOOD, input_tokens=18_000))
    assert "read only 4,096 tokens" in failure(backend("openai"), prompt=prompt).cause
    assert backend("openai").ask(question(prompt)).value == Opinion(**GOOD)


@pytest.mark.parametrize("name", ["anthropic", "chat", "responses"])
@pytest.mark.parametrize(("words", "counted"), [(5000, 4096), (200, 1500)], ids=["capped", "fallen"])
def test_a_conversation_cut_after_tool_results_gives_no_answer(server, name, words, counted):
    reading = replace(call("read_file", {"path": "word " * words}), input_tokens=3000)
    server.queue(reading, say(GOOD, input_tokens=counted), reading, say(GOOD, input_tokens=3000 + words))
    asked = {"prompt": "word " * 1000, "tools": [READ]}
    assert f"read only {counted:,} tokens" in failure(backend(**APIS[name]), **asked).cause
    assert backend(**APIS[name]).ask(question(**asked)).value == Opinion(**GOOD)


def test_an_address_without_a_scheme_is_explained(server):
    assert "http://" in failure(backend("openai", baseUrl=server.url.removeprefix("http://"))).cause
    assert server.requests == []


def test_an_overload_is_waited_out_for_minutes_and_uses_up_no_attempt(api, server, pauses):
    server.queue(say("no JSON"), *[error(529, "Overloaded")] * 8, error(500), say(GOOD))
    assert api.ask(question(seconds=1800)).value == Opinion(**GOOD)
    assert 180 < sum(pauses) < 310
    server.otherwise = error(529, "Overloaded")
    assert "after 9 attempts: HTTP 529" in failure(api, seconds=1800).cause


def test_an_unknown_model_is_asked_for_once(api, server):
    server.otherwise = error(404, "model: nonesuch")
    assert "agent-verdict.model" in failure(api, model="nonesuch").next_step
    assert len(server.requests) == 1


def test_anthropic_streams_with_room_to_think_and_takes_a_models_lower_limit(server):
    overloaded = raw('event: error\ndata: {"type": "error", "error": {"type": "overloaded_error"}}\n\n')
    server.queue(error(400, "max_tokens: 64000 > 8192, which is the maximum"), *[overloaded] * 3, say(GOOD))
    assert backend("anthropic").ask(question()).value == Opinion(**GOOD)
    assert [(sent.body["stream"], sent.body["max_tokens"]) for sent in server.requests[::4]] == [
        (True, 64_000),
        (True, 8192),
    ]


def test_anthropic_gets_its_thinking_back_as_it_sent_it(server):
    server.queue(replace(call("read_file", {"path": "a"}, "I will look."), thinking="Hmm."), say(GOOD))
    backend("anthropic").ask(question(tools=[READ]))
    assert server.requests[1].body["messages"][1]["content"] == [
        {"type": "thinking", "thinking": "Hmm.", "signature": "c2ln"},
        {"type": "text", "text": "I will look."},
        {"type": "tool_use", "id": "call_1_0", "name": "read_file", "input": {"path": "a"}},
    ]
