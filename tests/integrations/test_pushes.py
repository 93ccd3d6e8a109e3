import pytest

from tests.support.gate import CONFLICTED, MODEL, OFFLINE, attest, edited, gate, land, message, signing_key
from tests.support.sandbox import Sandbox


@pytest.fixture
def server(sandbox, tmp_path):
    server = Sandbox.create(tmp_path / "server.git", "--bare")
    server.verdict("init", "--server")
    sandbox.git("remote", "add", "origin", server.path)
    sandbox.commit({"old.py": "a = 1\n"})
    sandbox.git("tag", "before")
    assert "no .gitverdict yet" in push(sandbox, "main").err
    push(gate(sandbox), "main")
    return server


def push(sandbox, *refspecs, code=0):
    return sandbox.run("git", "push", "origin", *refspecs, code=code)


def test_a_reviewed_branch_and_a_clean_merge_are_accepted(sandbox, server):
    sandbox.git("switch", "-qc", "topic")
    land(sandbox, edited(5))
    push(sandbox, "topic")
    sandbox.git("switch", "-q", "main")
    land(sandbox, edited(30))
    sandbox.git("merge", "--no-edit", "topic")
    push(sandbox, "main", ":topic")
    server.verdict("doctor")
    assert server.run("git", "fsck", "--no-dangling").text == ""


def test_an_unreviewed_commit_and_an_edited_trailer_are_refused(sandbox, server):
    land(sandbox, edited(5))
    sandbox.git("commit", "--amend", "-n", "-m", message(sandbox).replace("minor=0", "minor=1"))
    assert "stale" in push(sandbox, "main", code=1).err
    sandbox.git("commit", "--amend", "-n", "-m", "No trailer")
    assert "attest --amend --commit" in push(sandbox, "main", code=1).err
    push(sandbox, "main:new", code=1)


def test_no_detour_gains_anything(sandbox, server):
    sandbox.commit(edited(5))
    push(sandbox, "HEAD:refs/tags/detour")
    push(sandbox, "main", code=1)
    push(sandbox, "main:new", code=1)
    push(sandbox, "before:refs/heads/old")
    sandbox.git("switch", "-qc", "old", "before")
    sandbox.commit({"old.py": "a = 2\n"})
    push(sandbox, "old", code=1)
    assert "changes to the policy" in push(sandbox, "+before:main", code=1).err


def test_a_maintainers_signed_policy_change_gets_in_and_governs(sandbox, server, tmp_path):
    signing, signers = signing_key(tmp_path, "maintainer")
    server.verdict("init", "--server", "--maintainers", signers)
    push(sandbox, "main:topic")
    sandbox.commit({".gitverdict": OFFLINE + "    lower = test-deleted\n" + MODEL})
    assert "Override" in push(sandbox, "main", code=1).err
    sandbox.git(*signing, "commit", "--amend", "--no-edit", "-n", "--trailer", "Override: stricter")
    push(sandbox, "main")
    land(sandbox, edited(5))
    push(sandbox, "main:topic", "main")


def test_the_server_can_run_the_offline_checks_again(sandbox, server):
    server.git("config", "agent-verdict.recheck", "true")
    land(sandbox, {"b.py": CONFLICTED})
    assert "conflict-marker" in push(sandbox, "main", code=1).err


def test_decisions_and_notes_sync_but_never_move_back(sandbox, server, tmp_path):
    other = server.clone(tmp_path / "other")
    ids = [
        clone.verdict("record", f"Decided in {clone.path.name}", "--json").json()["id"] for clone in (sandbox, other)
    ]
    for number, clone in enumerate((sandbox, other, sandbox)):
        attest(clone, {f"{number}.py": "a = 1\n"})
        clone.verdict("context", "add-goal", f"Goal {number}")
        clone.verdict("sync")
    first, second = (f"refs/tags/verdict/{each}" for each in ids)
    assert "frozen" in push(sandbox, f"+{second}:{first}", code=1).err
    push(sandbox, f":{first}", code=1)
    push(sandbox, f"{first}:refs/tags/verdict/000000000000", code=1)
    for notes in ("refs/notes/verdict", "refs/notes/agent-verdict"):
        empty = sandbox.git("commit-tree", sandbox.git("mktree"), "-p", notes, "-m", "Forget")
        for refspec in (f"+{notes}^:{notes}", f":{notes}", f"{empty}:{notes}"):
            assert "drop records" in push(sandbox, refspec, code=1).err


def test_the_pre_push_hook_checks_early_and_keeps_the_earlier_one(sandbox, server, tmp_path):
    server.verdict("init", "--server", "--uninstall")
    sandbox.write({".git/hooks/pre-push": f"#!/bin/sh\ncat >> {tmp_path}/input\n"})
    (sandbox.path / ".git/hooks/pre-push").chmod(0o755)
    sandbox.verdict("init", "--pre-push")
    land(sandbox, edited(5))
    push(sandbox, "main")
    assert (tmp_path / "input").read_text().startswith("refs/heads/main ")
    sandbox.commit(edited(6))
    assert "missing" in push(sandbox, "main:new", code=1).text
    push(sandbox, "--no-verify", "main")


def test_the_pre_push_hook_asks_which_branch_is_the_default(sandbox, tmp_path):
    sandbox.git("remote", "add", "origin", Sandbox.create(tmp_path / "remote.git", "--bare", "-b", "trunk").path)
    push(gate(sandbox), "main:trunk")
    sandbox.verdict("init", "--pre-push")
    sandbox.commit(edited(5))
    push(sandbox, "main:trunk", code=1)
