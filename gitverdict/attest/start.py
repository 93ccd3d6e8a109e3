"""`attest` and `audit`: from the index to a round that is under way."""

import time
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from gitverdict.attest.attempt import Attempt, RefusedRequest, Round
from gitverdict.attest.partial import limited_to, named_paths
from gitverdict.attest.proposal import Proposal, propose
from gitverdict.attest.readiness import ready_scopes, run_pre_commit
from gitverdict.attest.request import AttestRequest, requested_message, serving_decision, with_remembered
from gitverdict.attest.rounds import run_round
from gitverdict.attest.status import Status, round_status
from gitverdict.attest.store import AttemptStore
from gitverdict.attest.worker import Worker
from gitverdict.change.source import staged
from gitverdict.change.trailers import without_verdicts
from gitverdict.errors import VerdictError
from gitverdict.gates.interface import BadIntent
from gitverdict.gates.sequence import check_ready
from gitverdict.git.diffs import changed_files
from gitverdict.git.index import prepared_message
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Policy, Scope
from gitverdict.proof.message import GateLines, split_message
from gitverdict.proof.records import dismissals_in
from gitverdict.proof.refusal import attest_command
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import WAIVED, verdicts_of
from gitverdict.secrets import refuse_secrets

if TYPE_CHECKING:
    from gitverdict.proof.signatures import SigningKey

CONFIRM_AUDIT = "--confirm-reviewing-the-whole-repo-not-a-commit"
# Checks of this many files end sooner than a second Python starts, so a caller who waits anyway runs them itself.
_FEW_FILES = 50


class Started(NamedTuple):
    proposal: Proposal
    attempt: Attempt
    status: Status | None = None  # if the round has ended already

    @property
    def gates(self) -> list[str]:
        return self.attempt.latest.gates if self.attempt.latest else []


def attest(repo: Repo, request: AttestRequest) -> Started:
    refuse_secrets("the intent", request.intent or "")
    refuse_secrets("the body", without_verdicts(request.body or ""))
    store = AttemptStore(repo)
    with store.occupied() as lock, closing(Worker(store, lock)) as worker:
        only = named_paths(repo, request.only) if request.only else None
        with limited_to(repo, only) as part:
            proposal = propose(part, staged(part).amending(request.amend))
            if any(gate.kind == "model" for gate in proposal.policy.gates):
                worker.start()
            stored = store.load(proposal.source.head_id)
            request = with_remembered(request, stored.refused, proposal)
            try:
                key = key_for(repo, proposal.policy)
                proposal, attempt, scopes = next_round(part, proposal, stored, request, only, key)
            except VerdictError as error:
                intent = None if isinstance(error, BadIntent) else request.intent
                store.save(replace(stored, refused=RefusedRequest(intent, request.body, request.amend, proposal.paths)))
                raise
        waits = request.wait or request.commit
        return begin(store, worker, Started(proposal, attempt), scopes, key, waits=waits, commits=request.commit)


def begin(
    store: AttemptStore,
    worker: Worker,
    ready: Started,
    scopes: list[Scope],
    key: "SigningKey | None",
    *,
    waits: bool,
    commits: bool = False,
) -> Started:
    """Run the attempt's last round, here or in the worker."""
    proposal, attempt, _ = ready
    due = [scope for scope in scopes if scope.gate.name not in attempt.rounds[-1].results]
    is_quick = len(proposal.paths) <= _FEW_FILES and all(scope.gate.kind == "check" for scope in due)
    if due and not (is_quick and waits):
        worker.hand_over(attempt, key)
        return ready
    *_, attempt = attempt, *run_round(store, attempt, scopes, key)
    status = round_status(store, attempt)
    if not (commits and status.may_commit):  # the commit ends the attempt, or saves it if it fails
        store.save(attempt)
    return Started(proposal, attempt, status)


def key_for(repo: Repo, policy: Policy) -> "SigningKey | None":
    if not any(gate.signer for gate in policy.gates):
        return None
    from gitverdict.proof.signatures import signing_key

    return signing_key(repo)


def audit(repo: Repo, seconds: float, *, confirmed: bool) -> Started:
    """Start the review of every tracked file, as staged. It earns no verdict."""
    store = AttemptStore(repo)
    with store.occupied() as lock, closing(Worker(store, lock)) as worker:
        proposal = propose(repo, staged(repo).whole_tree())
        scopes = proposal.policy.scopes(proposal.change)
        if not confirmed and any(scope.gate.kind == "model" for scope in scopes):
            raise VerdictError(
                "an audit sends every tracked file to the model, and earns no verdict: for a commit, use attest",
                f"git agent-verdict audit {CONFIRM_AUDIT} --wait",
            )
        check_ready(scopes, "")
        current = Round(proposal.source.tree, [], [scope.gate.name for scope in scopes], seconds, started=time.time())
        attempt = replace(store.load(proposal.source.head_id), audit=current)
        worker.hand_over(attempt)
        return Started(proposal, attempt)


