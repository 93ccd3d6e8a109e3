"""Every test runs sealed from the machine's settings, with the installed commands on PATH."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.sandbox import Sandbox

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for the tests that import onnxruntime themselves

# Models download once for all tests, so the way to the hub and its cache stay as they are.
KEPT = ("PATH", "TMPDIR", "HF_", "SSL_CERT_", "REQUESTS_CA_", "PIP_", "NODE_EXTRA_CA_", "PYTEST_", "GITVERDICT_TEST_")
MODEL_CACHE = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")
GIT_CONFIG = """\
[user]
    name = Ada Tester
    email = ada@example.com
[init]
    defaultBranch = main
[protocol "file"]
    allow = always
[maintenance]
    auto = false
"""


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A throw-away home, which is also the working directory."""
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text(GIT_CONFIG)
    for name in list(os.environ):
        if not name.startswith(KEPT):
            monkeypatch.delenv(name)
    sealed = {
        "HOME": str(folder),
        "HF_HOME": MODEL_CACHE,
        "LANG": "C.UTF-8",
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(tmp_path_factory.getbasetemp()),
        "GIT_EDITOR": "false",
        "GIT_TERMINAL_PROMPT": "0",
    }
    for name, value in sealed.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def sandbox(tmp_path):
    """A repository with no commits."""
    return Sandbox.create(tmp_path / "repo")
