"""From `attest` to `commit`, with offline and `run` gates."""

import shlex

import pytest

from tests.support.gate import (
    CONFLICTED,
    OFFLINE,
    SECRET,
    attest,
    edited,
    gate,
    land,
    message,
    run_gate,
    signing_key,
    statuses,
)


def test_attest_await_commit_and_verify_from_a_clone(sandbox, tmp_path):
    gate(sandbox).stage(edited(5))
    assert sandbox.agent_verdict("status", "--json").json()["state"] == "not reviewed"
    sandbox.agent_verdict("await", code=2)
    sandbox.agent_verdict("commit", code=2)
    sandbox.agent_verdict("attest", "--intent", "#12 -- rename `x` $HOME", "--body", "Why.\n\nSigned-off-by: A <a@b.c>")
    for _ in range(2):
        assert sandbox.agent_verdict("await", "--json").json()["gates"][0]["state"] == "passed"
    sandbox.agent_verdict("commit")
    *text, trailer = message(sandbox).split("\n")
    assert text == ["#12 -- rename `x` $HOME", "", "Why.", "", "Signed-off-by: A <a@b.c>"]
    assert trailer.startswith("Reviewed-integrity: reviewer=local major=0 moderate=0 minor=0 token=")
    assert statuses(sandbox.clone(tmp_path / "clone")) == ["verified"]
    assert sandbox.run("git", "fsck", "--no-dangling").text == ""


def test_a_blocked_change_commits_only_once_fixed_and_the_record_keeps_both_rounds(sandbox):
    blocked = attest(gate(sandbox), {"b.py": CONFLICTED}, code=1)
    assert "MAJOR b.py:1 [conflict-marker]" in blocked.out
    assert "blocks" in sandbox.agent_verdict("commit", code=2).err
    sandbox.stage({"b.py": "a = 1\n"})
    sandbox.agent_verdict("attest", "--commit")
    sandbox.git("commit", "--amend", "--no-edit", "--date=2001-01-01T00:00")
    sandbox.git("reflog", "expire", "--expire=now", "--all")
    sandbox.git("gc", "-q", "--prune=now")
    sandbox.git("notes", "--ref", "agent-verdict", "prune")
    (review,) = sandbox.agent_verdict("show", "HEAD", "--json").json()["gates"]
    assert [each["counts"][0] > 0 for each in review["record"]["rounds"]] == [True, False]
    assert "conflict-marker" in sandbox.agent_verdict("show").out
    assert "integrity: reviewer=local" in sandbox.agent_verdict("log").out


def test_code_staged_after_a_pass_does_not_land(sandbox):
    attest(gate(sandbox), edited(5), "--wait")
    sandbox.stage({"b.py": CONFLICTED})
    assert "no longer" in sandbox.agent_verdict("await").err
    assert sandbox.agent_verdict("status", "--json").json()["state"] == "not reviewed"
    assert "not what was reviewed" in sandbox.agent_verdict("commit", code=2).err
    sandbox.git("rm", "-qf", "b.py")
    sandbox.stage({"plans/a/todo.md": "- [x] done\n"})
    sandbox.agent_verdict("commit")
    assert statuses(sandbox) == ["verified"]


def test_a_verdict_is_used_up_by_its_commit(sandbox):
    attest(gate(sandbox), edited(5))
    sandbox.git("reset", "-q", "--hard", "start")
    sandbox.stage(edited(6))
    sandbox.agent_verdict("commit", code=2)
    assert "no intent" in sandbox.agent_verdict("attest", code=2).err


def test_a_file_edited_since_it_was_staged_is_reported_first(sandbox):
    gate(sandbox).stage(edited(5))
    sandbox.write(edited(6))
    refusal = attest(sandbox, code=1).err
    assert "git add -- app.py" in refusal
    attest(sandbox, None, "--commit", refusal.rpartition("pass ")[2].split()[0])
    assert "value_5 = 'changed'" in sandbox.git("show", "HEAD:app.py")
    assert "value_6 = 'changed'" in (sandbox.path / "app.py").read_text()


