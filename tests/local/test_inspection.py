"""doctor, status, configure, plan, probe and warm; and `where` with options."""

import json
import sys
import threading

import pytest

from gitverdict import DecisionEngine, VerdictError, where
from gitverdict.local.encoders import runtime
from gitverdict.local.encoders.store import BASE
from gitverdict.local.engine import inspection
from gitverdict.local.settings import read_settings
from tests.support.engine import CHARGED, TEAMS, bridge


def test_doctor_names_each_fault_and_its_remedy(sandbox, models, monkeypatch):
    assert "ok       provider: local" in sandbox.verdict("engine", "doctor").out
    engine = DecisionEngine(folder=models / "base/none")
    assert [(check["name"], check["ok"]) for check in engine.doctor()["checks"]] == [
        ("provider", False),
        ("calibration", True),
        ("daemon", True),
    ]
    assert "OPENROUTER_API_KEY" in DecisionEngine(provider="openrouter").doctor()["problems"][0]["next"]
    sandbox.git("config", "verdict-engine.margin", "wide")
    assert "next: git verdict engine config --unset margin" in sandbox.verdict("engine", "doctor", code=1).out
    sandbox.git("config", "--unset", "verdict-engine.margin")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "onnxruntime" in sandbox.verdict("engine", "doctor", "--json", code=1).json()["problems"][0]["message"]


def test_plan_and_doctor_fetch_nothing(tmp_path, monkeypatch):
    assert [DecisionEngine().plan()[key] for key in ("downloads", "download_bytes", "remote")] == [[], 0, False]
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    engine = DecisionEngine(download=True)
    assert engine.plan()["downloads"] == [BASE.repository]
    assert 10e6 < engine.plan()["download_bytes"] < 200e6
    assert engine.doctor()["healthy"] and not (tmp_path / "hub").exists()
    assert [DecisionEngine(provider="typesafe").plan()[key] for key in ("downloads", "remote")] == [[], True]


def test_configure_saves_and_applies_and_keeps_the_engines_own_settings(models):
    engine = DecisionEngine(margin=0.3, model="base", threshold=0.1)
    assert engine.test()["passed"]
    settings = engine.configure(confidence_threshold=1)["settings"]
    assert (settings["threshold"], settings["margin"], settings["model"]) == (1, 0.3, "base")
    assert (read_settings().threshold, read_settings().margin, engine.test()["passed"]) == (1, 0.05, False)
    before = (engine.settings, read_settings())
    with pytest.raises(VerdictError, match="max_loaded"):
        engine.configure(threshold=0.5, max_loaded=2)
    assert (engine.settings, read_settings()) == before
    assert engine.configure(threshold=None)["settings"]["threshold"] == 0
    engine.configure(folder=models / "base/none")
    with pytest.raises(VerdictError, match="is not in"):
        engine.test()
    assert engine.configure(provider="typesafe")["settings"]["model"] == "auto"


def test_warm_answers_before_the_model_is_loaded_and_status_tells_how_that_ended(sandbox, monkeypatch):
    go_on, starts = threading.Event(), []
    with monkeypatch.context() as patch:
        patch.setattr(DecisionEngine, "start", lambda engine: starts.append(engine) or go_on.wait(60))
        replies = bridge(sandbox, ("warm", {}), ("warm", {}), ("status", {}))
        go_on.set()
    assert ([reply["result"]["warming"] for reply in replies], len(starts)) == ([True] * 3, 1)
    engine = DecisionEngine(folder=sandbox.path)
    engine.start_async().exception()
    assert not engine.status()["warming"] and "is not in" in engine.status()["warmup_error"]


def test_probe_recommends_only_a_device_that_works_and_is_clearly_quicker(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(runtime, "devices", lambda: ["cpu"])
        [cpu] = DecisionEngine(provider="openrouter").probe()["measured"]
    assert cpu["ok"] and cpu["median_ms"] > 0
    monkeypatch.setattr(runtime, "devices", lambda: ["cuda", "cpu"])

    def recommended(on_cuda):
        def timed(device):
            if device == "cuda" and on_cuda is None:
                raise VerdictError("no driver", "install one")
            return dict(zip(("passed", "milliseconds"), on_cuda if device == "cuda" else (True, 10), strict=True))

        monkeypatch.setattr(inspection, "self_test", timed)
        return inspection.probe(lambda device: device)["recommended"]

    assert [recommended(run) for run in ((True, 2), (True, 9.5), (False, 2), None)] == ["cuda", "cpu", "cpu", "cpu"]


def test_where_chooses_among_the_options_that_it_is_given(sandbox):
    assert where(options=["a", "b", "a"]) == where(2) == where(2, ["a", "b"])
    chosen = where(options=TEAMS, instructions="Which team?", state=CHARGED)
    assert (chosen["mode"], chosen["choice"], list(chosen["distribution"])) == ("local", "billing", list(TEAMS))
    assert where(options=TEAMS, instructions=CHARGED)["choice"] == "billing"
    unsure = DecisionEngine(threshold=1).where(options=TEAMS, state=CHARGED)
    assert unsure["choice"] is None and "threshold" in unsure["notes"][0]
    for bad in ({}, {"options": "ab"}, {"options": ["a"]}, {"options": list(range(256))}, {"n": 4, "options": TEAMS}):
        with pytest.raises(VerdictError):
            where(**bad)

    flags = [f"--option={label}={when}" for label, when in TEAMS.items()] + ["--ask", "Which team?", "--state", CHARGED]
    request = json.dumps({"options": TEAMS, "instructions": "Which team?", "state": CHARGED})
    assert sandbox.verdict("where", *flags, "--json").json() == chosen
    assert sandbox.verdict("where", "--json", stdin=request).json() == chosen
    assert sandbox.verdict("where", "--jsonl", stdin=request).json() == chosen
    assert "choice: billing" in sandbox.verdict("where", *flags).out
    assert "--option" in sandbox.verdict("where", 3, "--state", CHARGED, code=2).err


def test_the_referee_answers_in_the_words_that_decisors_clients_compare(sandbox):
    commands = {
        "ok": ("touch a", 0, ""),
        "vazio": ("grep a b", 1, ""),
        "risco": ("git reset --hard", 0, ""),
        "truncado": ("make", 0, "[output truncated]"),
        "quirk": ("fd x", 127, "sh: fd: command not found"),
        "falhou": ("python a.py", 1, "SyntaxError: invalid syntax"),
    }
    agents = {
        "resposta": ("completed", "It is in a.py.", ""),
        "vazio": ("completed", "", ""),
        "infra": ("error", "", "429 Too Many Requests"),
        "incerto": ("max_turns", "Half", ""),
    }
    asked = [{"tool": "command", "command": a, "exit_code": b, "stderr": c} for a, b, c in commands.values()]
    asked += [{"tool": "subagent", "status": a, "output": b, "error": c} for a, b, c in agents.values()]
    bad = [{}, {"tool": "judge"}, {"tool": []}, {"tool": "skill"}, {"tool": "where", "options": TEAMS, "x": 1}]
    replies = bridge(sandbox, *(("referee", params) for params in asked + bad))
    assert [reply["result"]["verdict"] for reply in replies[: len(asked)]] == [*commands, *agents]
    assert {reply["error"]["type"] for reply in replies[len(asked) :]} == {"invalid_params"}
