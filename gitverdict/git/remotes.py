"""Remotes."""

from gitverdict.git.refs import head_name
from gitverdict.git.repo import Repo


def default_remote(repo: Repo) -> str | None:
    """The current branch's remote, else origin, else the only one."""
    remotes = repo.text("remote").splitlines()
    branch = head_name(repo)
    wanted = (repo.settings.get(f"branch.{branch}.remote"), "origin", remotes[0] if len(remotes) == 1 else None)
    return next((name for name in wanted if name in remotes), None)


def default_branch(repo: Repo) -> str | None:
    """The name of the default remote's as last fetched, else of this repository's."""
    remote = default_remote(repo)
    named = head_name(repo, f"refs/remotes/{remote}/HEAD" if repo.has_work_tree else "HEAD")
    usual = ["main", "master", "trunk", *repo.settings.get_all("init.defaultBranch")]
    candidates = [named, *(f"{remote}/{name}" for name in usual if remote), *usual]
    return next((name for name in candidates if name and repo.resolve(name)), None)
