"""A gate of offline checks."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from gitverdict.change.texts import read_files
from gitverdict.checks.findings import Finding
from gitverdict.checks.catalog import RULES
from gitverdict.gates.forbidden import forbidden_changes
from gitverdict.gates.interface import Outcome, Review, settled
from gitverdict.gates.past_secrets import with_past_secrets
from gitverdict.git.calls import GitError
from gitverdict.git.diffs import is_regular
from gitverdict.git.repo import Repo
from gitverdict.git.trees import Entry, list_files
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Scope
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import LOCAL

if TYPE_CHECKING:
    from gitverdict.checks.report import CheckReport

_FORBIDDEN_PATH = "decision-forbidden-path"


def check_definition(repo: Repo, gate: Gate) -> None:
    for name in (*gate.values("off"), *gate.values("lower")):
        if name not in RULES:
            raise gate.error(f"names the unknown rule '{name}' (known: {', '.join(RULES)})")


def check_ready(scopes: Sequence[Scope], intent: str) -> None:
    """The checks need nothing from the machine."""


def judge(review: Review, scopes: Sequence[Scope], earlier: Sequence[GateResult]) -> Iterator[Outcome]:
    return (settled(scope, lambda scope: with_past_secrets(scope, review.commits, run_check_gate)) for scope in scopes)


def run_check_gate(scope: Scope) -> GateResult:
    gate = scope.gate
    check_definition(scope.change.repo, gate)
    report = _run_checks(scope, [group for group in gate.checks if group != "decisions"])
    found = report.findings + (_forbidden_paths(scope) if "decisions" in gate.checks else [])
    findings = [_lowered(gate, finding) for finding in found if finding.rule not in gate.values("off")]
    return GateResult.of(scope, LOCAL, findings, unchecked=report.unchecked)


def evident_secrets(scope: Scope) -> list[Finding]:
    """Whatever the gate lowers: only switching a rule off lets such a change leave the machine."""
    findings = _run_checks(scope, ["secrets"]).findings
    return [each for each in findings if each.severity == "major" and each.rule not in scope.gate.values("off")]


def _lowered(gate: Gate, finding: Finding) -> Finding:
    if finding.rule not in gate.values("lower"):
        return finding
    return replace(finding, severity="moderate" if finding.severity == "major" else "minor")


def _forbidden_paths(scope: Scope) -> list[Finding]:
    return [
        Finding(
            RULES[_FORBIDDEN_PATH].severity,
            path,
            0,
            "",
            f"decision {decision.id} forbids changes here: {decision.summary}",
            _FORBIDDEN_PATH,
            f"leave this path as it was; to read why: git verdict show {decision.id}",
        )
        for decision, path in forbidden_changes(scope)
    ]


def _run_checks(scope: Scope, groups: list[str]) -> "CheckReport":
    from gitverdict.checks.inputs import MAX_FILE_BYTES, CheckInput
    from gitverdict.checks.run import run_checks

    repo, tree = scope.change.repo, scope.change.tree
    covered = {file.path for file in scope.files}
    files = read_files(
        repo, {file.path: file for file in scope.change.files + scope.files}.values(), largest=MAX_FILE_BYTES
    )

    @cache
    def entries() -> dict[str, Entry]:
        return list_files(repo, tree)

    def read(path: str) -> bytes | None:
        entry = entries().get(path)
        return repo.objects.read(entry.id) if entry and is_regular(entry.mode) else None

    def search(words: Sequence[str]) -> list[str]:
        args = ("grep", "-l", "-z", "-w", "-F", "--no-color", "--no-recurse-submodules", "-f", "-", tree, "--")
        done = repo.attempt(*args, stdin=os.fsencode("\n".join(words)))
        if done.code > 1:
            raise GitError(args, done)
        return [name.partition(":")[2] for name in os.fsdecode(done.out).split("\0")[:-1]]

    own, others = ([file for file in files if (file.path in covered) == wanted] for wanted in (True, False))
    return run_checks(
        groups, CheckInput(own, others, lambda: list(entries()), read, lambda words: search(words) if words else [])
    )
