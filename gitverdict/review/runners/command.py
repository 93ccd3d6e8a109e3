"""A `run` gate: commands in a snapshot of the change."""

import os
import shlex
import tempfile

from gitverdict.errors import Refusal, VerdictError
from gitverdict.git.index import check_out, unstaged_paths
from gitverdict.git.repo import Repo, outside_environment
from gitverdict.posix.processes import run_with_deadline
from gitverdict.review.findings import Finding
from gitverdict.review.gate import Gate
from gitverdict.review.policy import Policy, Scope
from gitverdict.review.results import GateResult
from gitverdict.review.verdicts import LOCAL


def refuse_unstaged_edits(repo: Repo, policy: Policy, gate: Gate) -> None:
    """A linked environment may hold an editable install, which imports the work tree and not the snapshot."""
    edited = [path for path in unstaged_paths(repo) if not policy.is_plan_path(path)] if gate.values("link") else []
    if edited:
        raise Refusal(
            f"gate '{gate.name}' borrows {', '.join(gate.values('link'))}, which could load unstaged edits "
            f"to: {', '.join(edited[:20])}",
            "stage them with git add, or set them aside with git stash --keep-index; then git agent-verdict attest",
        )


def run_command_gate(repo: Repo, scope: Scope, seconds: float, logs: str | None) -> GateResult:
    """The full output stays in the folder `logs`, if one is given."""
    gate = scope.gate
    with tempfile.TemporaryDirectory(prefix="gitverdict-run-", ignore_cleanup_errors=True) as scratch:
        snapshot = os.path.join(os.path.realpath(scratch), "snapshot")
        os.mkdir(snapshot)
        check_out(repo, scope.change.tree, snapshot)
        for folder in gate.values("link"):
            _borrow(repo, gate, folder, snapshot)
        log = os.path.join(logs or scratch, f"gate-{gate.name}.log")
        # From the top, since the finding goes into a record that other clones read.
        kept_at = os.path.relpath(log, repo.root) if logs else None
        for command in gate.values("run"):
            code = _run(command, snapshot, seconds, log)
            if code:
                return GateResult.of(scope, LOCAL, [_failure(command, code, log, kept_at, snapshot)])
    return GateResult.of(scope, LOCAL, [])


def _borrow(repo: Repo, gate: Gate, folder: str, snapshot: str) -> None:
    source, link = os.path.join(repo.root, folder), os.path.join(snapshot, folder)
    if not os.path.exists(source):
        raise VerdictError(f"it borrows {folder}, which does not exist", f"create {source}, then attest again")
    if os.path.realpath(link) == link and os.path.isdir(link) and not os.listdir(link):
        os.rmdir(link)  # a submodule's empty place
    if os.path.realpath(link) != link or os.path.lexists(link):
        raise gate.error(f"has link = {folder}, which is tracked; link only untracked folders and submodules")
    os.makedirs(os.path.dirname(link), exist_ok=True)
    os.symlink(source, link)


def _run(command: str, snapshot: str, seconds: float, log: str) -> int:
    env = outside_environment() | {"PWD": snapshot}
    with open(log, "wb") as output:
        try:
            return run_with_deadline(["sh", "-c", command], seconds=seconds, cwd=snapshot, env=env, log=output).code
        except TimeoutError as error:
            raise VerdictError(f"`{command}` gave {error}", "git agent-verdict attest --timeout 60m") from None


def _failure(command: str, code: int, log: str, kept_at: str | None, snapshot: str) -> Finding:
    from gitverdict.secrets import redact
    from gitverdict.system_one.triage import HARMLESS, MACHINE_FAULTS, triage_log

    triaged = triage_log(command, code, log)
    label = triaged["label"]
    evidence = redact("\n".join(triaged["evidence"])).replace(snapshot + "/", "")
    cause = "" if label in (*HARMLESS, "unknown") else f" ({label.replace('_', ' ')})"
    problem = f"`{command}` exited {code}{cause}"
    where = f"; the full output is in {shlex.quote(kept_at)}" if kept_at else ""
    if label in MACHINE_FAULTS:
        raise VerdictError(
            f"{problem}, which may be this machine's fault and not the change's{where}\n{evidence}",
            "fix that (a program in an untracked folder needs `link`), then: git agent-verdict attest",
        )
    return Finding("major", "", 0, evidence, problem, "command-failed", f"make it pass{where}")
