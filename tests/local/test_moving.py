"""Each row of the tables about Decisors in docs/moving.md is run as written. A row with no expectation here fails."""

import json
import re
import shutil

import pytest

import gitverdict
from gitverdict.local.encoders.loaded import loaded_models
from gitverdict.local.engine import control
from tests.integrations.test_pi_extension import HOST
from tests.support.engine import CHARGED, TEAMS, add_laya, bridge, choice
from tools.reference import ROOT

ASKED = {"state": CHARGED, "questions": choice()}
CHOICE = {"options": list(TEAMS), "instructions": "Which team?", "state": CHARGED}
COMMAND = {"command": "grep a b", "exit_code": 1, "stdout": "", "stderr": ""}
SUBAGENT = {"status": "error", "output": "", "error": "429 Too Many Requests"}
SKILL = {"task": "a refund", "catalog": ["refunds", "weather"]}


def tables():
    """By heading, then by Decisors' name: the code spans of the second cell."""
    section = (ROOT / "docs/moving.md").read_text().partition("## From Decisors")[2]
    found = {}
    for part in section.split("\n### ")[1:]:
        rows = [line.split(" | ", 1) for line in part.splitlines() if line.startswith("| ")][1:]
        found[part.partition("\n")[0]] = {name.strip("| `"): re.findall("`([^`]+)`", cell) for name, cell in rows}
    return found


def rows(heading, expectations):
    table = tables()[heading]
    assert sorted(table) == sorted(expectations)
    assert all(table.values())
    return table


@pytest.fixture(autouse=True)
def no_daemon_is_left():
    yield
    control.kill_daemon(force=True)


def test_every_table_has_a_test():
    assert list(tables()) == ["Commands", "Python", "The bridge", "Pi"]


def test_commands(sandbox, cloud):
    prints = {
        "init": "ready: local",
        "test": "passed",
        "doctor": "ok +provider",
        "config": "provider +local",
        "config --model": "model +multilingual",
        "config --device": "device +auto",
        "config --confidence-threshold": "threshold +0.6",
        "config --provider": "provider +openrouter",
        "start": "the daemon started",
        "status": "daemon +running",
        "stop": "the daemon stopped",
        "config --max-requests-per-session": "50 calls left",
        "bridge --daemon": "already running",
        "kill": "the daemon stopped",
        "bridge": '"ok": true',
        "panel": "the panel needs a terminal",
        "integrate pi": "SKILL.md",
    }
    for name, (command, *_) in rows("Commands", [f"decisors {name}" for name in prints]).items():
        words = command.removeprefix("git verdict ").split()
        said = sandbox.verdict(*words, stdin='{"method": "ping"}', code=2 if "panel" in words else 0).text
        assert re.search(prints[name.removeprefix("decisors ")], said), (name, said)


def test_python(cloud, models):
    def billing(answer):
        return answer["decisions"]["q"]["choice"] == "billing"

    def served_by(provider):
        return lambda engine: billing(answer := engine.evaluate(**ASKED)) and answer["provider"] == provider

    unreadable = gitverdict.DecisionEngine(folder=models / "base/none")
    holds = {
        "engine.plan": lambda plan: plan["download_bytes"] == 0,
        "engine.initialize": lambda found: found["decision_milliseconds"] > 0,
        "engine.probe": lambda found: found["measured"][0]["ok"],
        "engine.stop": lambda _: not loaded_models(),
        "engine.start": lambda _: loaded_models(),
        "engine.start_async": lambda future: future.result() is None,
        "engine.evaluate": billing,
        "engine.status": lambda status: status["loaded"] and not status["warming"],
        "engine.doctor": lambda found: found["healthy"],
        "engine.test": lambda found: found["passed"],
        "engine.configure": lambda status: status["settings"]["threshold"] == 0.6,
        "engine.referee": lambda route: route["choice"] == "billing",
        "command_report": lambda found: found["label"] == "no_results",
        "subagent_report": lambda found: found["label"] == "infrastructure",
        "skill_shortlist": lambda found: found["shortlist"][0]["name"] == "refunds",
        "where_plan": lambda route: route["mode"] == "local",
        "conclude_scored": lambda route: route["choice"] == "billing",
        "pick_scored": billing,
        "expand_label": lambda route: route["choice"] == "7",
        "LayaProvider": lambda engine: served_by("laya")(engine.varied(folder=add_laya(models, {"billing": 9}))),
        "TypeSafeProvider": served_by("typesafe"),
        "OpenRouterProvider": served_by("openrouter"),
        "DecisorsError": lambda error: isinstance(unreadable.start_async().exception(), error),
    }
    names = {name: getattr(gitverdict, name) for name in gitverdict.__all__} | {"engine": gitverdict.DecisionEngine()}
    names |= ASKED | CHOICE | COMMAND | SUBAGENT | SKILL | {"limit": 19}
    for name, (code, *_) in rows("Python", holds).items():
        assert holds[name](eval(code, names)), name


def test_the_bridge(sandbox, cloud):
    plain = "ping plan init probe warm test doctor config start status stop shutdown"
    params = {name: {} for name in plain.split()} | {
        "evaluate": ASKED,
        "referee command": COMMAND,
        "referee subagent": SUBAGENT,
        "referee skill": SKILL,
        "referee where": {"options": list(TEAMS)},
        "referee conclude": CHOICE,
        "referee cloud_once": CHOICE | {"provider": "openrouter"},
    }
    cloud.reply["answers"] = dict.fromkeys(("q", "team", "where"), cloud.reply["answers"]["q"])
    sandbox.verdict("engine", "config", "provider", "openrouter")
    table = rows("The bridge", params)
    tools = {name: {"tool": name.split()[1]} if " " in name else {} for name in table}
    requests = [(name.split()[0], params[name] | tools[name]) for name in table]
    for (name, keys), reply in zip(table.items(), bridge(sandbox, *requests, flags=["--allow-cloud"]), strict=True):
        assert reply["ok"] and set(keys) <= set(reply["result"]), (name, reply)
        assert not tools[name] or (reply["result"]["authorized"] is False and reply["result"]["say"])


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_pi(sandbox):
    actions = "init test doctor config start status stop panel help"
    params = {f"/decision {action}": None for action in actions.split()} | {
        "decision_evaluate": ASKED,
        "decision_command": COMMAND,
        "decision_subagent": SUBAGENT,
        "decision_skill": SKILL,
        "decision_where": CHOICE,
    }
    script = f"const table = {json.dumps(rows('Pi', params))}, params = {json.dumps(params)};"
    script += """
    ctx.mode = "tui";
    ui.custom = async () => ({ status: 0 });
    for (const [name, keys] of Object.entries(table)) {
      const given = params[name];
      for (const key in given) assert.ok(key in tools[name].parameters.properties, `${name} takes no ${key}`);
      const said = given ? `info: ${Object.keys(await use(name, given))}` : await decision(name.split(" ")[1]);
      for (const key of keys) assert.match(said, new RegExp(`^info: [^]*\\\\b${key}\\\\b`), `${name}: ${said}`);
    }
    """
    sandbox.verdict("integrate", "pi")
    sandbox.write({"package.json": json.dumps({"type": "module"}), "host.js": HOST + script})
    sandbox.run("node", "host.js")
