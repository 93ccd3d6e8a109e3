"""A gate of offline checks."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

from gitverdict.checks.findings import Finding
from gitverdict.checks.inputs import MAX_FILE_BYTES, CheckInput, FileEdit
from gitverdict.checks.rules import RULES
from gitverdict.checks.run import run_checks
from gitverdict.decisions.binding import Binding, in_force
from gitverdict.gates.forbidden import forbidden_changes
from gitverdict.git.diffs import PathDiff, is_regular
from gitverdict.git.objects import GitObjects, object_sizes
from gitverdict.git.repo import GitError, Repo
from gitverdict.git.trees import Entry, list_files
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Scope
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import LOCAL

_FORBIDDEN_PATH = "decision-forbidden-path"


def check_rule_names(gate: Gate) -> None:
    for name in (*gate.values("off"), *gate.values("lower")):
        if name not in RULES:
            raise gate.error(f"names the unknown rule '{name}' (known: {', '.join(RULES)})")


def run_check_gate(repo: Repo, scope: Scope) -> GateResult:
    gate = scope.gate
    check_rule_names(gate)
    change, too_large = _check_input(repo, scope)
    report = run_checks([group for group in gate.checks if group != "decisions"], change)
    found = report.findings + (_forbidden_paths(repo, scope) if "decisions" in gate.checks else [])
    findings = [_lowered(gate, finding) for finding in found if finding.rule not in gate.values("off")]
    return GateResult.of(scope, LOCAL, findings, unchecked=too_large + report.unchecked)


def evident_secrets(repo: Repo, scope: Scope) -> list[Finding]:
    """Whatever the gate lowers: only switching a rule off lets such a change leave the machine."""
    findings = run_checks(["secrets"], _check_input(repo, scope)[0]).findings
    return [each for each in findings if each.severity == "major" and each.rule not in scope.gate.values("off")]


def _lowered(gate: Gate, finding: Finding) -> Finding:
    if finding.rule not in gate.values("lower"):
        return finding
    return replace(finding, severity="moderate" if finding.severity == "major" else "minor")


@lru_cache(maxsize=1)
def decisions_in_force(repo: Repo) -> list[Binding]:
    return in_force(repo)


def _forbidden_paths(repo: Repo, scope: Scope) -> list[Finding]:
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
        for decision, path in forbidden_changes(decisions_in_force(repo), scope)
    ]


def _blobs(file: PathDiff) -> list[str | None]:
    return [
        blob if is_regular(mode) else None
        for mode, blob in ((file.old_mode, file.old_id), (file.new_mode, file.new_id))
    ]


def _check_input(repo: Repo, scope: Scope) -> tuple[CheckInput, list[str]]:
    tree = scope.change.tree
    sides = {file.path: _blobs(file) for file in scope.change.files + scope.files if any(_blobs(file))}
    sizes = object_sizes(repo, (blob for blobs in sides.values() for blob in blobs if blob))
    # pygit2 repays its import over a history, not on one change.
    objects = repo.objects if scope.change.commit.id else GitObjects(repo)
    contents = objects.read_many(blob for blob, size in sizes.items() if size <= MAX_FILE_BYTES)
    covered = {file.path for file in scope.files}
    files: list[FileEdit] = []
    others: list[FileEdit] = []
    too_large = []
    for path, (old, new) in sides.items():
        if new and new not in contents:
            too_large += [f"{path}: larger than {MAX_FILE_BYTES >> 20} MiB"] * (path in covered)
        elif new or old in contents:
            (files if path in covered else others).append(
                FileEdit(path, contents.get(old or ""), contents.get(new or ""))
            )

    @cache
    def entries() -> dict[str, Entry]:
        return list_files(repo, tree)

    def read(path: str) -> bytes | None:
        entry = entries().get(path)
        return objects.read(entry.id) if entry and is_regular(entry.mode) else None

    def search(words: Sequence[str]) -> list[str]:
        args = ("grep", "-l", "-z", "-w", "-F", "--no-color", "--no-recurse-submodules", "-f", "-", tree, "--")
        done = repo.attempt(*args, stdin=os.fsencode("\n".join(words)))
        if done.code > 1:
            raise GitError(args, done)
        return [name.partition(":")[2] for name in os.fsdecode(done.out).split("\0")[:-1]]

    return CheckInput(
        files, others, lambda: list(entries()), read, lambda words: search(words) if words else []
    ), too_large
