import re
import subprocess
import sys
from functools import partial

import pytest

from tests.forge.act import Act
from tests.forge.gitea import Gitea
from tests.forge.project import Project
from tests.support.agents import _INSTALL_ENVIRONMENT, TOOLS, from_conda_forge


@pytest.fixture(scope="session")
def act(tmp_path_factory):
    act = Act(from_conda_forge("act", "act"), tmp_path_factory.mktemp("act"))
    yield act
    act.stop()


@pytest.fixture(scope="session")
def gitea(act):
    gitea = Gitea(from_conda_forge("gitea", "gitea=1.25"), act.port)
    yield gitea
    gitea.stop()


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, TOOLS.parent]
    subprocess.run(build, env=_INSTALL_ENVIRONMENT, check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def new_project(gitea, act, tmp_path):
    return partial(Project, gitea, act, tmp_path, re.sub(r"\W", "-", tmp_path.name))


@pytest.fixture
def project(new_project):
    return new_project()
