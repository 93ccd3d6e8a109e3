import pytest

from tests.support.gate import CONFLICTED, MODEL, OFFLINE, attest, edited, follow, gate, land, message, signing_key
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
    push(sandbox, "HEAD:refs/other/detour")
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


def test_a_decision_under_another_prefix_is_frozen_too(sandbox, server):
    sandbox.commit({".gitverdict": OFFLINE + "[decisions]\n    tagPrefix = adr/\n"})
    tag = sandbox.verdict("record", "Use cents", "--json").json()["tag"]
    sandbox.verdict("sync")
    assert tag.startswith("adr/")
    assert "frozen" in push(sandbox, f":refs/tags/{tag}", code=1).err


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


@pytest.fixture
def gains_a_gate(sandbox, server, tmp_path):
    """Gives main a second gate, and returns the options that sign as a maintainer."""
    signing, signers = signing_key(tmp_path, "maintainer")
    server.verdict("init", "--server", "--maintainers", signers)
    push(sandbox, "main:release")
    sandbox.stage({".gitverdict": OFFLINE + OFFLINE.replace("integrity", "newer")})
    sandbox.git(*signing, "commit", "-nm", "Add a gate", "--trailer", "Override: stricter")
    push(sandbox, "main")
    return signing


@pytest.mark.parametrize("edit_first", [False, True])
def test_a_policy_edit_on_an_old_branch_keeps_the_gates_that_main_gained(sandbox, gains_a_gate, edit_first):
    sandbox.git("switch", "-qc", "old", "start")
    sandbox.stage({".gitverdict": "# A remark\n" + OFFLINE})
    sandbox.git(*gains_a_gate, "commit", "-nm", "Remark", "--trailer", "Override: harmless")
    if edit_first:
        push(sandbox, "old")
    land(sandbox, edited(5))
    assert "gate 'newer' has no trailer" in push(sandbox, "old", code=1).err


@pytest.mark.parametrize("kind", [[], ["-m", "Release"]], ids=["light", "annotated"])
def test_a_tag_needs_reviewed_commits(sandbox, server, kind):
    sandbox.commit(edited(5))
    sandbox.git("tag", *kind, "v1")
    follow(sandbox, follow(sandbox, push(sandbox, "v1", code=1), code=1))
    sandbox.git("tag", "-f", *kind, "v1")
    push(sandbox, "v1", "before", "start")
    sandbox.commit(edited(6))
    push(sandbox, "+HEAD:refs/tags/v1", code=1)
    push(sandbox, ":refs/tags/v1")


def test_a_release_branch_is_repaired_where_it_is_and_can_be_tagged(sandbox, gains_a_gate):
    sandbox.git("switch", "-q", "release")
    published = land(sandbox, edited(5))
    push(sandbox, "HEAD:refs/tags/v1.0", code=1)
    push(sandbox, "release", "HEAD:refs/tags/v1.0")
    sandbox.commit({"b.py": "b = 1\n"})
    land(sandbox, {"c.py": "c = 1\n"})
    sandbox.git("switch", "-q", "main")
    step = push(sandbox, "release", code=1)
    follow(sandbox, step)
    assert sandbox.git("rev-parse", "release~2") == published
    push(sandbox, "release", "release:refs/tags/v1.1")


def test_a_topic_that_lacks_a_newer_gate_is_moved_onto_main(sandbox, gains_a_gate):
    sandbox.git("switch", "-qc", "topic", "start")
    land(sandbox, edited(5))
    follow(sandbox, push(sandbox, "topic", code=1))
    push(sandbox, "topic")


@pytest.mark.parametrize("start", [["--orphan", "pages"], ["-c", "pages", "before"]], ids=["orphan", "older"])
def test_a_branch_with_no_policy_can_be_left_unguarded_but_is_no_detour(sandbox, server, start):
    sandbox.git("switch", "-q", *start)
    sandbox.commit({"index.html": "Hello\n"})
    refusal = push(sandbox, "pages", code=1)
    assert "rebase" not in refusal.text
    follow(sandbox, refusal)
    push(sandbox, "pages")
    push(sandbox, "pages:other", code=1)
    push(sandbox, "pages:refs/tags/v1", code=1)


def test_unguarded_patterns_repeat_and_never_cover_the_default_branch(sandbox, server):
    for pattern in ("wip/*", "refs/heads/old", "refs/tags/nightly-*", "ma*"):
        server.git("config", "--add", "agent-verdict.unguarded", pattern)
    sandbox.commit(edited(5))
    push(sandbox, "main:wip/a/b", "main:old/1", "main:refs/tags/nightly-1")
    for ref in ("main", "older", "refs/tags/wip/a"):
        push(sandbox, f"main:{ref}", code=1)
