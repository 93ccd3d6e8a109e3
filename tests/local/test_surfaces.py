"""Settings, the bridge, the panel and the Python API."""

import asyncio
import sys

import pytest

import gitverdict
from gitverdict.local.encoders.loaded import loaded_models
from gitverdict.local.engine import health
from gitverdict.local.settings import read_settings
from tests.support.engine import CHARGED, bridge, choice

ASKED = {"state": CHARGED, "questions": choice()}


def test_the_bridge_answers_as_the_python_api_does(sandbox):
    calls = {
        "shield": {"command": "ls"},
        "triage": {"command": "grep a b", "exit_code": 1},
        "subagent": {"output": ""},
        "skills": {"task": "a refund", "catalog": ["refunds"]},
        "evaluate": ASKED,
        "where": {"n": 40},
    }
    for number, (reply, (name, params)) in enumerate(zip(bridge(sandbox, *calls.items()), calls.items(), strict=True)):
        assert reply == {"id": number, "ok": True, "result": getattr(gitverdict, name)(**params)}


def test_a_bad_line_gets_an_error_and_the_next_is_served(sandbox):
    bad = ["{", "[" * 100_000, "[]", ("nope", {}), ("where", {}), ("where", [2]), ("where", {"n": "2"})]
    *errors, last = bridge(sandbox, *bad, ("shutdown", None), ("ping", {}))
    kinds = "invalid_json invalid_json invalid_request unknown_method invalid_params invalid_params failed"
    assert " ".join(reply["error"]["type"] for reply in errors) == kinds
    assert last == {"id": 7, "ok": True, "result": {"closed": True}}


def test_no_request_grants_consent(sandbox, cloud):
    claims = [
        (name, params | {"allow_cloud": True}) for name, params in (("evaluate", ASKED), ("start", {}), ("config", {}))
    ]
    replies = bridge(sandbox, ("config", {"provider": "openrouter"}), *claims, ("evaluate", ASKED))
    assert [reply["ok"] for reply in replies] == [True, False, False, False, False]
    assert (replies[-1]["error"]["type"], cloud.seen) == ("consent_needed", [])
    switched = [("evaluate", ASKED), ("config", {"provider": "typesafe"}), ("evaluate", ASKED)]
    assert [reply["ok"] for reply in bridge(sandbox, *switched, flags=["--allow-cloud"])] == [True, True, False]
    assert len(cloud.seen) == 1


def test_the_bridge_manages_the_engine(sandbox):
    replies = bridge(sandbox, *((name, {}) for name in ("init", "start", "test", "status", "doctor", "stop")))
    init, start, test, status, doctor, stop = (reply["result"] for reply in replies)
    assert init["decision_milliseconds"] > 0
    assert all([start["started"], test["passed"], status["running"], doctor["healthy"], stop["stopped"]])


@pytest.mark.parametrize("setting", [("threshold", "nan"), ("provider", "gpt"), ("model", "huge"), ("idle", "0")])
def test_a_bad_setting_is_refused_and_can_be_mended(sandbox, setting):
    before = read_settings()
    assert setting[1] in sandbox.verdict("engine", "config", *setting, code=2).err
    assert read_settings() == before
    sandbox.git("config", "--global", f"verdict-engine.{setting[0]}", setting[1])
    [problem] = health.problems()
    sandbox.verdict(*problem.next_step.split()[2:])
    assert health.problems() == []


def test_doctor_names_a_missing_key_and_a_missing_device(sandbox):
    sandbox.verdict("engine", "config", "device", "CUDA")
    assert "CUDAExecutionProvider" in health.problems()[0].cause
    sandbox.verdict("engine", "config", "provider", "typesafe")
    assert "TYPESAFE_API_KEY" in health.problems()[0].cause


def test_an_engine_starts_stops_and_answers_again():
    engine = gitverdict.DecisionEngine()
    engine.stop()
    engine.start_async().result()
    assert loaded_models() == ["all-MiniLM-L6-v2"]
    engine.stop()
    assert loaded_models() == []
    assert engine.evaluate(**ASKED)["decisions"]["q"]["choice"] == "billing"


def test_importing_the_package_loads_nothing_else(sandbox):
    script = "import sys; before = set(sys.modules); import gitverdict; print(*set(sys.modules) - before)"
    assert sandbox.run(sys.executable, "-c", script).out.split() == ["gitverdict"]


def test_the_panel_tries_a_question_and_saves_settings(sandbox):
    from gitverdict.cli.local.panel import Panel

    async def use():
        panel = Panel()
        async with panel.run_test() as pilot:

            async def result_of(key):
                await panel.workers.wait_for_complete()
                await pilot.press(key)
                await panel.workers.wait_for_complete()
                return str(panel.query_one("#result").render())

            assert (await result_of("ctrl+t")).startswith("billing")
            panel.query_one("#threshold").value = "[high]"
            assert "'[high]', not a number" in await result_of("ctrl+s")
            panel.query_one("#threshold").value = "0.7"
            assert "saved" in await result_of("ctrl+s")

    asyncio.run(use())
    assert read_settings().threshold == 0.7
    assert "needs a terminal" in sandbox.verdict("engine", "panel", code=2).err
