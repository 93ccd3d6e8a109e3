"""A plain `git commit` under `unit = branch`."""

import pytest

from tests.support.branches import BY_BRANCH, POLICY, start
from tests.support.gate import CONFLICTED, OFFLINE, edited, follow, message, statuses


@pytest.fixture
def repo(sandbox):
    start(sandbox, BY_BRANCH + OFFLINE).verdict("init", "--branches")
    return sandbox


def test_init_writes_or_upgrades_the_policy_and_keeps_what_it_says(sandbox):
    sandbox.commit({"app.py": "x = 1\n"})
    follow(sandbox, sandbox.verdict("init", "--branches"))
    assert sandbox.git("config", "--blob", "HEAD:.gitverdict", "policy.unit") == "branch"
    assert (sandbox.path / ".git/hooks/pre-push").exists()
    assert sandbox.verdict("init", "--branches").out == "nothing to change\n"
    sandbox.commit({".gitverdict": "\ufeff# Ours\r\n[policy]\r\nversion = 1\r\nwidth = 80\r\n" + OFFLINE})
    follow(sandbox, sandbox.verdict("init", "--branches"))
    assert "# Ours" in sandbox.git("show", "HEAD:.gitverdict")
    sandbox.stage({"app.py": "x = 2\n"})
    sandbox.git("commit", "-m", "Change it")
    assert max(map(len, message(sandbox).splitlines())) <= 80 and statuses(sandbox, "HEAD") == ["verified"]
    sandbox.verdict("doctor")


def test_the_hook_adds_the_checks_trailers_and_asks_for_no_other(sandbox):
    start(sandbox, POLICY).verdict("init")
    sandbox.stage(edited(5))
    sandbox.git("commit", "-s", "-m", "#1 A subject\nof two lines", "-m", "A body.")
    *written, trailer = message(sandbox).split("\n")
    assert written == ["#1 A subject", "of two lines", "", "A body.", "", "Signed-off-by: Ada Tester <ada@example.com>"]
    assert trailer.startswith("Reviewed-integrity: reviewer=local major=0")
    (commit,) = sandbox.agent_verdict("verify", "HEAD", "--json", code=1).json()["commits"]
    assert commit["gates"] == {"integrity": "verified", "style": "missing"}
    assert sandbox.agent_verdict("show", "--json").json()["gates"][0]["record"]


def test_a_major_refuses_the_commit_and_keeps_its_message(repo):
    repo.stage({"app.py": CONFLICTED})
    refused = repo.run("git", "commit", "-m", "Change the app", code=1)
    assert "MAJOR app.py" in refused.text
    repo.stage(edited(5))
    repo.run("sh", "-c", refused.text.rpartition("then: ")[2])
    assert message(repo).startswith("Change the app\n") and statuses(repo) == ["verified"]


def test_a_waiver_lets_the_same_commit_through(repo):
    repo.stage({"app.py": CONFLICTED})
    repo.agent_verdict("waive", "integrity", "--reason", "An example of a conflict")
    repo.git("commit", "-m", "Add an example")
    assert "Waiver: integrity: An example of a conflict" in message(repo) and statuses(repo) == ["waived"]


def test_amends_partial_commits_and_merges_get_trailers_for_what_they_commit(repo):
    repo.stage(edited(5))
    repo.git("commit", "-m", "One")
    repo.stage({"more.py": "x = 1\n"})
    repo.git("commit", "--amend", "--no-edit")
    repo.git("commit", "--amend", "-m", "One, reworded")
    repo.stage({"more.py": "x = 2\n", "later.py": "y = 1\n"})
    repo.git("commit", "-qm", "--amend", "more.py")
    repo.git("commit", "-a", "-C", "HEAD")
    repo.git("switch", "-q", "-c", "topic", "start")
    repo.stage(edited(5, "otherwise"))
    repo.git("commit", "-m", "Two")
    repo.git("merge", "main", code=1)
    repo.stage(edited(5, "both"))
    repo.git("commit", "--no-edit")
    assert statuses(repo) == ["verified"] * 5
    assert repo.git("log", "--format=%B", "start..").count("Reviewed-integrity") == 5


def test_an_editors_comments_and_diff_stay_out_and_an_empty_message_still_aborts(repo):
    repo.stage(edited(5))
    assert "empty commit message" in repo.run("git", "commit", "-v", env={"GIT_EDITOR": "true"}, code=1).err
    repo.run("git", "commit", "-v", "-e", "-m", "Edited", env={"GIT_EDITOR": "true"})
    assert len(message(repo).split("\n")) == 3 and statuses(repo) == ["verified"]


def test_the_policy_still_cannot_change_itself(repo):
    repo.stage({".gitverdict": POLICY})
    assert "touches the review policy" in repo.run("git", "commit", "-m", "Relax", code=1).err


def test_a_sign_off_or_an_unedited_template_is_still_no_message(repo, tmp_path):
    (template := tmp_path / "template").write_text("Say what it does\n# and why\n")
    repo.stage(edited(5))
    for options in (["-s"], ["-t", template]):
        assert "Aborting commit" in repo.run("git", "commit", *options, env={"GIT_EDITOR": "true"}, code=1).err
    repo.run("git", "-c", "core.commentChar=auto", "commit", "-v", "-e", "-m", "#1 Fix", env={"GIT_EDITOR": "true"})
    assert statuses(repo) == ["verified"]


def test_the_checks_run_whatever_the_message_and_the_waiver_is_for_what_was_refused(repo):
    repo.write({"app.py": CONFLICTED})
    refused = repo.run("git", "commit", "-a", "--allow-empty-message", "-m", "", code=1)
    repo.run("sh", "-c", refused.err.partition("a person runs: ")[2].partition("\n")[0])
    repo.git("commit", "-am", "Add an example")
    assert statuses(repo) == ["waived"]