@pytest.mark.parametrize("intent", ["", "  ", "x" * 301, "one\nReviewed-integrity: x", "one\u2028two"])
def test_an_intent_is_one_short_line(sandbox, intent):
    attest(gate(sandbox), edited(5), intent=intent, code=2)


def test_an_empty_or_ungated_change_is_never_called_reviewed(sandbox):
    gate(sandbox, OFFLINE + "    path = *.py\n")
    assert "nothing is staged" in attest(sandbox, code=2).err
    assert "no gate covers" in attest(sandbox, {"README.md": "words\n"}, "--wait", code=2).err
    attest(sandbox)
    assert message(sandbox) == "Change the app"


def test_a_secret_is_neither_printed_nor_stored(sandbox):
    gate(sandbox)
    result = attest(sandbox, {"b.py": f"token = '{SECRET}'\n"}, "--wait", "--json", code=1)
    shown = result.text + sandbox.agent_verdict("status").text + sandbox.agent_verdict("review", code=1).text
    attest(sandbox, {"b.py": "token = None\n"})
    sandbox.git("reflog", "expire", "--expire=now", "--all")
    sandbox.git("gc", "-q", "--prune=now")
    stored = sandbox.run("git", "cat-file", "--batch-all-objects", "--batch").out
    logs = "".join(path.read_text() for path in (sandbox.path / ".git/gitverdict").iterdir())
    assert "[secret]" in shown
    assert '"rule": "secret"' in stored
    assert SECRET not in shown + stored + logs


def test_a_rule_can_be_lowered_or_switched_off(sandbox):
    gate(
        sandbox,
        OFFLINE + "    lower = conflict-marker\n" + OFFLINE.replace("integrity", "lax") + "off = conflict-marker",
    )
    result = attest(sandbox, {"b.txt": CONFLICTED}, "--commit", "--json", code=1).json()
    assert {(each["gate"], each["severity"]) for each in result["findings"]} == {("integrity", "moderate")}
    assert sandbox.git("rev-parse", "HEAD") == sandbox.git("rev-parse", "start")
    sandbox.agent_verdict("commit")
    assert "major=0 moderate=1" in message(sandbox)


def test_an_unknown_rule_is_an_error(sandbox):
    assert "no-such-rule" in attest(gate(sandbox, OFFLINE + "    off = no-such-rule\n"), edited(5), code=2).err


def test_an_advisory_gate_reports_and_never_blocks(sandbox):
    assert "conflict-marker" in attest(gate(sandbox, OFFLINE + "    advisory = true\n"), {"b.py": CONFLICTED}).out
    assert statuses(sandbox, "start..HEAD", "--recheck") == ["verified"]


def test_a_waiver_is_for_one_change_and_shows_in_verify(sandbox):
    attest(gate(sandbox), {"b.py": CONFLICTED}, code=1)
    sandbox.agent_verdict("waive", "nothing", "--reason", "x", code=2)
    sandbox.agent_verdict("waive", "integrity", "--reason", "a fixture\nReviewed-x: y")
    sandbox.stage({"b.py": CONFLICTED + "b = 1\n"})
    attest(sandbox, code=1)
    sandbox.stage({"b.py": CONFLICTED})
    attest(sandbox)
    assert "\n\nWaiver: integrity: a fixture Reviewed-x: y\n\nReviewed-integrity: reviewer=waived" in message(sandbox)
    assert statuses(sandbox) == ["waived"]
    sandbox.agent_verdict("verify", "HEAD", code=1)
    sandbox.agent_verdict("verify", "HEAD", "--allow-waivers", "--recheck")
    before = message(sandbox)
    sandbox.agent_verdict("attest", "--amend", "--commit")
    assert message(sandbox) == before


def test_commit_follows_a_waiver_at_once(sandbox):
    attest(gate(sandbox), {"b.py": CONFLICTED}, code=1)
    sandbox.agent_verdict("waive", "integrity", "--reason", "a fixture")
    sandbox.agent_verdict("commit")
    assert statuses(sandbox) == ["waived"]


