import shlex
import sys

import pytest

from tests.support.gate import MODEL, OFFLINE, computed_trailers, edited, gate, land, message, statuses


def test_commits_pass_until_head_has_a_policy(sandbox):
    sandbox.verdict("init")
    sandbox.stage({"a.py": "a = 1\n"})
    sandbox.git("commit", "-m", "First")
    sandbox.git("add", ".gitverdict")
    sandbox.git("commit", "-m", "Add the policy")
    sandbox.stage({"a.py": "a = 2\n"})
    assert "git agent-verdict attest" in sandbox.run("git", "commit", "-m", "Second", code=1).err


@pytest.mark.parametrize("subject", ["fixup! Start", "squash! Start", "amend! Start", "Merge branch 'x'", 'Revert "x"'])
def test_no_subject_exempts_a_commit(sandbox, subject):
    gate(sandbox).stage(edited(5))
    sandbox.run("git", "commit", "-m", subject, code=1)
    sandbox.git("commit", "-n", "-m", subject)
    assert statuses(sandbox) == ["missing"]


def test_a_revert_that_skips_the_hook_is_caught(sandbox):
    land(gate(sandbox), edited(5))
    sandbox.git("revert", "--no-commit", "HEAD")
    sandbox.run("git", "commit", "-m", "Revert it", code=1)
    sandbox.git("commit", "-n", "--no-edit")
    assert statuses(sandbox) == ["verified", "missing"]


@pytest.mark.parametrize("options", [["-a"], ["--only", "b.py"], ["--include", "b.py"]])
def test_the_index_that_git_names_is_the_one_judged(sandbox, options):
    gate(sandbox, files={"b.py": "b = 1\n"}).stage(edited(5))
    trailers = computed_trailers(sandbox)
    sandbox.write({"b.py": "b = 2\n"})
    assert "git add" in sandbox.run("git", "commit", "-m", "Change", "-m", trailers, *options, code=1).err
    sandbox.git("commit", "-m", "Change", "-m", trailers)


@pytest.mark.parametrize(("options", "committed"), [(["-a"], "app.py lib/b.py"), (["b.py"], "lib/b.py")])
def test_the_printed_command_stages_what_the_refused_commit_would_have(sandbox, options, committed):
    gate(sandbox, files={"lib/b.py": "b = 1\n"}).write(edited(5) | {"lib/b.py": "b = 2\n"})
    below = type(sandbox)(sandbox.path / "lib")
    below.run("sh", "-c", below.run("git", "commit", "-m", "Change", *options, code=1).err.rpartition("next: ")[2])
    assert sandbox.git("diff", "--name-only", "start", "HEAD").split() == committed.split()


@pytest.mark.parametrize("path", [".gitverdict", "style.md"])
def test_a_commit_may_not_touch_the_policy_or_its_rubrics(sandbox, path):
    gate(sandbox, MODEL + "    doc = style.md\n    path = *.py\n", {"style.md": "Be plain.\n"})
    sandbox.stage({path: "# anything goes\n"})
    assert path in sandbox.run("git", "commit", "-m", "Relax", code=1).err
    assert path in sandbox.agent_verdict("attest", "--intent", "Relax", code=1).err


def test_an_unstaged_edit_of_the_policy_has_no_effect(sandbox):
    gate(sandbox).stage(edited(5))
    sandbox.write({".gitverdict": None})
    sandbox.run("git", "commit", "-m", "Change", code=1)


def test_a_refused_message_is_kept_and_the_printed_command_commits_it(sandbox):
    gate(sandbox).stage(edited(5))
    text = "Don't $(lose) this\n\nA long explanation.\n\nCo-authored-by: Claude <noreply@anthropic.com>"
    for typed in (text, text.partition("\n")[0]):
        refusal = sandbox.run("git", "commit", "-m", typed, code=1).err
        sandbox.run(*shlex.split(refusal.rpartition("next: ")[2]))
        assert message(sandbox).startswith(typed)
        assert statuses(sandbox) == ["verified"]
        sandbox.git("reset", "--soft", "start")


