"""`git verdict init --server`."""

import os

from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.folders import install_here
from gitverdict.integrations.hooks.setup import Installed
from gitverdict.settings.table import MAINTAINERS


def install_server(repo: Repo, maintainers: str | None = None) -> Installed:
    if repo.has_work_tree:
        raise VerdictError("--server is for a bare repository", "git verdict init --server --repo PATH/TO/PROJECT.git")
    if maintainers and not os.path.isfile(maintainers):
        raise VerdictError(f"no maintainers file at {maintainers}", "name a file of SSH allowed signers")
    changes = install_here(repo, "pre-receive")
    if maintainers and MAINTAINERS.read(repo.settings) != os.path.abspath(maintainers):
        repo.git("config", "--local", MAINTAINERS.key, os.path.abspath(maintainers))
        changes.append(f"set {MAINTAINERS.key} to {os.path.abspath(maintainers)}")
    if maintainers or MAINTAINERS.read(repo.settings):
        return Installed(changes, "git verdict doctor")
    return Installed(
        changes, f"name the keys that may let in a policy change or a waiver: git config {MAINTAINERS.key} FILE"
    )
