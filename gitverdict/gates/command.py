"""A `run` gate: commands in a snapshot of the change."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from gitverdict.checks.findings import Finding
from gitverdict.errors import VerdictError
from gitverdict.gates.interface import Outcome, Review, settled
from gitverdict.gates.links import check_links
from gitverdict.gates.snapshot import Failure, Snapshot, check_borrowed
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Scope
from gitverdict.proof.finding_ids import failure_id
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import LOCAL
from gitverdict.system.watcher import scratch_folder

# Causes that a change brings about as easily as a machine does.
_COMPARED_BYTES = 8 << 20
_SOMETHING_MISSING = ("missing_dependency", "command_not_found")
_WANTS_GIT = r"(?i)git repo|\.git\b|setuptools.scm"


def check_definition(repo: Repo, gate: Gate) -> None:
    check_borrowed(repo, gate)


def check_ready(scopes: Sequence[Scope], intent: str) -> None:
    for scope in scopes:
        check_links(scope.change.repo, scope)


def judge(review: Review, scopes: Sequence[Scope], earlier: Sequence[GateResult]) -> Iterator[Outcome]:
    with scratch_folder("gitverdict-run-") as scratch:
        snapshot = Snapshot(scopes[0].change.repo, scratch)
        for scope in scopes:
            yield (outcome := settled(scope, partial(_result, review, snapshot)))
            if review.stops_at(outcome):
                return


def _result(review: Review, snapshot: Snapshot, scope: Scope) -> GateResult:
    gate, change = scope.gate, scope.change
    if review.commands_result is not None:
        return _as_reported(scope, review.commands_result)
    key = [gate.criteria, change.tree, *([change.base] if gate.evidence else [])]
    if review.paid and gate.name not in review.signed and (paid := review.paid.recall(key)):
        known = GateResult.of(scope, LOCAL, paid[0].findings, unchecked=paid[0].unchecked, excused=paid[0].excused)
        return replace(known, proved_by=paid[0].proved_by, reused=True)
    check_links(change.repo, scope)
    log = review.logs and os.path.join(review.logs, f"gate-{gate.name}.log")
    result = (_with_evidence if gate.evidence else _without_evidence)(review, snapshot, scope, log)
    check_links(change.repo, scope)  # for edits made while it ran
    # An advisory gate's failures are among its moderate findings.
    if review.paid and not (result.counts[0] or (gate.advisory and result.counts[1])):
        review.paid.keep(key, result)
    return result


def _as_reported(scope: Scope, word: str) -> GateResult:
    if word not in ("success", "failure"):
        raise VerdictError(f"the job that runs the commands ended as '{word}'", "run that job again")
    problem, fix = "the job that runs the command gates failed", "read that job's log, and make the commands pass"
    findings = [Finding("major", "", 0, "", problem, "command-failed", fix)]
    return GateResult.of(scope, LOCAL, findings if word == "failure" else [])


def _without_evidence(review: Review, snapshot: Snapshot, scope: Scope, log: str | None) -> GateResult:
    failure = _first_failure(review, snapshot, scope, scope.change.tree, log)
    return _failed(review, snapshot, scope, failure, log) if failure else GateResult.of(scope, LOCAL, [])


def _with_evidence(review: Review, snapshot: Snapshot, scope: Scope, log: str | None) -> GateResult:
    from gitverdict.gates.evidence.gathering import gather
    from gitverdict.gates.evidence.inquiry import CHANGE, Inquiry

    inquiry = Inquiry(review, scope, snapshot)
    run = inquiry.run(CHANGE, log=log)
    if run.failure:
        return _failed(review, snapshot, scope, run.failure, log)
    gather(inquiry, run)
    details = {"unchecked": inquiry.unchecked, "excused": [each._asdict() for each in inquiry.excused]}
    return GateResult.of(scope, LOCAL, inquiry.findings, proved_by=inquiry.proved_by, **details)


def _first_failure(review: Review, snapshot: Snapshot, scope: Scope, tree: str, log: str | None) -> Failure | None:
    def attempt(parents: Sequence[str] | None) -> Failure | None:
        ends = snapshot.run(scope.gate, tree, parents, review.seconds, log)
        return next((each.failure for each in ends if each.failure), None)

    if scope.gate.evidence:
        return attempt(scope.change.commit.parents)
    # Commands that pass without a repository may count on there being none.
    failure = attempt(None)
    wants_git = failure and re.search(_WANTS_GIT, "\n".join(failure.evidence))
    return attempt(scope.change.commit.parents) if wants_git else failure


def _failed(review: Review, snapshot: Snapshot, scope: Scope, failure: Failure, log: str | None) -> GateResult:
    from gitverdict.triage import HARMLESS, MACHINE_FAULTS

    cause = "" if failure.label in (*HARMLESS, "unknown") else f" ({failure.label.replace('_', ' ')})"
    problem, evidence = f"`{failure.command}` exited {failure.code}{cause}", "\n".join(failure.evidence)
    # From the top, since the finding goes into a record that other clones read.
    where = f"; the full output is in {shlex.quote(os.path.relpath(log, scope.change.repo.root))}" if log else ""
    fix = "make it pass"
    if failure.label in _SOMETHING_MISSING and _is_new(review, snapshot, scope, failure):
        problem += "; without this change it does not fail in that way"
        fix = "correct the name, git add the file that it needs, or install what the change newly depends on"
    elif failure.label in MACHINE_FAULTS:
        raise VerdictError(
            f"{problem}, which may be this machine's fault and not the change's{where}\n{evidence}",
            "fix that (a program in an untracked folder needs `link`), then: git agent-verdict attest",
        )
    finding = Finding("major", "", 0, evidence, problem, "command-failed", fix + where)
    if log:
        with open(log, "rb") as output:
            output.seek(max(os.path.getsize(log) - _COMPARED_BYTES, 0))
            finding = replace(finding, id=failure_id(scope, finding, os.fsdecode(output.read())))
    return GateResult.of(scope, LOCAL, [finding])


def _is_new(review: Review, snapshot: Snapshot, scope: Scope, failure: Failure) -> bool:
    """Whether the same is not missing without the change."""
    if not scope.change.commit.parents:
        return False
    before = _first_failure(review, snapshot, scope, scope.change.base, None)
    return not before or before.label != failure.label or set(before.evidence[-1:]).isdisjoint(failure.evidence)
