"""Running the gates of an attempt's latest round."""

from collections.abc import Iterator
from dataclasses import replace

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.store import AttemptStore
from gitverdict.gates.interface import IntentJudged, Review
from gitverdict.gates.sequence import run_gates
from gitverdict.policy.policy import Scope
from gitverdict.proof.records import PaidReviews


def run_round(store: AttemptStore, attempt: Attempt, scopes: list[Scope]) -> Iterator[Attempt]:
    """The attempt as it stands after each outcome."""
    current = attempt.audit or attempt.rounds[-1]
    review = Review(current.seconds, logs=store.folder, is_audit=True)
    if not attempt.audit:
        review = Review(
            current.seconds,
            attempt.message.subject,
            judges_intent=attempt.message.subject != attempt.accepted_intent,
            stops_when_blocked=True,
            logs=store.folder,
            paid=PaidReviews(store.repo, len(attempt.all_resets)),
            last_round={name: result for each in attempt.rounds[:-1] for name, result in each.results.items()},
        )
    for outcome in run_gates(review, scopes, list(current.results.values())):
        if isinstance(outcome, IntentJudged):
            usage = {name: attempt.intent_usage.get(name, 0) + count for name, count in outcome.usage.items()}
            accepted = review.intent if outcome.is_neutral else attempt.accepted_intent
            attempt = replace(attempt, intent_usage=usage, accepted_intent=accepted)
        else:
            attempt = attempt.with_outcome(outcome)
        yield attempt
