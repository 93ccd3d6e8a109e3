"""The detached process that runs a round. It holds the worktree's lock for as long as it lives."""

import os
import sys
import tempfile
from dataclasses import asdict
from typing import TYPE_CHECKING

from gitverdict.attest.attempt import Attempt, AttemptStore, Round
from gitverdict.attest.start import refused_intent
from gitverdict.change.change import read_change
from gitverdict.errors import VerdictError
from gitverdict.gates.sequence import Review
from gitverdict.git.commits import Commit
from gitverdict.git.repo import Repo
from gitverdict.policy.hook_lines import policy_from_hook
from gitverdict.policy.policy import Policy, policy_at
from gitverdict.proof.records import PaidReviews
from gitverdict.proof.results import Unreviewed
from gitverdict.system import watcher
from gitverdict.system.processes import exit_on_terminate

if TYPE_CHECKING:
    from gitverdict.models.interface import Backend


def _run_round(store: AttemptStore, attempt: Attempt, current: Round) -> None:
    repo = store.repo
    committed = policy_at(repo, attempt.head) if attempt.head != "unborn" else None
    policy = committed or policy_from_hook(repo) or Policy([])
    scopes = policy.scopes(read_change(repo, Commit("", current.tree, current.parents)))
    review = Review(repo, policy, seconds=current.seconds, logs=store.folder, is_audit=current is attempt.audit)
    review.results, review.unreviewed = current.results, current.unreviewed
    review.on_progress = lambda: store.save(attempt)
    if not review.is_audit:
        review.intent = attempt.message.subject
        review.stop_when_blocked = True
        review.paid = PaidReviews(repo, len(attempt.all_resets))
        review.last_round = {name: result for each in attempt.rounds[:-1] for name, result in each.results.items()}
        review.before_paying = lambda backend: _judge_intent(attempt, backend, current.seconds)
    review.run(scopes)


def _judge_intent(attempt: Attempt, backend: "Backend", seconds: float) -> None:
    from gitverdict.gates.model.gate import explained
    from gitverdict.gates.model.intent import judge_intent

    intent = attempt.message.subject
    if intent == attempt.accepted_intent:
        return
    try:
        objection, usage = judge_intent(backend, intent, seconds)
    except VerdictError as error:
        raise explained(error) from None
    attempt.intent_usage = {name: attempt.intent_usage.get(name, 0) + count for name, count in asdict(usage).items()}
    if objection:
        raise refused_intent(objection)
    attempt.accepted_intent = intent


def main(lock: int) -> None:
    # A reviewer that outlived us must not keep the worktree locked.
    os.set_inheritable(lock, False)
    exit_on_terminate()
    store = AttemptStore(Repo.open())
    attempt = store.load()
    current = attempt.latest
    if current is None:
        return
    watcher.start(lock)  # so that `abort`, `await` and the next review find nothing of this one left
    try:
        with watcher.scratch_folder() as tempfile.tempdir:
            _run_round(store, attempt, current)
    except VerdictError as error:
        current.unreviewed.append(Unreviewed("", error.cause, error.next_step))
        store.save(attempt)


if __name__ == "__main__":
    main(int(sys.argv[1]))
    os._exit(0)  # `await` wakes when we end, and unloading the libraries would take a tenth of a second
