"""A CI job that verifies proposed commits, and failures in the form that each forge shows."""

import json
import re
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path
from urllib.parse import urlsplit

from gitverdict.change.hashing import hash_fields
from gitverdict.checks.findings import Finding
from gitverdict.git.repo import Repo
from gitverdict.proof.verify import Judged
from gitverdict.settings.project import POLICY_FILE

GITLAB_REPORT = "gl-code-quality-report.json"
_JOB_FILES = {"github": ".github/workflows/gitverdict.yml", "gitlab": ".gitlab/gitverdict.yml"}
_GITLAB_PIPELINE = ".gitlab-ci.yml"


def _public_source() -> str:
    """Where this installation came from, if a runner could install from there too."""
    origin = json.loads(metadata.distribution("gitverdict").read_text("direct_url.json") or "{}")
    url: str = origin.get("url", "")
    # With no @ and no ?, it holds neither a login nor a query.
    if urlsplit(url).scheme != "https" or not re.fullmatch(r"[\w./:+~-]+", url):
        return ""
    return f"git+{url}@{origin['vcs_info']['commit_id']}" if "vcs_info" in origin else url


def install_ci(repo: Repo, forge: str) -> list[str]:
    name = _JOB_FILES[forge]
    path = Path(repo.root, name)
    source = _public_source()
    job = resources.files(__package__).joinpath("ci_jobs", f"{forge}.yml").read_text().replace("@SOURCE@", source)
    if path.exists():
        return [] if path.read_text() == job else [f"left {name}, which differs from ours; delete it to get ours"]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(job)
    done = [f"wrote {name}; commit it like any other change"]
    if not source:
        done.append("on the forge, set the variable GITVERDICT_SOURCE to the address that pip installs gitverdict from")
    pipeline = Path(repo.root, _GITLAB_PIPELINE)
    if forge == "gitlab" and not pipeline.exists():
        pipeline.write_text(f"include:\n  - local: {name}\n")
        done.append(f"wrote {_GITLAB_PIPELINE}")
    elif forge == "gitlab" and name.encode() not in pipeline.read_bytes():
        done.append(f"the job runs once {_GITLAB_PIPELINE} has this under include:  - local: {name}")
    return done


def _as_findings(failed: list[Judged]) -> Iterator[Finding]:
    for judged in failed:
        commit = judged.commit
        problem = f"{commit.id[:12]} ({commit.subject}) is {judged.status}: {judged.detail}"
        yield Finding("major", "", 0, "", problem, f"commit-{judged.status}")
        yield from (finding for finding in judged.findings if finding.severity == "major")


def github_annotations(failed: list[Judged]) -> Iterator[str]:
    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(character):02X}" if character in special else character for character in text)

    for finding in _as_findings(failed):
        properties = {"title": finding.rule, "file": finding.path, "line": str(finding.line or "")}
        place = ",".join(key + "=" + escaped(value, "%\r\n:,") for key, value in properties.items() if value)
        yield f"::error {place}::" + escaped(f"{finding.problem} {finding.fix}".strip(), "%\r\n")


def write_gitlab_report(failed: list[Judged]) -> None:
    issues = [
        {
            "description": finding.problem,
            "check_name": finding.rule,
            "fingerprint": hash_fields(finding.path, finding.problem, str(finding.line)),
            "severity": "blocker",
            "location": {"path": finding.path or POLICY_FILE, "lines": {"begin": finding.line or 1}},
        }
        for finding in _as_findings(failed)
    ]
    # The proposed commits are checked out here, and could have put a link in this place.
    Path(GITLAB_REPORT).unlink(missing_ok=True)
    Path(GITLAB_REPORT).write_text(json.dumps(issues))
