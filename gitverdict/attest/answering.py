"""`dispute` and `dismiss`: answering one finding of the staged change or of a branch."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.branch import refuse_own_reviewer
from gitverdict.attest.branch_source import BranchRequest, branch_scopes, commits_of
from gitverdict.attest.filed import Filed
from gitverdict.attest.overrule import branch_attempt, checked_reason, commit_attempt, file_waiver, with_result
from gitverdict.attest.status import Status
from gitverdict.attest.store import AttemptStore
from gitverdict.checks.findings import Finding
from gitverdict.errors import Refusal, VerdictError
from gitverdict.gates.interface import Review
from gitverdict.gates.model.gate import ModelGate
from gitverdict.gates.model.judging import explained
from gitverdict.gates.model.paying import signers_blocks, with_hearings
from gitverdict.gates.sequence import run_gates
from gitverdict.git.repo import Repo
from gitverdict.models.select import review_backend
from gitverdict.policy.policy import Scope
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.records import PaidReviews
from gitverdict.proof.results import GateResult, Unreviewed
from gitverdict.proof.signatures import signing_key
from gitverdict.proof.verdicts import WAIVED
from gitverdict.system.spawn import DEFAULT_SECONDS

MAX_REASON_CHARACTERS = 2000
_SHORTEST_PREFIX = 4


class _Target(NamedTuple):
    attempt: Attempt
    scopes: list[Scope]
    scope: Scope
    result: GateResult
    finding: Finding

    @property
    def paid(self) -> PaidReviews:
        return PaidReviews(self.scope.change.repo, len(self.attempt.all_resets))

    @property
    def fork(self) -> str | None:
        """If the gate's verdict is a detached one: the commit that the change is made on."""
        is_detached = self.attempt.branch or self.scope.gate.signer
        return next(iter(self.scope.change.commit.parents), None) if is_detached else None


def dispute(
    repo: Repo,
    finding_id: str,
    reason: str,
    asked: BranchRequest | None,
    seconds: float,
    waiting: Callable[[str], AbstractContextManager[object]],
) -> FindingAnswer:
    """A second reviewer's ruling. One that gives no answer has not used up the finding's one dispute."""
    reason = _checked(reason, "dispute", finding_id, asked)
    store = AttemptStore(repo, for_branch=bool(asked))
    with store.occupied():
        target = _find(store, finding_id, asked, amend=False)
        attempt, _, scope, result, finding = target
        dismissal = "ask a person, who can run: " + _command("dismiss", finding.id, asked)
        if not scope.gate.disputes:
            why = "has no `disputes = true`" if scope.gate.kind == "model" else "is no model gate"
            raise VerdictError(f"gate '{scope.gate.name}' {why}, so its findings cannot be disputed", dismissal)
        earlier, binds = target.paid.ruling(scope, finding)
        if earlier and binds:
            if (now := result.answered([earlier])) is not result:  # the ruling came from another worktree or clone
                _save(store, target, now)
            step = dismissal if earlier.outcome == "upheld" else f"git agent-verdict status{_flags(asked)}"
            raise Refusal(f"finding {finding.id} was disputed already, and {earlier.outcome}: {earlier.ruling}", step)
        if finding not in result.findings or result.reviewer == WAIVED:
            raise Refusal(f"finding {finding.id} is no longer open", f"git agent-verdict status{_flags(asked)}")
        if attempt.branch:
            refuse_own_reviewer(repo, attempt.branch, [scope])
        gate = ModelGate(scope, review_backend(repo.settings, repo.root), attempt.message.subject)
        with waiting("Asking a second reviewer"), explained():
            ruling = gate.hear(finding, reason, seconds)
        target.paid.keep_ruling(scope, ruling)
        _save(store, target, result.answered([ruling]))
    return ruling


def dismiss(repo: Repo, finding_id: str, reason: str, asked: BranchRequest | None, *, amend: bool) -> FindingAnswer:
    """Again for the same finding, it signs the change as it is by then."""
    reason = _checked(reason, "dismiss", finding_id, asked)
    store = AttemptStore(repo, for_branch=bool(asked))
    with store.occupied():
        target = _find(store, finding_id, asked, amend=amend)
        dismissal = FindingAnswer(target.finding, "dismissed", reason)
        attempt = replace(target.attempt, dismissals=[*target.attempt.dismissals, dismissal])
        target = target._replace(attempt=attempt)
        scope, result = target.scope, target.result.answered(attempt.all_dismissals)
        if target.fork and _is_overruled(result) and scope.gate.signer and signing_key(repo):
            result = _at_first_hand(target).answered(attempt.dismissals)
        if target.fork and _is_overruled(result):
            is_own = all(any(own.covers(each.finding) for own in attempt.dismissals) for each in result.dismissals)
            file_waiver(attempt, scope, attempt.with_disputes_counted(result), target.fork, signs=is_own)
        _save(store, target, result)
    return dismissal


def answer_json(answer: FindingAnswer, now: Status) -> dict[str, Any]:
    upheld = {"upheld": answer.outcome == "upheld"} if answer.is_dispute else {}
    return now.to_json() | {"id": answer.finding.id, "outcome": answer.outcome, **upheld, "answer": asdict(answer)}


def _is_overruled(result: GateResult) -> bool:
    return bool(result.dismissals) and not result.blocks


