"""Remotes."""

import os

from gitverdict.git.repo import Repo


def default_remote(repo: Repo) -> str | None:
    """The current branch's remote, else origin, else the only one."""
    remotes = repo.text("remote").splitlines()
    branch = os.fsdecode(repo.attempt("symbolic-ref", "--quiet", "--short", "HEAD").out).strip()
    wanted = (repo.settings.get(f"branch.{branch}.remote"), "origin", remotes[0] if len(remotes) == 1 else None)
    return next((name for name in wanted if name in remotes), None)
