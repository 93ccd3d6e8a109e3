"""Model gates, side by side, with nothing paid for twice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING

from gitverdict.checks.findings import Finding
from gitverdict.errors import VerdictError
from gitverdict.gates.interface import IntentJudged, Outcome, Review, settled
from gitverdict.gates.model.criteria import gate_criteria
from gitverdict.gates.model.intent import judge_intent, plain_objection, refused_intent
from gitverdict.gates.model.paying import already_paid, paid_for
from gitverdict.git.repo import Repo
from gitverdict.models.select import NoBackend, review_backend
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Scope
from gitverdict.proof.results import GateResult, Unreviewed
from gitverdict.proof.verdicts import WAIVED
from gitverdict.secrets import redact
from gitverdict.settings.table import JOBS
from gitverdict.system.processes import kill_running

if TYPE_CHECKING:
    from gitverdict.gates.model.gate import ModelGate


def check_definition(repo: Repo, gate: Gate) -> None:
    gate_criteria(repo, gate)
    review_backend(repo.settings, repo.root)


def check_ready(scopes: Sequence[Scope], intent: str) -> None:
    repo = scopes[0].change.repo
    try:
        review_backend(repo.settings, repo.root)
    except NoBackend:
        from gitverdict.gates.model.gate import as_revert

        if not all(map(as_revert, scopes)):
            raise
    repo.git("var", "GIT_COMMITTER_IDENT")  # without one, a paid review could not be kept
    if intent and (objection := plain_objection(intent)):
        raise refused_intent(objection)


def judge(review: Review, scopes: Sequence[Scope], earlier: Sequence[GateResult]) -> Iterator[Outcome]:
    from gitverdict.gates.model.gate import ModelGate, as_revert

    repo = scopes[0].change.repo
    jobs = JOBS.read(repo.settings)
    reused: dict[str, GateResult] = {}
    try:
        if reverts := {result.gate: result for result in map(as_revert, scopes) if result}:
            _refuse_to_send_secrets(review, scopes, earlier)  # a policy may have no other check for them
            reused |= reverts
            yield from reverts.values()
        if not (due := [scope for scope in scopes if scope.gate.name not in reverts]):
            return
        backend = review_backend(repo.settings, repo.root)
        gates = [ModelGate(scope, backend, review.intent) for scope in due]
        known = {result.gate: result for gate in gates if (result := already_paid(review, gate))}
        reused |= known
        yield from known.values()
        unpaid = [gate for gate in gates if gate.scope.gate.name not in reused]
        if not unpaid or review.stops_at(*reused.values()):
            return
        _refuse_to_send_secrets(review, scopes, earlier)
        if review.judges_intent:
            with explained():
                objection, usage = judge_intent(backend, review.intent, review.seconds)
            yield IntentJudged(not objection, asdict(usage))
            if objection and not review.may_drop_intent:
                raise refused_intent(objection)
            unpaid = [ModelGate(gate.scope, backend, "") for gate in unpaid] if objection else unpaid
    except VerdictError as error:
        names = (scope.gate.name for scope in scopes if scope.gate.name not in reused)
        yield from (Unreviewed(name, error.cause, error.next_step) for name in names)
        return
    offline = [finding for result in earlier if result.kind == "check" for finding in result.findings]
    # What the tests showed concerns every reviewer, also one that is not shown the tests' files.
    shown = (finding for result in earlier if result.kind == "run" for finding in result.findings)
    offline += [replace(finding, path="") for finding in shown if finding.rule != "command-failed"]
    yield from _side_by_side(review, [partial(_pay_for, review, gate, offline) for gate in unpaid], jobs)


def _side_by_side(review: Review, asks: Sequence[Callable[[], Outcome]], jobs: int) -> Iterator[Outcome]:
    """One at a time, the first block spares the rest."""
    from concurrent.futures import ThreadPoolExecutor, as_completed

    if jobs == 1:
        for ask in asks:
            yield (outcome := ask())
            if review.stops_at(outcome):
                return
        return
    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from (future.result() for future in as_completed(map(pool.submit, asks)))
        except KeyboardInterrupt:
            kill_running()
            raise


def _pay_for(review: Review, gate: "ModelGate", offline: list[Finding]) -> Outcome:
    def ask(scope: Scope) -> GateResult:
        with explained():
            return gate.audit(review.seconds) if review.is_audit else paid_for(review, gate, offline)

    return settled(gate.scope, ask)


def _refuse_to_send_secrets(review: Review, scopes: Sequence[Scope], earlier: Sequence[GateResult]) -> None:
    """The policy's own secrets checks say where to look; with none, whatever would be sent is searched."""
    from gitverdict.gates.check import evident_secrets

    policy, change = scopes[0].policy, scopes[0].change
    if guards := [gate for gate in policy.gates if "secrets" in gate.checks]:
        waived = {result.gate for result in earlier if result.reviewer == WAIVED}
        scopes = [
            Scope(policy, gate, change, policy.covered(gate, change)) for gate in guards if gate.name not in waived
        ]
    for scope in scopes:
        if secrets := evident_secrets(scope, review.dismissals):
            places = ", ".join(f"{secret.path}:{secret.line}" for secret in secrets[:10])
            raise VerdictError(
                f"nothing was sent to a model, because the change holds a secret at {places}",
                "take it out and attest again; if it is no secret, a person runs: "
                f"git agent-verdict waive {scope.gate.name} --reason 'why'",
            )


@contextmanager
def explained() -> Iterator[None]:
    """A reviewer's failure, with its triaged cause."""
    try:
        yield
    except VerdictError as error:
        from gitverdict.triage import MACHINE_FAULTS, triage

        triaged, cause = triage("", 1, "", error.cause), redact(error.cause)
        if triaged["label"] in MACHINE_FAULTS:
            retry = "may" if triaged["retry"] else "will not"
            cause += f" (cause: {triaged['label'].replace('_', ' ')}; a retry {retry} help)"
        raise VerdictError(cause, error.next_step) from None
