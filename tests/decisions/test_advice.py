"""Each suggested command, run as printed in the situation that printed it."""

import re

import pytest

from gitverdict.decisions import health
from gitverdict.decisions.personal import personal_repo
from gitverdict.decisions.refs import DECISION_NOTES, add_fetch_refspecs
from gitverdict.git.notes import Notes
from tests.support.decisions import PLAN, VERDICT, hook, record, show, statuses, team
from tests.support.fake_model import FakeModel
from tests.support.gate import gate
from tests.support.sandbox import Sandbox


def follow(sandbox, result, place=0):
    """Run one of the commands that follow `next:`."""
    advice = "\n".join(line for line in result.err.splitlines() if line.startswith("next: "))
    return sandbox.run("sh", "-c", re.findall(r"git [^;,\n]+", advice)[place])


@pytest.mark.parametrize("scope", ["--repo", "--global"])
def test_advice_reaches_the_repository_that_was_named(sandbox, tmp_path, scope):
    there = Sandbox.create(tmp_path / "the other") if scope == "--repo" else Sandbox(personal_repo().root)
    flags = [scope, there.path] if scope == "--repo" else [scope]
    remote = Sandbox.create(tmp_path / "remote.git", "--bare")
    there.git("remote", "add", "origin", remote.path)
    for each in (sandbox, there):
        each.verdict("context", "add-goal", "Ship")
    ours = sandbox.git("for-each-ref")

    follow(sandbox, sandbox.verdict("context", "clear", *flags, code=2))
    assert there.verdict("context", "show", "--json").json()["goals"] == []
    recorded = sandbox.verdict("record", "Port", "--task", "Schema", *flags)
    (made,) = statuses(there)
    assert "1.1 Schema" in follow(sandbox, sandbox.verdict("done", made, "7", *flags, code=2)).out
    follow(sandbox, follow(sandbox, recorded))
    assert show(there, made)["outcome"] == "completed"
    follow(sandbox, recorded, 1)
    assert statuses(remote) == {made: "completed"}
    there.git("tag", "-d", f"verdict/{made}")
    follow(sandbox, sandbox.verdict("show", made, *flags, code=1))
    assert health.problems(there.repo) == [] and sandbox.git("for-each-ref") == ours


def test_the_first_task_is_attested_as_told(sandbox):
    recorded = gate(sandbox).verdict("record", "Port", "--task", "Schema")
    sandbox.stage({"schema.py": "tables = 1\n"})
    follow(sandbox, recorded)
    assert list(statuses(sandbox).values()) == ["completed"] and sandbox.git("diff", "HEAD") == ""


def test_a_failed_plan_is_asked_of_the_same_model_and_not_committed_unasked(sandbox, tmp_path):
    model = FakeModel(tmp_path / "model").serve(sandbox)
    model.answer("verdict", VERDICT)
    model.answer("plan", {})
    head = sandbox.commit({"a": "1"})
    failed = sandbox.verdict("decide", "Cache prices", "-m", "my model", "--no-commit", code=2)
    model.answer("plan", PLAN)
    follow(sandbox, failed, -1)
    assert list(statuses(sandbox).values()) == ["planned"] and sandbox.git("rev-parse", "HEAD") == head
    assert {request["model"] for request in model.requests()} == {"my model"}


@pytest.mark.parametrize("options", [[], ["--reject"], ["--task", "Schema"]])
def test_a_decision_that_could_not_be_logged_is_finished_without_a_model(sandbox, options):
    refusing = hook(sandbox.path / ".git", "reference-transaction", "! grep -q refs/notes")
    failed = sandbox.verdict("record", "Port", *options, code=2)
    refusing.unlink()
    follow(sandbox, failed, -1)
    (made,) = statuses(sandbox)
    assert made in sandbox.git("ls-tree", "-r", DECISION_NOTES)


def test_advice_about_a_decision_with_no_tasks_to_do(sandbox):
    rejection, old, dropped = record(sandbox, "No queue", "--reject"), record(sandbox), record(sandbox, "Dropped")
    new = record(sandbox, "New", "--supersedes", old)
    sandbox.verdict("close", dropped, "--outcome", "abandoned")
    for command in (["plan", rejection], ["done", rejection, "1"]):
        assert "No queue" in follow(sandbox, sandbox.verdict(*command, code=2)).out
    assert new in follow(sandbox, sandbox.verdict("done", old, "1", code=2)).out
    assert new in follow(sandbox, sandbox.verdict("show", "zz", code=2)).out
    offers = ["git verdict plan" in sandbox.verdict("todo", each).err for each in (rejection, old, dropped, new)]
    assert offers == [False, False, False, True]
    follow(sandbox, sandbox.verdict("plan", dropped, code=2), -1)
    assert statuses(sandbox) == {rejection: "decided", old: "superseded", dropped: "decided", new: "decided"}


def test_the_last_tick_does_not_advise_replacing_an_outcome(sandbox):
    made = record(sandbox, "Port", "--task", "Schema")
    sandbox.verdict("close", made, "--outcome", "Half of it was enough", "--learning", "Start small")
    assert sandbox.verdict("done", made, "1.1").err == ""


def test_sync_is_tried_again_with_the_same_remote(tmp_path):
    origin, ann, _ = team(tmp_path)
    made, mirror = record(ann), tmp_path / "the mirror.git"
    unreachable = ann.verdict("sync", mirror, code=2)
    refusing = hook(Sandbox.create(mirror, "--bare").path, "pre-receive", "exit 1")
    refused = ann.verdict("sync", mirror, code=2)
    refusing.unlink()
    for result in (unreachable, refused):
        follow(ann, result)
    assert list(statuses(Sandbox(mirror))) == [made] and statuses(origin) == {}


def test_a_tag_made_again_on_the_remote_does_not_replace_the_original(tmp_path):
    remote, ann, _ = team(tmp_path)
    made = record(ann)
    ann.verdict("sync")
    remote.git("tag", "-fam", "Other words", f"verdict/{made}", f"verdict/{made}^{{tree}}")
    conflict = ann.verdict("sync", code=1)
    follow(ann, conflict)
    follow(ann, conflict, 1)
    assert health.problems(ann.repo) == health.problems(remote.repo) == []


def test_the_writer_of_a_damaged_event_is_found_from_any_folder_before_a_sync(tmp_path):
    _, ann, bob = team(tmp_path)
    made = record(ann)
    Notes(ann.repo, DECISION_NOTES).append({f"closed/{made[:2]}/{made}.jsonl": [b"{oops"]}, "Damage")
    ann.verdict("sync")
    add_fetch_refspecs(bob.repo)
    bob.git("fetch")
    bob.write({"src/a": ""})
    below = Sandbox(bob.path / "src")
    assert "+{oops" in follow(below, below.verdict("show", made, code=1)).out
