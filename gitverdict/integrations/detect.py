"""`init --detect`: a gate with evidence for each test runner that the project's files show."""

import os
import re
import shlex
import shutil
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gitverdict.errors import VerdictError
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.managed import find_manager
from gitverdict.integrations.hooks.setup import Installed, append_gates, commit_step, gate_lines
from gitverdict.policy.gate import Gate
from gitverdict.policy.reading import parse_policy
from gitverdict.settings.project import POLICY_FILE
from gitverdict.text import decode


@dataclass(frozen=True)
class Runner:
    """runners.toml describes the fields."""

    name: str
    family: str
    files: list[str]
    tests: list[str]
    run: str
    sign: str = ""
    suffix: str = ""
    support: list[str] = field(default_factory=list)
    tests_in_source: bool = False
    start: str = ""
    start_with: dict[str, str] = field(default_factory=dict)
    script: str = ""
    link: list[str] = field(default_factory=list)
    report: str = ""
    needs: str = ""
    install: str = ""


def runners() -> list[Runner]:
    table = tomllib.loads(Path(__file__).with_name("runners.toml").read_text("utf-8"))
    return [Runner(name, **keys) for name, keys in table.items()]


def with_test_gates(repo: Repo, installed: Installed) -> Installed:
    """Add the gates to the work tree's policy, unless it has one with evidence."""
    policy_file = Path(repo.root, POLICY_FILE)
    if not policy_file.exists():
        raise VerdictError(f"{POLICY_FILE} is not in the work tree", f"git restore {typed_paths(repo, [POLICY_FILE])}")
    present = parse_policy(repo, policy_file.read_bytes()).gates
    if any(gate.evidence for gate in present):
        return installed
    changes, warnings, taken = [*installed.changes], [*installed.warnings], {gate.name.lower() for gate in present}
    for runner, tests in fitting_runners(repo):
        name = next(
            each for each in ("tests", f"tests-{runner.family}", f"evidence-{runner.family}") if each not in taken
        )
        taken.add(name)
        for gate in append_gates(repo, [gate_for(repo, name, runner, tests)]):
            changes.append("\n".join([f"wrote a gate for {runner.name} to {POLICY_FILE}:", *gate_lines(gate)]))
        if runner.needs and not (shutil.which(runner.needs) or _mentions(repo, runner.needs)):
            warnings.append(VerdictError(f"{runner.name} writes no report without {runner.needs}", runner.install))
    if len(changes) == len(installed.changes):
        known = ", ".join(runner.name for runner in runners())
        cause = f"no tracked file shows tests for a runner that is known here ({known})"
        warnings.append(VerdictError(cause, "add the gate yourself; its keys: git agent-verdict --repo-setup-guide"))
        return Installed(changes, installed.next_step, warnings)
    if repo.resolve("HEAD"):
        trial = f"git agent-verdict review --run --policy-file {shlex.quote(os.path.relpath(policy_file))} HEAD"
        changes.append(f"to try it on your last commit first: {trial}")
    return Installed(changes, commit_step(repo, find_manager(repo)), warnings)


def _tracked(repo: Repo, *pathspecs: str) -> list[str]:
    return repo.fields("ls-files", "-z", "--", *pathspecs)


def _mentions(repo: Repo, word: str) -> bool:
    return not repo.attempt(
        "grep", "--quiet", "--fixed-strings", "--ignore-case", "-e", word, "--", f":!{POLICY_FILE}"
    ).code


def _text(repo: Repo, runner: Runner) -> str | None:
    """Of the files that mark the runner; None if there is none."""
    files = [file for pattern in runner.files for file in Path(repo.root).glob(pattern) if file.is_file()]
    return "\n".join(decode(file.read_bytes()) for file in files) if files else None


def _script(text: str) -> str:
    """The last command of package.json's test script, which is the one that gets further arguments."""
    found = re.search(r'"test"\s*:\s*"((?:[^"\\]|\\.)*)"', text)
    return re.split(r"&&|\|\||;", found[1])[-1] if found else ""


def fitting_runners(repo: Repo) -> Iterator[tuple[Runner, list[str]]]:
    """Each with the pathspecs of its tests."""
    texts = ((runner, _text(repo, runner)) for runner in runners())
    marked = [(runner, text) for runner, text in texts if text is not None and re.search(runner.sign, text)]
    marked.sort(key=lambda each: not (each[0].script and each[0].script in _script(each[1])))
    families = set()
    for runner, _ in marked:
        tests: list[str] = []
        covered: set[str] = set()
        for pathspec in runner.tests:
            if new := {path for path in _tracked(repo, pathspec) if path.endswith(runner.suffix)} - covered:
                tests.append(pathspec)
                covered |= new
        if runner.family not in families and (tests or runner.tests_in_source):
            families.add(runner.family)
            yield runner, list(dict.fromkeys([*tests, *runner.support]))


def gate_for(repo: Repo, name: str, runner: Runner, tests: list[str]) -> Gate:
    def exists(path: str) -> bool:
        return Path(repo.root, path).exists()

    start = next((command for path, command in runner.start_with.items() if exists(path)), runner.start)
    if runner.script and re.search(rf"\b{runner.script}\b", _script(_text(repo, runner) or "")):
        start = "npm test --"
    keys = {
        "run": [runner.run.replace("{start}", start)],
        "report": [runner.report] if runner.report else [],
        "link": [folder for folder in runner.link if exists(folder) and not _tracked(repo, folder)][:1],
        "tests": tests,
        "evidence": ["all"],
    }
    return Gate(name, [(key, value) for key, values in keys.items() for value in values])
