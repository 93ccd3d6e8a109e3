"""Commits as they are stored, whatever the log settings, grafts or the clone's depth would show."""

from __future__ import annotations

import os

from gitverdict.errors import VerdictError
from gitverdict.git.objects import MissingObject
from gitverdict.git.repo import Repo


class IncompleteHistory(VerdictError):
    def __init__(self, detail: str) -> None:
        super().__init__(
            f"history incomplete: {detail}", "git fetch --unshallow (on GitHub Actions, check out with fetch-depth: 0)"
        )


class Commit:
    """A commit; with an empty id, one that is about to be made."""

    __slots__ = ("id", "message", "parents", "people", "tree")

    def __init__(self, commit_id: str, tree: str, parents: list[str], message: str = "", people: str = "") -> None:
        self.id = commit_id
        self.tree = tree
        self.parents = parents
        self.message = message
        self.people = people  # the author's and the committer's header lines

    @property
    def author(self) -> str:
        return self.people.removeprefix("author ").partition(" <")[0]

    @property
    def time(self) -> int:
        """When it was committed, in seconds since 1970; 0 if it does not say."""
        seconds = self.people.rpartition("> ")[2].partition(" ")[0]
        return int(seconds) if seconds.isdecimal() and len(seconds) < 12 else 0

    @property
    def subject(self) -> str:
        return self.message.lstrip("\n").partition("\n")[0]


def parse_commit(commit_id: str, content: bytes) -> Commit:
    header, _, message = os.fsdecode(content).partition("\n\n")
    tree, *lines = header.split("\n")
    # Git reads parents only straight after the tree, so a later `parent` header is not one.
    parents = []
    while lines and lines[0].startswith("parent "):
        parents.append(lines.pop(0)[7:])
    return Commit(commit_id, tree[5:], parents, message, "\n".join(lines[:2]))


def read_commits(repo: Repo, ids: list[str]) -> list[Commit]:
    try:
        contents = repo.objects.read_many(ids)
    except MissingObject as error:
        raise IncompleteHistory(error.cause) from None
    return [parse_commit(commit_id, contents[commit_id]) for commit_id in ids]


def resolve_commit(repo: Repo, revision: str) -> str:
    named = repo.resolve(revision)
    commit = named and repo.resolve(f"{named}^{{commit}}")
    if commit:
        return commit
    if is_shallow(repo):
        raise IncompleteHistory(f"'{revision}' is not in this shallow clone")
    raise VerdictError(f"'{revision}' names no commit here", "git fetch, or choose one from: git log --oneline")


def is_ancestor(repo: Repo, older: str, newer: str) -> bool:
    return not repo.attempt("merge-base", "--is-ancestor", older, newer).code


def merge_base(repo: Repo, one: str, other: str) -> str | None:
    return repo.attempt("merge-base", one, other).out.decode().strip() or None


def is_shallow(repo: Repo) -> bool:
    return repo.text("rev-parse", "--is-shallow-repository") == "true"


def split_range(repo: Repo, text: str) -> tuple[str | None, str]:
    """Base and tip of `A..B`. One revision means that commit alone; a root commit has no base."""
    if "..." in text:
        raise VerdictError(f"'{text}' has three dots; a range here has two", f"use {text.replace('...', '..')}")
    base, dots, tip = text.partition("..")
    if dots:
        return resolve_commit(repo, base or "HEAD"), resolve_commit(repo, tip or "HEAD")
    (commit,) = read_commits(repo, [resolve_commit(repo, text)])
    return (read_commits(repo, commit.parents[:1])[0].id if commit.parents else None), commit.id


def parents_first(repo: Repo, ids: set[str]) -> list[Commit]:
    """Less those whose parents a shallow clone lacks."""
    from graphlib import TopologicalSorter

    commits = {commit.id: commit for commit in read_commits(repo, sorted(ids))}
    held = repo.objects.look_up((each for commit in commits.values() for each in commit.parents), contents=False)
    order = TopologicalSorter({each: commit.parents for each, commit in commits.items()}).static_order()
    return [commits[each] for each in order if each in commits and held.keys() >= set(commits[each].parents)]


def commits_between(
    repo: Repo, base: str | None, tip: str, limit: int | None = None, *, stop_at_clone_depth: bool = False
) -> list[Commit]:
    """The commits of `base..tip`, parents first; with `limit`, the newest ones."""
    options = [*([f"--max-count={limit}"] if limit else []), tip, *([f"^{base}"] if base else [])]
    listing = repo.text("rev-list", "--topo-order", "--reverse", "--parents", *options, "--")
    walked = [line.split() for line in listing.splitlines()]
    commits = read_commits(repo, [line[0] for line in walked])
    cut_off = {commit.id for commit, line in zip(commits, walked, strict=True) if commit.parents != line[1:]}
    if cut_off and not stop_at_clone_depth:
        raise IncompleteHistory(f"this clone stops at {min(cut_off)[:12]}, which is inside the range")
    return [commit for commit in commits if commit.id not in cut_off]
