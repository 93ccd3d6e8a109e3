"""The server and pre-push hooks, and sending verdicts, under `unit = branch`."""

import subprocess

from tests.support.branches import (
    BY_BRANCH,
    POLICY,
    advance,
    merge,
    new_key,
    rebase,
    reviewed_topic,
    signed_policy,
    squash,
    start,
    topic,
    vouch,
)
from tests.support.gate import OFFLINE, SECRET, edited, follow, statuses
from tests.support.sandbox import Sandbox

NOTES = "refs/notes/agent-verdict"


def served(sandbox, tmp_path, policy, *, guarding=True):
    server = Sandbox.create(tmp_path / "server.git", "--bare")
    start(sandbox, policy).git("remote", "add", "origin", server.path)
    sandbox.git("push", "-q", "-u", "origin", "main", "start")
    if guarding:
        server.verdict("init", "--server")
    return server


def push(sandbox, *refs, code=0):
    return sandbox.run("git", "push", "origin", *refs, code=code)


def test_the_server_takes_any_topic_but_on_main_only_what_has_a_verdict(sandbox, tmp_path):
    served(sandbox, tmp_path, BY_BRANCH + OFFLINE)
    topic(sandbox, 5, 20)
    push(sandbox, "topic")
    push(sandbox, "topic:release-1", code=1)
    squash(sandbox)
    follow(sandbox, push(sandbox, "main", code=1))
    push(sandbox, "main")


def test_a_verdict_counts_in_the_push_that_brings_it_and_no_ref_may_cut_its_run(sandbox, tmp_path):
    server = served(sandbox, tmp_path, POLICY)
    first, last = reviewed_topic(sandbox, 5, 20)
    rebase(sandbox)
    push(sandbox, f"{first}:refs/heads/main", NOTES, code=1)
    push(sandbox, "main", NOTES)
    server.git("config", "agent-verdict.guarded", "deploy/")
    for ref in ("refs/tags/v1", "refs/heads/deploy/live", "refs/heads/main"):
        push(sandbox, f"+{first}:{ref}", code=1)
    push(sandbox, f"{last}:refs/tags/v1")


def test_the_server_finds_a_secret_in_a_topic_and_in_a_run_that_adds_up_to_a_reviewed_change(sandbox, tmp_path):
    served(sandbox, tmp_path, POLICY)
    reviewed_topic(sandbox, 5)
    topic(sandbox)
    sandbox.commit({"keys.py": f"token = '{SECRET}'\n", **edited(5)})
    sandbox.commit({"keys.py": None})
    push(sandbox, NOTES)
    for ref in ("topic", "topic:main"):
        refused = push(sandbox, ref, code=1)
        assert "keys.py" in refused.err and SECRET not in refused.err


def test_the_pre_push_hook_sends_verdicts_and_decisions_but_not_on_a_dry_run(sandbox, tmp_path):
    server = served(sandbox, tmp_path, POLICY)
    sandbox.verdict("init", "--branches")
    sandbox.verdict("record", "Keep it small")
    reviewed_topic(sandbox, 5, 20)
    push(sandbox, "--dry-run", "topic")
    assert not server.git("for-each-ref", "refs/notes")
    push(sandbox, "topic:main")
    assert server.git("for-each-ref", "refs/tags/verdict") and statuses(server, "start..main") == ["covered"] * 2


def test_jobs_that_push_verdicts_at_once_lose_none(sandbox, tmp_path):
    server = served(sandbox, tmp_path, BY_BRANCH + OFFLINE, guarding=False)
    names = [f"topic-{number}" for number in (5, 15, 25)]
    for name in names:
        topic(sandbox, name[6:], name=name)
    push(sandbox, *names)
    jobs = [server.clone(tmp_path / name, "--bare") for name in names]
    command = ["git", "agent-verdict", "attest", "--branch", "--push", "--tip"]
    running = [subprocess.Popen([*command, name], cwd=job.path) for name, job in zip(names, jobs, strict=True)]
    assert [each.wait() for each in running] == [0] * 3
    for name in names:
        squash(sandbox, name)
    push(sandbox, "main")
    server.git("branch", "-D", *names)
    server.git("gc", "-q", "--prune=now")
    assert statuses(server.clone(tmp_path / "fresh"), "start..HEAD", "--fetch") == ["verified"] * 3


def test_doctor_warns_when_verdicts_would_stay_in_the_clone(sandbox, tmp_path):
    served(sandbox, tmp_path, BY_BRANCH + OFFLINE, guarding=False)
    sandbox.verdict("init")
    assert "git verdict init --branches" in sandbox.verdict("doctor").out
    sandbox.verdict("init", "--branches")
    assert "warning" not in sandbox.verdict("doctor").out


def test_the_hook_lets_a_maintainer_push_the_upgrade_and_stops_unreviewed_work_on_main(sandbox, tmp_path):
    served(sandbox, tmp_path, OFFLINE, guarding=False)
    follow(sandbox, sandbox.verdict("init", "--branches"))
    push(sandbox, "main")
    sandbox.commit(edited(5))
    follow(sandbox, push(sandbox, "main", code=1))
    push(sandbox, "main")


def test_a_release_branch_cannot_be_undone_or_cut_by_a_run(sandbox, tmp_path):
    served(sandbox, tmp_path, BY_BRANCH + OFFLINE)
    reviewed_topic(sandbox, 30, name="feature")
    first, _ = reviewed_topic(sandbox, 5, 20)
    push(sandbox, "topic:release-1", "topic:stable-sort", NOTES)
    push(sandbox, f"+{first}:release-1", code=1)
    sandbox.commit(edited(30), "Undo the fix, and add what was reviewed on the fork")
    follow(sandbox, push(sandbox, "topic:release-1", code=1))
    push(sandbox, "topic:release-1")


def test_a_merge_does_not_hide_that_a_tag_cuts_a_run(sandbox, tmp_path):
    served(sandbox, tmp_path, POLICY)
    first, _ = reviewed_topic(sandbox, 5, 20)
    advance(sandbox, 30)
    merge(sandbox)
    push(sandbox, "main", NOTES)
    sandbox.git("switch", "-q", "-c", "half", "main^")
    merge(sandbox, first, into="half")
    push(sandbox, "half:refs/tags/v1", code=1)


def test_a_withdrawn_key_does_not_count_on_an_older_release_branch(sandbox, tmp_path):
    old, new = (new_key(tmp_path, name) for name in ("old", "new"))
    server = served(sandbox, tmp_path, signed_policy(old), guarding=False)
    sandbox.commit({".gitverdict": signed_policy(new) + '[gate "more"]\n    rule = short\n'})
    push(sandbox, "main", "start:refs/heads/release-1")
    server.verdict("init", "--server")
    reviewed_topic(sandbox, 5, on="start", key=old)
    push(sandbox, "topic:release-1", NOTES, code=1)
    vouch(sandbox, "start", key=new)
    push(sandbox, "topic:release-1", NOTES)
