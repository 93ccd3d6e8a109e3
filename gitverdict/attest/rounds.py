"""Running the gates of an attempt's latest round."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.branch_source import commits_of
from gitverdict.attest.progress import add_step
from gitverdict.attest.store import AttemptStore
from gitverdict.gates.interface import IntentJudged, Review
from gitverdict.gates.sequence import run_gates
from gitverdict.policy.policy import Scope
from gitverdict.proof.records import PaidReviews
from gitverdict.proof.results import Unreviewed

if TYPE_CHECKING:
    from gitverdict.attest.filed import Filed
    from gitverdict.proof.signatures import SigningKey


def run_round(
    store: AttemptStore, attempt: Attempt, scopes: list[Scope], key: "SigningKey | None"
) -> Iterator[Attempt]:
    """The attempt as it stands after each outcome."""
    current, filed = attempt.audit or attempt.rounds[-1], filed_for(attempt, scopes, key)
    is_audit = bool(attempt.audit)
    review = (
        Review(current.seconds, logs=store.folder, is_audit=True)
        if is_audit
        else terms_of_round(store, attempt, scopes, filed)
    )
    review = review._replace(progress=partial(add_step, store.progress))
    for outcome in run_gates(review, scopes, list(current.results.values())):
        if isinstance(outcome, IntentJudged):
            usage = {name: attempt.intent_usage.get(name, 0) + count for name, count in outcome.usage.items()}
            accepted = review.intent if outcome.is_neutral else attempt.accepted_intent
            attempt = replace(attempt, intent_usage=usage, accepted_intent=accepted)
        elif attempt.branch and isinstance(outcome, Unreviewed):
            attempt = attempt.with_outcome(replace(outcome, next_step=attempt.branch.request.reword(outcome.next_step)))
        else:
            attempt = attempt.with_outcome(outcome)
        yield attempt
    if filed:
        *earlier, ended = attempt.rounds
        passed = [result for result in ended.results.values() if not result.blocks]
        # A verdict publishes its files. For a blocked change, only a signer needs one: it cannot use the cache.
        is_paid = any(each.kind == "model" and not each.reused and filed.signs(each.gate) for each in passed)
        if is_paid or len(passed) == len(ended.gates):
            filed.file(attempt, passed)
        yield replace(attempt, rounds=[*earlier, replace(ended, to_file=[])])


def filed_for(attempt: Attempt, scopes: list[Scope], key: "SigningKey | None") -> "Filed | None":
    current = attempt.audit or attempt.rounds[-1]
    if not current.to_file:
        return None
    from gitverdict.attest.filed import Filed

    to_file = [scope for scope in scopes if scope.gate.name in current.to_file]
    return Filed(to_file, current.parents[0], key, len(attempt.all_resets))


def terms_of_round(store: AttemptStore, attempt: Attempt, scopes: list[Scope], filed: "Filed | None") -> Review:
    current, branch = attempt.rounds[-1], attempt.branch
    last_round = {name: result for each in attempt.rounds[:-1] for name, result in each.results.items()}
    for scope in scopes:
        name = scope.gate.name
        if filed and scope.gate.kind == "model" and name in current.to_file and name not in current.results:
            before = filed.round_before(name, last_round.pop(name, None))
            last_round |= {name: before} if before else {}
    signed = [name for name in current.gates if filed and filed.signs(name)]
    return Review(
        current.seconds,
        attempt.message.subject,
        judges_intent=attempt.message.subject not in ("", attempt.accepted_intent),
        may_drop_intent=bool(branch) and not attempt.has_own_intent,
        stops_when_blocked=True,
        logs=store.folder,
        paid=PaidReviews(store.repo, len(attempt.all_resets)),
        signed=signed,
        # Only `dismiss` itself signs a dismissal.
        dismissals=[each for each in attempt.all_dismissals if each.finding.gate not in signed],
        last_round=last_round,
        commits=commits_of(store.repo, branch) if branch else (),
        commands_result=branch.request.commands_result if branch else None,
    )
