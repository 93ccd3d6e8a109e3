"""The first release writes a repository and installs its hooks, and today's package then takes its place.

Only commands are driven, so that this holds however the package is arranged.
"""

import os
import shutil
import site
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

from tests.stored.comparing import cut_to
from tests.support.decisions import PLAN, VERDICT
from tests.support.fake_model import FakeModel
from tests.support.sandbox import Sandbox

PROJECT = Path(__file__).parents[2]
RELEASE = "151554fafc46ad339ba8b24584382a535b6e1fa8"
# The files are plain text, so the release needs no grammar that today's environment may have dropped.
POLICY = """\
[gate "integrity"]
    check = all
[gate "runs"]
    run = test -s app/prices.txt
    path = app/
[gate "style"]
    rule = names explain themselves
    path = app/
"""


class Installation:
    """An environment of its own, which borrows this one's libraries."""

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.programs = folder / "bin"
        (libraries,) = folder.glob("lib/*/site-packages")
        borrowed = [*site.getsitepackages(), *(path for path in sys.path if path.endswith("-packages"))]
        (libraries / "borrowed.pth").write_text("\n".join(borrowed))
        self.package = libraries / "gitverdict"

    def put_package(self, source):
        """Lay it out as the wheel does, in the place of the one that is there."""
        shutil.rmtree(self.package, ignore_errors=True)
        shutil.copytree(source / "gitverdict", self.package)
        for name in ("hooks", "rubrics"):
            shutil.copytree(source / name, self.package / "shipped" / name)

    def put_entry_points(self, source):
        for name, target in tomllib.loads((source / "pyproject.toml").read_text())["project"]["scripts"].items():
            module, function = target.split(":")
            script = f"#!{self.programs}/python\nfrom {module} import {function}\nraise SystemExit({function}())\n"
            (self.programs / name).write_text(script)
            (self.programs / name).chmod(0o755)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The release, first on PATH."""
    git = ["git", "-C", PROJECT, "-c", "safe.directory=*"]
    if subprocess.run([*git, "cat-file", "-e", RELEASE], capture_output=True).returncode:
        pytest.skip(f"this copy of the project lacks commit {RELEASE[:7]}, as a source archive or a shallow clone does")
    source, archive = tmp_path / "release", tmp_path / "release.tar"
    source.mkdir()
    subprocess.run(
        [*git, "archive", "-o", archive, RELEASE, "gitverdict", "hooks", "rubrics", "pyproject.toml"], check=True
    )
    subprocess.run(["tar", "-xf", archive, "-C", source], check=True)
    installation = Installation(tmp_path / "environment")
    installation.put_package(source)
    installation.put_entry_points(source)
    monkeypatch.setenv("PATH", str(installation.programs), prepend=os.pathsep)
    # With no model, both versions rank a search by its words.
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no-models"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return installation


def attest(repo, files, *options, code=0):
    repo.stage(files)
    repo.git("agent-verdict", "attest", *options, code=code)


def write_decisions(repo, model):
    """Returns their ids, the one with open tasks first."""

    def made(*args):
        return repo.run("git", "verdict", *args, "--json").json()["id"]

    repo.git("verdict", "context", "add-goal", "Fast pages")
    repo.git("verdict", "context", "set-constraint", "time", "one week")
    model.answer("verdict", VERDICT)
    model.answer("plan", PLAN)
    old = made("record", "Read the prices from the service")
    cache = made("decide", "Cache the prices", "--supersedes", old, "--forbid", "redis/")
    closed = made("record", "Write the manual", "--task", "Outline it")
    repo.git("verdict", "close", closed, "--outcome", "completed", "--learning", "Start with the examples")
    return [cache, old, closed]


def write_history(repo, model, decision):
    model.object_to("x = 2", path="app/prices.txt")
    serving = ("--intent", "Raise the price", "--decision", decision, "--task", "1.1", "--commit")
    attest(repo, {"app/prices.txt": "x = 2\n", "app/table.txt": "prices\n"}, *serving, code=1)
    attest(repo, {"app/prices.txt": "price = 2\n"}, "--commit")

    repo.git("switch", "-qc", "topic")
    attest(repo, {"app/prices.txt": "x = 2\n"}, "--intent", "Shorten the name", "--commit", code=1)
    repo.git("agent-verdict", "reset", "The finding is about a name that we keep")
    repo.git("agent-verdict", "waive", "style", "--reason", "The name comes from the vendor")
    repo.git("agent-verdict", "attest", "--intent", "Use the vendor's name", "--commit")

    repo.git("switch", "-q", "main")
    attest(repo, {"notes.txt": "Draft\n"}, "--intent", "Add notes", "--commit")
    attest(repo, {"app/prices.txt": "price = 3\n"}, "--amend", "--commit")
    repo.git("merge", "topic", code=1)
    attest(repo, {"app/prices.txt": "price = 4\n"}, "--intent", "Merge the topic", "--commit")
    repo.commit({".gitverdict": POLICY + "    advisory = true\n"}, "Make style advisory")


def read_commands(decisions):
    """Each with its exit code: without leave for the waiver and the policy change, `verify` refuses."""
    allowing = ("--allow-policy-changes", "--allow-waivers")
    reviews = [("verify", "start..main", *allowing), ("log", "start..main"), ("status",), ("await",)]
    reviews += [("show", commit) for commit in ("main~1", "main~2", "main~3", "topic")]
    others = [("why", "app/table.txt:1"), ("why", "notes.txt"), ("list",), ("todo",), ("search", "prices")]
    others += [("context", "show"), *(("show", each) for each in decisions)]
    passing = [("agent-verdict", *args) for args in reviews] + [("verdict", *args) for args in others]
    return dict.fromkeys(passing, 0) | {("agent-verdict", "verify", "start..main"): 1}


def test_an_upgrade_keeps_the_records_the_hooks_and_a_pending_review(installed, sandbox, tmp_path):
    model = FakeModel(tmp_path / "model").serve(sandbox)
    sandbox.commit({".gitverdict": POLICY, "app/prices.txt": "price = 1\n"}, "Start")
    sandbox.git("tag", "start")
    sandbox.git("verdict", "init")
    decisions = write_decisions(sandbox, model)
    write_history(sandbox, model, decisions[0])
    server = Sandbox.create(tmp_path / "server.git", "--bare")
    sandbox.git("remote", "add", "origin", server.path)
    sandbox.git("push", "-qu", "origin", "main")
    server.git("verdict", "init", "--server")
    sandbox.git("verdict", "init", "--pre-push")
    sandbox.git("verdict", "sync")
    sandbox.git("verdict", "done", decisions[0], "1.2")
    attest(sandbox, {"app/prices.txt": "price = 5\n"}, "--intent", "Raise it again", "--wait")
    hooks = [
        sandbox.path / ".git/hooks/commit-msg",
        sandbox.path / ".git/hooks/pre-push",
        server.path / "hooks/pre-receive",
    ]
    assert all(str(installed.package.parent) in hook.read_text() for hook in hooks)

    commands = read_commands(decisions)
    then = {args: sandbox.run("git", *args, "--json", code=code).json() for args, code in commands.items()}
    statuses = {commit["status"] for commit in then["agent-verdict", "verify", "start..main"]["commits"]}
    assert statuses == {"exempt", "verified", "waived", "policy"}

    installed.put_package(PROJECT)
    today = {"verdict": sandbox.verdict, "agent-verdict": sandbox.agent_verdict}
    for args, code in commands.items():
        assert cut_to(then[args], today[args[0]](*args[1:], "--json", code=code).json()) == then[args], args

    asked = len(model.requests())
    sandbox.git("agent-verdict", "commit")
    assert len(model.requests()) == asked and sandbox.git("log", "-1", "--format=%s") == "Raise it again"
    sandbox.git("push", "origin", "main")

    sandbox.stage({"app/prices.txt": "price = 6\n"})
    assert "agent-verdict attest" in sandbox.run("git", "commit", "-m", "Skip the review", code=1).err
    sandbox.git("commit", "--no-verify", "-m", "Skip the review")
    before_the_push = sandbox.run("git", "push", "origin", "main", code=1).text
    on_the_server = sandbox.run("git", "push", "--no-verify", "origin", "main", code=1).text
    assert "missing" in before_the_push and "remote:" not in before_the_push
    assert "missing" in on_the_server and "pre-receive hook declined" in on_the_server

    sandbox.git("agent-verdict", "attest", "--amend", "--commit")
    sandbox.git("push", "origin", "main")
    assert server.git("rev-parse", "main") == sandbox.git("rev-parse", "main")
    sandbox.git("verdict", "sync")
    assert server.git("rev-parse", "refs/notes/agent-verdict") == sandbox.git("rev-parse", "refs/notes/agent-verdict")


@pytest.mark.parametrize(
    "first",
    [
        "import gitverdict",
        "import gitverdict.shield.scan, gitverdict.triage.subagent",
        "from gitverdict.shield import shield; from gitverdict.triage import triage",
        "from gitverdict import shield, triage; import gitverdict.shield.allow, gitverdict.triage.run",
    ],
)
def test_shield_and_triage_are_functions_though_folders_have_their_names(first):
    check = "import gitverdict, inspect; assert all(map(inspect.isfunction, [gitverdict.shield, gitverdict.triage]))"
    subprocess.run([sys.executable, "-c", f"{first}; {check}"], check=True)
