"""`init --detect`. `make test-runners` also runs what it proposes."""

import json

import pytest

from gitverdict.git.repo import Repo
from gitverdict.integrations.detect import fitting_runners, gate_for, runners
from tests.support.evidence import review, rules
from tests.support.runners import PROJECTS
from tools.reference import ROOT


def proposed(sandbox, files):
    sandbox.stage(files)
    repo = Repo.open(str(sandbox.path))
    return {runner.name: gate_for(repo, "tests", runner, tests) for runner, tests in fitting_runners(repo)}


@pytest.mark.parametrize("name", PROJECTS)
def test_each_project_gets_its_own_runner(sandbox, name):
    (found,) = proposed(sandbox, PROJECTS[name].with_(2, ""))
    assert name in found.lower()


def test_the_test_script_decides_among_runners_and_lends_its_flags(sandbox):
    package = {"scripts": {"test": "eslint . && mocha -r env"}, "devDependencies": {"jest": "*", "mocha": "*"}}
    saved = "\ufeff" + json.dumps(package, indent=2).replace("\n", "\r\n")
    gates = proposed(sandbox, {"package.json": saved, "test/a.js": "", "go.mod": "", "a_test.go": "", "setup.py": ""})
    assert set(gates) == {"Mocha", "gotestsum"}
    assert gates["Mocha"].values("run")[0].startswith("npm test -- ")


def test_a_proposed_gate_is_written_once_and_works(sandbox):
    project = PROJECTS["pytest"]
    sandbox.commit(project.with_(2, project.expecting(12)))
    assert "wrote a gate for pytest" in sandbox.verdict("init", "--detect").out
    policy = (sandbox.path / ".gitverdict").read_text()
    sandbox.verdict("init", "--detect")
    assert (sandbox.path / ".gitverdict").read_text() == policy
    assert rules(review(sandbox, project.with_(3, ""), "--run", "--policy-file", ".gitverdict")) == [
        "major test-evaded"
    ]


def test_a_missing_reporter_and_an_unknown_runner_are_named(sandbox):
    assert "no tracked file shows tests" in sandbox.verdict("init", "--detect").err
    sandbox.stage({"package.json": '{"devDependencies": {"jest": "*"}}', "a.test.js": ""})
    assert "npm install --save-dev jest-junit" in sandbox.verdict("init", "--detect").err


def test_the_manual_has_each_runners_lines():
    page = (ROOT / "docs/reference/evidence.md").read_text()
    for runner in runners():
        assert f"# {runner.name}" in page and f"run = {runner.run.replace('{start}', runner.start)}\n" in page
        assert not runner.report or f"report = {runner.report}\n" in page
