"""Other tools' rules for messages, other ways to make commits, and stricter places to run."""

import os
import shutil

import pytest

from tests.support.gate import (
    CONFLICTED,
    OFFLINE,
    attest,
    edited,
    follow,
    gate,
    hook,
    land,
    message,
    statuses,
    use_newer_tools,
)
from tests.support.sandbox import Sandbox

LONG_NAME = OFFLINE.replace("integrity", "integrity-of-the-tests")
FOLDED = "[policy]\n    width = 100\n" + LONG_NAME


def test_folded_lines_fit_and_survive_an_amend(sandbox):
    gate(sandbox, FOLDED).stage(edited(5))
    sandbox.agent_verdict("reset", "a reason that is long " * 8)
    sandbox.agent_verdict("waive", "integrity-of-the-tests", "--reason", "another long-winded reason " * 8)
    attest(sandbox)
    before = message(sandbox)
    assert max(map(len, before.split("\n"))) <= 100
    assert " minor=0 token=" in sandbox.git("interpret-trailers", "--parse", stdin=before)
    sandbox.agent_verdict("attest", "--amend", "--commit")
    assert (message(sandbox), statuses(sandbox)) == (before, ["waived"])


@pytest.mark.parametrize("checker", ["awk", "commitlint"])
def test_a_hook_that_refuses_long_lines_is_answered_by_the_width(sandbox, monkeypatch, checker):
    use_newer_tools(monkeypatch)
    if not shutil.which(checker):
        pytest.skip(f"needs {checker}, on PATH or in GITVERDICT_TEST_TOOLS")
    rules = '{"rules": {"footer-max-line-length": [2, "always", 100], "body-max-line-length": [2, "always", 100]}}'
    sandbox.write({".commitlintrc.json": rules})
    hook(
        sandbox,
        "commit-msg",
        {"awk": "awk 'length > 100 {exit 1}'", "commitlint": "commitlint --edit"}[checker] + ' "$1"',
    )
    assert "`width = 100` under [policy]" in attest(gate(sandbox, LONG_NAME), edited(5), intent="fix: a", code=2).err
    sandbox.write({".gitverdict": FOLDED})
    sandbox.git("commit", "-nm", "Fold", ".gitverdict")
    attest(sandbox, intent="fix: a")
    assert statuses(sandbox, "HEAD") == ["verified"]


@pytest.mark.parametrize("width", ["39", "wide", "", "-1"])
def test_a_width_is_a_number_of_columns(sandbox, width):
    sandbox.commit({".gitverdict": FOLDED.replace("100", width)})
    assert "width" in attest(sandbox, edited(5), code=2).err


@pytest.mark.parametrize("below", ["See merge request a/b!1", "---------\r\n\r\nCo-authored-by: B <b@example.com>"])
def test_text_below_the_trailers_voids_nothing(sandbox, below):
    decision = gate(sandbox).verdict("record", "Use names", "--json").json()["id"]
    attest(sandbox, edited(5), "--decision", decision, "--commit")
    sandbox.git("commit", "--amend", "-m", message(sandbox), "-m", below)
    assert statuses(sandbox) == ["verified"]
    assert len(sandbox.verdict("show", decision, "--json").json()["commits"]) == 1
    attest(sandbox, edited(6), "--amend", "--commit")
    assert statuses(sandbox) == ["verified"]
    assert [message(sandbox).count(text) for text in ("Reviewed-", "Decision:", below[-9:])] == [1, 1, 1]


@pytest.fixture
def library(sandbox, tmp_path):
    if "usage: git subtree" not in sandbox.run("git", "subtree", code=None).text:
        pytest.skip("needs git subtree")
    library = Sandbox.create(tmp_path / "library")
    library.commit({"app.py": "theirs = 1\n", "core.py": "a = 1\n", ".gitverdict": "theirs\n"})
    gate(sandbox).git("subtree", "add", "--squash", "--prefix=lib", library.path, "main")
    return library


