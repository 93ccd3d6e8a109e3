"""What `init --ci` writes, and how `verify --annotate` reports."""

import json
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from gitverdict.checks.findings import Finding
from gitverdict.git.repo import Repo
from gitverdict.integrations.forges.annotations import github_annotation, gitlab_report
from gitverdict.integrations.forges.gitlab_pipeline import JOB_FILE, PIPELINE_FILE, Pipeline, upstream_path
from gitverdict.integrations.forges.job_files import job_text
from gitverdict.integrations.forges.set_up import SIGNER_FILE, steps_left
from gitverdict.policy.policy import Policy
from gitverdict.policy.reading import parse_policy
from gitverdict.proof.statuses import Judged
from gitverdict.settings.project import POLICY_FILE
from gitverdict.system.files import replace_file

GITLAB_REPORT = "gl-code-quality-report.json"


def _public_source() -> str:
    """Where this installation came from, if a runner could install from there too."""
    origin = json.loads(metadata.distribution("gitverdict").read_text("direct_url.json") or "{}")
    url: str = origin.get("url", "")
    # With no @ and no ?, it holds neither a login nor a query.
    if urlsplit(url).scheme != "https" or not re.fullmatch(r"[\w./:+~-]+", url):
        return ""
    return f"git+{url}@{origin['vcs_info']['commit_id']}" if "vcs_info" in origin else url


def _job_files(repo: Repo, forge: str, by_branch: bool, source: str) -> dict[str, str]:
    words = [forge, "branch" if by_branch else "commit"]
    values = {"FORGE": forge, "SOURCE": source, "LOGIN": "x-access-token", "TIP_REMOTE": "origin"}
    if forge != "gitlab":
        return {f".{forge}/workflows/gitverdict.yml": job_text("actions.yml", words, values)}
    pipeline = Pipeline(repo)
    words.append("rules" if pipeline.needs_rules else "no-rules")
    values["UPSTREAM"] = upstream_path(repo)
    # A branch that is only in a fork so far is fetched from there.
    in_project = {"STAGE": json.dumps(pipeline.stage), "LOGIN": "gitlab-ci-token", "TIP_REMOTE": '"$CI_REPOSITORY_URL"'}
    signer = {SIGNER_FILE: job_text("gitlab-signer.yml", words, values)} if by_branch else {}
    return {JOB_FILE: job_text("gitlab.yml", words, values | in_project), **signer}


def _join_gitlab_pipeline(repo: Repo) -> Iterator[str]:
    pipeline = Path(repo.root, PIPELINE_FILE)
    if not pipeline.exists():
        replace_file(pipeline, f"include:\n  - local: {JOB_FILE}\n".encode())
        yield f"wrote {PIPELINE_FILE}"
    elif JOB_FILE.encode() not in pipeline.read_bytes():
        yield f"the job runs once {PIPELINE_FILE} has this under include:  - local: {JOB_FILE}"


def install_ci(repo: Repo, forge: str) -> list[str]:
    """The jobs for the policy in the work tree. Returns what was done, then what a person has to do."""
    policy_file = Path(repo.root, POLICY_FILE)
    policy = parse_policy(repo, policy_file.read_bytes()) if policy_file.exists() else Policy([])
    source = _public_source()
    hides_workflows = forge == "gitea" and not Path(repo.root, ".gitea/workflows").exists()
    left, done = [], []
    for name, text in _job_files(repo, forge, policy.by_branch, source).items():
        path = Path(repo.root, name)
        if not path.exists():
            replace_file(path, text.encode())
            done.append(f"wrote {name}; commit it like any other change")
        elif path.read_bytes() != text.encode():
            left.append(f"left {name}, which differs from ours; delete it to get ours")
    if not done:
        return left
    steps = list(steps_left(forge, signs=policy.by_branch, has_signer=bool(policy.signers), has_source=bool(source)))
    if hides_workflows and any(Path(repo.root, ".github/workflows").glob("*.y*ml")):
        steps.insert(0, "copy what Gitea should run from .github/workflows to .gitea/workflows: it reads only one")
    if forge == "gitlab":
        done += _join_gitlab_pipeline(repo)
        if not upstream_path(repo):
            steps.insert(0, "in what was written, set GITVERDICT_UPSTREAM to the project's path, such as group/name")
    return [*left, *done, "left for you:", *(f"  {number}. {step}" for number, step in enumerate(steps, 1))]


def _as_findings(failed: list[Judged]) -> Iterator[Finding]:
    for judged in failed:
        commit = judged.commit
        problem = f"{commit.id[:12]} ({commit.subject}) is {judged.status}: {judged.detail}"
        yield Finding("major", "", 0, "", problem, f"commit-{judged.status}")
        yield from (finding for finding in judged.findings if finding.severity == "major")


def github_annotations(failed: list[Judged]) -> Iterator[str]:
    return map(github_annotation, _as_findings(failed))


def write_gitlab_report(failed: list[Judged]) -> None:
    # The proposed commits may be checked out here, and could have put a link in this place.
    replace_file(GITLAB_REPORT, gitlab_report(_as_findings(failed)))
