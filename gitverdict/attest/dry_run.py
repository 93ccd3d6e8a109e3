"""`attest --dry-run`: the calls that a review would start with. Nothing is run, sent or stored."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.branch import next_branch_round
from gitverdict.attest.branch_source import BranchRequest
from gitverdict.attest.partial import limited_to, named_paths
from gitverdict.attest.proposal import propose
from gitverdict.attest.request import AttestRequest
from gitverdict.attest.rounds import filed_for, terms_of_round
from gitverdict.attest.start import key_for, next_round
from gitverdict.attest.store import AttemptStore
from gitverdict.change.source import staged
from gitverdict.gates.interface import Review
from gitverdict.gates.model.change_review import first_calls
from gitverdict.gates.model.gate import ModelGate, as_revert
from gitverdict.gates.model.intent import intent_request
from gitverdict.gates.model.paying import already_paid
from gitverdict.git.repo import Repo
from gitverdict.models.interface import Backend
from gitverdict.models.select import NoBackend, review_backend, unset_backend
from gitverdict.policy.policy import Scope


class Planned(NamedTuple):
    gate: str
    kind: str
    note: str  # why it makes no call
    calls: Sequence[int] = ()  # the characters of each
    unshown: Sequence[str] = ()


class DryRun(NamedTuple):
    gates: list[Planned]
    intent_call: int  # characters; 0 if there is none

    @property
    def calls(self) -> list[dict[str, Any]]:
        intent = [{"gate": None, "purpose": "intent", "characters": self.intent_call}] * bool(self.intent_call)
        reviews = ((each.gate, size) for each in self.gates for size in each.calls)
        return intent + [{"gate": gate, "purpose": "review", "characters": size} for gate, size in reviews]

    def to_json(self) -> dict[str, Any]:
        total = sum(call["characters"] for call in self.calls)
        return {"calls": self.calls, "characters": total, "gates": [each._asdict() for each in self.gates]}


def dry_run(repo: Repo, request: AttestRequest, asked: BranchRequest | None) -> DryRun:
    store, request = AttemptStore(repo, for_branch=bool(asked)), request._replace(dry_run=True, tasks=())
    if asked:
        _, attempt, scopes, key = next_branch_round(store, asked, request)
    else:
        only = named_paths(repo, request.only) if request.only else None
        with limited_to(repo, only) as part:
            proposal = propose(part, staged(part).amending(request.amend))
            key, stored = key_for(repo, proposal.policy), store.load(proposal.source.head_id)
            _, attempt, scopes = next_round(part, proposal, stored, request._replace(commit=True), only, key)
    review = terms_of_round(store, attempt, scopes, filed_for(attempt, scopes, key))
    try:
        backend = review_backend(repo.settings, repo.root)
    except NoBackend:  # the sizes help in choosing one
        backend = unset_backend(repo.settings)
    gates = [_planned(scope, attempt, review, backend) for scope in scopes]
    intent = intent_request(review.intent, 0)
    is_judged = review.judges_intent and any(each.calls for each in gates)
    return DryRun(gates, len(intent.system + intent.prompt) * is_judged)


def _planned(scope: Scope, attempt: Attempt, review: Review, backend: Backend) -> Planned:
    name, kind = scope.gate.name, scope.gate.kind
    if kept := attempt.rounds[-1].results.get(name):
        return Planned(name, kind, "waived" if kept.waiver else "already reviewed")
    if kind != "model":
        return Planned(name, kind, "runs its command" if kind == "run" else "offline")
    if revert := as_revert(scope):
        return Planned(name, kind, f"undoes the verified commit {revert.undoes[:12]}")
    gate = ModelGate(scope, backend, review.intent)
    if already_paid(review, gate):
        return Planned(name, kind, "already reviewed")
    return Planned(name, kind, "", *first_calls(gate.assignment(review.seconds, last=review.last_round.get(name))))
