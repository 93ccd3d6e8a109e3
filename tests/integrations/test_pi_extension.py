"""The installed Pi extension under Node, with a stand-in for Pi. tests/agents runs it in the real one."""

import json
import shutil

import pytest

from tests.support.engine import FAKE_KEY, base_files, loopback

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")

HOST = """
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import extension from "./.pi/extensions/gitverdict/index.js";

const events = {}, tools = {}, commands = {}, shown = [];
extension({
  on: (name, handler) => (events[name] = handler),
  registerTool: (tool) => (tools[tool.name] = tool),
  registerCommand: (name, command) => (commands[name] = command),
});
let approves = false;
const confirm = async (_title, text) => shown.push(text) && approves;
const ui = { confirm, notify: (text, level) => shown.push(`${level}: ${text}`), setStatus() {} };
const ctx = { cwd: process.cwd(), hasUI: true, mode: "rpc", ui };
const bash = (command, more) => events.tool_call({ toolName: "bash", input: { command } }, { ...ctx, ...more });
const use = async (name, params, signal) => (await tools[name].execute("1", params, signal, null, ctx)).details;
const decision = async (args) => (await commands.decision.handler(args, ctx), shown.pop());
const bridges = () => readFileSync("bridges", "utf8").trim().split("\\n").map(Number);
"""


@pytest.fixture
def in_pi(sandbox, monkeypatch):
    """Run a script in the stand-in. `bridge` is shell code that runs as each bridge starts."""
    sandbox.verdict("integrate", "pi")
    real = shutil.which("git-verdict")

    def run(script, bridge=":"):
        program = f'#!/bin/sh\nif [ "$1" = bridge ]; then echo $$ >> bridges; {bridge}; fi\nexec "{real}" "$@"\n'
        sandbox.write({"package.json": json.dumps({"type": "module"}), "host.js": HOST + script})
        sandbox.write({"bin/git-verdict": program})
        (sandbox.path / "bin/git-verdict").chmod(0o755)
        monkeypatch.setenv("PATH", str(sandbox.path / "bin"), prepend=":")
        return sandbox.run("node", "host.js")

    return run


def test_the_shield_denies_asks_and_warns_once_when_it_is_absent(in_pi):
    in_pi("""
    assert.equal(await bash("ls"), undefined);
    assert.equal(await events.tool_call({ toolName: "read", input: {} }, ctx), undefined);
    assert.match((await bash("git reset --hard")).reason, /git.reset[^]*said no/);
    approves = true;
    assert.equal(await bash("git reset --hard # \\x1b[2K"), undefined);
    assert.match(shown.pop(), /^git reset --hard # \\\\u\\{1b\\}/);
    assert.equal((await bash("git reset --hard", { hasUI: false })).block, true);
    assert.match((await bash("git commit --no-verify")).reason, /gate.skip-hooks/);
    process.env.PATH = "";
    assert.deepEqual([await bash("git commit -n"), await bash("ls")], [undefined, undefined]);
    assert.equal(shown.filter((text) => /^warning: gitverdict is not installed/.test(text)).length, 1);
    await assert.rejects(use("decision_where", { n: 2 }), /cannot start git-verdict/);
    """)


def test_a_required_program_that_is_absent_blocks_and_gives_no_advice(in_pi, sandbox):
    sandbox.verdict("integrate", "pi", "--require")
    in_pi("""
    process.env.PATH = "";
    await assert.rejects(bash("ls"), /could not check this command/);
    assert.equal(await events.before_agent_start({}, ctx), undefined);
    assert.equal(await events.agent_before_settle({ outcome: "completed" }, ctx), undefined);
    """)


def test_one_bridge_serves_every_tool_and_is_restarted(in_pi):
    in_pi("""
    const names = ["decision_evaluate", "decision_command", "decision_subagent", "decision_skill", "decision_where"];
    assert.deepEqual(Object.keys(tools), names);
    assert.match(await decision("config download false"), /^info: [^]*download: false/);
    const catalog = [{ name: "pdf", description: "Write PDF files" }, { name: "sql", description: "Query tables" }];
    const [route, triaged, judged, found] = await Promise.all([
      use("decision_where", { n: 3 }),
      use("decision_command", { command: "make", exit_code: 127, stderr: "sh: make: not found\\u2028" }),
      use("decision_subagent", { status: "completed", output: "" }),
      use("decision_skill", { task: "write a PDF file", catalog }),
    ]);
    assert.deepEqual([route.mode, triaged.retry, judged.label], ["local", false, "empty"]);
    assert.equal(found.shortlist[0].name, "pdf");
    await assert.rejects(use("decision_evaluate", { state: "x", questions: {} }), /one question\\nnext: /);
    assert.equal(bridges().length, 1);
    process.kill(bridges()[0], "SIGKILL");
    assert.equal((await use("decision_where", { n: 3 })).mode, "local");
    assert.equal(bridges().length, 2);
    """)


