import json
import shutil

import pytest
import yaml

from tests.support.decisions import record, statuses
from tests.support.gate import CONFLICTED, edited, gate, land, use_newer_tools
from tests.support.sandbox import Sandbox


def runner_checkout(sandbox, folder, commit):
    """One commit deep and with no tags, as a runner makes it."""
    runner = Sandbox.create(folder)
    runner.git("remote", "add", "origin", sandbox.path.as_uri())
    runner.git("fetch", "-q", "--no-tags", "--depth=1", "origin", commit)
    runner.git("checkout", "-q", "--detach", commit)
    return runner


def run_job(sandbox, forge, folder, code):
    tip = sandbox.git("rev-parse", "topic")
    if forge == "github":
        steps = yaml.safe_load((sandbox.path / ".github/workflows/gitverdict.yml").read_text())["jobs"]["verify"][
            "steps"
        ]
        lines = [step["run"] for step in steps[2:]]
        variables = {"BASE": "main", "TIP": tip, "MAINTAINERS": ""}
    else:
        lines = yaml.safe_load((sandbox.path / ".gitlab/gitverdict.yml").read_text())["gitverdict"]["script"]
        variables = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_COMMIT_SHA": tip}
    return runner_checkout(sandbox, folder, tip).run("bash", "-ec", "\n".join(lines), env=variables, code=code)


@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_the_job_verifies_a_proposal_from_a_shallow_clone(sandbox, tmp_path, forge):
    gate(sandbox).verdict("init", "--ci", forge)
    assert sandbox.verdict("init", "--ci", forge).out == "nothing to change\n"
    sandbox.verdict("record", "Leave vendor alone", "--forbid", "vendor")
    sandbox.git("switch", "-qc", "topic")
    land(sandbox, edited(5))
    land(sandbox, {"b.py": "b = 1\n"})
    assert "2 commits checked: all accepted" in run_job(sandbox, forge, tmp_path / "first", 0).out
    land(sandbox, {"a,b.py": CONFLICTED, "vendor/c.py": "c = 1\n"}, "100% fine")
    output = run_job(sandbox, forge, tmp_path / "second", 1).out
    if forge == "github":
        assert "::error title=conflict-marker,file=a%2Cb.py,line=1::" in output
        assert "::error title=decision-forbidden-path,file=vendor/c.py::" in output
        assert "(100%25 fine) is blocked" in output
    else:
        report = json.loads((tmp_path / "second/gl-code-quality-report.json").read_text())
        assert {issue["location"]["path"] for issue in report} == {".gitverdict", "a,b.py", "vendor/c.py"}


@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_the_job_fetches_decisions_under_a_prefix_that_no_policy_names_any_more(sandbox, tmp_path, forge):
    gate(sandbox).verdict("init", "--ci", forge)
    made = record(sandbox)
    sandbox.git("update-ref", f"refs/tags/decisions/{made}", f"verdict/{made}")
    for ref in (f"refs/tags/verdict/{made}", "refs/notes/verdict"):
        sandbox.git("update-ref", "-d", ref)
    sandbox.git("switch", "-qc", "topic")
    land(sandbox, edited(5))
    run_job(sandbox, forge, tmp_path / "runner", 0)
    assert statuses(Sandbox(tmp_path / "runner")) == {made: "decided"}


def test_the_workflow_passes_actionlint(sandbox, monkeypatch):
    use_newer_tools(monkeypatch)
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint, on PATH or in GITVERDICT_TEST_TOOLS")
    sandbox.verdict("init", "--ci", "github")
    sandbox.run("actionlint")


def test_an_existing_pipeline_is_not_overwritten(sandbox):
    sandbox.write({".gitlab-ci.yml": "test:\n  script: make\n"})
    assert "under include:" in sandbox.verdict("init", "--ci", "gitlab").out
    assert (sandbox.path / ".gitlab-ci.yml").read_text() == "test:\n  script: make\n"
