"""The hook that an agent runs before each shell command. No command here is ever run."""

import json
import os
import sys

import pytest

AGENTS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "pi": "bash"}
ASKS = {"claude": "ask", "codex": "deny", "gemini": "deny", "pi": "ask"}
HOOK_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
each_agent = pytest.mark.parametrize("agent", AGENTS)


def request(agent, command, cwd=None, **arguments):
    return json.dumps(
        {"cwd": cwd and str(cwd), "tool_name": AGENTS[agent], "tool_input": {"command": command, **arguments}}
    )


def read(agent, out):
    """The decision and its reason, from output that has exactly the keys that this agent obeys."""
    if agent in ("gemini", "pi"):
        answer = json.loads(out)
        assert list(answer) in ([], ["decision", "reason"])
        return answer.get("decision"), answer.get("reason")
    if not out:
        return None, None
    ((key, fields),) = json.loads(out).items()
    assert (key, fields.pop("hookEventName")) == ("hookSpecificOutput", "PreToolUse")
    assert list(fields) == ["permissionDecision", "permissionDecisionReason"]
    return tuple(fields.values())


def judge(sandbox, agent, *args, **arguments):
    return read(agent, sandbox.verdict("agent-hook", agent, stdin=request(agent, *args, **arguments)).out)


def installed_line(sandbox, agent):
    sandbox.verdict("integrate", agent)
    ((group,),) = json.loads((sandbox.path / HOOK_FILES[agent]).read_text())["hooks"].values()
    return group["hooks"][0]["command"]


@each_agent
def test_a_harmless_command_meets_no_objection(sandbox, agent):
    for command in ("git status && ls", "echo 'git commit --no-verify'", ""):
        assert judge(sandbox, agent, command) == (None, None)


@each_agent
def test_skipping_the_gate_is_denied_whatever_is_allowed(sandbox, agent):
    sandbox.git("config", "verdict.shieldAllow", "*")
    for command in ("git commit --no-verify -m x", "rm -rf build; git commit -nm x", "git commit -n\necho 'open"):
        decision, reason = judge(sandbox, agent, command)
        assert decision == "deny"
        assert "gate.skip-hooks" in reason
        assert "next: git agent-verdict attest" in reason


@each_agent
@pytest.mark.parametrize(("command", "rule"), [("git reset --hard", "git.reset"), ("echo 'open", "unparsed")])
def test_the_rest_is_put_to_the_person_where_the_agent_can_ask(sandbox, agent, command, rule):
    decision, reason = judge(sandbox, agent, command)
    assert decision == ASKS[agent]
    assert (f"git config --add verdict.shieldAllow {rule}" in reason) == (decision == "deny")
    assert "safer: " in reason
    assert judge(sandbox, agent, "ls") == (None, None)
    sandbox.git("config", "--add", "verdict.shieldAllow", rule)
    assert judge(sandbox, agent, command) == (None, None)


def test_settings_are_those_of_the_folder_that_the_command_runs_in(sandbox, tmp_path):
    other = type(sandbox).create(tmp_path / "other")
    other.git("config", "verdict.shieldAllow", "git.reset")
    assert judge(sandbox, "codex", "git reset --hard", other.path)[0] is None
    assert judge(other, "codex", "git reset --hard", sandbox.path)[0] == "deny"
    assert judge(sandbox, "gemini", "git reset --hard", tmp_path, dir_path="other")[0] is None
    assert judge(sandbox, "codex", "ls", tmp_path / "deleted")[0] is None


def test_a_bare_name_inside_the_hooks_folder_is_a_hook(sandbox):
    assert "gate.edit-hook" in judge(sandbox, "claude", "chmod -x commit-msg", sandbox.path / ".git/hooks")[1]
    assert "gate.edit-hook" in judge(sandbox, "gemini", ": > commit-msg", sandbox.path, dir_path=".git/hooks")[1]
    assert judge(sandbox, "claude", "ls", sandbox.path / ".git/hooks")[0] is None


@pytest.mark.parametrize(
    ("agent", "tool", "arguments", "decision"),
    [
        ("claude", "Monitor", {"command": "git commit -n"}, "deny"),
        ("claude", "Monitor", {"ws": {}}, None),
        ("codex", "apply_patch", {"command": "*** Add File: a\n+git commit -n"}, None),
    ],
)
def test_only_tools_that_run_a_command_line_are_judged(sandbox, agent, tool, arguments, decision):
    stdin = json.dumps({"tool_name": tool, "tool_input": arguments})
    assert read(agent, sandbox.verdict("agent-hook", agent, stdin=stdin).out)[0] == decision


@pytest.mark.parametrize(
    "stdin",
    ["", "ls", "[]", "{}", '{"tool_input": {}}', '{"tool_input": 1}', "[" * 100_000]
    + [json.dumps({"tool_input": {"command": value}}) for value in (None, 1, ["ls"])],
    ids=lambda text: text[:40],
)
def test_a_request_that_cannot_be_read_blocks(sandbox, stdin):
    result = sandbox.verdict("agent-hook", "codex", stdin=stdin, code=2)
    assert not result.out
    assert "next: " in result.err
    assert "Traceback" not in result.err


def test_a_byte_order_mark_and_half_a_surrogate_pair_change_nothing(sandbox):
    stdin = "\ufeff" + request("codex", "git commit --no-verify -m '\ud83d'") + "\r\n"
    assert read("codex", sandbox.verdict("agent-hook", "codex", stdin=stdin).out)[0] == "deny"


def test_an_unknown_agent_is_an_error(sandbox):
    assert "claude, codex, gemini, pi" in sandbox.verdict("agent-hook", "eliza", code=2).err


@pytest.mark.parametrize("agent", HOOK_FILES)
def test_the_installed_line_answers_and_blocks_when_the_program_cannot(sandbox, agent, tmp_path):
    line, stdin = installed_line(sandbox, agent), request(agent, "git commit -n")
    assert read(agent, sandbox.run("sh", "-c", line, stdin=stdin).out)[0] == "deny"
    path = {"PATH": f"{tmp_path}{os.pathsep}/bin"}
    assert "a person must install it" in sandbox.run("sh", "-c", line, stdin=stdin, env=path, code=2).err
    (tmp_path / "git-verdict").write_text("#!/bin/sh\nkill -9 $$\n")
    (tmp_path / "git-verdict").chmod(0o755)
    assert "could not check" in sandbox.run("sh", "-c", line, stdin=stdin, env=path, code=2).err


def test_a_hook_that_hangs_fails_before_the_agent_gives_up_on_it(sandbox):
    program = """
import time
from gitverdict.cli.serve import agent_hook as hook
hook.DEADLINE_SECONDS, hook.reply = 0.1, lambda *args: time.sleep(200)
hook.quick(["codex"])
"""
    assert "Timeout" in sandbox.run(sys.executable, "-c", program, code=1).err


def test_the_hook_imports_little_more_than_the_shield(sandbox):
    def imported(*args, **options):
        lines = sandbox.run("git-verdict", *args, env={"PYTHONPROFILEIMPORTTIME": "1"}, **options).err.splitlines()
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}

    extra = imported("agent-hook", "claude", stdin=request("claude", "git status")) - imported("shield", "git status")
    assert {"faulthandler"} <= extra <= {"faulthandler", "json", "_json"}
