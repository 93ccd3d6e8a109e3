"""The jobs that `init --ci` writes. Those for Gitea and GitHub run on a real Gitea in tests/forge."""

import json
import shutil

import pytest
import yaml

from tests.forge.scripted_api import ScriptedApi
from tests.support.decisions import record, statuses
from tests.support.gate import CONFLICTED, OFFLINE, edited, gate, land, signing_key, use_newer_tools
from tests.support.sandbox import Sandbox

BRANCHES = "[policy]\n    version = 2\n    unit = branch\n" + OFFLINE


@pytest.fixture
def forge_api(monkeypatch):
    yield from ScriptedApi().serving(monkeypatch)


def written(sandbox, name):
    return yaml.safe_load((sandbox.path / name).read_text())


def init(sandbox, forge, policy=OFFLINE):
    sandbox.write({".gitverdict": policy})
    return sandbox.verdict("init", "--ci", forge).out


def run_gitlab_job(sandbox, name, variables, code, file=".gitlab/gitverdict.yml"):
    """Its lines but the one that installs, on a server whose projects are the folders beside the sandbox."""
    jobs = written(sandbox, file)
    job = jobs.get(jobs[name].get("extends"), {}) | jobs[name]
    lines = [line for line in job["before_script"] + job["script"] if not line.startswith("pip install")]
    server = {"CI_SERVER_URL": sandbox.path.parent.as_uri(), "CI_DEFAULT_BRANCH": "main", "CI_JOB_TOKEN": "job"}
    env = job["variables"] | server | {"TMPDIR": str(sandbox.path.parent)} | variables
    return sandbox.run("bash", "-euo", "pipefail", "-c", "\n".join(lines), env=env, code=code)


def in_fork(sandbox):
    """The sandbox becomes a fork of group/app. Returns a function that gives a branch pipeline's variables."""
    sandbox.git("clone", "-q", "--mirror", ".", "../group/app.git")
    sandbox.git("remote", "add", "origin", "git@gitlab.example.com:group/app.git")
    sandbox.verdict("init", "--ci", "gitlab")
    return lambda: {
        "CI_PROJECT_PATH": "repo",
        "CI_REPOSITORY_URL": sandbox.path.as_uri(),
        "CI_COMMIT_SHA": sandbox.git("rev-parse", "HEAD"),
    }


def test_gitlab_s_job_judges_a_fork_by_upstream_s_policy_and_decisions(sandbox):
    record(gate(sandbox), "Leave vendor alone", "--forbid", "vendor")
    pipeline = in_fork(sandbox)
    land(sandbox, edited(5))
    assert "all accepted" in run_gitlab_job(sandbox, "gitverdict", pipeline(), 0).out
    land(sandbox, {"a,b.py": CONFLICTED, "vendor/c.py": "c = 1\n"})
    sandbox.commit({".gitverdict": OFFLINE + "    path = nothing/\n"})
    run_gitlab_job(sandbox, "gitverdict", pipeline(), 1)
    report = json.loads((sandbox.path / "gl-code-quality-report.json").read_text())
    assert {issue["location"]["path"] for issue in report} == {".gitverdict", "a,b.py", "vendor/c.py"}


def test_the_job_fetches_decisions_under_a_prefix_that_no_policy_names_any_more(sandbox, tmp_path):
    made = record(gate(sandbox))
    sandbox.git("update-ref", f"refs/tags/decisions/{made}", f"verdict/{made}")
    for ref in (f"refs/tags/verdict/{made}", "refs/notes/verdict"):
        sandbox.git("update-ref", "-d", ref)
    pipeline = in_fork(sandbox)
    land(sandbox, edited(5))
    run_gitlab_job(sandbox, "gitverdict", pipeline(), 0)
    assert statuses(Sandbox(next(tmp_path.glob("*/history.git")))) == {made: "decided"}


def test_gitlab_s_signer_takes_the_commands_result_signs_and_retries_the_verifying_job(sandbox, tmp_path, forge_api):
    signing_key(tmp_path, "ci")
    signer = f'[signer "ci"]\n    key = {" ".join((tmp_path / "ci.pub").read_text().split()[:2])}\n'
    pipeline = in_fork(gate(sandbox, BRANCHES + '[gate "tests"]\n    run = test -e b.py\n    signer = ci\n' + signer))
    tip = sandbox.commit({"b.py": "b = 1\n"})
    run_gitlab_job(sandbox, "gitverdict-commands", pipeline(), 0)
    run_gitlab_job(sandbox, "gitverdict", pipeline(), 1)

    sandbox.git("push", "-q", "--no-verify", "../group/app.git", "HEAD:refs/merge-requests/7/head")
    runs = f"projects/2/repository/commits/{tip}/statuses?name=gitverdict"
    request = {"state": "opened", "sha": tip, "source_project_id": 2, "target_branch": "main"}
    forge_api.answers |= {
        "projects/group%2Fapp/merge_requests/7": request,
        f"{runs}-commands": [{"id": 11, "status": "success"}, {"id": 3, "status": "failed"}],
        runs: [{"id": 12, "status": "failed"}],
    }
    event = {"object_kind": "merge_request", "object_attributes": {"iid": 7, "action": "open"}}
    (tmp_path / "event").write_text(json.dumps(event))
    variables = {"CI_API_V4_URL": forge_api.url, "TRIGGER_PAYLOAD": str(tmp_path / "event")}
    variables["GITVERDICT_SIGNING_KEY"] = (tmp_path / "ci").read_text()
    run_gitlab_job(sandbox, "attest", variables, 0, ".gitlab/gitverdict-signer.yml")
    assert [path for _, path, _ in forge_api.writes] == [
        "projects/group%2Fapp/merge_requests/7/notes",
        "projects/2/jobs/12/retry",
    ]
    run_gitlab_job(sandbox, "gitverdict", pipeline(), 0)


