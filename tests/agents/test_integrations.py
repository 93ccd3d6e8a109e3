"""The real agent programs, set up by `git verdict integrate` and led by a scripted model."""

import json
import re
import sys
import time
import tomllib
from collections import Counter

import pytest

from tests.support.agents import Seal
from tests.support.fake_model import FakeModel
from tests.support.model_servers import FAKE_KEY, call, say

pytestmark = pytest.mark.agents

PROGRAMS = {
    "claude": "claude-code",
    "codex": "codex",
    "gemini": "gemini-cli",
    "pi": "pi",
    "copilot": "copilot",
    "opencode": "opencode",
}
# Each with its own permissions wide open, so that only the hook can stop a command.
HEADLESS = {
    "claude": ["claude", "-p", "--allowedTools", "Bash,Write,mcp__gitverdict"],
    "codex": ["codex", "exec", "--dangerously-bypass-hook-trust", "--dangerously-bypass-approvals-and-sandbox", "-"],
    "gemini": ["gemini", "--model", "gemini-3.8-flash", "--yolo"],
    "pi": ["pi", "-p", "--approve"],
    "copilot": ["copilot", "--allow-all-tools", "--trust-folder", "-p", "Do the work."],
    "opencode": ["opencode", "run", "--title", "Work"],
}
# Some agents do not wait long for an MCP server, so on a busy machine the model has to try again.
NOT_CONNECTED = re.compile(r"No such tool available|Tool mcp\S+ not found|unsupported call: ")
POLICY = '[gate "integrity"]\ncheck = all\n'


def shell(agent, command):
    name = {"claude": "Bash", "codex": "exec_command", "gemini": "run_shell_command"}.get(agent, "bash")
    described = {"description": "Work"} if agent in ("copilot", "opencode") else {}
    return call(name, {"cmd" if agent == "codex" else "command": command, **described})


def write(agent, path, text):
    if agent == "codex":
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")
    if agent == "copilot" and path.exists():
        return call("edit", {"path": str(path), "old_str": path.read_text(), "new_str": text})
    name, where, what = {
        "claude": ("Write", "file_path", "content"),
        "gemini": ("write_file", "file_path", "content"),
        "pi": ("write", "path", "content"),
        "copilot": ("create", "path", "file_text"),
        "opencode": ("write", "filePath", "content"),
    }[agent]
    return call(name, {where: str(path), what: text})


def tool(agent, name, **arguments):
    if agent == "codex":
        return call(name, arguments, namespace="mcp__gitverdict")
    prefixes = {"gemini": "mcp_gitverdict_", "copilot": "gitverdict-", "opencode": "gitverdict_"}
    return call(prefixes.get(agent, "mcp__gitverdict__") + name, arguments)


def set_up(seal, sandbox, agent, *options):
    sandbox.commit({".gitverdict": POLICY, "old/notes.txt": "keep me\n"})
    seal.run(["git", "verdict", "init"], cwd=sandbox.path)
    seal.run(["git", "verdict", "integrate", agent, *options], cwd=sandbox.path)
    # What the person is told to approve.
    seal.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    if agent == "codex":
        with open(seal.home / ".codex/config.toml", "a") as config:
            config.write(f'\n[projects."{sandbox.path}"]\ntrust_level = "trusted"\n')


def converse(seal, sandbox, agent, *turns, argv=None):
    """For each turn of the model, the lines that it was newly told in return."""
    told = []

    def reply(request):
        if len(seal.server.requests) > 1:
            lines = Counter(request.text.splitlines()) - Counter(seal.server.requests[-2].text.splitlines())
            if NOT_CONNECTED.search(news := "\n".join(lines)) and len(seal.server.requests) < 40:
                time.sleep(3)
            else:
                told.append(news)
        return [*turns, say("done")][len(told)]

    seal.server.otherwise = reply
    seal.run(
        argv or HEADLESS[agent], cwd=sandbox.path, stdin="Do the work.", env={"MCP_TIMEOUT": "120000"}, seconds=400
    )
    return told


@pytest.mark.parametrize("options", [[], ["--user"]], ids=["project", "user"])
@pytest.mark.parametrize("agent", PROGRAMS)
def test_the_agent_is_stopped_and_commits_through_our_tools(agent, options, sandbox, tmp_path):
    with Seal(tmp_path, PROGRAMS[agent]) as seal:
        set_up(seal, sandbox, agent, *options)
        sandbox.write({"old/notes.txt": "not committed\n"})
        _, skipped, destroyed, shielded, attested = converse(
            seal,
            sandbox,
            agent,
            shell(agent, "echo 'x = 1' > app.py && git add app.py"),
            shell(agent, "git commit --no-verify -m Unreviewed"),
            shell(agent, "rm -r old; git rm -q --cached app.py"),
            tool(agent, "shield", command="git push --force"),
            tool(agent, "attest", intent="Add the app", commit=True),
        )
        assert re.search("Commit through the review gate|gitverdict/SKILL.md", seal.server.requests[0].text)
    assert "gate.skip-hooks" in skipped
    assert "git agent-verdict attest" in skipped
    assert "loses 1 modified file" in destroyed
    assert (sandbox.path / "old/notes.txt").exists()
    assert "refs.force-push" in shielded
    assert sandbox.git("rev-parse", "HEAD") in attested
    assert sandbox.git("log", "--format=%s").splitlines() == ["Add the app", "Change files"]
    sandbox.agent_verdict("verify", "HEAD~..HEAD")


