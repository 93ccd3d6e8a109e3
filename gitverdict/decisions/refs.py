"""The refs that hold decisions, ours and those fetched from a remote, and the refspecs that fetch them.

A remote's refs land under refs/verdict/, never on ours. So a fetch cannot fail over a tag that differs or notes that
diverged, and `--prune` cannot delete a decision that is not pushed yet. Git then follows the new tags by itself.
"""

import os
import re
from collections.abc import Iterable

from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo
from gitverdict.settings.project import DEFAULT_TAG_PREFIX

ID_LENGTH = 12
DECISION_NOTES = "refs/notes/verdict"
TAG_PATTERN = "refs/tags/*/" + "[0-9a-f]" * ID_LENGTH  # under any prefix
FETCHED = "refs/verdict"


def proves_its_name(decision_id: str, target: str, target_kind: str, own_name: str) -> bool:
    """Whether an annotated tag is on the tree that the decision's id abbreviates."""
    return target_kind == "tree" and target[:ID_LENGTH] == decision_id and own_name.endswith("/" + decision_id)


def fetched_notes(ref: str, remote: str = "*") -> str:
    """Where a remote's copy of a notes ref is kept; by default, the pattern for all remotes."""
    return f"{FETCHED}/notes/{remote}/{os.path.basename(ref)}"


def fetched_tags(remote: str, prefix: str = DEFAULT_TAG_PREFIX) -> str:
    """The folder for a remote's tags of one prefix. None is inside another, where a fetch would prune it."""
    side = side_name(remote)
    return f"{FETCHED}/tags/{side}/" if prefix == DEFAULT_TAG_PREFIX else f"{FETCHED}/other-tags/{side}/{prefix}"


def side_name(remote: str) -> str:
    """One part of a ref's name, for a remote that may be a URL."""
    if re.fullmatch(r"\w[\w-]*", remote):
        return remote
    import hashlib

    return hashlib.sha256(os.fsencode(remote)).hexdigest()[:16]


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
