import json
import subprocess

import pytest

from gitverdict.decisions import binding, health
from gitverdict.decisions.refs import DECISION_NOTES, add_fetch_refspecs, missing_fetch_refspecs, remove_fetch_refspecs
from gitverdict.git.notes import Notes
from gitverdict.proof.records import REVIEW_NOTES
from tests.support.decisions import all_succeed, hook, record, show, start, statuses, team
from tests.support.gate import use_newer_tools
from tests.support.sandbox import Sandbox


def shared_refs(sandbox):
    return sandbox.git("for-each-ref", "refs/tags", "refs/notes")


def context(sandbox):
    return sandbox.verdict("context", "show", "--json").json()


def test_sync_carries_decisions_events_context_and_reviews_and_nothing_else(tmp_path):
    remote, ann, bob = team(tmp_path)
    made = record(ann, "Use SQLite", "--task", "Port it")
    ann.verdict("close", made, "--outcome", "abandoned")
    ann.verdict("context", "add-goal", "Ship")
    Notes(ann.repo, REVIEW_NOTES).append({"token": [b"{}"]}, "Review")
    ann.git("tag", "-am", "One", "v1", "HEAD~")
    ann.git("tag", "verdict/not-ours")
    ann.git("config", "push.followTags", "true")
    main = remote.git("rev-parse", "main")
    assert ann.verdict("sync", "--json").json()["sent"] == [made]
    taken = bob.verdict("sync", "--json").json()
    assert (taken["received"], taken["notes_received"]) == ([made], [DECISION_NOTES, REVIEW_NOTES])
    assert statuses(bob) == {made: "abandoned"} and context(bob)["goals"] == ["Ship"]
    assert (remote.git("tag"), remote.git("rev-parse", "main")) == (f"verdict/{made}", main)
    assert not any(value for key, value in bob.verdict("sync", "--json").json().items() if key != "remote")


def test_two_clones_that_sync_at_the_same_moment_converge(tmp_path):
    remote, ann, bob = team(tmp_path)
    for clone in (ann, bob):
        record(clone, f"By {clone.path.name}")
        clone.verdict("context", "set-constraint", "owner", clone.path.name)
        clone.verdict("context", "add-goal", clone.path.name)
    all_succeed([start(clone, "sync") for clone in (ann, bob)])
    for clone in (ann, bob):
        clone.verdict("sync")
    assert shared_refs(ann) == shared_refs(bob) == shared_refs(remote)
    assert len(statuses(ann)) == 2 and sorted(context(ann)["goals"]) == ["ann", "bob"]


def test_a_push_between_our_fetch_and_our_push_is_merged_and_retried(tmp_path):
    remote, ann, bob = team(tmp_path)
    for clone in (ann, bob):
        Notes(clone.repo, REVIEW_NOTES).append({"token": [clone.path.name.encode()]}, "Review")
    hook(ann.path / ".git", "pre-push", f'rm "$0"; git -C {bob.path} push -q origin {REVIEW_NOTES}')
    ann.verdict("sync")
    assert sorted(remote.git("show", f"{REVIEW_NOTES}:token").split()) == ["ann", "bob"]


def test_a_pre_push_hook_may_run_sync(tmp_path):
    remote, ann, _ = team(tmp_path)
    made = record(ann, "Use SQLite", "--task", "Port it")
    hook(ann.path / ".git", "pre-push", 'git verdict sync "$1"')
    ann.git("push")
    assert remote.git("tag") == f"verdict/{made}"


def test_a_later_change_wins_though_its_clock_is_behind(tmp_path, monkeypatch):
    _, ann, bob = team(tmp_path)
    made = record(ann)
    ann.verdict("context", "set-constraint", "time", "first")
    ann.verdict("close", made, "--outcome", "abandoned")
    ann.verdict("sync")
    bob.verdict("sync")
    monkeypatch.setattr("gitverdict.decisions.events.now", lambda: "1999-01-01T00:00:00.000000Z")
    bob.verdict("context", "clear", "--yes")
    bob.verdict("context", "set-constraint", "time", "second")
    bob.verdict("close", made, "--outcome", "open")
    ann.verdict("context", "add-goal", "Added meanwhile")
    for clone in (bob, ann, bob):
        clone.verdict("sync")
    for clone in (ann, bob):
        assert list(context(clone).values()) == [["Added meanwhile"], {"time": "second"}, {}]
        assert statuses(clone) == {made: "decided"}