def next_round(
    repo: Repo,
    proposal: Proposal,
    attempt: Attempt,
    request: AttestRequest,
    only: list[str] | None,
    key: "SigningKey | None",
) -> tuple[Proposal, Attempt, list[Scope]]:
    """The change as it now stands, the attempt with a round added, and the gates that apply."""
    again = attest_command(repo, request.amend, only) + request.flags()
    scopes = ready_scopes(repo, proposal, request, again)
    attempt, head = _continued(attempt, proposal, prepared_message(repo)), proposal.source.head
    starting, lines = split_message(head.message if request.amend and head else attempt.prepared)
    message = requested_message(request, attempt, starting, keeps_intent=proposal.policy.from_hook_lines)
    attempt = replace(attempt, inherited_resets=lines.resets)
    if lines.waivers and head:
        inherited = dismissals_in(repo, [head.message if request.amend else attempt.prepared])
        attempt = replace(attempt, inherited_dismissals=inherited)
    if not request.dry_run and run_pre_commit(repo, again):
        proposal = propose(repo, staged(repo).amending(request.amend), proposal)
        scopes = ready_scopes(repo, proposal, request, again)
    parents = proposal.source.commit.parents
    signed = [scope for scope in scopes if scope.gate.signer and parents]
    # Anyone can write a trailer, so a signer takes none on trust.
    kept = _kept_results(attempt, scopes, lines, distrusted=signed if key else [])
    unsigned = {}
    if signed:
        from gitverdict.attest.filed import Filed

        filed = Filed(signed, parents[0], key, len(attempt.all_resets))
        kept, unsigned = filed.results(kinds=("model", "run")) | kept, filed.unsigned()
    due = [scope for scope in scopes if scope.gate.name not in kept]
    if refusal := attempt.cap_refusal([scope.gate.name for scope in due]):
        raise refusal
    if not request.dry_run:
        check_ready(due, message.subject)
        message = serving_decision(repo, request, message)
    tree = repo.text("write-tree") if request.tasks else proposal.source.tree
    if only is not None and head:  # a hook or a tick may have staged more
        only = [file.path for file in changed_files(repo, head.tree, tree)]
    gates, to_file = ([scope.gate.name for scope in each] for each in (scopes, signed if key else []))
    current = Round(tree, parents, gates, request.seconds, kept, [], time.time(), to_file, unsigned)
    return proposal, replace(attempt, message=message, rounds=[*attempt.rounds, current], only=only), scopes


def _continued(attempt: Attempt, proposal: Proposal, prepared: str) -> Attempt:
    """The attempt goes on while it is about the same work: the same kind of commit, and some of the same files."""
    paths, amend = proposal.paths, proposal.source.amends
    if attempt.rounds and attempt.amend != amend:
        attempt = attempt.afresh(resets=attempt.resets)
    elif attempt.rounds and (attempt.prepared != prepared or (attempt.paths and set(attempt.paths).isdisjoint(paths))):
        attempt = attempt.afresh()
    return replace(attempt, amend=amend, paths=paths, prepared=prepared, audit=None, refused=None)


def _kept_results(
    attempt: Attempt, scopes: list[Scope], lines: GateLines, distrusted: list[Scope]
) -> dict[str, GateResult]:
    """Waivers for this very change, and models' verdicts that the message already carries for it."""
    kept = {}
    for scope in scopes:
        name = scope.gate.name
        for verdict in [] if scope in distrusted else verdicts_of(name, lines.verdicts):
            if verdict.resets != len(attempt.all_resets) or not verdict.is_for(scope):
                continue
            is_waiver = verdict.reviewer == WAIVED
            if is_waiver or (scope.gate.kind == "model" and not verdict.counts[0]):
                reason = lines.waivers.get(name, "") if is_waiver else ""
                carried = GateResult.of(scope, verdict.reviewer, [], reused=True, waiver=reason)
                kept[name] = replace(carried, counts=verdict.counts, disputes=verdict.disputes)
        if name in attempt.waivers and attempt.waivers[name].is_for(scope):
            kept[name] = attempt.waivers[name]
    return kept