FOR_MERGE_REQUESTS = "  rules:\n    - if: $CI_PIPELINE_SOURCE == 'merge_request_event'\n"


@pytest.mark.parametrize(
    ("pipeline", "stage", "has_rules"),
    [
        ("check:\n  script: make\n", "test", False),
        ("stages: [.pre, build, check]\n", "build", False),
        ("include: [{local: /ci/stages.yml}]\n", "verify", False),
        ("include: [{project: group/shared, file: ci.yml}]\n", ".post", False),
        ("check:\n" + FOR_MERGE_REQUESTS, "test", True),
        ("check:\n  only: [merge_requests]\n", "test", True),
        ("check:\n" + FOR_MERGE_REQUESTS + "      when: never\n", "test", False),
        ("workflow:\n" + FOR_MERGE_REQUESTS, "test", False),
        ("not: [yaml\n", ".post", False),
    ],
)
def test_gitlab_s_job_joins_the_pipelines_and_stages_that_there_are(sandbox, pipeline, stage, has_rules):
    sandbox.write({".gitlab-ci.yml": pipeline, "ci/stages.yml": "stages: [verify]\n"})
    assert "under include:" in init(sandbox, "gitlab")
    assert (sandbox.path / ".gitlab-ci.yml").read_text() == pipeline
    job = written(sandbox, ".gitlab/gitverdict.yml")[".gitverdict"]
    assert (job["stage"], "rules" in job) == (stage, has_rules)


@pytest.mark.parametrize("forge", ["github", "gitlab", "gitea"])
def test_it_prints_the_steps_left_once_and_keeps_an_edited_job(sandbox, forge):
    steps = init(sandbox, forge, BRANCHES).partition("left for you:")[2]
    assert "ssh-keygen" in steps and "GITVERDICT_SIGNING_KEY" in steps
    assert init(sandbox, forge, BRANCHES) == "nothing to change\n"
    assert "differs from ours; delete it" in init(sandbox, forge, OFFLINE)


def test_it_says_that_gitea_s_folder_hides_github_s_workflows(sandbox):
    sandbox.write({".github/workflows/tests.yml": "on: push\n"})
    assert "from .github/workflows to .gitea/workflows" in init(sandbox, "gitea")


@pytest.mark.parametrize("forge", ["github", "gitea"])
def test_one_step_has_the_secrets_and_no_script_holds_an_expression(sandbox, forge):
    init(sandbox, forge, BRANCHES)
    workflow = written(sandbox, f".{forge}/workflows/gitverdict.yml")
    jobs = workflow.pop("jobs")
    steps = [(name, step) for name, job in jobs.items() for step in job.pop("steps")]
    assert [name for name, step in steps if "secrets." in str(step)] == ["attest"]
    assert "secrets." not in str([workflow, jobs])
    assert [name for name, job in jobs.items() if "permissions" in job] == ["attest"]
    assert workflow["permissions"] == {"contents": "read"}
    assert not any("${{" in step["run"] for _, step in steps)


def test_github_s_verifying_step_annotates_and_keeps_a_subject_from_being_an_order(sandbox, tmp_path):
    gate(sandbox).verdict("init", "--ci", "github")
    sandbox.git("switch", "-qc", "topic")
    tip = land(sandbox, {"a,b.py": CONFLICTED}, "100% ##[error]fine")
    steps = written(sandbox, ".github/workflows/gitverdict.yml")["jobs"]["verify"]["steps"]
    env = {"REMOTE": sandbox.path.as_uri(), "BASE": "refs/heads/main", "TIP": tip, "RUNNER_TEMP": str(tmp_path)}
    script = "\n".join(step["run"] for step in steps[1:])
    lines = sandbox.run("bash", "-eo", "pipefail", "-c", script, env=env, code=1).text.splitlines()
    orders = [line for line in lines if line.lstrip().startswith("::") or "##[" in line]
    assert len(orders) == 2 and "(100%25 ##[error]fine) is blocked" in orders[0]
    assert orders[1].startswith("::error title=conflict-marker,file=a%2Cb.py,line=1::")


@pytest.mark.parametrize("policy", [OFFLINE, BRANCHES], ids=["commit", "branch"])
@pytest.mark.parametrize("forge", ["github", "gitea"])
def test_the_workflow_passes_actionlint(sandbox, monkeypatch, forge, policy):
    use_newer_tools(monkeypatch)
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint, on PATH or in GITVERDICT_TEST_TOOLS")
    init(sandbox, forge, policy)
    assert sandbox.run("actionlint", f".{forge}/workflows/gitverdict.yml").text == ""