def test_a_server_that_checks_identities_accepts_ours_and_its_refusal_is_shown(tmp_path):
    remote, ann, bob = team(tmp_path)
    rule = """while read old new ref; do
        git log --format='%ae %ce %s' $new | grep -v '^ada@example.com ada@example.com .' && echo WHO IS THIS && exit 1
    done; exit 0"""
    hook(remote.path, "pre-receive", rule)
    record(ann)
    ann.verdict("sync")
    bob.git("config", "user.email", "stranger@example.com")
    bob.verdict("context", "add-goal", "Ship")
    assert "WHO IS THIS" in bob.verdict("sync", code=2).err
    assert context(bob)["goals"] == ["Ship"] and len(statuses(bob)) == 1


def test_notes_are_held_back_while_their_tags_are_refused(tmp_path):
    remote, ann, _ = team(tmp_path)
    hook(remote.path, "update", 'case "$1" in refs/tags/*) echo no tags here; exit 1; esac')
    record(ann)
    assert "no tags here" in ann.verdict("sync", code=2).err
    assert shared_refs(remote) == ""


def test_a_remote_tag_that_differs_is_reported_not_taken_and_the_rest_goes_through(tmp_path):
    remote, ann, bob = team(tmp_path)
    moved = record(ann, "No vendoring", "--forbid", "vendor/")
    ann.verdict("sync")
    add_fetch_refspecs(ann.repo)
    ann.git("pull")
    remote.git("tag", "-fam", "Moved", f"verdict/{moved}", "main")
    ann.git("pull")
    other = record(ann, "Other")
    for clone in (ann, bob):
        result = clone.verdict("sync", "--json", code=1).json()
        assert [conflict["id"] for conflict in result["conflicts"]] == [moved]
        assert result["sent"] + result["received"] == [other]
        assert binding.require_in_force(clone.repo, moved).forbid == ("vendor/",)
    assert not show(ann, moved)["damaged"] and bob.git("tag") == f"verdict/{other}"
    assert remote.git("rev-parse", f"verdict/{moved}^{{}}") == remote.git("rev-parse", "main")


def test_our_own_damaged_tag_is_not_sent(tmp_path):
    remote, ann, _ = team(tmp_path)
    flat, sound = record(ann, "Flat"), record(ann, "Sound")
    ann.git("tag", "-f", f"verdict/{flat}", f"verdict/{flat}^{{tree}}")
    assert "damaged" in ann.verdict("sync", code=1).err
    assert remote.git("tag") == f"verdict/{sound}"


def test_a_plain_pull_brings_decisions_and_their_ends_and_prunes_nothing_of_ours(tmp_path):
    _, ann, bob = team(tmp_path)
    config = (bob.path / ".git/config").read_text()
    added = add_fetch_refspecs(bob.repo)
    assert len(added) == 2 and "+" not in "".join(added)
    assert add_fetch_refspecs(bob.repo) == missing_fetch_refspecs(bob.repo) == []
    bob.git("pull")
    unpushed = record(bob, "Not pushed yet")
    old, dropped = record(ann, "Old"), record(ann, "Dropped")
    new = record(ann, "New", "--supersedes", old)
    ann.verdict("close", dropped, "--outcome", "abandoned")
    ann.verdict("sync")
    for _ in range(2):
        bob.git("pull", "--prune")
    assert statuses(bob) == {unpushed: "decided", old: "superseded", dropped: "abandoned", new: "decided"}
    assert json.loads(bob.git("show", f"verdict/{new}:decision.json"))["supersedes"] == [old]
    assert health.problems(bob.repo) == []
    remove_fetch_refspecs(bob.repo)
    assert (bob.path / ".git/config").read_text() == config