def test_a_squashed_subtree_is_reviewed_in_its_merge(sandbox, library):
    land(sandbox, edited(5))
    follow(sandbox, sandbox.agent_verdict("verify", "start..HEAD", code=1))
    assert sorted(statuses(sandbox, "start..HEAD", "--recheck")) == ["exempt", "verified", "verified"]
    land(sandbox, {"lib/core.py": "a = 2\n"})
    library.commit({"app.py": CONFLICTED})
    pull = ("git", "subtree", "pull", "--squash", "--prefix=lib", library.path, "main", "-m", "Update")
    assert "lib/app.py:1 [conflict-marker]" in follow(sandbox, sandbox.run(*pull, code=1), code=1).out
    sandbox.git("merge", "--abort")
    library.commit({"app.py": "theirs = 2\n"})
    follow(sandbox, sandbox.run(*pull, code=1))
    sandbox.agent_verdict("verify", "start..HEAD")


def test_a_squashed_commit_cannot_hold_more_than_its_merge_shows(sandbox, library):
    sandbox.git("rm", "-q", "lib/core.py")
    sandbox.agent_verdict("attest", "--amend", "--commit")
    sandbox.agent_verdict("verify", "start..HEAD", code=1)


def test_a_commit_of_the_project_cannot_pose_as_a_subtree(sandbox):
    land(gate(sandbox), edited(5))
    posing = sandbox.commit({}, "Squashed\n\ngit-subtree-dir: lib")
    undoing = sandbox.git("commit-tree", "start^{tree}", "-p", "start", "-p", posing, "-m", "Merge")
    assert statuses(sandbox, f"start..{undoing}")[-1] == "missing"


@pytest.fixture
def bare(sandbox, tmp_path):
    """A clone whose last commit is a clean merge of two edits to one file, made again by `verify`."""
    gate(sandbox).git("switch", "-qc", "topic")
    land(sandbox, edited(5))
    sandbox.git("switch", "-q", "main")
    land(sandbox, edited(30))
    sandbox.git("merge", "--no-commit", "topic")
    land(sandbox, {"app.py": "a = 1\n"})
    return sandbox.clone(tmp_path / 'a:"b".git', "--bare")


def test_a_bare_repository_that_must_be_named(sandbox, bare):
    sandbox.git("config", "--global", "safe.bareRepository", "explicit")
    assert statuses(sandbox, "start..main", "--repo", bare.path) == ["verified"] * 3
    sandbox.agent_verdict("--repo", bare.path, "log")
    sandbox.verdict("init", "--server", "--repo", bare.path)
    sandbox.verdict("doctor", "--repo", bare.path)
    sandbox.commit(edited(6))
    assert "missing" in sandbox.run("git", "push", bare.path, "main", code=1).err
    bare.agent_verdict("log", code=2)


def test_a_merge_verifies_in_a_read_only_repository(sandbox, bare):
    as_a_user = ["unshare", "--user"] * (os.geteuid() == 0)
    if sandbox.run("env", *as_a_user, "true", code=None).code:
        pytest.skip("root can write anywhere")
    sandbox.run("chmod", "-R", "a-w", bare.path)
    assert "all accepted" in bare.run(*as_a_user, "git", "agent-verdict", "verify", "start..main", "--recheck").out
    sandbox.run("chmod", "-R", "u+w", bare.path)


def test_a_repository_whose_path_holds_a_newline(tmp_path):
    sandbox = gate(Sandbox.create(tmp_path / "a\ntrue\ntrue\ntrue"), files={"c\nd/e.py": "e = 1\n"})
    sandbox.stage(edited(5))
    follow(Sandbox(sandbox.path / "c\nd"), sandbox.run("git", "commit", "-m", "Change", code=1))
    assert statuses(sandbox) == ["verified"]


def test_init_and_doctor_point_to_the_tag_prefix_where_a_release_would_start(sandbox):
    gate(sandbox, files={".github/workflows/release.yml": "on:\n  push:\n    tags: ['v*']\n"})
    assert "decisions.tagPrefix" in sandbox.verdict("init").err
    sandbox.run("sh", "-c", sandbox.verdict("doctor").out.partition("a maintainer runs: ")[2].partition("\n")[0])
    assert "tagPrefix" not in sandbox.verdict("doctor").text + sandbox.verdict("init").text