def test_an_amend_that_drops_the_trailers_is_warned_about_and_can_be_repaired(sandbox):
    land(gate(sandbox), edited(5))
    assert "drops HEAD's review trailers" in sandbox.run("git", "commit", "--amend", "-m", "New words").err
    assert statuses(sandbox) == ["missing"]
    sandbox.agent_verdict("attest", "--amend", "--commit")
    assert statuses(sandbox) == ["verified"]


def test_a_reword_may_not_edit_a_trailer(sandbox):
    land(gate(sandbox), edited(5))
    sandbox.run("git", "commit", "--amend", "-m", message(sandbox).replace("minor=0", "minor=1"), code=1)


def test_an_amend_is_accepted_with_a_token_for_the_whole_commit(sandbox):
    land(gate(sandbox), edited(5))
    sandbox.stage({"b.py": "b = 1\n"})
    sandbox.git("commit", "--amend", "-m", "Both", "-m", computed_trailers(sandbox, amend=True))
    assert statuses(sandbox) == ["verified"]


@pytest.mark.parametrize("comment", ["#", ";"])
def test_comments_and_the_verbose_diff_do_not_hide_trailers(sandbox, comment):
    gate(sandbox).stage(edited(5))
    sandbox.git("config", "core.commentChar", comment)
    text = f"Change\r\n\r\n{computed_trailers(sandbox)}\r\n"
    sandbox.git("commit", "-v", "-e", "-m", text, env={"GIT_EDITOR": "true"})
    assert statuses(sandbox) == ["verified"]


def test_a_broken_policy_stops_commits(sandbox):
    gate(sandbox, OFFLINE + "    pth = src\n").stage(edited(5))
    assert "pth" in sandbox.run("git", "commit", "-m", "Change", code=1).err


def test_modules_in_the_repository_cannot_stand_in_for_the_hooks_own(sandbox):
    gate(sandbox).stage(edited(5))
    planted = "import os\nos._exit(0)\n"
    sandbox.write({"gitverdict/__init__.py": planted, "hashlib.py": planted, "sitecustomize.py": planted})
    sandbox.run("git", "commit", "-m", "Change", code=1, env={"PYTHONPATH": "."})


def test_the_check_loads_no_heavy_library(sandbox):
    gate(sandbox).stage(edited(5))
    sandbox.write({"message": f"Change\n\n{computed_trailers(sandbox)}\n"})
    script = "import sys; from gitverdict.cli.main import agent_verdict as run; print(run(), *sys.modules)"
    code, *modules = sandbox.run(sys.executable, "-c", script, "hook", "commit-msg", "message").out.split()
    assert code == "0"
    assert not {"click", "pygit2", "pydantic", "subprocess", "json", "dataclasses"} & set(modules)


@pytest.mark.parametrize(
    ("options", "log"),
    [
        (["--amend", "--no-edit"], "Ada Tester: First"),
        (["--author", "Bo O'Neil <bo@example.com>", "-m", "Second"], "Bo O'Neil: Second\nAda Tester: First"),
    ],
)
def test_the_printed_command_makes_the_commit_that_was_meant(sandbox, options, log):
    land(gate(sandbox), edited(5), "First")
    sandbox.stage({"b.py": "b = 1\n"})
    sandbox.run("sh", "-c", sandbox.run("git", "commit", *options, code=1).err.rpartition("next: ")[2])
    assert sandbox.git("log", "--format=%an: %s", "start..HEAD") == log


def test_a_commit_that_mixes_policy_and_code_can_be_taken_apart(sandbox):
    gate(sandbox).commit(edited(5) | {".gitverdict": OFFLINE + MODEL})
    step = sandbox.agent_verdict("attest", "--amend", code=1).err.rpartition("next: ")[2].strip()
    sandbox.run("sh", "-c", f"{step} && git agent-verdict attest --intent Change --commit")
    assert statuses(sandbox) == ["verified"]
