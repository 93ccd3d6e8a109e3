"""The user's own repository, for decisions and context that belong to no project."""

import os

from gitverdict.git.calls import outside_environment
from gitverdict.git.repo import Repo
from gitverdict.system.folders import data_folder
from gitverdict.system.locks import locked


def _folder() -> str:
    return os.path.realpath(os.path.join(data_folder(), "personal"))


def is_personal(repo: Repo) -> bool:
    return repo.root == _folder()


def existing_personal_repo() -> Repo | None:
    return Repo.open(_folder()) if os.path.isdir(os.path.join(_folder(), ".git")) else None


def personal_repo() -> Repo:
    """Made on first use."""
    if repo := existing_personal_repo():
        return repo
    with locked(_folder() + ".lock"):
        if not existing_personal_repo():
            # Made aside and moved in, so that nobody finds it half ready.
            draft = Repo(_folder() + ".new", outside_environment())
            os.makedirs(draft.root, mode=0o700, exist_ok=True)
            draft.git("init", "--quiet")
            if draft.attempt("var", "GIT_COMMITTER_IDENT").code:
                # Personal decisions need no git set-up.
                draft.git("config", "user.name", os.environ.get("USER") or "me")
                draft.git("config", "user.email", "me@localhost")
            os.rename(draft.root, _folder())
    return Repo.open(_folder())