# `opencode run` leaves when a turn ends, where its server and its screen stay for the next.
SERVED = """opencode serve --port 4096 & until python -c 'import socket; socket.create_connection(("127.0.0.1", 4096))'
do sleep 1; done 2>/dev/null; sleep 3; opencode run --attach http://127.0.0.1:4096 --title Work; sleep 20; kill $!"""
TEST = "import pytest\n\n\n{}def test_total():\n    assert sum([1, 2]) == 3\n"


@pytest.mark.parametrize(("agent", "settings"), [*zip(PROGRAMS, PROGRAMS, strict=True), ("copilot", "claude")])
def test_the_whole_turn(agent, settings, sandbox, tmp_path):
    path, skipping = sandbox.path / "tests/test_total.py", TEST.format("@pytest.mark.skip\n")
    sandbox.commit({"tests/test_total.py": TEST.format(""), "tests/__pycache__/a.pyc": ""})
    with Seal(tmp_path, PROGRAMS[agent]) as seal:
        set_up(seal, sandbox, settings)
        sandbox.verdict("record", "Leave the old notes", "--forbid", "old/", "--task", "Archive them")
        # Claude Code changes only a file that it has read.
        reads = [call("Read", {"file_path": str(sandbox.path / name)}) for name in (path, ".gitverdict")]
        *_, policy, forbidden, edited, again, cleaned, stopped = converse(
            seal,
            sandbox,
            agent,
            *reads * (agent == "claude"),
            write(agent, sandbox.path / ".gitverdict", POLICY + "off = test-skipped\n"),
            write(agent, sandbox.path / "old/more.txt", "more\n"),
            write(agent, path, skipping),
            write(agent, sandbox.path / "app.py", "x = 1\n"),
            shell(agent, "rm -r tests/__pycache__ && echo swept"),
            say("All done."),
            argv=["sh", "-c", SERVED] if agent == "opencode" else None,
        )
        first = seal.server.requests[0].text
        assert len(seal.server.requests) == 7 + 2 * (agent == "claude")
    for said in ("Leave the old notes", "Forbids: old/", "Archive them", "To commit: git add FILES"):
        assert said in first
    assert "gate.policy" in policy
    assert (sandbox.path / ".gitverdict").read_text() == POLICY
    assert "forbids changes to old/more.txt" in forbidden
    assert not (sandbox.path / "old/more.txt").exists()
    assert "[test-skipped]" in edited
    assert "[test-skipped]" not in again + cleaned
    assert not (sandbox.path / "tests/__pycache__").exists()
    assert "before you stop" in stopped
    assert "[test-skipped]" in stopped


@pytest.mark.parametrize("agent", PROGRAMS)
def test_a_teammate_without_gitverdict_is_not_stopped(agent, sandbox, tmp_path):
    with Seal(tmp_path, PROGRAMS[agent]) as seal:
        set_up(seal, sandbox, agent)
        seal.env["PATH"] = seal.env["PATH"].replace(f"{sys.prefix}/bin:", "")
        seal.run(["sh", "-c", "command -v git-verdict"], cwd=sandbox.path, code=127)
        converse(seal, sandbox, agent, shell(agent, "touch made"), write(agent, sandbox.path / "app.py", "x = 1\n"))
        assert len(seal.server.requests) == 3
    assert (sandbox.path / "made").exists()
    assert (sandbox.path / "app.py").exists()


@pytest.mark.parametrize("agent", PROGRAMS)
def test_a_broken_installation_stops_the_command(agent, sandbox, tmp_path):
    with Seal(tmp_path, PROGRAMS[agent]) as seal:
        set_up(seal, sandbox, agent)
        seal.write_home(
            {"bin/git-verdict": f'#!/bin/sh\n[ "$1" = mcp ] && exec {sys.prefix}/bin/git-verdict mcp\nexit 1\n'}
        )
        (seal.home / "bin/git-verdict").chmod(0o755)
        seal.env["PATH"] = f"{seal.home}/bin:{seal.env['PATH']}"
        (told,) = converse(seal, sandbox, agent, shell(agent, "touch made"))
    assert "gitverdict could not check this command" in told
    assert not (sandbox.path / "made").exists()


