"""Remotes."""

from gitverdict.git.refs import head_name
from gitverdict.git.repo import Repo


def default_remote(repo: Repo) -> str | None:
    """The current branch's remote, else origin, else the only one."""
    remotes = repo.text("remote").splitlines()
    branch = head_name(repo)
    wanted = (repo.settings.get(f"branch.{branch}.remote"), "origin", remotes[0] if len(remotes) == 1 else None)
    return next((name for name in wanted if name in remotes), None)
