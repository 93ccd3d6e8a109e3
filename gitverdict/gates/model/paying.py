"""Reviews and rulings, each paid for once. Anyone can write one into the notes, so a signer believes only a block."""

from dataclasses import replace
from typing import TYPE_CHECKING

from gitverdict.checks.findings import Finding
from gitverdict.gates.interface import Review
from gitverdict.policy.policy import Scope
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.records import PaidReviews
from gitverdict.proof.results import GateResult

if TYPE_CHECKING:
    from gitverdict.gates.model.gate import ModelGate


def already_paid(review: Review, gate: "ModelGate") -> GateResult | None:
    results = [_with_rulings(review.paid, gate.scope, each) for each in _kept(review, gate)]
    blocking = [each for each in results if each.answered(review.dismissals).blocks]
    return next(iter(blocking if gate.scope.gate.name in review.signed else blocking + results), None)


def paid_for(review: Review, gate: "ModelGate", offline: list[Finding]) -> GateResult:
    scope, paid = gate.scope, review.paid
    is_signed = scope.gate.name in review.signed
    heard: dict[tuple[str, str], FindingAnswer] = {}
    # Even when all its findings fall, a kept block is no pass: its writer may have left the real ones out.
    for kept in _kept(review, gate) if is_signed else ():
        if kept.blocks and (result := with_hearings(review, gate, kept, heard)).answered(review.dismissals).blocks:
            return result
    last = review.last_round.get(scope.gate.name)
    result = gate.review(gate.assignment(review.seconds, offline, last), is_kept=bool(paid))
    if paid:
        paid.keep(gate.cache_key, result)
        if is_signed and result.blocks:
            paid.keep(_signers_key(scope), result)
    return with_hearings(review, gate, result, heard)


def with_hearings(
    review: Review, gate: "ModelGate", result: GateResult, heard: dict[tuple[str, str], FindingAnswer]
) -> GateResult:
    """A withdrawal that no longer binds is heard again with the author's reason. For a signer, none binds.

    `heard` holds this run's own rulings, by the finding's id and words.
    """
    if not (review.paid and gate.scope.gate.disputes):
        return result
    for finding in result.findings:
        ruling, binds = review.paid.ruling(gate.scope, finding)
        if ruling and (key := (finding.id, finding.problem)) not in heard:
            if ruling.outcome == "withdrawn" and (result.gate in review.signed or not binds):
                review.paid.keep_ruling(gate.scope, ruling := gate.hear(finding, ruling.reason, review.seconds))
            heard[key] = ruling
    return result.answered(filter(None, (heard.get((each.id, each.problem)) for each in result.findings)))


def signers_blocks(paid: PaidReviews, scope: Scope) -> list[GateResult]:
    """For an author who wants to answer one, and may have another model."""
    return [_with_rulings(paid, scope, _for(scope, each)) for each in paid.recall(_signers_key(scope))]


def _with_rulings(paid: PaidReviews | None, scope: Scope, result: GateResult) -> GateResult:
    rulings = (paid.ruling(scope, finding) for finding in result.findings if paid and scope.gate.disputes)
    return result.answered(ruling for ruling, binds in rulings if ruling and binds)


def _signers_key(scope: Scope) -> list[str]:
    return [scope.gate.criteria, "signer", scope.digest]


def _kept(review: Review, gate: "ModelGate") -> list[GateResult]:
    recalled = review.paid.recall(gate.cache_key) if review.paid else []
    return [_for(gate.scope, result) for result in recalled if gate.still_holds(result)]


def _for(scope: Scope, result: GateResult) -> GateResult:
    """It may have been made under another gate's name, on another base, or before findings had ids."""
    name, change = scope.gate.name, scope.change
    own = [replace(finding, id=finding.id * (result.gate == name)) for finding in result.findings]
    findings = GateResult.of(scope, result.reviewer, own).findings
    return replace(result, gate=name, findings=findings, base=change.base, tree=change.tree, seconds=0.0)
