"""The hook that an agent runs before a shell command, and its installed lines. No command here is ever run."""

import json
import os
import sys

import pytest

AGENTS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "pi": "bash"}
AGENTS |= {"cursor": "Shell", "copilot": "Bash", "opencode": "bash"}
ASKS = dict.fromkeys(AGENTS, "deny") | {"claude": "ask", "pi": "ask", "copilot": "ask"}
HOOK_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
HOOK_FILES |= {"cursor": ".cursor/hooks.json", "copilot": ".github/hooks/gitverdict.json"}
each_agent = pytest.mark.parametrize("agent", AGENTS)


def request(agent, command, cwd=None, **arguments):
    return json.dumps(
        {"cwd": cwd and str(cwd), "tool_name": AGENTS[agent], "tool_input": {"command": command, **arguments}}
    )


def read(agent, out):
    """The decision and its reason, from output that has exactly the keys that this agent obeys."""
    if out == ("" if agent in ("claude", "codex", "copilot") else "{}\n"):
        return None, None
    fields, keys = json.loads(out), ["permissionDecision", "permissionDecisionReason"]
    if agent in ("claude", "codex"):
        ((key, fields),) = fields.items()
        assert (key, fields.pop("hookEventName")) == ("hookSpecificOutput", "PreToolUse")
    elif agent != "copilot":
        keys = ["permission", "user_message", "agent_message"] if agent == "cursor" else ["decision", "reason"]
    assert list(fields) == keys
    return fields[keys[0]], fields[keys[1]]


def judge(sandbox, agent, *args, **arguments):
    return read(agent, sandbox.verdict("agent-hook", agent, stdin=request(agent, *args, **arguments)).out)


def installed_lines(sandbox, agent, *options):
    """For the start, before a tool, after one, and the stop."""
    sandbox.verdict("integrate", agent, *options)
    events = json.loads((sandbox.path / HOOK_FILES[agent]).read_text())["hooks"].values()
    entries = [item.get("hooks", [item])[0] for (item,) in events]
    return [entry.get("command") or entry["bash"] for entry in entries]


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


def test_the_hook_asks_only_about_what_would_be_lost(sandbox, tmp_path):
    sandbox.commit({".gitignore": "dist/\n", "src/a.py": ""})
    sandbox.write({"dist/a.js": "made\n", "src/dist/.env": "mine\n"})
    assert judge(sandbox, "claude", "rm -rf .tox dist __pycache__ && git reset --hard")[0] is None
    assert "loses 1 ignored file (.env)" in judge(sandbox, "opencode", "rm -rf dist", sandbox.path, workdir="src")[1]
    assert judge(sandbox, "claude", "rm -rf dist", tmp_path / "deleted")[0] == "ask"


def test_cursor_and_copilot_get_their_own_answer_from_claude_codes_settings(sandbox):
    def answer(**fields):
        return sandbox.verdict("agent-hook", "claude", stdin=json.dumps(fields)).json()

    cursor = {"hook_event_name": "preToolUse", "cursor_version": "1", "workspace_roots": [str(sandbox.path)]}
    assert answer(**cursor, tool_name="Shell", tool_input={"command": "npm publish", "cwd": ""})["permission"] == "deny"
    assert answer(**cursor, tool_name="Delete", tool_input={"file_path": ".gitverdict"})["permission"] == "deny"
    assert answer(**cursor, tool_name="WriteShellStdin", tool_input={"chars_length": 1}) == {}
    copilot = answer(timestamp="now", tool_name="Bash", tool_input={"command": "git commit -n"})
    assert copilot["permissionDecision"] == copilot["hookSpecificOutput"]["permissionDecision"] == "deny"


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
def test_the_installed_lines_when_the_program_works_is_absent_or_fails(sandbox, agent, tmp_path):
    strict = installed_lines(sandbox, agent, "--require")[1]
    assert "add --require" in sandbox.verdict("integrate", agent).err
    start, guard, *advisers = lines = installed_lines(sandbox, agent)
    stdin, path = request(agent, "git commit -n"), {"PATH": f"{tmp_path}{os.pathsep}/usr/bin{os.pathsep}/bin"}

    def without(line, code=0):
        return sandbox.run("sh", "-c", line, stdin=stdin, env=path, code=code)

    assert read(agent, sandbox.run("sh", "-c", guard, stdin=stdin).out)[0] == "deny"
    assert "not installed" in str(without(guard).json())
    assert [without(line).text for line in lines] == ["{}\n"] * 4
    sandbox.verdict("agent-hook", agent, stdin='{"hook_event_name": "SessionStart"}')
    assert "not installed" in without(start).out
    assert "a person must install it" in without(strict, code=2).err
    (tmp_path / "git-verdict").write_text("#!/bin/sh\nkill -9 $$\n")
    (tmp_path / "git-verdict").chmod(0o755)
    assert "could not check" in without(guard, code=2).err
    assert [without(line).out for line in (start, *advisers)] == [""] * 3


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
