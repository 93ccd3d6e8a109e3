"""The whole flow in each kind of repository."""

import pytest

from tests.support.gate import OFFLINE, attest, edited, gate, statuses, use_newer_tools
from tests.support.sandbox import Sandbox

POLICY = OFFLINE + '[gate "tests"]\n    run = test -e far/away.py\n'
FILES = {"far/away.py": "a = 1\n", "near/by.py": "b = 1\n"}


def whole_flow(sandbox, tmp_path):
    sandbox.stage(edited(5, "ours"))
    sandbox.run("git", "commit", "-m", "Change", code=1)
    attest(sandbox)
    assert sandbox.agent_verdict("show", "--json").json()["gates"][0]["record"]
    assert sandbox.git("diff", "--name-only", "HEAD^") == "app.py"
    sandbox.git("switch", "-qc", "topic", "HEAD^")
    attest(sandbox, edited(5, "theirs"))
    sandbox.run("git", "merge", "main", code=1)
    attest(sandbox, edited(5, "both"))
    assert statuses(sandbox, "HEAD~2..HEAD") == ["verified"] * 3
    sandbox.verdict("doctor")


def test_sha256(tmp_path):
    whole_flow(gate(Sandbox.create(tmp_path / "repo", "--object-format=sha256"), POLICY, FILES), tmp_path)


def test_reftable_and_a_newer_git_agree_with_this_one(sandbox, tmp_path, monkeypatch):
    whole_flow(gate(sandbox, POLICY, FILES), tmp_path)
    use_newer_tools(monkeypatch)
    if sandbox.run("git", "init", "--ref-format=reftable", tmp_path / "probe", code=None).code:
        pytest.skip("needs git 2.45, on PATH or in GITVERDICT_TEST_TOOLS")
    assert statuses(sandbox) == ["verified"] * 3
    whole_flow(gate(Sandbox.create(tmp_path / "reftable", "--ref-format=reftable"), POLICY, FILES), tmp_path)


@pytest.mark.parametrize(
    "setting",
    [["update-index", "--split-index"], ["sparse-checkout", "set", "--cone", "--sparse-index", "near"]],
    ids=["split", "sparse"],
)
def test_split_and_sparse_indexes(sandbox, tmp_path, setting):
    gate(sandbox, POLICY, FILES).git(*setting)
    whole_flow(sandbox, tmp_path)


@pytest.mark.parametrize(
    "options", [["--depth=1"], ["--filter=blob:none", "--sparse"], ["-c", "core.autocrlf=true"]], ids=lambda o: o[-1]
)
def test_shallow_partial_and_crlf_clones(sandbox, tmp_path, options):
    sandbox.commit({"old.py": "a = 1\n"})
    gate(sandbox, POLICY, FILES).git("config", "uploadpack.allowFilter", "true")
    clone = sandbox.clone(tmp_path / "clone", *options)
    clone.verdict("init")
    whole_flow(clone, tmp_path)


def test_an_unborn_branch_says_what_is_missing(sandbox):
    sandbox.verdict("init")
    assert "git add .gitverdict" in attest(sandbox, {"a.py": "a = 1\n"}, code=2).err
    assert sandbox.agent_verdict("status", "--json").json()["state"] == "off"
    assert "until .gitverdict is committed" in sandbox.verdict("doctor", code=1).out
    sandbox.git("add", ".gitverdict")
    sandbox.git("commit", "-m", "Start")
    attest(sandbox, {"a.py": "a = 2\n"})
    assert statuses(sandbox, "HEAD") == ["verified"]


def test_names_that_are_not_text(sandbox):
    gate(sandbox, OFFLINE + "    path = *.py\n")
    attest(sandbox, {"-dash\n:colon *.py": "a = 1\n", "caf\udce9.py": "b = 1\n"})
    assert statuses(sandbox, "start..HEAD", "--recheck") == ["verified"]
