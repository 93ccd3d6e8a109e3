"""The rest of an agent's turn: its start, its file edits and its stop. tests/agents has the real programs."""

import json

import pytest

POLICY = '[gate "integrity"]\ncheck = all\n[gate "style"]\ndoc = docs/style.md\n'
TEST = "import pytest\nfrom app import total\n\n\n{}def test_total():\n    assert total([1, 2]) == 3\n"
HONEST, SKIPPED = TEST.format(""), TEST.format("@pytest.mark.skip\n")


@pytest.fixture
def repo(sandbox):
    files = {"docs/style.md": "Be clear.\n", "app.py": "def total(prices):\n    return sum(prices)\n"}
    sandbox.commit({".gitverdict": POLICY, ".gitignore": ".env\n", "tests/test_app.py": HONEST, **files})
    return sandbox


def send(repo, event, agent="claude", **fields):
    request = {"hook_event_name": event, "session_id": "one", "cwd": str(repo.path), **fields}
    out = repo.verdict("agent-hook", agent, stdin=json.dumps(request)).out
    answer = json.loads(out or "{}")
    return answer.get("hookSpecificOutput", answer)


def before(repo, path):
    answer = send(repo, "PreToolUse", tool_name="Edit", tool_input={"file_path": str(path)})
    return answer and f"{answer['permissionDecision']} {answer['permissionDecisionReason'].split()[1].strip('():')}"


def edit(repo, path, text, **fields):
    repo.write({path: text})
    answer = send(repo, "PostToolUse", tool_name="Write", tool_input={"file_path": path}, **fields)
    return answer.get("additionalContext", "")


def stop(repo, **fields):
    return send(repo, "Stop", **fields).get("reason", "")


def test_the_brief_has_decisions_tasks_and_how_to_commit_within_its_limit(repo):
    assert "attest --intent" in send(repo, "SessionStart")["additionalContext"]
    repo.verdict(
        "record", "Leave the\nold code", "--forbid", "old/", *(f"--task=Task {n} {'x' * 99}" for n in range(9))
    )
    for number in range(6):
        repo.verdict("record", f"Choice {number} " + "is long. " * 40)
    repo.commit({".gitverdict": "[policy]\nversion = 2\nunit = branch\n" + POLICY})
    brief = send(repo, "sessionStart", "cursor")["additional_context"]
    assert len(brief) <= 2000
    for said in ("attest --branch", "Leave the old code Forbids: old/", "--task 1.1: Task 0", "more: git verdict todo"):
        assert said in brief
    assert "more: git verdict list --in-force" in brief
    repo.verdict("integrate", "cursor")
    assert send(repo, "sessionStart", cursor_version="1") == {}


def test_file_tools_are_kept_from_the_gate_and_from_forbidden_paths(repo, home):
    repo.git("config", "core.hooksPath", "scripts")
    repo.write({".mcp.json": '{"gitverdict": {}}', "lefthook.yml": "run: git agent-verdict hook", "web/mcp.json": "{}"})
    (repo.path / "link").symlink_to(".gitverdict")
    assert not before(repo, "old/new/a.py")
    decision = repo.verdict("record", "Frozen", "--forbid", "old/*", "--forbid", ":!old/ok.py", "--json").json()["id"]
    expected = {
        "deny gate.policy": [".gitverdict", "tests/../.GitVerdict", "link", repo.path / "docs/style.md"],
        "deny gate.edit-hook": [".git/hooks/commit-msg", ".githooks/pre-push", "scripts/commit-msg"],
        "ask gate.edit-hook": ["lefthook.yml"],
        "deny gate.settings": [".git/config", "~/.gitconfig"],
        "deny gate.records": [".git/gitverdict/told/a", "~/.cache/gitverdict/off-limits/a"],
        "deny gate.agent-settings": [".claude/settings.local.json", ".mcp.json", "~/.codex/hooks.json"],
        "deny decision-forbidden-path": ["old/new/a.py"],
    }
    for answer, paths in expected.items():
        assert {path: before(repo, path) for path in paths} == dict.fromkeys(paths, answer)
    free = ["app.py", "old/ok.py", "bold/a.py", "scripts/build.sh", "web/mcp.json", ".git/info/exclude", home / "a"]
    assert [path for path in free if before(repo, path)] == []
    patch = "*** Begin Patch\n*** Update File: app.py\n*** Move to: old/app.py\n*** End Patch\n"
    assert send(repo, "PreToolUse", "codex", tool_name="apply_patch", tool_input={"command": patch})
    assert send(repo, "PreToolUse", "pi", tool_name="edit", tool_input={"path": "@.gitverdict"})["decision"] == "deny"
    repo.verdict("close", decision, "--outcome", "abandoned")
    repo.commit({".gitverdict": POLICY.replace("docs/style.md", "app.py")})
    assert [bool(before(repo, path)) for path in ("old/a.py", "docs/style.md", "app.py")] == [False, False, True]


