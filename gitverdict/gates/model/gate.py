"""A gate judged by a model."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property

from gitverdict.change.hashing import hash_fields
from gitverdict.checks.findings import Finding
from gitverdict.decisions.binding import Binding, bearing_on
from gitverdict.gates.forbidden import decisions_in_force
from gitverdict.gates.model.assignment import Assignment, Earlier, ModelReview
from gitverdict.gates.model.criteria import gate_criteria
from gitverdict.gates.model.generated import generated_paths, marked_as_generated
from gitverdict.gates.reverts import undone_commit
from gitverdict.models.interface import Backend, ModelError
from gitverdict.models.transcripts import Transcribed, transcript_file
from gitverdict.policy.policy import Scope
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import LOCAL, REVERT, WAIVED

_PATHS_TO_RANK_BY = 50


def as_revert(scope: Scope) -> GateResult | None:
    """Its pass, if it needs no model. One is still asked while a decision turns down work that could come back."""
    undone = undone_commit(scope)
    if not undone:
        return None
    is_checked = any("decisions" in gate.checks for gate in scope.policy.gates)
    for decision in decisions_in_force(scope.change.repo):
        if decision.limits_work or ((decision.forbid or decision.forbid_code) and not is_checked):
            return None
    return GateResult.of(scope, REVERT, [], undoes=undone)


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
        # So is a change of which more is shown.
        self._generated = generated_paths(scope)
        texts = (*(text for _, text in self._criteria.docs), self._criteria.template or "")
        self._rubrics = hash_fields(*texts, *sorted(self._generated))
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
        if result.undoes and not undone_commit(self.scope):  # its reviewer was asked only about decisions
            return False
        return set(result.decisions) >= {decision.id for decision in self._decisions}

    def assignment(self, seconds: float, offline: Sequence[Finding] = (), last: GateResult | None = None) -> Assignment:
        """`last` is this gate's result in the round before, which makes this one a follow-up."""
        covered, earlier = {*self._paths, ""}, None
        if last and self._follows(last):
            # A dismissed finding is followed like an open one: while it stands, the verdict has to say so.
            earlier = Earlier(last.base, last.tree, (*last.findings, *(each.finding for each in last.dismissals)))
        return Assignment(
            self._criteria,
            self.scope,
            intent=self._intent,
            offline_findings=tuple(finding for finding in offline if finding.path in covered),
            decisions=tuple(f"Decision {decision.id}\n{decision.brief}" for decision in self._decisions),
            earlier=earlier,
            undoes=undone_commit(self.scope) or "",
            generated=self._generated,
            seconds=seconds,
        )

    def review(self, assignment: Assignment, *, is_kept: bool) -> GateResult:
        from gitverdict.gates.model.change_review import review_change

        with self._transcribed(is_kept) as (backend, transcript):
            result = self._result(review_change(backend, assignment))
        follows = assignment.earlier.tree if assignment.earlier else ""
        return replace(result, transcript=transcript, follows=follows, undoes=assignment.undoes)

    def hear(self, finding: Finding, reason: str, seconds: float) -> FindingAnswer:
        from gitverdict.gates.model.disputes import hear

        with self._transcribed(True) as (backend, transcript):
            return replace(hear(backend, self.assignment(seconds), finding, reason), transcript=transcript)

    def audit(self, seconds: float) -> GateResult:
        from gitverdict.gates.model.change_review import audit_files

        generated = marked_as_generated(self._repo, self.scope.change.tree, self._paths)
        assignment = Assignment(self._criteria, self.scope, generated=generated, seconds=seconds)
        return self._result(audit_files(self._backend, assignment))

    @contextmanager
    def _transcribed(self, is_kept: bool) -> Iterator[tuple[Backend, str]]:
        if not is_kept:
            yield self._backend, ""
            return
        backend = Transcribed(self._backend, self._repo.common_dir)
        try:
            yield backend, backend.transcript
        except ModelError as error:
            path = transcript_file(self._repo.common_dir, backend.transcript)
            where = f"; the transcript is {shlex.quote(os.path.relpath(path, self._repo.root))}" if path else ""
            raise ModelError(error.cause + where, error.next_step) from None

    def _follows(self, last: GateResult) -> bool:
        same_question = (last.criteria, last.rubrics, last.model) == (
            self.scope.gate.criteria,
            self._rubrics,
            self._model,
        )
        same_decisions = set(last.decisions) == {decision.id for decision in self._decisions}
        # A review of a revert asked only about decisions, and no longer suffices once the change is something else.
        return same_question and not last.undoes and same_decisions and last.digest != self.scope.digest

    def _result(self, review: ModelReview) -> GateResult:
        # A server chooses this name, and it goes into a trailer.
        reviewer = re.sub(r"[^\w.:/@+-]+", "-", review.reviewer, flags=re.ASCII)[:80]
        if reviewer in ("", LOCAL, WAIVED, REVERT):
            reviewer = f"{self._backend.name}/{reviewer}".rstrip("/")
        unchecked = list(review.unshown)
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
