"""A gate judged by a model."""

import re
from dataclasses import asdict
from functools import cached_property

from gitverdict.change.hashing import hash_fields
from gitverdict.checks.findings import Finding
from gitverdict.decisions.binding import Binding, bearing_on
from gitverdict.gates.forbidden import decisions_in_force
from gitverdict.gates.model.assignment import Assignment, Earlier, ModelReview
from gitverdict.gates.model.criteria import gate_criteria
from gitverdict.models.interface import Backend
from gitverdict.policy.policy import Scope
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import LOCAL, WAIVED

_PATHS_TO_RANK_BY = 50


class ModelGate:
    """One model gate's part of one change."""

    def __init__(self, scope: Scope, backend: Backend, intent: str) -> None:
        self._repo = repo = scope.change.repo
        self.scope = scope
        self._backend = backend
        self._intent = intent
        self._criteria = gate_criteria(repo, scope.gate)
        self._paths = tuple(file.path for file in scope.files)
        # Rubrics outside the repository count by name in a token, but an edited one is a new question.
        self._rubrics = hash_fields(*(text for _, text in self._criteria.docs), self._criteria.template or "")
        self._model = f"{backend.name} {backend.model_for(self._criteria.model)}"
        self.cache_key = [scope.gate.criteria, self._rubrics, scope.digest, self._model]

    @cached_property
    def _decisions(self) -> list[Binding]:
        if not decisions_in_force(self._repo):
            return []
        return bearing_on(self._repo, " ".join([self._intent, *self._paths[:_PATHS_TO_RANK_BY]]))

    def still_holds(self, result: GateResult) -> bool:
        """A block lapses when a decision it may rest on does; a pass, when a decision it never saw applies."""
        if result.blocks:
            return {decision.id for decision in decisions_in_force(self._repo)} >= set(result.decisions)
        return set(result.decisions) >= {decision.id for decision in self._decisions}

    def review(self, offline: list[Finding], last: GateResult | None, seconds: float) -> GateResult:
        """`last` is this gate's result in the round before, which makes this one a follow-up."""
        from gitverdict.gates.model.change_review import review_change

        covered = {*self._paths, ""}
        assignment = Assignment(
            self._criteria,
            self.scope,
            intent=self._intent,
            offline_findings=tuple(finding for finding in offline if finding.path in covered),
            decisions=tuple(f"Decision {decision.id}\n{decision.brief}" for decision in self._decisions),
            earlier=Earlier(last.base, last.tree, tuple(last.findings)) if last and self._follows(last) else None,
            seconds=seconds,
        )
        return self._result(review_change(self._backend, assignment))

    def audit(self, seconds: float) -> GateResult:
        from gitverdict.gates.model.change_review import audit_files

        return self._result(audit_files(self._backend, Assignment(self._criteria, self.scope, seconds=seconds)))

    def _follows(self, last: GateResult) -> bool:
        same_question = (last.criteria, last.rubrics, last.model) == (
            self.scope.gate.criteria,
            self._rubrics,
            self._model,
        )
        same_decisions = set(last.decisions) == {decision.id for decision in self._decisions}
        return same_question and same_decisions and last.digest != self.scope.digest

    def _result(self, review: ModelReview) -> GateResult:
        # A server chooses this name, and it goes into a trailer.
        reviewer = re.sub(r"[^\w.:/@+-]+", "-", review.reviewer, flags=re.ASCII)[:80]
        if reviewer in ("", LOCAL, WAIVED):
            reviewer = f"{self._backend.name}/{reviewer}".rstrip("/")
        unchecked = [f"{path}: could not be shown to the reviewer" for path in review.unshown]
        if review.no_tools:
            unchecked.insert(0, f"the rest of the repository: the reviewer had no tools to read it ({review.no_tools})")
        return GateResult.of(
            self.scope,
            reviewer,
            list(review.findings),
            unchecked=unchecked,
            model=self._model,
            rubrics=self._rubrics,
            decisions=[decision.id for decision in self._decisions],
            usage=asdict(review.usage),
        )