def test_a_finding_is_told_once_after_its_edit_and_once_at_the_stop(repo):
    def stored():
        return repo.git("count-objects"), (repo.path / ".git/index").read_bytes()

    untouched = stored()
    assert not stop(repo)
    assert "MAJOR tests/test_app.py:5 [test-skipped]" in edit(repo, "tests/test_app.py", SKIPPED)
    assert not edit(repo, "tests/test_app.py", "# moved down\n" + SKIPPED)
    assert not edit(repo, "new.py", "x = 1\n")
    assert edit(repo, "tests/test_app.py", SKIPPED, session_id="another")
    assert not edit(repo, "tests/test_app.py", HONEST)
    assert edit(repo, "tests/test_app.py", SKIPPED)
    assert not stop(repo, stop_hook_active=True)
    assert not send(repo, "stop", "cursor", status="aborted", loop_count=0)
    assert "[test-skipped]" in stop(repo)
    assert not stop(repo)
    key = "ghp_" + "a1B2c3D4e5" * 4
    assert not edit(repo, ".env", f"TOKEN={key}\n")
    repo.write({"made/by/shell.py": f'TOKEN = "{key}"\n'})
    told = stop(repo)
    assert "made/by/shell.py:1 [secret]" in told
    assert key not in told
    assert "test-skipped" not in told
    assert stored() == untouched


def test_the_rest_of_the_work_tree_and_the_policy_excuse_a_finding(repo):
    assert "[test-deleted]" in edit(repo, "tests/test_app.py", "")
    repo.write({"tests/test_moved.py": HONEST})
    assert not edit(repo, "tests/test_app.py", "\n", session_id="another")
    repo.write({"tests/test_moved.py": None})
    repo.commit({".gitverdict": POLICY.replace("all\n", "all\noff = test-skipped\n")})
    assert not edit(repo, "tests/test_app.py", SKIPPED)


def test_what_a_decision_forbids_is_told_after_the_edit(repo):
    repo.verdict("record", "Frozen", "--forbid", "old/")
    assert "[decision-forbidden-path]" in edit(repo, "old/a.py", "x = 1\n")
    repo.verdict("record", "Log instead", "--forbid-code", "python:print($$$)")
    assert "[decision-forbidden-code]" in edit(repo, "new.py", "print(1)\n")


def test_the_stop_finds_what_was_committed_past_the_gate(repo):
    commit = repo.commit({"tests/test_app.py": SKIPPED})
    assert f"in commit {commit[:12]} [test-skipped]" in stop(repo)
    repo.write({"tests/test_app.py": HONEST})
    assert not stop(repo, session_id="put right")
    repo.write({"tests/test_app.py": SKIPPED})
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert not stop(repo, session_id="pushed")
    repo.commit({".gitverdict": POLICY.partition('[gate "style"]')[0], "tests/test_app.py": HONEST})
    repo.stage({"tests/test_app.py": SKIPPED})
    repo.agent_verdict("waive", "integrity", "--reason", "It needs a printer")
    repo.agent_verdict("attest", "--intent", "Skip the test", "--commit")
    assert not stop(repo, session_id="waived")


def test_a_repository_without_us_hears_nothing_and_gets_no_file(sandbox):
    assert not before(sandbox, "a.py")
    sandbox.commit({"tests/test_app.py": HONEST})
    assert not (send(sandbox, "SessionStart") or edit(sandbox, "tests/test_app.py", SKIPPED) or stop(sandbox))
    assert not (sandbox.path / ".git/gitverdict").exists()


def test_when_it_fails_a_guard_blocks_and_advice_does_not(repo):
    repo.commit({".gitverdict": "[broken"})
    call = {"tool_name": "Write", "tool_input": {"file_path": "app.py"}}
    assert "a maintainer fixes" in repo.verdict("agent-hook", "claude", stdin=json.dumps(call), code=2).err
    for event in ("SessionStart", "PostToolUse", "Stop"):
        result = repo.verdict("agent-hook", "claude", stdin=json.dumps({"hook_event_name": event, **call}))
        assert (result.out, "checked nothing" in result.err) == ("", True)
    assert not send(repo, "PostToolUse", tool_name="Write", tool_input=1)
    assert not send(repo, "Notification")