def _flags(asked: BranchRequest | None) -> str:
    return f" {asked.flags()}" if asked else ""


def _command(verb: str, finding_id: str, asked: BranchRequest | None) -> str:
    return f"git agent-verdict {verb} {finding_id if finding_id.isalnum() else 'ID'}{_flags(asked)} --reason 'why'"


def _checked(reason: str, verb: str, finding_id: str, asked: BranchRequest | None) -> str:
    reason = checked_reason(reason, command := _command(verb, finding_id, asked))
    if len(reason) > MAX_REASON_CHARACTERS:
        raise VerdictError(f"a reason has at most {MAX_REASON_CHARACTERS:,} characters", command)
    return reason


def _seen(attempt: Attempt, scope: Scope) -> list[GateResult]:
    results = (each for each in attempt.results_of(scope.gate.name) if each.is_for(scope))
    return [each for each in results if scope.gate.kind != "run" or each.tree == scope.change.tree]


def _find(store: AttemptStore, finding_id: str, asked: BranchRequest | None, *, amend: bool) -> _Target:
    proposal, attempt = branch_attempt(store, asked) if asked else commit_attempt(store, amend)
    commits = commits_of(store.repo, attempt.branch) if attempt.branch else []
    scopes = (
        branch_scopes(proposal, attempt.branch, commits) if attempt.branch else proposal.policy.scopes(proposal.change)
    )
    paid = PaidReviews(store.repo, len(attempt.all_resets))

    def results(scope: Scope) -> Iterator[GateResult]:
        seen = _seen(attempt, scope)
        yield from (replace(each, reused=True) for each in seen[-1:])
        if scope.gate.kind == "check":  # the hook's own run, or a job's, leaves no round here
            outcomes = run_gates(Review(DEFAULT_SECONDS, commits=commits), [scope])
            yield from (each for each in outcomes if isinstance(each, GateResult))
        if scope.gate.kind == "model" and scope.gate.signer:
            yield from signers_blocks(paid, scope)

    def named(scope: Scope) -> list[_Target]:
        for result in results(scope):
            if found := [each for each in result.all_findings if each.id.startswith(finding_id.lower())]:
                return [_Target(attempt, scopes, scope, result, each) for each in found]
        return []

    targets = [each for scope in scopes for each in named(scope)] if len(finding_id) >= _SHORTEST_PREFIX else []
    if len(targets) != 1:
        what = "the branch" if asked else "the staged change"
        cause = f"'{finding_id}' is not the id of one finding of {what} as it is now; a review prints the ids"
        intent = "" if asked or attempt.message.subject or attempt.amend else ' --intent "what it does"'
        raise VerdictError(cause, f"{attempt.attest_command(store.repo)}{intent} --wait")
    return targets[0]


def _at_first_hand(target: _Target) -> GateResult:
    """A signature covers the whole gate. So it must not rest on a review or a ruling that came through the notes."""
    attempt, scope, name = target.attempt, target.scope, target.scope.gate.name
    repo, refused = scope.change.repo, "nothing was dismissed, since your key signs only a review made in this clone"
    own = [replace(each, reused=True) for each in _seen(attempt, scope) if not (each.reused or each.follows)]
    if scope.gate.kind != "model":
        if not own and scope.gate.kind == "run":
            raise VerdictError(refused, f"{attempt.attest_command(repo)} --wait")
        return (own[-1] if own else target.result).unanswered()
    if attempt.branch:
        refuse_own_reviewer(repo, attempt.branch, [scope])
    review = Review(DEFAULT_SECONDS, attempt.accepted_intent, paid=target.paid, signed=[name])
    review = review._replace(dismissals=attempt.dismissals)
    if own:
        gate = ModelGate(scope, review_backend(repo.settings, repo.root), review.intent)
        with explained():
            return with_hearings(review, gate, own[-1].unanswered(), {})
    *_, outcome = run_gates(review, [scope], [each for gate, each in attempt.waivers.items() if gate != name])
    if isinstance(outcome, Unreviewed):
        waive = f"git agent-verdict waive {name}{_flags(attempt.branch.request if attempt.branch else None)}"
        step = f"{outcome.next_step}; or overrule the whole gate: {waive} --reason 'why'"
        raise VerdictError(f"{refused}, and that review failed: {outcome.cause}", step)
    assert isinstance(outcome, GateResult)
    return outcome


def _save(store: AttemptStore, target: _Target, result: GateResult) -> None:
    """A branch that now passes gets its verdicts at once. What has to be signed is left to the next `attest`."""
    attempt, scopes, scope = target[:3]
    attempt = with_result(attempt, scope, attempt.with_disputes_counted(result))
    if len(attempt.rounds) > len(target.attempt.rounds):
        *earlier, last = attempt.rounds
        with_signer = [each.gate.name for each in scopes if each.gate.signer and each.change.commit.parents]
        to_sign = [gate for gate in with_signer if gate != result.gate or not result.dismissals]
        if to_sign and signing_key(store.repo):
            last = replace(last, to_file=last.gates if attempt.branch else with_signer)
        if attempt.branch and last.has_passed and not last.to_file and not attempt.branch.request.commands_only:
            Filed(scopes, attempt.branch.fork, None, len(attempt.resets)).file(attempt, list(last.results.values()))
        attempt = replace(attempt, rounds=[*earlier, last])
    store.save(attempt)
