"""The installed package under other people's builds of Python: make test-pythons."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.agents import TOOLS, from_conda_forge, installed
from tests.support.gate import APP, OFFLINE, edited

pytestmark = pytest.mark.pythons

POLICY = f'{OFFLINE}[gate "tests"]\nrun = python app.py\n'


def interpreter(maker, version):
    if maker == "conda":
        return from_conda_forge(f"python-conda-{version}", f"python={version}") / "python"
    if maker == "uv":
        uv, name = from_conda_forge("uv", "uv") / "uv", f"python-uv-{version}"
        try:
            folder = installed(name, [uv, "python", "install", "--no-bin", "--install-dir", TOOLS / name, version])
        except subprocess.CalledProcessError:
            pytest.skip(f"uv could not download its Python {version}")
        return next(folder.glob("cpython-*/bin/python3"))
    usable = "import ensurepip, sys; assert sys.version_info >= (3, 11)"
    if not os.path.exists("/usr/bin/python3") or subprocess.run(["/usr/bin/python3", "-c", usable]).returncode:
        pytest.skip("the system has no Python 3.11 or later with venv")
    return "/usr/bin/python3"


@pytest.mark.parametrize("build", ["conda-3.11", "conda-3.15", "uv-3.11", "uv-3.15", "system-3"])
def test_the_gate_installs_and_works(build, sandbox, monkeypatch):
    python = interpreter(*build.split("-"))
    programs = TOOLS / f"venv-{build}/bin"
    shutil.rmtree(programs.parent, ignore_errors=True)
    # Wheels alone: a user may have no compiler.
    install = [programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary", ":all:"]
    installed(f"venv-{build}", [python, "-m", "venv", programs.parent], [*install, TOOLS.parent])
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(os.path.dirname(sys.executable), str(programs)))
    assert sandbox.run("sh", "-c", "command -v git-verdict").out.strip() == str(programs / "git-verdict")

    sandbox.commit({".gitverdict": POLICY, "app.py": APP})
    sandbox.git("verdict", "init")
    sandbox.stage({"app.py": f"{APP}assert value_1 == 2, 'one is not two'\n"})
    blocked = sandbox.run("git", "agent-verdict", "attest", "--intent", "Edit", "--commit", code=1)
    assert "one is not two" in blocked.text
    sandbox.stage(edited(1))
    assert "agent-verdict attest" in sandbox.run("git", "commit", "-m", "Edit", code=1).err
    sandbox.git("agent-verdict", "attest", "--intent", "Edit")
    sandbox.git("agent-verdict", "await")
    sandbox.git("agent-verdict", "commit")
    sandbox.git("agent-verdict", "verify", "HEAD~..HEAD")
    sandbox.git("verdict", "record", "Keep one app", "--reason", "It is small")
    assert "Keep one app" in sandbox.git("verdict", "list")
    sandbox.git("verdict", "doctor")
    if sandbox.run("python", "-c", "import onnxruntime", code=None).code:
        assert "need onnxruntime" in sandbox.run("git", "verdict", "engine", "test", code=2).err
