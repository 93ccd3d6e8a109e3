"""How a job fits into the pipeline that a GitLab project already has."""

import re
from pathlib import Path
from typing import Any

import yaml

from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo

PIPELINE_FILE = ".gitlab-ci.yml"
JOB_FILE = ".gitlab/gitverdict.yml"
_FOR_MERGE_REQUESTS = re.compile(r"""==\s*["']merge_request_event|\$CI_MERGE_REQUEST_II?D\s*(?:$|&&|\|\||\))""")


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _read(repo: Repo, name: str) -> dict[str, Any] | None:
    try:
        documents = list(yaml.load_all(Path(repo.root, name.lstrip("/")).read_bytes(), yaml.BaseLoader))
    except (OSError, yaml.YAMLError):
        return None
    return documents[-1] if documents and isinstance(documents[-1], dict) else {}


def _starts_for_merge_requests(job: object) -> bool:
    if not isinstance(job, dict):
        return False
    only = job.get("only")
    rules = (rule for rule in _items(job.get("rules")) if isinstance(rule, dict) and rule.get("when") != "never")
    listed = "merge_requests" in _items(only.get("refs") if isinstance(only, dict) else only)
    return listed or any(_FOR_MERGE_REQUESTS.search(str(rule.get("if"))) for rule in rules)


class Pipeline:
    """.gitlab-ci.yml with its local includes, ours left out."""

    def __init__(self, repo: Repo) -> None:
        self._keys: dict[str, Any] = {}
        self._is_whole = True
        names = [PIPELINE_FILE] if Path(repo.root, PIPELINE_FILE).exists() else []
        for name in names:
            keys = _read(repo, name)
            self._is_whole &= keys is not None
            self._keys = (keys or {}) | self._keys
            for include in _items((keys or {}).get("include")):
                local = str(include.get("local", "") if isinstance(include, dict) else include).lstrip("/")
                if local not in (JOB_FILE, *names):
                    names.append(local)

    @property
    def stage(self) -> str:
        stages = [stage for stage in _items(self._keys.get("stages")) if isinstance(stage, str) and stage[:1] != "."]
        if stages:
            return "test" if "test" in stages else stages[0]
        # Every pipeline has .post, but it does not start for that stage alone.
        return "test" if self._is_whole and "stages" not in self._keys else ".post"

    @property
    def needs_rules(self) -> bool:
        """Without workflow rules, a job with no rules of its own stays out of merge request pipelines."""
        workflow = self._keys.get("workflow")
        if isinstance(workflow, dict) and "rules" in workflow:
            return False
        return any(map(_starts_for_merge_requests, self._keys.values()))


def upstream_path(repo: Repo) -> str:
    """The project's path on the forge, such as group/name, or nothing."""
    remote = "upstream" if repo.settings.get("remote.upstream.url") else default_remote(repo)
    url = repo.settings.get(f"remote.{remote}.url") or ""
    path = re.fullmatch(r"(?:(?:https?|ssh)://[^/]+/|[^/:]+:)([\w.-]+(?:/[\w.-]+)+)/?", url)
    return path[1].removesuffix(".git") if path else ""
