import json

from tests.support.gate import CONFLICTED, OFFLINE, edited, gate


def test_with_no_policy_the_offline_checks_run_on_each_commit(sandbox):
    sandbox.commit({"a.py": "a = 1\n"})
    commits = [sandbox.commit({"b.py": CONFLICTED}), sandbox.commit({"b.py": "b = 1\n"})]
    lines = [
        json.loads(line) for line in sandbox.agent_verdict("review", "HEAD~2..HEAD", "--json", code=1).out.splitlines()
    ]
    assert [(line["commit"], line["blocked"]) for line in lines] == list(zip(commits, [True, False], strict=True))
    assert "2 commits reviewed, 1 blocked" in sandbox.agent_verdict("review", "HEAD~2..HEAD", code=1).out
    assert sandbox.agent_verdict("review", "HEAD~1", "--sarif", code=1).json()["runs"][0]["results"]
    sandbox.agent_verdict("review", "HEAD~2")


def test_the_index_of_an_unborn_branch_is_reviewed(sandbox):
    assert "nothing was reviewed" in sandbox.agent_verdict("review").out
    sandbox.stage({"b.py": CONFLICTED})
    assert sandbox.agent_verdict("review", "--json", code=1).json()["commit"] is None


def test_past_commits_code_runs_only_when_asked(sandbox, tmp_path):
    gate(sandbox, f'[gate "tests"]\n    run = touch {tmp_path}/ran\n').commit(edited(5))
    assert "--run" in sandbox.agent_verdict("review", "start..HEAD").err
    assert not (tmp_path / "ran").exists()
    sandbox.agent_verdict("review", "start..HEAD", "--run")
    assert (tmp_path / "ran").exists()


def test_a_range_is_reviewed_by_the_policy_at_its_start(sandbox):
    gate(sandbox).commit({".gitverdict": OFFLINE.replace("all", "secrets"), "b.py": CONFLICTED})
    sandbox.agent_verdict("review", "start..HEAD", code=1)
    sandbox.agent_verdict("review", "start..HEAD", "--policy", "HEAD")


def test_an_offline_audit_covers_every_tracked_file(sandbox):
    assert "old.py" in gate(sandbox, files={"old.py": CONFLICTED}).agent_verdict("audit", code=1).out


def test_a_file_too_large_to_check_is_named(sandbox):
    sandbox.stage({"big.txt": "x" * (9 << 20)})
    assert sandbox.agent_verdict("review", "--json").json()["unchecked"] == ["big.txt: larger than 8 MiB"]