def test_rebase_exec_repairs_a_branch(sandbox):
    gate(sandbox, OFFLINE + "    path = *.py\n")
    sandbox.commit(edited(5), "First\n\nIts body.\n\nCo-authored-by: B <b@example.com>")
    sandbox.commit({"README.md": "words\n"}, "Second")
    sandbox.commit({".gitverdict": OFFLINE}, "Widen the gate")
    land(sandbox, {"b.py": "b = 1\n"}, "Fourth")
    sandbox.stage({"b.py": "b = 2\n"})
    sandbox.git("commit", "--amend", "--no-edit", "-n")
    failure = sandbox.agent_verdict("verify", "start..HEAD", "--allow-policy-changes", code=1).err
    sandbox.run(*shlex.split(failure.rpartition("next: ")[2]))
    assert statuses(sandbox, "start..HEAD", "--allow-policy-changes") == ["verified", "exempt", "policy", "verified"]
    assert message(sandbox, "HEAD~3").startswith("First\n\nIts body.\n\nCo-authored-by: B <b@example.com>\nReviewed-")
    assert message(sandbox).count("Reviewed-") == 1


def test_an_amend_may_take_back_all_that_was_gated(sandbox):
    land(gate(sandbox, OFFLINE + "    path = *.py\n"), {"b.py": "b = 1\n", "README.md": "words\n"})
    sandbox.stage({"b.py": None})
    sandbox.agent_verdict("attest", "--amend", "--commit")
    assert statuses(sandbox) == ["exempt"]


def test_commits_are_signed_as_configured(sandbox, tmp_path):
    options, _ = signing_key(tmp_path, "ada")
    gate(sandbox)
    for setting in options[1::2]:
        sandbox.git("config", *setting.split("="))
    attest(sandbox, edited(5))
    assert "BEGIN SSH SIGNATURE" in sandbox.git("cat-file", "commit", "HEAD")


@pytest.mark.parametrize("hook_in_force", [True, False])
def test_a_formatter_that_restages_cannot_slip_by(sandbox, hook_in_force):
    gate(sandbox).write({".git/hooks/pre-commit": "#!/bin/sh\necho 'z = 1' >> app.py; git add app.py\n"})
    (sandbox.path / ".git/hooks/pre-commit").chmod(0o755)
    if not hook_in_force:
        sandbox.write({".git/hooks/commit-msg": None})
    assert ("a hook changed app.py" if hook_in_force else "a hook altered") in attest(sandbox, edited(5), code=2).err


def test_a_command_runs_in_a_snapshot_without_gits_variables(sandbox, tmp_path):
    script = (
        f"! test -e untracked && ! git rev-parse && git init -q . && git add -A && rm app.py && echo >> {tmp_path}/runs"
    )
    gate(sandbox, run_gate(script)).stage(edited(5))
    sandbox.write({"untracked": "x"})
    variables = {"GIT_DIR": str(sandbox.path / ".git"), "GIT_INDEX_FILE": str(sandbox.path / ".git/index")}
    before = sandbox.git("status", "--porcelain"), sandbox.git("write-tree")
    sandbox.git("agent-verdict", "attest", "--intent", "Change", "--wait", env=variables)
    assert (sandbox.git("status", "--porcelain"), sandbox.git("write-tree")) == before
    attest(sandbox, None, "--wait")
    assert (tmp_path / "runs").read_text() == "\n"
    attest(sandbox, {"README.md": "another tree\n"})
    assert (tmp_path / "runs").read_text() == "\n\n"


def test_a_failed_command_is_a_major_with_its_cause_and_is_not_cached(sandbox, tmp_path):
    gate(sandbox, run_gate(f"test -e {tmp_path}/fixed || python -c 'assert 1 == 2, \"totals differ\"'"))
    assert "totals differ" in attest(sandbox, edited(5), code=1).out
    (tmp_path / "fixed").touch()
    attest(sandbox)


@pytest.mark.parametrize(
    ("command", "said"), [("no-such-program --version", "command not found"), ("sleep 60", "no result within")]
)
def test_the_machines_faults_are_not_reviewed(sandbox, command, said):
    result = attest(gate(sandbox, run_gate(command)), edited(5), "--commit", "--timeout", "2s", code=2)
    assert said in result.err
    assert "MAJOR" not in result.out


