"""CI workflows that would take a decision's tag for a release."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.settings.project import POLICY_FILE, tag_prefix

_ACTIONS = tuple(f":(glob).{forge}/workflows/*.y*ml" for forge in ("github", "gitea", "forgejo"))
_GITLAB = (":(glob)**/*.gitlab-ci.yml", ":(glob).gitlab/**/*.y*ml")
_SUGGESTED = ("decisions/", "adr/")
_IDS = ("0123456789ab", "abcdef012345")
_GLOB = {"**/": "(?:.*/)?", "**": ".*", "?": "?", "+": "+"}
_TAG_TEST = re.compile(r"\$\{?CI_COMMIT_(TAG|REF_NAME)\}?(?:\s*([=!]~)\s*(/.*/i?)|(\s*!=\s*(?:null|\"\"|'')))?")

Reader = Callable[[dict[str, Any], str], bool]  # whether a workflow singles out the tag of this name


def triggered_workflows(repo: Repo) -> list[VerdictError]:
    """One for each tracked workflow that picks tags and would pick a new decision's. One for every push is left."""
    found: list[VerdictError] = []
    for pathspecs, reader, narrow in (
        (_ACTIONS, _actions_picks, "end its list of tags with '!{0}/**', or make its if: name your releases alone"),
        (_GITLAB, _gitlab_picks, "make its rule name your releases alone, such as $CI_COMMIT_TAG =~ /^v[0-9]/"),
    ):
        paths = {f":0:{path}": path for path in repo.fields("ls-files", "-z", "--", *pathspecs)}
        for request, file in repo.objects.look_up(paths).items():
            try:
                # Every scalar stays text, where `on` would be read as true.
                documents = list(yaml.load_all(file.content, yaml.BaseLoader))
                workflow = _mapping(documents[-1] if documents else None)
                found += _problems(repo, paths[request], workflow, reader, narrow)
            except (yaml.YAMLError, re.error, RecursionError):
                continue  # the forge is the judge of its own files
    return found


def _problems(repo: Repo, path: str, workflow: dict[str, Any], picks: Reader, narrow: str) -> Iterator[VerdictError]:
    prefix = tag_prefix(repo)
    safe = [each for each in (prefix, *_SUGGESTED) if not any(picks(workflow, each + sample) for sample in _IDS)]
    if prefix in safe:
        return
    step = f"no prefix escapes it, so edit {path}: {narrow.format(prefix[:-1])}"
    if safe:
        policy = shlex.quote(os.path.relpath(os.path.join(repo.root, POLICY_FILE)))
        step = (
            f"a maintainer runs: git config --file {policy} decisions.tagPrefix {safe[0]} && git add {policy} && "
            f"git commit --no-verify -m 'Tag decisions under {safe[0]}' {policy}"
        )
    yield VerdictError(f"{path} has a tag trigger that a decision's tag, {prefix}<id>, could match", step)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _selects(patterns: object, tag: str) -> bool:
    """The last pattern that matches decides."""
    selected = False
    for given in map(str, _items(patterns)):
        pattern = given.removeprefix("!")
        # These forges stop a star at a slash. Other tools do not, which counts where a prefix could help: v* but not *.
        star = ".*" if pattern == given and not pattern.startswith("*") else "[^/]*"
        parts = re.findall(r"\*\*/?|\[[^\]]+\]|\\.|.", pattern)
        expression = (star if part == "*" else _GLOB.get(part, part if part[1:] else re.escape(part)) for part in parts)
        if re.fullmatch("".join(expression), tag):
            selected = pattern == given
    return selected


def _actions_picks(workflow: dict[str, Any], tag: str) -> bool:
    events = workflow.get("on")
    push = _mapping(_mapping(events).get("push"))
    if "tags" in push:
        return _selects(push["tags"], tag)
    if "push" not in (events if isinstance(events, dict) else _items(events)) or _selects(push.get("tags-ignore"), tag):
        return False
    if "tags-ignore" not in push and ("branches" in push or "branches-ignore" in push):
        return False
    jobs = [_mapping(job) for job in _mapping(workflow.get("jobs")).values()]
    conditions = (str(_mapping(each).get("if")) for job in jobs for each in (job, *_items(job.get("steps"))))
    starts = re.findall(r"(?<![!\w])startsWith\(\s*\w+\.ref\s*,\s*'(refs/tags[^']*)'", "\n".join(conditions))
    return f"refs/tags/{tag}".startswith(tuple(starts))


def _finds(literal: str, tag: str) -> bool:
    """GitLab's /expression/, which may match anywhere in the name."""
    expression = re.fullmatch(r"/(.*)/(i?)", literal)
    return bool(expression and re.search(expression[1].replace(r"\z", "$"), tag, re.I if expression[2] else 0))


def _asks_for(condition: str, tag: str) -> bool:
    """Whether some alternative asks for a tag like this. Tests of other variables count as true."""
    for alternative in condition.split("||"):
        terms = [term.strip("() \n") for term in alternative.split("&&")]
        tests = [_TAG_TEST.fullmatch(term) for term in terms if _TAG_TEST.match(term)]
        holds = all(test and (not test[2] or _finds(test[3], tag) == (test[2] == "=~")) for test in tests)
        if holds and any(test and (test[2] == "=~" or (test[1] == "TAG" and not test[2])) for test in tests):
            return True
    return False


def _gitlab_picks(pipeline: dict[str, Any], tag: str) -> bool:
    def lists(policy: object) -> bool:
        refs = map(str, _items(_mapping(policy).get("refs", policy)))
        named = any(ref == "tags" or _finds(ref, tag) for ref in refs)
        conditions = [str(each) for each in _items(_mapping(policy).get("variables")) if _TAG_TEST.search(str(each))]
        return any(_asks_for(each, tag) for each in conditions) if conditions else named

    def first_rule(job: object) -> str | None:
        rules = map(_mapping, _items(_mapping(job).get("rules")))
        return next((rule.get("when", "") for rule in rules if _asks_for(str(rule.get("if")), tag)), None)

    jobs = [_mapping(job) for name, job in pipeline.items() if name != "workflow"]
    return first_rule(pipeline.get("workflow")) != "never" and any(
        first_rule(job) not in (None, "never") or (lists(job.get("only")) and not lists(job.get("except")))
        for job in jobs
    )
