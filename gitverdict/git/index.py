"""The index and the work tree: what is staged, what is not, and copies of it."""

from __future__ import annotations

import os

from gitverdict.git.calls import Git
from gitverdict.git.repo import Repo
from gitverdict.git.trailers import comment_string, kept_lines


def git_file(repo: Repo, name: str) -> str:
    """A file such as MERGE_MSG in this worktree's git directory; empty if absent."""
    try:
        with open(os.path.join(repo.git_dir, name), "rb") as file:
            return os.fsdecode(file.read())
    except FileNotFoundError:
        return ""


def prepared_message(repo: Repo) -> str:
    """What git offers as the message during a merge, a cherry-pick, a revert or a stopped rebase."""
    subject, _, rest = git_file(repo, "MERGE_MSG").partition("\n")
    return "\n".join([subject, *kept_lines(rest, comment_string(repo.settings))]) if subject else ""


def rebased_author(repo: Repo) -> dict[str, str]:
    """Variables that keep the author of the commit at which a rebase stopped with a conflict."""
    stopped = git_file(repo, "rebase-merge/stopped-sha").strip()
    if not stopped or not git_file(repo, "MERGE_MSG"):
        return {}
    facts = repo.text("rev-list", "-1", "--no-commit-header", "--format=%an%n%ae%n%aI", stopped).split("\n")
    return dict(zip(("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"), facts, strict=True))


def unstaged_paths(repo: Repo, *against: str, submodules: str = "dirty") -> list[str]:
    """Where the work tree differs from the index, or from a tree and within pathspecs."""
    options = ("--name-only", "-z", "--no-renames", "--no-relative", f"--ignore-submodules={submodules}")
    return repo.fields("-c", "diff.autoRefreshIndex=true", "diff", *options, *against)


def staged_paths(git: Git, tree: str, *pathspecs: str) -> list[str]:
    """Where the index differs from `tree`."""
    options = ("--cached", "--name-only", "-z", "--no-renames", "--ignore-submodules=none")
    return git.fields("diff-index", *options, tree, "--", *pathspecs)


def set_entries(repo: Repo, entries: list[tuple[str, str, str]]) -> None:
    """Give each path this mode and id in the index. The mode of an absent file removes it."""
    request = "".join(f"{mode} {object_id}\t{path}\0" for path, mode, object_id in entries)
    repo.git("update-index", "--replace", "-z", "--index-info", stdin=os.fsencode(request), own_session=True)
