"""The detached process that runs a round. It holds the worktree's lock for as long as it lives."""

import os
import sys
import tempfile

from gitverdict.attest.proposal import propose
from gitverdict.attest.rounds import run_round
from gitverdict.attest.store import AttemptStore
from gitverdict.change.source import UNBORN, Source
from gitverdict.errors import VerdictError
from gitverdict.git.commits import Commit, read_commits
from gitverdict.git.repo import Repo
from gitverdict.proof.results import Unreviewed
from gitverdict.system import watcher
from gitverdict.system.memory import collect_rarely
from gitverdict.system.processes import exit_on_terminate


def main(lock: int) -> None:
    # A reviewer that outlived us must not keep the worktree locked.
    os.set_inheritable(lock, False)
    exit_on_terminate()
    collect_rarely()
    repo = Repo.open()
    store = AttemptStore(repo)
    attempt = store.load()
    if attempt.latest is None:
        return
    watcher.start(lock)  # so that `abort`, `await` and the next review find nothing of this one left
    try:
        head = None if attempt.head == UNBORN else read_commits(repo, [attempt.head])[0]
        _, policy, change = propose(repo, Source(Commit("", attempt.latest.tree, attempt.latest.parents), head))
        with watcher.scratch_folder() as tempfile.tempdir:
            for progress in run_round(store, attempt, policy.scopes(change)):
                store.save(progress)
    except VerdictError as error:
        store.save(store.load().with_outcome(Unreviewed("", error.cause, error.next_step)))


if __name__ == "__main__":
    main(int(sys.argv[1]))
    os._exit(0)  # `await` wakes when we end, and unloading the libraries would take a tenth of a second
