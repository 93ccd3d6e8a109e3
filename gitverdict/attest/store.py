"""Where a worktree keeps its attempt. That is a JSON blob under a ref, so only the lock and logs are files."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict

from gitverdict.attest.attempt import VERSION, Attempt
from gitverdict.change.hashing import hash_fields
from gitverdict.errors import VerdictError
from gitverdict.git.refs import swap_ref
from gitverdict.git.repo import Repo
from gitverdict.system.folders import own_file
from gitverdict.system.locks import is_held, locked_if_free


class AttemptStore:
    """A worktree has one attempt at a commit and one at a branch, and one lock for both."""

    def __init__(self, repo: Repo, *, for_branch: bool = False) -> None:
        if not (repo.has_work_tree or for_branch):
            raise VerdictError("this needs a work tree, and there is none here", "run it in a checkout, or pass --repo")
        self.repo = repo
        self.for_branch = for_branch
        self.lock, self.pid_file, self.log, self.progress = (
            own_file(repo.git_dir, f"review.{kind}") for kind in ("lock", "pid", "log", "progress")
        )
        self.folder = os.path.dirname(self.lock)
        # Not under refs/worktree: `git gc` in one worktree does not see another's refs there.
        self._ref = f"refs/agent-verdict/attempts/{hash_fields(os.path.relpath(repo.git_dir, repo.common_dir))[:12]}"
        self._ref += "-branch" * for_branch

    @classmethod
    def of_last_round(cls, repo: Repo) -> "AttemptStore":
        """The branch's if its review was started last, and the branch still stands where it did."""
        of_branch = cls(repo, for_branch=True)
        if not repo.has_work_tree:
            return of_branch
        of_commit, attempt = cls(repo), of_branch.load()
        if not (attempt.branch and attempt.latest):
            return of_commit
        other = of_commit.load().latest
        is_last = other is None or other.started < attempt.latest.started
        is_current = is_held(of_branch.lock) or repo.resolve(f"{attempt.branch.name}^{{commit}}") == attempt.branch.tip
        return of_branch if is_last and is_current else of_commit

    @contextmanager
    def occupied(self) -> Iterator[int]:
        """Only the holder may save."""
        with locked_if_free(self.lock) as descriptor:
            if descriptor is None:
                raise VerdictError(
                    "a review or a commit is already running in this worktree; git agent-verdict abort stops it",
                    "git agent-verdict await",
                )
            for leftover in (self.pid_file, self.progress):
                with suppress(FileNotFoundError):
                    os.unlink(leftover)
            yield descriptor

    def load(self, head: str | None = None) -> Attempt:
        """The attempt on `head` (default: whichever is stored), or a fresh one."""
        found = self.repo.objects.find(self._ref)
        try:
            attempt = Attempt.from_json(json.loads(found.content if found else b""))
        except (ValueError, TypeError, KeyError, AttributeError):
            # Nothing paid for is lost with it: finished reviews are in the notes.
            return Attempt(head or "")
        return attempt if attempt.version == VERSION and head in (None, attempt.head) else Attempt(head or "")

    def save(self, attempt: Attempt) -> None:
        blob = self.repo.objects.write("blob", json.dumps(asdict(attempt)).encode())
        while True:  # a git that outlived a killed worker may be moving the ref
            stored = self.repo.objects.find(self._ref)
            if swap_ref(self.repo, self._ref, blob, stored.id if stored else None):
                return
