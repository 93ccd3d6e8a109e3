"""The detached process that runs a round. It holds the worktree's lock for as long as it lives."""

import json
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.branch_source import branch_scopes, commits_of
from gitverdict.attest.proposal import propose
from gitverdict.attest.rounds import run_round
from gitverdict.attest.store import AttemptStore
from gitverdict.change.source import UNBORN, Source
from gitverdict.errors import VerdictError
from gitverdict.git.calls import FORGE_TOKEN_VARIABLE
from gitverdict.git.commits import Commit, read_commits
from gitverdict.git.repo import Repo
from gitverdict.proof.results import Unreviewed
from gitverdict.system.files import replace_file
from gitverdict.system.memory import collect_rarely

if TYPE_CHECKING:
    from gitverdict.proof.signatures import SigningKey


class Worker:
    """Started early, it loads while its caller makes the round. One that is never handed a round is ended."""

    def __init__(self, store: AttemptStore, lock: int) -> None:
        self._store = store
        self._lock = lock
        self._waiting: tuple[int, int] | None = None  # its pid, and the pipe that wakes it

    def start(self) -> tuple[int, int]:
        from gitverdict.system.processes import detach

        if not self._waiting:
            with suppress(FileNotFoundError):
                os.unlink(self._store.log)
            listening, waking = os.pipe()
            # -P: a module in the repository under review must not stand in for one of ours.
            argv = [sys.executable, "-P", "-m", __name__, str(self._lock), str(listening)]
            repo = self._store.repo
            env = {name: value for name, value in repo.env.items() if name != FORGE_TOKEN_VARIABLE}
            self._waiting = (
                detach(argv, cwd=repo.root, env=env, log=self._store.log, keep=[self._lock, listening]),
                waking,
            )
            os.close(listening)
        return self._waiting

    def hand_over(self, attempt: Attempt, key: "SigningKey | None" = None) -> None:
        """The key goes through the pipe: a gate's command could read it from its parent's environment."""
        pid, waking = self.start()
        self._store.save(attempt)
        replace_file(self._store.pid_file, b"%d" % pid)
        with suppress(BrokenPipeError):  # `await` says that it died, and where its log is
            os.write(waking, json.dumps([self._store.for_branch, key]).encode())
        os.close(waking)
        self._waiting = None

    def close(self) -> None:
        if self._waiting:
            from gitverdict.system.processes import kill_group

            pid, waking = self._waiting
            os.close(waking)
            kill_group(pid)
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)  # it holds the lock too


def main(lock: int, listening: int) -> None:
    import tempfile

    from gitverdict.system import watcher
    from gitverdict.system.processes import exit_on_terminate

    # A reviewer that outlived us must not keep the worktree locked.
    os.set_inheritable(lock, False)
    exit_on_terminate()
    collect_rarely()
    repo = Repo.open()
    with open(listening, "rb") as pipe:
        told = pipe.read()
    if not told:
        return
    for_branch, key = json.loads(told)
    if key:
        from gitverdict.proof.signatures import SigningKey

        key = SigningKey(*key)
    store = AttemptStore(repo, for_branch=for_branch)
    attempt = store.load()
    if attempt.latest is None:
        return
    watcher.start(lock)  # so that `abort`, `await` and the next review find nothing of this one left
    try:
        head = None if attempt.head == UNBORN else read_commits(repo, [attempt.head])[0]
        proposal = propose(repo, Source(Commit("", attempt.latest.tree, attempt.latest.parents), head))
        if attempt.branch:
            scopes = branch_scopes(proposal, attempt.branch, commits_of(repo, attempt.branch))
        else:
            scopes = proposal.policy.scopes(proposal.change)
        with watcher.scratch_folder() as tempfile.tempdir:
            for progress in run_round(store, attempt, scopes, key):
                store.save(progress)
    except VerdictError as error:
        store.save(store.load().with_outcome(Unreviewed("", error.cause, error.next_step)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
    os._exit(0)  # `await` wakes when we end, and unloading the libraries would take a tenth of a second