def test_a_linked_folder_is_borrowed_and_forbids_unstaged_edits(sandbox):
    gate(sandbox, run_gate("test -e env/tool", "    link = env\n"), {"b.py": "b = 1\n"})
    assert "does not exist" in attest(sandbox, edited(5), code=2).err
    sandbox.write({"env/tool": "", "b.py": "b = 2\n"})
    assert "b.py" in attest(sandbox, code=1).err
    attest(sandbox, {"b.py": "b = 2\n"})
    assert (sandbox.path / "env/tool").exists()


def test_each_worktree_reviews_its_own_change(sandbox, tmp_path):
    gate(sandbox).git("worktree", "add", "-q", tmp_path / "other")
    other = type(sandbox)(tmp_path / "other")
    attest(sandbox, edited(5), "--json")
    attest(other, {"b.py": CONFLICTED}, "--json")
    sandbox.agent_verdict("await")
    sandbox.agent_verdict("await", "--repo", other.path, code=1)
    sandbox.agent_verdict("commit")
    attest(other, {"b.py": "b = 1\n"})
    assert statuses(sandbox) == statuses(other) == ["verified"]


def test_it_works_from_a_subfolder_and_from_outside(sandbox, home):
    gate(sandbox, OFFLINE + "    path = lib\n", {"lib/a.py": "a = 1\n"}).stage({"lib/a.py": CONFLICTED})
    attest(type(sandbox)(sandbox.path / "lib"), code=1)
    outside = type(sandbox)(home)
    assert "--repo" in attest(outside, code=2).err
    outside.agent_verdict("--repo", sandbox.path, "await", code=1)


def test_a_task_is_ticked_in_the_commit_and_why_traces_it(sandbox):
    recorded = (
        gate(sandbox).verdict("record", "Use names", "--task", "Name five", "--forbid", "vendor", "--json").json()
    )
    assert recorded["id"] in attest(sandbox, {"vendor/a.py": "a = 1\n"}, code=1).out
    sandbox.git("rm", "-rqf", "vendor")
    attest(sandbox, edited(5), "--decision", recorded["id"][:6], "--task", "1.1", "--commit")
    assert "[x]" in sandbox.git("show", f"HEAD:{recorded['plan_path']}")
    assert statuses(sandbox) == ["exempt", "verified"]
    why = sandbox.verdict("why", "app.py:6", "--json").json()
    assert (why["intent"], why["status"], why["tasks"]) == ("Change the app", "verified", ["1.1"])
    assert why["decision"]["summary"] == "Use names"
    assert "no decision" in sandbox.verdict("why", "app.py:1").out
    sandbox.verdict("why", "app.py:999", code=2)
    sandbox.verdict("record", "Vendor freely", "--supersedes", recorded["id"])
    attest(sandbox, {"vendor/a.py": "a = 1\n"}, "--decision", recorded["id"], code=2)
    attest(sandbox)


def test_a_commit_can_be_waived_afterwards(sandbox):
    gate(sandbox).commit({"b.py": CONFLICTED})
    step = sandbox.agent_verdict("waive", "integrity", "--amend", "--reason", "a fixture").err.rpartition("next: ")[2]
    sandbox.run(*shlex.split(step))
    assert statuses(sandbox) == ["waived"]


def test_status_outlives_the_pruning_of_a_reviewed_tree(sandbox):
    attest(gate(sandbox), {"b.py": CONFLICTED}, code=1)
    sandbox.stage({"b.py": "b = 1\n"})
    sandbox.git("gc", "-q", "--prune=now")
    assert sandbox.agent_verdict("status", "--json").json()["outdated"]


def test_a_lock_that_another_git_holds_for_a_moment_is_waited_for(sandbox, monkeypatch):
    gate(sandbox).stage(edited(5))
    (lock := sandbox.path / ".git/index.lock").touch()
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    assert "index.lock" in sandbox.agent_verdict("status", code=2).err
    monkeypatch.setattr("time.sleep", lambda seconds: lock.unlink())
    assert sandbox.agent_verdict("status", "--json").json()["state"] == "not reviewed"
