"""A `run` gate: commands in a snapshot of the change."""

import os
import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitverdict.checks.findings import Finding
from gitverdict.errors import VerdictError
from gitverdict.gates.interface import Outcome, Review, settled
from gitverdict.gates.links import check_links, snapshot_first
from gitverdict.git.calls import judges_environment
from gitverdict.git.index import check_out
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Scope
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import LOCAL
from gitverdict.secrets import redact
from gitverdict.system.processes import run_with_deadline
from gitverdict.system.watcher import scratch_folder
from gitverdict.text import without_passwords

# Causes that a change brings about as easily as a machine does.
_SOMETHING_MISSING = ("missing_dependency", "command_not_found")


class _Failure(NamedTuple):
    command: str
    code: int
    label: str
    evidence: list[str]


def check_definition(repo: Repo, gate: Gate) -> None:
    for folder in gate.values("link"):
        if not Path(repo.root, folder).exists():
            raise VerdictError(f"gate '{gate.name}' borrows {folder}, which does not exist", f"create {folder}")


def check_ready(scopes: Sequence[Scope], intent: str) -> None:
    for scope in scopes:
        check_links(scope.change.repo, scope)


def judge(review: Review, scopes: Sequence[Scope], earlier: Sequence[GateResult]) -> Iterator[Outcome]:
    for scope in scopes:
        yield (outcome := settled(scope, partial(_result, review)))
        if review.stops_at(outcome):
            return


def _result(review: Review, scope: Scope) -> GateResult:
    repo, key = scope.change.repo, [scope.gate.criteria, scope.change.tree]
    if review.commands_result is not None:
        return _as_reported(scope, review.commands_result)
    if review.paid and scope.gate.name not in review.signed and review.paid.recall(key):
        return GateResult.of(scope, LOCAL, [], reused=True)
    check_links(repo, scope)
    result = _run_commands(repo, scope, review.seconds, review.logs)
    check_links(repo, scope)  # for edits made while it ran
    if review.paid and not result.findings:
        review.paid.keep(key, result)
    return result


def _as_reported(scope: Scope, word: str) -> GateResult:
    if word not in ("success", "failure"):
        raise VerdictError(f"the job that runs the commands ended as '{word}'", "run that job again")
    problem, fix = "the job that runs the command gates failed", "read that job's log, and make the commands pass"
    findings = [Finding("major", "", 0, "", problem, "command-failed", fix)]
    return GateResult.of(scope, LOCAL, findings if word == "failure" else [])


def _run_commands(repo: Repo, scope: Scope, seconds: float, logs: str | None) -> GateResult:
    """The full output stays in the folder `logs`, if one is given."""
    log = logs and os.path.join(logs, f"gate-{scope.gate.name}.log")
    failure = _first_failure(repo, scope, scope.change.tree, seconds, log)
    if not failure:
        return GateResult.of(scope, LOCAL, [])
    from gitverdict.triage import HARMLESS, MACHINE_FAULTS

    cause = "" if failure.label in (*HARMLESS, "unknown") else f" ({failure.label.replace('_', ' ')})"
    problem, evidence = f"`{failure.command}` exited {failure.code}{cause}", "\n".join(failure.evidence)
    # From the top, since the finding goes into a record that other clones read.
    where = f"; the full output is in {shlex.quote(os.path.relpath(log, repo.root))}" if log else ""
    fix = "make it pass"
    if failure.label in _SOMETHING_MISSING and _is_new(repo, scope, failure, seconds):
        problem += ", as it does not without this change"
        fix = "correct the name, git add the file that it needs, or install what the change newly depends on"
    elif failure.label in MACHINE_FAULTS:
        raise VerdictError(
            f"{problem}, which may be this machine's fault and not the change's{where}\n{evidence}",
            "fix that (a program in an untracked folder needs `link`), then: git agent-verdict attest",
        )
    return GateResult.of(scope, LOCAL, [Finding("major", "", 0, evidence, problem, "command-failed", fix + where)])


def _is_new(repo: Repo, scope: Scope, failure: _Failure, seconds: float) -> bool:
    """Whether the same is not missing without the change."""
    if not scope.change.commit.parents:
        return False
    before = _first_failure(repo, scope, scope.change.base, seconds, None)
    return not before or before.label != failure.label or set(before.evidence[-1:]).isdisjoint(failure.evidence)


def _first_failure(repo: Repo, scope: Scope, tree: str, seconds: float, log: str | None) -> _Failure | None:
    gate = scope.gate
    with scratch_folder("gitverdict-run-") as scratch:
        snapshot = os.path.join(scratch, "snapshot")
        os.mkdir(snapshot)
        check_out(repo, tree, snapshot)
        for folder in gate.values("link"):
            _borrow(repo, gate, folder, snapshot)
        env = judges_environment() | {"PWD": snapshot} | snapshot_first(repo, gate.values("link"), tree, snapshot)
        log = log or os.path.join(scratch, "log")
        for command in gate.values("run"):
            if code := _run(command, snapshot, env, seconds, log):
                from gitverdict.triage import triage_log

                triaged = triage_log(command, code, log)
                evidence = without_passwords(redact("\n".join(triaged["evidence"]))).replace(snapshot + "/", "")
                return _Failure(without_passwords(command), code, triaged["label"], evidence.split("\n"))
    return None


def _borrow(repo: Repo, gate: Gate, folder: str, snapshot: str) -> None:
    check_definition(repo, gate)
    source, link = os.path.join(repo.root, folder), os.path.join(snapshot, folder)
    if os.path.realpath(link) == link and os.path.isdir(link) and not os.listdir(link):
        os.rmdir(link)  # a submodule's empty place
    if os.path.realpath(link) != link or os.path.lexists(link):
        raise gate.error(f"has link = {folder}, which is tracked; link only untracked folders and submodules")
    os.makedirs(os.path.dirname(link), exist_ok=True)
    os.symlink(source, link)


def _run(command: str, snapshot: str, env: dict[str, str], seconds: float, log: str) -> int:
    Path(log).unlink(missing_ok=True)  # in a shared repository, it may be another user's
    with open(log, "wb") as output:
        try:
            return run_with_deadline(["sh", "-c", command], seconds=seconds, cwd=snapshot, env=env, log=output).code
        except TimeoutError as error:
            raise VerdictError(f"`{command}` gave {error}", "git agent-verdict attest --timeout 60m") from None
