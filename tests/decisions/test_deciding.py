import os
import signal
import time

import pytest

from tests.support.decisions import AWKWARD, PLAN, VERDICT, hook, record, show, start, statuses
from tests.support.model_servers import ModelServer, say


@pytest.mark.parametrize("provider", ["claude", "openai", "gemini"])
def test_decide_through_a_real_sdk(sandbox, monkeypatch, provider):
    with ModelServer() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        server.queue(say({**VERDICT, "reasoning": AWKWARD}), say(PLAN))
        state = sandbox.verdict("decide", AWKWARD, "-p", provider, "-m", "my-model", "--json").json()
    assert [request.model for request in server.requests] == ["my-model"] * 2
    assert AWKWARD in server.requests[0].text
    assert (state["idea"], state["reasoning"], state["plan"]) == (AWKWARD, AWKWARD, PLAN)
    assert (state["decision"], state["tag"]) == ("proceed", f"verdict/{state['id']}")
    assert sandbox.git("show", "--name-only", "--format=") == state["plan_path"]


def test_the_verdict_sees_everything_and_the_planner_only_the_verdict(sandbox, model):
    sandbox.commit({"Readme.rst": "A ticket shop\n", "src/app.py": ""}, "Open the shop")
    sandbox.write({"untracked-secret.txt": ""})
    sandbox.verdict("context", "add-goal", "Sell tickets")
    sandbox.verdict("context", "set-constraint", "staff", "two people")
    sandbox.verdict("context", "set-preference", "hours", "mornings", "--global")
    past = record(sandbox, "Cache prices in memory")
    sandbox.verdict("close", past, "--outcome", "abandoned", "--learning", "It ate the RAM")
    args = ("decide", "-c", "Black Friday is near")
    preview = sandbox.verdict(*args, "--dry-run", "--json", stdin="\ufeffКэш цен\r\n").json()
    assert model.requests() == [] and list(statuses(sandbox)) == [past]

    made = sandbox.verdict(*args, "-", stdin="Кэш цен")
    asked, planned = model.requests()
    assert (asked["purpose"], asked["prompt"], asked["system"]) == ("verdict", preview["prompt"], preview["system"])
    context = ["Кэш цен", "Black Friday", "Sell tickets", "two people", "mornings", past, "abandoned", "It ate the RAM"]
    for expected in [*context, "A ticket shop", "src/", "Open the shop"]:
        assert expected in asked["prompt"]
    assert "untracked-secret" not in asked["prompt"]
    assert VERDICT["verdict_summary"] in planned["prompt"]
    assert not [text for text in context if text in planned["prompt"]]
    assert "confidence 80%" in made.out and "[ ] 2.1 Expire old rows" in made.out and "do task 1.1" in made.err


def test_the_sketch_is_bounded(sandbox):
    sandbox.commit({"README.md": "word " * 100_000, **{f"file{number}": "" for number in range(500)}}, "s" * 9000)
    assert len(sandbox.verdict("decide", "An idea", "--dry-run", "--json").json()["prompt"]) < 10_000


def test_personal_context_reaches_no_object_even_if_the_model_quotes_it(sandbox, model):
    sandbox.verdict("context", "add-goal", "Leave this job by spring", "--global")
    model.answer("verdict", {**VERDICT, "reasoning": "You want to leave this job by spring."})
    assert sandbox.verdict("decide", "Cache prices", "--json").json()["reasoning"] == "You want to [personal]."
    assert "by spring" not in sandbox.git("cat-file", "--batch-all-objects", "--batch")
    assert sandbox.verdict("context", "show", "--json").json()["goals"] == []


def test_a_rejection_costs_one_call_and_has_no_plan(sandbox, model):
    model.answer("verdict", {**VERDICT, "decision": "reject"})
    state = sandbox.verdict("decide", "Cache prices", "--json").json()
    assert (state["decision"], state["plan_path"], state["in_force"], len(model.requests())) == (
        "reject",
        None,
        True,
        1,
    )
    assert "--supersedes" in sandbox.verdict("plan", state["id"], code=2).err


def test_the_planner_cannot_reopen_the_verdict(sandbox, model):
    model.answer("plan", {**PLAN, "decision": "reject", "verdict_summary": "Do not"})
    state = sandbox.verdict("decide", "Cache prices", "--json").json()
    assert (state["decision"], state["summary"], state["plan"]) == ("proceed", VERDICT["verdict_summary"], PLAN)


@pytest.mark.parametrize("fault", [{"decision": "maybe"}, {"decision": "alternative"}, {"confidence": 80}])
def test_an_answer_that_names_no_single_path_is_no_verdict(sandbox, model, fault):
    model.answer("verdict", {**VERDICT, **fault})
    sandbox.verdict("decide", "Cache prices", code=2)
    assert sandbox.git("for-each-ref") == ""


def test_a_failed_plan_keeps_the_verdict_and_plan_finishes(sandbox, model):
    model.answer("plan", "I would rather not")
    failed = sandbox.verdict("decide", "Cache prices", "--json", code=2)
    made = failed.json()["id"]
    assert failed.err.endswith(f"git verdict plan {made}\n")
    assert statuses(sandbox) == {made: "decided"}
    model.answer("plan", PLAN)
    sandbox.verdict("plan", made)
    assert statuses(sandbox) == {made: "planned"}
    assert sandbox.git("show", "--name-only", "--format=") == show(sandbox, made)["plan_path"]
    assert len(model.requests("verdict")) == 1


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_verdict_outlives_the_death_of_its_process(sandbox, model, tmp_path, how):
    model.answer("plan", PLAN, until=tmp_path / "go")
    process = start(sandbox, "decide", "Cache prices")
    while not model.requests("plan") and process.poll() is None:
        time.sleep(0.02)
    os.killpg(process.pid, how)
    process.communicate()
    (tmp_path / "go").touch()
    sandbox.verdict(*(["plan", *statuses(sandbox)] if how == signal.SIGINT else ["decide", "Cache prices"]))
    assert list(statuses(sandbox).values()) == ["planned"]
    assert len(model.requests("verdict")) == 1


@pytest.mark.parametrize("args", [["--supersedes", "abc"], ["--forbid", "../up"], ["--sign"], ["-c", "x" * 60_000]])
def test_what_would_fail_later_fails_before_anything_is_paid_for(sandbox, model, args):
    sandbox.git("config", "gpg.program", "false")
    sandbox.verdict("decide", "Cache prices", *args, code=2)
    assert model.requests() == []


def test_a_key_that_stops_signing_after_the_check_does_not_cost_the_verdict(sandbox, model, tmp_path):
    once = f'mkdir {tmp_path}/used || exit 1; cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature'
    sandbox.git("config", "gpg.program", hook(tmp_path, "gpg", once))
    assert "is frozen, but its tag is not signed" in sandbox.verdict("decide", "Cache prices", "--sign", code=2).err
    assert list(statuses(sandbox).values()) == ["planned"]


def test_with_no_model_the_message_lists_the_ways_and_record(sandbox):
    said = sandbox.verdict("decide", "Cache prices", code=2).err
    assert all(way in said for way in ("claude-code", "git verdict config", "git verdict record"))
