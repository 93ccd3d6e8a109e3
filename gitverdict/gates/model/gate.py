"""A gate judged by a model."""

import os
import re
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from gitverdict.change.hashing import hash_fields
from gitverdict.checks.findings import Finding
from gitverdict.decisions.binding import Binding, bearing_on
from gitverdict.errors import VerdictError
from gitverdict.gates.check import decisions_in_force
from gitverdict.gates.model.assignment import Assignment, Criteria, Earlier, ModelReview
from gitverdict.git.objects import GitObjects
from gitverdict.git.repo import Repo
from gitverdict.models.interface import Backend
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Scope
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import LOCAL, WAIVED
from gitverdict.text import decode

_PATHS_TO_RANK_BY = 50


def gate_criteria(repo: Repo, gate: Gate) -> Criteria:
    committed = GitObjects(repo).read_many(gate.blobs.values())

    def text(path: str) -> str:
        content = committed[gate.blobs[path]] if path in gate.blobs else _outside_file(repo, gate, path)
        return decode(content).replace("\r\n", "\n")

    prompt = gate.value("prompt")
    return Criteria(
        gate=gate.name,
        standards=gate.values("standard"),
        docs=tuple((path, text(path)) for path in gate.values("doc")),
        rules=gate.values("rule"),
        template=text(prompt) if prompt else None,
        advisory=gate.advisory,
        model=gate.value("model"),
        pathspecs=gate.paths,
    )


def _outside_file(repo: Repo, gate: Gate, path: str) -> bytes:
    place = Path(repo.root, os.path.expanduser(path)).resolve()
    if not place.is_file():
        raise gate.error(f"names {path}, which is not a file")
    if place.is_relative_to(repo.root) and repo.git("--literal-pathspecs", "ls-files", "--", str(place)):
        raise gate.error(f"names {path}, a tracked file; give its path from the top, so that it is read from HEAD")
    return place.read_bytes()


class ModelGate:
    """One model gate's part of one change."""

    def __init__(self, repo: Repo, scope: Scope, backend: Backend, intent: str) -> None:
        self._repo = repo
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

        change = self.scope.change
        covered = set(self._paths)
        assignment = Assignment(
            self._criteria,
            change.base,
            change.tree,
            self._paths,
            intent=self._intent,
            offline_findings=tuple(finding for finding in offline if finding.path in covered),
            decisions=tuple(f"Decision {decision.id}\n{decision.brief}" for decision in self._decisions),
            conflicted=tuple(file.path for file in self.scope.files if file.stages),
            earlier=Earlier(last.base, last.tree, tuple(last.findings)) if last and self._follows(last) else None,
            seconds=seconds,
        )
        return self._result(review_change(self._repo, self._backend, assignment))

    def audit(self, seconds: float) -> GateResult:
        from gitverdict.gates.model.audit import audit_files

        tree = self.scope.change.tree
        return self._result(audit_files(self._repo, self._backend, self._criteria, tree, self._paths, seconds))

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
        reviewer = re.sub(r"[^\w.:/@+-]+", "-", review.reviewer, flags=re.ASCII)[:100]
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


def explained(error: VerdictError) -> VerdictError:
    """A reviewer's failure, with its triaged cause."""
    from gitverdict.secrets import redact
    from gitverdict.triage import MACHINE_FAULTS, triage

    triaged = triage("", 1, "", error.cause)
    cause = redact(error.cause)
    if triaged["label"] in MACHINE_FAULTS:
        cause += (
            f" (cause: {triaged['label'].replace('_', ' ')}; a retry {'may' if triaged['retry'] else 'will not'} help)"
        )
    return VerdictError(cause, error.next_step)
