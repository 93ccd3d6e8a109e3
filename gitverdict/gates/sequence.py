"""The order of a review: checks, then commands, then models side by side."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING

from gitverdict.errors import VerdictError
from gitverdict.gates.check import evident_secrets, run_check_gate
from gitverdict.gates.command import run_command_gate
from gitverdict.gates.links import check_links
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Policy, Scope
from gitverdict.proof.records import PaidReviews
from gitverdict.proof.results import GateResult, Unreviewed
from gitverdict.proof.verdicts import LOCAL, WAIVED
from gitverdict.system.processes import DEFAULT_SECONDS, kill_running

if TYPE_CHECKING:
    from gitverdict.gates.model.gate import ModelGate
    from gitverdict.models.interface import Backend

DEFAULT_JOBS = 4


@dataclass
class Review:
    """One pass of the gates over one change. With the defaults it keeps nothing and stops at nothing."""

    repo: Repo
    policy: Policy
    intent: str = ""
    seconds: float = DEFAULT_SECONDS  # for each command and each call to a reviewer
    stop_when_blocked: bool = False
    is_audit: bool = False
    logs: str | None = None
    paid: PaidReviews | None = None
    last_round: dict[str, GateResult] = field(default_factory=dict)
    before_paying: "Callable[[Backend], None]" = lambda backend: None
    on_progress: Callable[[], None] = lambda: None
    # Results that are here at the start, such as waivers, stand.
    results: dict[str, GateResult] = field(default_factory=dict)
    unreviewed: list[Unreviewed] = field(default_factory=list)
    _lock: Lock = field(default_factory=Lock)

    def run(self, scopes: list[Scope]) -> None:
        jobs = self.repo.settings.positive_integer("agent-verdict.jobs", DEFAULT_JOBS)
        due = [scope for scope in scopes if scope.gate.name not in self.results]
        for scope in _of_kind("check", due):
            self._settle(scope, partial(run_check_gate, self.repo, scope))
        for scope in _of_kind("run", due):
            if not self._is_stopped():
                self._settle(scope, partial(self._run_commands, scope))
        if (models := _of_kind("model", due)) and not self._is_stopped():
            self._ask_models(models, jobs)

    def _is_stopped(self) -> bool:
        return self.stop_when_blocked and bool(self.unreviewed or any(each.blocks for each in self.results.values()))

    def _settle(self, scope: Scope, judge: Callable[[], GateResult]) -> None:
        started = time.monotonic()
        try:
            result = judge()
        except VerdictError as error:
            self._give_up([scope], error)
            return
        with self._lock:
            self.results[scope.gate.name] = replace(result, seconds=round(time.monotonic() - started, 3))
            self.on_progress()

    def _give_up(self, scopes: Iterable[Scope], error: VerdictError) -> None:
        with self._lock:
            self.unreviewed += [Unreviewed(scope.gate.name, error.cause, error.next_step) for scope in scopes]
            self.on_progress()

    def _run_commands(self, scope: Scope) -> GateResult:
        key = [scope.gate.criteria, scope.change.tree]
        if self.paid and self.paid.recall(key):
            return GateResult.of(scope, LOCAL, [], reused=True)
        check_links(self.repo, scope)
        result = run_command_gate(self.repo, scope, self.seconds, self.logs)
        check_links(self.repo, scope)  # for edits made while it ran
        if self.paid and not result.findings:
            self.paid.keep(key, result)
        return result

    def _ask_models(self, scopes: list[Scope], jobs: int) -> None:
        from gitverdict.gates.model.gate import ModelGate
        from gitverdict.models.select import review_backend

        try:
            backend = review_backend(self.repo.settings, self.repo.root)
            gates = [ModelGate(self.repo, scope, backend, self.intent) for scope in scopes]
            unpaid = [gate for gate in gates if not self._reuse(gate)]
            if not unpaid or self._is_stopped():
                return
            self._refuse_to_send_secrets(scopes)
            self.before_paying(backend)
        except VerdictError as error:
            self._give_up([scope for scope in scopes if scope.gate.name not in self.results], error)
            return

        def ask(gate: ModelGate) -> None:
            if jobs > 1 or not self._is_stopped():
                self._settle(gate.scope, partial(self._pay_for, gate))

        with ThreadPoolExecutor(jobs) as pool:
            try:
                answers = pool.map(ask, unpaid)
                if self.paid:
                    _ = self.repo.objects  # loads while the models think, to keep their answers at once
                list(answers)
            except KeyboardInterrupt:
                kill_running()
                raise

    def _reuse(self, gate: "ModelGate") -> bool:
        result = next(filter(gate.still_holds, self.paid.recall(gate.cache_key)), None) if self.paid else None
        if result:
            change = gate.scope.change
            findings = [replace(finding, gate=gate.scope.gate.name) for finding in result.findings]
            again = replace(result, gate=gate.scope.gate.name, findings=findings, base=change.base, tree=change.tree)
            self._settle(gate.scope, lambda: again)
        return result is not None

    def _pay_for(self, gate: "ModelGate") -> GateResult:
        from gitverdict.gates.model.gate import explained

        with self._lock:
            offline = [finding for each in self.results.values() if each.kind == "check" for finding in each.findings]
        try:
            if self.is_audit:
                return gate.audit(self.seconds)
            result = gate.review(offline, self.last_round.get(gate.scope.gate.name), self.seconds)
        except VerdictError as error:
            raise explained(error) from None
        if self.paid:
            self.paid.keep(gate.cache_key, result)
        return result

    def _refuse_to_send_secrets(self, scopes: list[Scope]) -> None:
        """The policy's own secrets checks say where to look; with none, whatever would be sent is searched."""
        change = scopes[0].change
        guards = [gate for gate in self.policy.gates if "secrets" in gate.checks]
        if guards:
            waived = {name for name, result in self.results.items() if result.reviewer == WAIVED}
            scopes = [
                Scope(self.policy, gate, change, self.policy.covered(gate, change))
                for gate in guards
                if gate.name not in waived
            ]
        for scope in scopes:
            if secrets := evident_secrets(self.repo, scope):
                places = ", ".join(f"{secret.path}:{secret.line}" for secret in secrets[:10])
                raise VerdictError(
                    f"nothing was sent to a model, because the change holds a secret at {places}",
                    "take it out and attest again; if it is no secret, a person runs: "
                    f"git agent-verdict waive {scope.gate.name} --reason 'why'",
                )


def _of_kind(kind: str, scopes: list[Scope]) -> list[Scope]:
    return [scope for scope in scopes if scope.gate.kind == kind]
