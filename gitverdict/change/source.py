"""Where a change comes from."""

from __future__ import annotations

import time

from gitverdict.errors import VerdictError
from gitverdict.git.calls import GitError
from gitverdict.git.commits import Commit, parse_commit
from gitverdict.git.index import git_file
from gitverdict.git.repo import Repo
from gitverdict.system.spawn import wait_for

UNBORN = "unborn"


class Source:
    """A commit, made or about to be, and `head`: the commit that its author stood on, whose policy judges it."""

    __slots__ = ("amends", "commit", "head")

    def __init__(self, commit: Commit, head: Commit | None, *, amends: bool = False) -> None:
        self.commit = commit
        self.head = head
        self.amends = amends

    @property
    def tree(self) -> str:
        return self.commit.tree

    @property
    def head_id(self) -> str:
        return self.head.id if self.head else UNBORN

    @property
    def is_merging(self) -> bool:
        return len(self.commit.parents) > 1 and not self.amends

    @property
    def has_heads_tree(self) -> bool:
        return self.head is not None and self.head.tree == self.tree

    def amending(self, amend: bool = True) -> Source:
        """The same tree in the place of `head`."""
        if not amend:
            return self
        if self.head is None or self.is_merging:
            raise VerdictError("there is no commit to amend, or a merge is under way", "run it again without --amend")
        return Source(Commit("", self.tree, self.head.parents), self.head, amends=True)

    def whole_tree(self) -> Source:
        """Every file as if it were new."""
        return Source(Commit("", self.tree, []), self.head)


def staged(repo: Repo) -> Source:
    """The commit that the index would make now."""
    writing = repo.start("write-tree", own_session=True)
    found = repo.objects.look_up(["HEAD", "MERGE_HEAD"])
    (done,) = wait_for(writing)
    # Two commands that wake together, or an editor's `git status`, hold the index's lock for a moment.
    for pause in (0.02, 0.1, 0.3, 0.6):
        if not done.code or b"index.lock" not in done.err:
            break
        time.sleep(pause)
        done = repo.attempt("write-tree", own_session=True)
    if done.code:
        if unmerged := repo.fields("diff-files", "--name-only", "--diff-filter=U", "-z"):
            raise VerdictError(
                f"conflicts are not resolved in: {', '.join(unmerged)}", "resolve them, then: git add FILES"
            )
        raise GitError(writing.args, done)
    tree = done.out.decode().strip()
    if "HEAD" not in found:
        return Source(Commit("", tree, []), None)
    head = parse_commit(found["HEAD"].id, found["HEAD"].content)
    # For an annotated tag, the file holds the tag's own id.
    merged = git_file(repo, "MERGE_HEAD").split() if "MERGE_HEAD" in found else []
    return Source(Commit("", tree, [head.id, *(repo.text("rev-parse", f"{each}^{{commit}}") for each in merged)]), head)