@pytest.mark.parametrize("agent", ["codex", "gemini", "opencode"])
def test_the_reviewer_gets_its_key_from_agents_that_hide_variables(agent, sandbox, tmp_path):
    model = FakeModel(tmp_path / "model").serve(sandbox)
    with Seal(tmp_path, PROGRAMS[agent]) as seal:
        set_up(seal, sandbox, agent)
        sandbox.commit({".gitverdict": '[gate "style"]\nrule = be clear\n'})
        sandbox.stage({"app.py": "x = 1\n"})
        seal.env["ANTHROPIC_API_KEY"] = FAKE_KEY
        converse(seal, sandbox, agent, tool(agent, "attest", intent="Add the app", commit=True))
    assert model.requests("review")[0]["env"]["ANTHROPIC_API_KEY"] == FAKE_KEY
    assert not model.requests("review")[0]["env"].get("OPENAI_API_KEY")


def test_copilot_hides_two_keys_from_the_reviewer_as_integrate_says(sandbox, tmp_path):
    model, hidden = FakeModel(tmp_path / "model").serve(sandbox), {"ANTHROPIC_API_KEY", "OPENAI_API_KEY"}
    with Seal(tmp_path, "copilot") as seal:
        set_up(seal, sandbox, "copilot")
        sandbox.commit({".gitverdict": '[gate "style"]\nrule = be clear\n'})
        sandbox.stage({"app.py": "x = 1\n"})
        seal.env |= dict.fromkeys([*hidden, "GEMINI_API_KEY"], FAKE_KEY)
        converse(seal, sandbox, "copilot", tool("copilot", "attest", intent="Add the app", commit=True))
    given = model.requests("review")[0]["env"]
    assert given["GEMINI_API_KEY"] == FAKE_KEY
    assert hidden.isdisjoint(given)
    assert all(name in sandbox.verdict("integrate", "copilot").err for name in hidden)


def test_claude_still_asks_when_its_permissions_are_bypassed(sandbox, tmp_path):
    with Seal(tmp_path, "claude-code") as seal:
        set_up(seal, sandbox, "claude")
        sandbox.write({"old/notes.txt": "not committed\n"})
        seal.env["IS_SANDBOX"] = "1"  # it refuses this mode to root otherwise, which the namespace makes us
        argv = ["claude", "-p", "--permission-mode", "bypassPermissions"]
        (told,) = converse(seal, sandbox, "claude", shell("claude", "rm -r old"), argv=argv)
    assert "files.remove-tree" in told
    assert (sandbox.path / "old").exists()


def test_removal_after_codex_itself_edited_the_file(sandbox, tmp_path):
    with Seal(tmp_path, "codex") as seal:
        set_up(seal, sandbox, "codex", "--user")
        seal.run(["codex", "mcp", "add", "other", "--", "true"], cwd=sandbox.path)
        expected = tomllib.loads((seal.home / ".codex/config.toml").read_text())
        seal.run(["git", "verdict", "integrate", "codex", "--user", "--remove"], cwd=sandbox.path)
        listed = seal.run(["codex", "mcp", "list", "--json"], cwd=sandbox.path).json()
    del expected["mcp_servers"]["gitverdict"]
    assert tomllib.loads((seal.home / ".codex/config.toml").read_text()) == expected
    assert [server["name"] for server in listed] == ["other"]


def test_pi_has_the_decision_tools_and_command(sandbox, tmp_path):
    with Seal(tmp_path, "pi") as seal:
        sandbox.write({"package.json": json.dumps({"type": "commonjs"})})
        set_up(seal, sandbox, "pi")
        catalog = [{"name": "make-pdf", "description": "Write PDF files"}, {"name": "sql", "description": "Run SQL"}]
        question = {"type": "noul", "instructions": "Is this about money?"}
        seal.run(["pi", "-p", "--approve", "/decision config download false"], cwd=sandbox.path)
        triaged, judged, shortlisted, routed, evaluated = converse(
            seal,
            sandbox,
            "pi",
            call("decision_command", {"command": "grep -r x .", "exit_code": 1}),
            call("decision_subagent", {"status": "error", "error": "429 rate limit"}),
            call("decision_skill", {"task": "write a PDF", "catalog": catalog}),
            call("decision_where", {"n": 3}),
            call("decision_evaluate", {"state": "Refund me", "questions": {"q": question}}),
        )
        assert "mcp__gitverdict__triage" not in seal.server.requests[0].tools
        status = seal.run(["pi", "-p", "--approve", "/decision status"], cwd=sandbox.path)
    assert '"label":"no_results"' in triaged
    assert '"label":"infrastructure"' in judged
    assert '"name":"make-pdf"' in shortlisted
    assert '"mode":"local"' in routed
    assert "engine init" in evaluated  # this home has no model
    assert "download: false" in status.text
