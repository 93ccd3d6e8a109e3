"""One consent covers 20 calls, wherever it is held."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import Client

from gitverdict import DecisionEngine, VerdictError
from gitverdict.integrations.mcp_server.serving import make_server
from gitverdict.local.engine import control
from gitverdict.local.engine.consent import Consent
from gitverdict.local.engine.shared import serving
from tests.support.engine import CHARGED, TEAMS, bridge, choice

ASKED = {"state": CHARGED, "questions": choice()}
LINE = json.dumps(ASKED) + "\n"


@pytest.fixture(autouse=True)
def openrouter(sandbox, cloud):
    sandbox.verdict("engine", "config", "provider", "openrouter")
    cloud.reply["answers"]["where"] = cloud.reply["answers"]["trial"] = cloud.reply["answers"]["q"]


def refusals(engine, calls):
    """Made side by side."""
    with ThreadPoolExecutor(4) as pool:
        asked = [pool.submit(engine.evaluate, **ASKED) for _ in range(calls)]
    return [each.exception() for each in asked if each.exception()]


def test_threads_share_an_engines_twenty_calls(cloud):
    engine = DecisionEngine(allow_cloud=True)
    assert (engine.where(3)["mode"], engine.status()["cloud_calls_left"]) == ("cloud", 20)
    refused = refusals(engine, 27)
    assert (len(cloud.seen), [error.kind for error in refused]) == (20, ["consent_needed"] * 7)
    assert "used up, 20 of 20" in refused[0].cause and "DecisionEngine(allow_cloud=True" in refused[0].next_step
    engine.stop()
    engine.configure(provider="local")
    assert engine.configure(provider="openrouter")["cloud_calls_left"] == 0
    assert engine.where(3)["mode"] == "ask"


def test_what_is_sent_counts_and_nothing_else(cloud, monkeypatch):
    engine = DecisionEngine(provider="typesafe", allow_cloud=True, cloud_calls=2)
    with pytest.raises(VerdictError, match="empty"):
        engine.evaluate("", choice())
    with monkeypatch.context() as patch, pytest.raises(VerdictError, match="is not set"):
        patch.delenv("TYPESAFE_API_KEY")
        engine.evaluate(**ASKED)
    cloud.status = 503  # which the SDK would try three times
    with pytest.raises(VerdictError, match="used up, 2 of 2"):
        engine.evaluate(**ASKED)
    assert len(cloud.seen) == 2


def test_consent_is_for_one_provider_and_a_number_is_none(cloud):
    engine = DecisionEngine(allow_cloud=True)
    engine.configure(provider="typesafe")
    for each in (engine, DecisionEngine(cloud_calls=5), DecisionEngine(allow_cloud="no")):
        assert "nobody has agreed" in refusals(each, 1)[0].cause
    for calls in (0, True, "5"):
        with pytest.raises(VerdictError, match="cloud_calls"):
            DecisionEngine(allow_cloud=True, cloud_calls=calls)
    assert cloud.seen == []


def test_a_run_stops_at_its_cap(sandbox, cloud):
    out = sandbox.verdict("evaluate", "--jsonl", "--allow-cloud", stdin=LINE * 21, code=2).out
    *answers, last = map(json.loads, out.splitlines())
    assert [answer["provider"] for answer in answers] == ["openrouter"] * 20
    assert "--cloud-calls N" in last["error"]["next"] and len(cloud.seen) == 20


def test_calibration_sends_a_whole_file_or_none_of_it(sandbox, cloud):
    sandbox.write({"rows.jsonl": (json.dumps(ASKED | {"expected": {"q": "billing"}}) + "\n") * 21})
    command = ("engine", "calibrate", "rows.jsonl", "--allow-cloud")
    assert "--cloud-calls 21" in sandbox.verdict(*command, code=2).err and cloud.seen == []
    assert "21 rows" in sandbox.verdict(*command, "--cloud-calls", 21).out


def test_no_request_refills_the_bridge(sandbox, cloud):
    once = ("referee", {"tool": "cloud_once", "provider": "openrouter", "options": TEAMS, "state": CHARGED})
    spending = [("evaluate", ASKED), once, ("where", {"options": TEAMS, "state": CHARGED})]
    refills = [("stop", {}), ("warm", {}), ("config", {"margin": 0.1}), ("config", {"cloud_calls": 9}), ("status", {})]
    claim = ("referee", {"tool": "where", "options": TEAMS, "cloud_allowed": True})
    replies = bridge(sandbox, *spending, *refills, claim, *spending, flags=["--allow-cloud", "--cloud-calls", 3])
    assert [reply["result"]["choice"] for reply in replies[1:3]] == ["billing"] * 2
    status, claimed, evaluated, referee, where = replies[-5:]
    assert [evaluated["error"]["type"], referee["error"]["type"]] == ["consent_needed"] * 2
    assert (claimed["result"]["mode"], where["result"]["mode"], where["result"]["choice"]) == ("ask", "ask", None)
    assert (status["result"]["cloud_calls_left"], len(cloud.seen)) == (0, 3)


def test_the_referee_keeps_to_the_cloud_that_was_agreed(sandbox, cloud):
    asked = {"options": TEAMS, "state": CHARGED}
    tools = [
        {"tool": "cloud_once", "provider": "typesafe", **asked},
        {"tool": "conclude", **asked},
        {"tool": "where", "options": TEAMS, "cloud_allowed": False},
    ]
    other, concluded, declined = bridge(sandbox, *(("referee", tool) for tool in tools), flags=["--allow-cloud"])
    assert (other["error"]["type"], cloud.seen) == ("consent_needed", [])
    assert [concluded["result"][key] for key in ("provider", "choice")] == ["local", "billing"]
    assert declined["result"]["mode"] == "local"


def test_the_daemons_calls_are_shared_by_all_its_clients_and_a_person_renews_them(sandbox, cloud):
    async def over_mcp():
        async with Client(make_server()) as client:
            return [await client.call_tool("where", {"options": TEAMS, "state": CHARGED}) for _ in range(2)]

    def start(*flags):
        return sandbox.verdict("engine", "start", "--allow-cloud", "--json", *flags).json()

    try:
        assert [start("--cloud-calls", 3)["started"] for _ in range(2)] == [True, False]
        assert refusals(DecisionEngine(use_daemon=True, margin=0.2), 2) == []
        with serving():
            assert [reply.structured_content["mode"] for reply in asyncio.run(over_mcp())] == ["cloud", "ask"]
        _, refused = bridge(sandbox, ("start", {}), ("evaluate", ASKED))
        assert refused["error"]["type"] == "consent_needed" and "engine start --allow-cloud" in refused["error"]["next"]
        assert "(0 calls left)" in sandbox.verdict("engine", "status").out and len(cloud.seen) == 3
        assert start()["cloud_calls_left"] == 20
        sandbox.verdict("evaluate", stdin=LINE)
    finally:
        control.kill_daemon(force=True)


def test_the_panel_counts_its_tries(cloud):
    from gitverdict.cli.local.panel import Panel

    async def use():
        panel = Panel(Consent(["openrouter"], 1))
        async with panel.run_test() as pilot:
            for _ in range(2):
                await pilot.press("ctrl+t")
                await panel.workers.wait_for_complete()
            return str(panel.query_one("#result").render())

    assert "used up" in asyncio.run(use()) and len(cloud.seen) == 1