def test_a_cloud_is_called_after_a_yes_and_the_person_is_asked_again_after_twenty_calls(in_pi, sandbox, monkeypatch):
    base_files()
    sandbox.verdict("engine", "config", "provider", "openrouter")
    with loopback() as cloud:
        cloud.reply = {"answers": {"q": {"noul": 0.9}, "where": {"choice": "sales"}, "team": {"choice": "billing"}}}
        for provider in ("OPENROUTER", "TYPESAFE"):
            monkeypatch.setenv(f"{provider}_BASE_URL", cloud.url)
            monkeypatch.setenv(f"{provider}_API_KEY", FAKE_KEY)
        in_pi("""
        const questions = { q: { type: "noul", instructions: "So?" } };
        const ask = (state) => use("decision_evaluate", { state, questions });
        const choose = () => use("decision_where", { options: ["refunds", "sales"], state: "I want my money back" });
        ctx.hasUI = false;
        await assert.rejects(ask("unasked"), /nobody has agreed/);
        ctx.hasUI = true;
        assert.equal((await use("decision_where", { n: 30 })).mode, "ask");
        assert.equal(shown.length, 0);
        await assert.rejects(ask("declined"), /said no/);
        assert.deepEqual(await choose().then(({ provider, choice }) => [provider, choice]), ["local", "refunds"]);
        assert.match(shown.splice(0)[1], /20 calls.*openrouter/);

        approves = true;
        await Promise.all(Array.from({ length: 19 }, () => ask("agreed")));
        assert.equal((await choose()).choice, "sales");
        assert.equal(shown.splice(0).length, 1);
        assert.match(await decision("test"), /^info: passed: true/);
        assert.equal(shown.splice(0).length, 1);

        process.kill(bridges().at(-1), "SIGKILL");
        const { execSync } = await import("node:child_process");
        ui.confirm = async () => execSync("git config verdict-engine.provider typesafe") && true;
        await assert.rejects(ask("switched"), /provider changed/);
        ui.confirm = async (title) => assert.equal(title, "Allow typesafe?");
        await assert.rejects(ask("declined"), /said no/);
        """)
    assert [seen["state"] for seen in cloud.seen[:20]] == ["agreed"] * 19 + ["I want my money back"]
    assert len(cloud.seen) == 21


def test_a_stuck_bridge_is_cancelled_and_one_that_keeps_dying_is_reported(in_pi):
    in_pi(
        """
        const stop = new AbortController();
        const stuck = use("decision_where", { n: 3 }, stop.signal);
        const started = () => { try { return bridges()[0]; } catch { return 0; } };
        while (!started()) await new Promise((wake) => setTimeout(wake, 10));
        stop.abort();
        await assert.rejects(stuck, /cancelled/);
        await assert.rejects(use("decision_where", { n: 3 }), /ended \\(3\\): out of order/);
        assert.equal(bridges().length, 3);
        """,
        bridge='[ "$(head -1 bridges)" = $$ ] && exec sleep 60; echo noise; echo out of order >&2; exit 3',
    )


def test_the_decision_command(in_pi):
    in_pi("""
    assert.match(await decision(""), /^info: running: false/);
    assert.match(await decision("config threshold 0.4"), /threshold: 0.4\\n/);
    assert.doesNotMatch(await decision("config threshold --unset"), /threshold: 0.4\\n/);
    assert.match(await decision("config colour red"), /^error: [^]*next: /);
    assert.match(await decision("init nonsense"), /^error: [^]*multilingual/);
    assert.match(await decision("toString"), /^error: .decision init/);
    assert.match(await decision("panel"), /^error: [^]*git verdict engine panel/);
    await decision(`config folder ${ctx.cwd}/bin`);
    assert.match(await decision("doctor"), /^error: healthy: false[^]*next: /);
    assert.match(await decision("test"), /^error: [^]*next: /);
    assert.match(await decision("stop"), /^info: /);
    assert.equal(bridges().length, 1);
    """)
