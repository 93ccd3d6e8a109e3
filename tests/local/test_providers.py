import json
import math
import sys

import pytest

from gitverdict import DecisionEngine, VerdictError
from gitverdict.local.encoders.store import LAYA
from gitverdict.local.evaluate.laya import Laya, option_lines
from gitverdict.local.evaluate.questions import parse_questions
from tests.support.engine import (
    CHARGED,
    FAKE_KEY,
    add_laya,
    choice,
    noul,
    score,
)

REQUEST = json.dumps({"state": CHARGED, "questions": choice()})
each_cloud = pytest.mark.parametrize("provider", ["typesafe", "openrouter"])


@pytest.mark.parametrize("flags", [(), ("--allow-cloud",)])
def test_a_failing_local_model_sends_nothing_to_a_configured_cloud(sandbox, cloud, models, flags):
    (models / "base/model.onnx").unlink()
    (models / "base/model.onnx").write_bytes(b"broken")
    sandbox.verdict("engine", "config", "folder", models)
    assert "does not work" in sandbox.verdict("evaluate", *flags, stdin=REQUEST, code=2).err
    assert cloud.seen == []


@each_cloud
def test_a_cloud_needs_consent_for_the_run(sandbox, cloud, provider):
    sandbox.verdict("engine", "config", "provider", provider)
    claimed = json.dumps(json.loads(REQUEST) | {"allow_cloud": True})
    assert "--allow-cloud" in sandbox.verdict("evaluate", stdin=claimed, code=2).err
    sandbox.verdict("engine", "test", code=2)
    sandbox.verdict("engine", "init")
    assert sandbox.verdict("where", 30, "--json").json()["mode"] == "ask"
    assert sandbox.verdict("where", 30, "--json", "--allow-cloud").json()["mode"] == "cloud"
    assert cloud.seen == []
    answer = sandbox.verdict("evaluate", "--allow-cloud", "--json", stdin=REQUEST).json()
    assert (answer["decisions"]["q"]["choice"], answer["provider"], answer["model"]) == ("billing", provider, "jev-1")
    [seen] = cloud.seen
    assert (seen["key"], seen["state"], seen["questions"]) == (f"Bearer {FAKE_KEY}", CHARGED, choice())
    assert seen["path"] == {"typesafe": "/v1/systemone", "openrouter": "/api/alpha/decisions"}[provider]


@each_cloud
def test_scores_and_nouls_from_a_cloud(cloud, provider):
    levels = {"legend": {"0": "low", "1": "high"}, "probabilities": {"0": 0.7, "1": 0.3}}
    cloud.reply["answers"] = {
        "s": {"type": "score", "score": 0.3, "confidence": 0.5, **levels},
        "n": {"type": "noul", "noul": 0.98},
    }
    questions = {"s": score("How bad?", ["low", "high"])["q"], "n": noul("Money?")["q"]}
    decisions = DecisionEngine(provider=provider, allow_cloud=True).evaluate(CHARGED, questions)["decisions"]
    assert (decisions["s"]["distribution"], decisions["s"]["score"]) == ({"low": 0.7, "high": 0.3}, 0.3)
    assert decisions["n"]["distribution"] == {"yes": 0.98, "no": 0.02}


@each_cloud
@pytest.mark.parametrize(
    "change",
    [
        None,
        {"choice": "legal"},
        {"choice": "sales"},
        {"probabilities": {"billing": 0.2}},
        {"probabilities": {"billing": 7}},
    ],
)
def test_an_invalid_answer_is_an_error(cloud, provider, change):
    cloud.reply["answers"] = {"q": cloud.reply["answers"]["q"] | change} if change else {}
    with pytest.raises(VerdictError, match="invalid answer"):
        DecisionEngine(provider=provider, allow_cloud=True).evaluate(CHARGED, choice())


@each_cloud
def test_a_refused_key_is_not_repeated(sandbox, cloud, provider):
    cloud.status, cloud.reply = 401, {"detail": f"bad key {FAKE_KEY}"}
    said = sandbox.verdict("evaluate", "--provider", provider, "--allow-cloud", stdin=REQUEST, code=2).text
    assert "bad key" in said
    assert FAKE_KEY not in said + sandbox.verdict("engine", "status", "--json").text


@pytest.fixture
def laya(tmp_path):
    return DecisionEngine(provider="laya", folder=add_laya(tmp_path, {"billing": 1, "true": 2, "money": 9}))


def test_layas_input(laya):
    model = laya.models.get(LAYA, Laya)
    question = parse_questions(choice({"red": "a [MASK] fruit", "blue": None}, "Which?"))["q"]
    ids, markers, cut = model.row({"k": "sky"}, question, option_lines(question))
    expected = '[CLS] choice question : which ? [SEP] [MASK] red : a fruit [MASK] blue [SEP] { " k " : " sky " } [SEP]'
    assert (" ".join(model.tokenizer.decode_tokens(ids)), markers, cut) == (expected, [7, 12], False)
    ids, _, cut = model.row(["old"] * 600 + ["new"], question, option_lines(question))
    assert (len(ids), cut, model.tokenizer.id_to_token(ids[-4])) == (512, True, "new")


def test_layas_temperatures_and_order(laya):
    decisions = laya.evaluate("x", {"c": choice(["sales", "billing"])["q"], "n": noul("Is it?")["q"]})["decisions"]
    assert decisions["c"]["distribution"]["billing"] == pytest.approx(1 / (1 + math.exp(-1 / 0.5)), abs=1e-5)
    assert decisions["n"]["distribution"]["yes"] == pytest.approx(1 / (1 + math.exp(-2 / 2)), abs=1e-5)


def test_laya_takes_many_options_in_rounds(laya):
    options = [f"shelf {number}" for number in range(253)] + ["money", "billing"]
    decision = laya.evaluate("x", choice(options))["decisions"]["q"]
    assert (decision["choice"], len(decision["distribution"])) == ("money", 255)
    assert laya.evaluate("x", choice(options[::-1]))["decisions"]["q"] == decision
    assert [laya.where(n)["mode"] for n in (20, 21)] == ["local", "tournament"]
    with pytest.raises(VerdictError, match="255"):
        laya.where(256)


@pytest.mark.parametrize("call", ["triage('make', 2, '', 'naive words')", "DecisionEngine().start()"])
def test_onnxruntime_leaves_no_telemetry(sandbox, home, monkeypatch, call):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    # The hook stops the program before the library loads, if it would load with telemetry on.
    program = f"""import os, sys, gitverdict
def check(event, args):
    if event == "import" and args[0] == "onnxruntime" and os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
        os._exit(3)
sys.addaudithook(check)
gitverdict.{call}
assert "onnxruntime" in sys.modules"""
    sandbox.run(sys.executable, "-c", program, env={"XDG_CACHE_HOME": str(home / ".cache")})
    assert not list(home.rglob("Microsoft"))
