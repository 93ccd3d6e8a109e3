"""What every kind of gate is given, and what it gives back."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from gitverdict.change.change import Change
from gitverdict.errors import VerdictError
from gitverdict.gates.losses import unless_reverting
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Scope
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.records import PaidReviews
from gitverdict.proof.results import GateResult, Unreviewed


class BadIntent(VerdictError):
    """The one refusal after which the intent is not remembered."""


class IntentJudged(NamedTuple):
    is_neutral: bool
    usage: dict[str, int]


Outcome = GateResult | Unreviewed | IntentJudged


class Review(NamedTuple):
    """The terms of one pass of the gates over one change. With the defaults it keeps nothing and stops at nothing."""

    seconds: float  # for each command and each call to a reviewer
    intent: str = ""
    judges_intent: bool = False  # before the first model gate is paid for
    may_drop_intent: bool = False  # nobody wrote it as one, so if it is not neutral the review goes on without it
    stops_when_blocked: bool = False
    is_audit: bool = False
    logs: str | None = None
    paid: PaidReviews | None = None
    signed: Collection[str] = ()  # gates whose pass will be signed, and so never comes from `paid`
    last_round: Mapping[str, GateResult] = {}
    commits: Sequence[Change] = ()  # of a branch
    commands_result: str | None = None  # another job's word on the command gates, which then never run here
    dismissals: Sequence[FindingAnswer] = ()
    progress: Callable[[str], None] = lambda step: None
    policy_flags: Sequence[str] = ()  # what a printed command needs to find the same policy

    def stops_at(self, *outcomes: Outcome) -> bool:
        results = (each.answered(self.dismissals) for each in outcomes if isinstance(each, GateResult))
        has_failed = any(isinstance(each, Unreviewed) for each in outcomes) or any(each.blocks for each in results)
        return self.stops_when_blocked and has_failed


class Kind(Protocol):
    """A module for each kind of gate."""

    def check_definition(self, repo: Repo, gate: Gate) -> None:
        """Raise if the gate could never run on this machine."""

    def check_ready(self, scopes: Sequence[Scope], intent: str) -> None:
        """Raise what is free to find out before a review of these starts."""

    def judge(self, review: Review, scopes: Sequence[Scope], earlier: Sequence[GateResult]) -> Iterator[Outcome]:
        """Each outcome as soon as it is known. `earlier` are the other gates' results for this change."""


def settled(scope: Scope, judge: Callable[[Scope], GateResult]) -> GateResult | Unreviewed:
    """The gate's result with its time, or why there is none."""
    started = time.monotonic()
    try:
        result = judge(scope)
        result = unless_reverting(scope, result) if result.kind == "run" else result  # the checks do so themselves
        return replace(result, seconds=round(time.monotonic() - started, 3))
    except VerdictError as error:
        return Unreviewed(scope.gate.name, error.cause, error.next_step)
