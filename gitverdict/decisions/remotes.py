"""The refspecs that make a plain fetch bring a remote's decisions."""

import os
from collections.abc import Iterable

from gitverdict.decisions.refs import FETCHED, fetched_tags, side_name
from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo
from gitverdict.settings.project import DEFAULT_TAG_PREFIX


def fetch_refspecs(remote: str, prefixes: Iterable[str] = (DEFAULT_TAG_PREFIX,)) -> list[str]:
    # Patterns, because fetching a plain name fails when the remote lacks it. `*verdict` matches both notes refs.
    tags = [f"refs/tags/{prefix}*:{fetched_tags(remote, prefix)}*" for prefix in prefixes]
    return [*tags, f"refs/notes/*verdict:{FETCHED}/notes/{side_name(remote)}/*verdict"]


def missing_fetch_refspecs(repo: Repo) -> list[str]:
    """What `add_fetch_refspecs` would add. A mirror has it all, and a remote with no refspec is left as it is."""
    if not (remote := default_remote(repo)):
        return []
    held = os.fsdecode(repo.attempt("config", "--get-all", f"remote.{remote}.fetch").out).splitlines()
    if not held or "+refs/*:refs/*" in held:
        return []
    return [refspec for refspec in fetch_refspecs(remote) if refspec not in held]


def add_fetch_refspecs(repo: Repo) -> list[str]:
    """Make `git fetch` and `git pull` bring decisions from the default remote alone: a stranger's fork must not bind.

    Returns the refspecs that were added.
    """
    missing = missing_fetch_refspecs(repo)
    for refspec in missing:
        repo.git("config", "--add", f"remote.{default_remote(repo)}.fetch", refspec)
    return missing


def remove_fetch_refspecs(repo: Repo) -> None:
    for remote in repo.text("remote").splitlines():
        repo.attempt("config", "--unset-all", f"remote.{remote}.fetch", f":{FETCHED}/(tags|notes)/")
