"""Checking that each commit of a range carries a verdict for its own change. Nothing in the repository is run."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.git.commits import Commit, IncompleteHistory, commits_between, is_shallow, resolve_commit, split_range
from gitverdict.git.policy_file import POLICY_FILE, PolicyError, has_policy
from gitverdict.git.repo import Repo
from gitverdict.git.trailers import trailer_values
from gitverdict.review.change import Change, read_changes
from gitverdict.review.findings import Finding
from gitverdict.review.policy import Policy, Scope
from gitverdict.review.policy_history import PolicyHistory
from gitverdict.review.verdicts import FAILURES, Verdict, gate_status, read_verdicts

_WORST_FIRST = (*FAILURES, "waived", "verified")


@dataclass(frozen=True)
class Allowances:
    policy_changes: bool = False
    waivers: bool = False
    maintainers: str | None = None  # a file of allowed signers
    recheck: bool = False


@dataclass(slots=True)
class Judged:
    commit: Commit
    status: str
    gates: dict[str, str] = field(default_factory=dict)
    detail: str = ""
    passes: bool = False
    has_own_change: bool = False
    findings: list[Finding] = field(default_factory=list)  # what --recheck found

    def to_json(self) -> dict[str, Any]:
        return {
            "commit": self.commit.id,
            "status": self.status,
            "gates": self.gates,
            "passes": self.passes,
            "subject": self.commit.subject,
            "detail": self.detail,
            "findings": [vars(finding) for finding in self.findings],
        }


def resolve_range(repo: Repo, text: str | None) -> tuple[str, str]:
    """With no range: what is not yet upstream or, if that is nothing, all since the policy was first committed."""
    if text:
        base, tip = split_range(repo, text)
        if base is None:
            raise _no_policy(text + "^")
        return base, tip
    tip = resolve_commit(repo, "HEAD")
    upstream = repo.resolve("@{upstream}")
    if upstream and has_policy(repo, upstream) and repo.text("rev-list", "-1", tip, f"^{upstream}"):
        return upstream, tip
    if is_shallow(repo):
        raise IncompleteHistory("a shallow clone does not show where the policy began")
    versions = repo.text("rev-list", "--topo-order", tip, "--", POLICY_FILE).split()
    if not versions:
        raise _no_policy("HEAD")
    return versions[-1], tip


def _no_policy(where: str) -> VerdictError:
    return VerdictError(
        f"there is no {POLICY_FILE} at {where}, so nothing says what to verify",
        f"start the range at or after the commit that added it (git log --oneline -- {POLICY_FILE}); "
        "with none yet: git verdict init, or git verdict init --from-hook for gates declared in a hook",
    )


def verify(repo: Repo, base: str, tip: str, allow: Allowances) -> Iterator[Judged]:
    """Judge each commit of `base..tip`, parents first, by the policy at `base`."""
    if not has_policy(repo, base):
        raise _no_policy(base[:12])
    if allow.maintainers and not os.path.isfile(allow.maintainers):
        raise VerdictError(f"no maintainers file at {allow.maintainers}", "name a file of SSH allowed signers")
    return judge_commits(repo, base, commits_between(repo, base, tip), allow)


def judge_commits(repo: Repo, base: str | None, commits: list[Commit], allow: Allowances) -> Iterator[Judged]:
    """Without `base`, describe history instead: each commit by the policy of its time, accepted or not."""
    history = PolicyHistory(repo)
    # For each commit, the commit whose policy judges its children.
    sources: dict[str, str | None] = {}
    for change in read_changes(repo, commits):
        commit = change.commit
        inherited = [sources.get(parent, base or parent) for parent in commit.parents] or [base]
        try:
            judged, changes_policy = _judge(repo, history, inherited[0], change, allow)
        except PolicyError as error:
            if base:
                raise
            judged, changes_policy = Judged(commit, "unknown", detail=error.cause), False
        if not judged.passes and allow.maintainers and _is_override(repo, commit, allow.maintainers):
            judged.status, judged.passes = "maintainer", True
            judged.detail = f"Override: {trailer_values(commit.message, 'Override')[0]}"
        judged.has_own_change = bool(change.files)
        accepted = (judged.passes or not base) and (changes_policy or len(set(inherited)) > 1)
        sources[commit.id] = commit.id if accepted else inherited[0]
        yield judged


def _judge(
    repo: Repo, history: PolicyHistory, source: str | None, change: Change, allow: Allowances
) -> tuple[Judged, bool]:
    commit = change.commit
    broken = None
    try:
        policy = history.at(source)
    except PolicyError as error:
        # The commit that mends a broken policy must still be able to land.
        policy, broken = Policy([]), error
    if policy.touched_files(change):
        return _judge_policy_change(history, policy, change, allow, bool(policy.gates or broken)), True
    if broken:
        raise broken
    verdicts = read_verdicts(commit.message)
    judged = Judged(commit, "exempt")
    for scope in policy.scopes(change):
        status = gate_status(scope, verdicts)
        if status == "stale" and source:
            status = _status_under_earlier_criteria(history, source, scope, verdicts)
        if status == "verified" and allow.recheck and scope.gate.kind == "check":
            from gitverdict.review.runners.check import run_check_gate

            result = run_check_gate(repo, scope)
            judged.findings += result.findings
            status = "blocked" if result.blocks else status
        judged.gates[scope.gate.name] = status
    judged.status = next((status for status in _WORST_FIRST if status in judged.gates.values()), "exempt")
    judged.passes = allow.waivers if judged.status == "waived" else judged.status not in FAILURES
    judged.detail = _explain(judged)
    policy.note_deletions(repo, change)
    return judged, False


def _explain(judged: Judged) -> str:
    if rechecked := sorted({finding.gate for finding in judged.findings if finding.severity == "major"}):
        return f"run again, gate '{', '.join(rechecked)}' finds a MAJOR"
    reasons = FAILURES | {"waived": "was overruled by a waiver"}
    return "; ".join(f"gate '{gate}' {reasons[status]}" for gate, status in judged.gates.items() if status in reasons)


def _judge_policy_change(
    history: PolicyHistory, policy: Policy, change: Change, allow: Allowances, is_gated: bool
) -> Judged:
    commit = change.commit
    touched = ", ".join(policy.touched_files(change))
    try:
        newly_named = history.at(commit.id).files
    except PolicyError as error:
        return Judged(commit, "policy", detail=f"leaves the policy broken: {error.cause}")
    if is_gated and not policy.is_all_policy(change, newly_named):
        status = "stale" if read_verdicts(commit.message) else "missing"
        return Judged(commit, status, detail=f"changes {touched} together with other files; commit them apart")
    paths = [file.path for file in change.files + change.carried if file.path in policy.files | newly_named]
    return Judged(commit, "policy", detail=f"changes {', '.join(paths)}", passes=allow.policy_changes)


def _status_under_earlier_criteria(history: PolicyHistory, source: str, scope: Scope, verdicts: list[Verdict]) -> str:
    for policy, gate in history.earlier_gates(source, scope.gate.name):
        if gate.kind != scope.gate.kind or (gate.advisory and not scope.gate.advisory):
            continue  # that gate could not have blocked what this one does
        files = policy.covered(gate, scope.change)
        # A gate that has since been widened never saw the paths that it gained.
        if {file.path for file in files} >= {file.path for file in scope.files}:
            status = gate_status(Scope(gate, scope.change, files), verdicts)
            if status != "stale":
                return status
    return "stale"


def _is_override(repo: Repo, commit: Commit, maintainers: str) -> bool:
    if not any(trailer_values(commit.message, "Override")):
        return False
    # Only the given file may vouch for a key, never this machine's keyring.
    settings = {
        "gpg.ssh.allowedSignersFile": os.path.abspath(maintainers),
        "gpg.ssh.program": "ssh-keygen",
        "gpg.minTrustLevel": "fully",
        "gpg.openpgp.program": "false",
        "gpg.x509.program": "false",
    }
    options = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
    return not repo.attempt(*options, "verify-commit", commit.id).code