def test_sync_prunes_nothing_whatever_the_settings_and_refills_an_emptied_remote(tmp_path):
    remote, ann, _ = team(tmp_path)
    for key in ("fetch.prune", "fetch.pruneTags"):
        ann.git("config", key, "true")
    made = record(ann)
    ann.verdict("sync")
    for ref in (DECISION_NOTES, f"refs/tags/verdict/{made}"):
        remote.git("update-ref", "-d", ref)
    ann.verdict("sync")
    assert shared_refs(remote) == shared_refs(ann) and made in shared_refs(ann)


def test_remotes_by_path_missing_or_unreachable(sandbox, tmp_path):
    assert add_fetch_refspecs(sandbox.repo) == []
    assert "git remote add" in sandbox.verdict("sync", code=2).err
    assert "cannot fetch" in sandbox.verdict("sync", tmp_path / "nowhere", code=2).err
    assert "cannot fetch" in sandbox.verdict("sync", "--", "--upload-pack=touch made", code=2).err
    assert not (sandbox.path / "made").exists()
    remote = Sandbox.create(tmp_path / "the remote.git", "--bare")
    made = record(sandbox)
    sandbox.verdict("sync", remote.path)
    assert statuses(remote) == {made: "decided"}


@pytest.mark.parametrize(
    ("login", "left"), [("me:hunter2@", "me@"), ("me:hun@ter2@", "me@"), ("ghp_" + "hunter2Zq9" * 4 + "@", "")]
)
def test_no_password_of_an_address_is_printed_and_the_advice_still_runs(tmp_path, login, left):
    remote, ann, _ = team(tmp_path)
    address, made = f"file://{login}{remote.path}", record(ann)
    said = [ann.verdict("sync", address), ann.verdict("sync", f"{address}-gone", code=2)]
    ann.git("tag", "-f", f"verdict/{made}", "HEAD")
    said.append(ann.verdict("sync", address, "--json", code=1))
    assert said[-1].json()["remote"] == f"file://{left}{remote.path}"
    ann.run("sh", "-c", said[-1].json()["conflicts"][0]["next"].partition(": ")[2])
    assert not show(ann, made)["damaged"]
    hook(remote.path, "pre-receive", "exit 1")
    record(ann, "Refused")
    said.append(ann.verdict("sync", address, code=2))
    assert not [result.text for result in said if "ter2" in result.text]


def has_reftable():
    return "--ref-format" in subprocess.run(["git", "init", "-h"], capture_output=True, text=True).stdout.replace(
        "[no-]", ""
    )


@pytest.mark.parametrize("kind", ["sha256", "reftable", "shallow", "partial", "worktree"])
def test_the_whole_flow_in_other_kinds_of_repository(tmp_path, monkeypatch, kind):
    if kind == "reftable":
        use_newer_tools(monkeypatch)
        if not has_reftable():
            pytest.skip("needs git 2.45")
        monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    remote, ann, bob = team(tmp_path, *["--object-format=sha256"] * (kind == "sha256"))
    remote.git("config", "uploadpack.allowFilter", "true")
    old = record(ann, "Old", "--task", "Do it")
    ann.verdict("sync")
    if kind in ("shallow", "partial"):
        bob = remote.clone(tmp_path / kind, "--depth=1" if kind == "shallow" else "--filter=blob:none")
    elif kind == "worktree":
        bob.git("worktree", "add", "-q", tmp_path / kind)
        bob = Sandbox(tmp_path / kind)
    bob.verdict("sync")
    new = record(bob, "New", "--supersedes", old, "--task", "Do it")
    bob.verdict("done", new, "1.1")
    ann.verdict("context", "add-goal", "Ship")
    for clone in (ann, bob, ann):
        clone.verdict("sync")
    assert statuses(ann) == {old: "superseded", new: "planned"} and statuses(bob)[new] == "completed"
    assert context(bob)["goals"] == ["Ship"] and health.problems(bob.repo) == []
    remote.git("fsck", "--strict")
