import json
import os
import signal
import stat

import pytest

from gitverdict.local.engine import client, control, health
from gitverdict.system.locks import wait_until_free
from tests.support.engine import CHARGED, choice

REQUEST = json.dumps({"state": CHARGED, "questions": choice()})


@pytest.fixture
def engine(sandbox):
    yield lambda *args: sandbox.verdict("engine", *args, "--json").json()
    control.kill_daemon(force=True)


def answered(sandbox):
    return sandbox.verdict("evaluate", "--json", stdin=REQUEST).json()


def test_commands_use_the_daemon_and_get_the_same_answers(sandbox, engine):
    alone = answered(sandbox)
    pid = engine("start")["pid"]
    assert (engine("start")["pid"], answered(sandbox)) == (pid, alone)
    sandbox.write({"c.json": '["refunds", "weather"]'})
    assert "refunds" in sandbox.verdict("skills", "a refund", "--catalog", "c.json").out
    assert "empty" in sandbox.verdict("evaluate", stdin='{"state": ""}', code=2).err
    sandbox.git("config", "verdict-engine.threshold", "1")
    assert answered(sandbox)["decisions"]["q"]["choice"] is None
    imported = sandbox.run("git", "verdict", "evaluate", stdin=REQUEST, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert not {"click", "numpy", "pydantic"} & set(imported.split())
    assert engine("status")["daemon"]["requests"] == 5
    path = client.daemon_socket()
    assert [stat.S_IMODE(os.stat(name).st_mode) for name in (path, os.path.dirname(path))] == [0o600, 0o700]
    assert [engine("stop"), engine("stop")] == [{"stopped": True}, {"stopped": False}]
    assert not os.path.exists(path)


@pytest.mark.parametrize("descriptor", ["/dev/stdin", "/dev/fd/0"])
def test_a_catalogue_on_a_descriptor_is_read_by_the_caller(sandbox, engine, descriptor):
    engine("start")
    listed = sandbox.run("git", "verdict", "skills", "a refund", "--catalog", descriptor, stdin='["refunds"]')
    assert "refunds" in listed.out
    assert engine("status")["daemon"]["requests"] == 0


def test_a_stuck_or_dead_daemon_costs_no_answer(sandbox, engine, monkeypatch):
    pid = engine("start")["pid"]
    os.kill(pid, signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.setattr(client, "_GREETING_SECONDS", 0.1)
        assert answered(sandbox)["decisions"]["q"]["choice"] == "billing"
        assert "does not answer" in health.problems()[0].cause
    os.kill(pid, signal.SIGKILL)
    wait_until_free(client.daemon_file("lock"))
    assert os.path.exists(client.daemon_socket())
    assert answered(sandbox)["decisions"]["q"]["choice"] == "billing"
    assert engine("start")["pid"] != pid
    assert engine("kill") == {"stopped": True}


def test_an_upgrade_retires_the_daemon(sandbox, engine, monkeypatch):
    engine("start")
    monkeypatch.setattr(client, "__version__", "99")
    assert answered(sandbox)["decisions"]["q"]["choice"] == "billing"
    assert control._within(60, lambda: not control.is_running())


def test_it_exits_when_idle(engine):
    engine("config", "idle", "2")
    engine("start")
    assert control._within(60, lambda: not control.is_running())
    assert not engine("status")["running"]


def test_consent_lasts_for_one_daemon_and_one_provider(sandbox, engine, cloud):
    engine("config", "provider", "openrouter")
    engine("start")
    sandbox.verdict("evaluate", stdin=REQUEST, code=2)
    engine("start", "--allow-cloud")
    assert answered(sandbox)["provider"] == "openrouter"
    assert sandbox.verdict("where", 5, "--json").json()["mode"] == "cloud"
    sandbox.verdict("evaluate", "--provider", "typesafe", stdin=REQUEST, code=2)
    engine("stop")
    sandbox.verdict("evaluate", stdin=REQUEST, code=2)
    assert len(cloud.seen) == 1
