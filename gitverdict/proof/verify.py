"""Checking that each commit of a range carries a verdict for its own change. Nothing in the repository is run."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from gitverdict.change.change import Change, read_as_plain_merge, read_change, read_changes
from gitverdict.change.subtrees import brought_in
from gitverdict.checks.findings import Finding
from gitverdict.errors import VerdictError
from gitverdict.git.commits import (
    Commit,
    IncompleteHistory,
    commits_between,
    is_shallow,
    read_commits,
    resolve_commit,
    split_range,
)
from gitverdict.git.repo import Repo
from gitverdict.git.trailers import read_trailers
from gitverdict.policy.judging import PolicyHistory
from gitverdict.policy.policy import Policy, Scope
from gitverdict.proof.verdicts import FAILURES, Verdict, gate_status, read_verdicts
from gitverdict.settings.project import POLICY_FILE, PolicyError, has_policy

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
    changes_policy: bool = False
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
    history = PolicyHistory(repo, base)
    squashes = brought_in(repo, commits)
    # For each commit, the commit whose policy judges its children.
    sources: dict[str, str | None] = {}

    def judge(change: Change, source: str | None) -> Judged:
        commit = change.commit
        try:
            judged = _judge(repo, history, source, change, allow)
        except PolicyError as error:
            if base:
                raise
            judged = Judged(commit, "unknown", detail=error.cause)
        if not judged.passes and allow.maintainers and _is_override(repo, commit, allow.maintainers):
            judged.status, judged.passes = "maintainer", True
            judged.detail = f"Override: {_override_reason(commit)}"
        return judged

    for change in read_changes(repo, commits):
        commit = change.commit
        inherited = [sources.get(parent, base or parent) for parent in commit.parents] or [base]
        if commit.id in squashes:
            judged = Judged(commit, "exempt", detail="a subtree, which is reviewed in its merge", passes=True)
        else:
            judged = judge(change, inherited[0])
        if not judged.passes and len(commit.parents) == 2 and len(change.pairs) == 1:
            # A subtree's merge also passes like any other, if the squashed commit passes by itself.
            squash = [read_change(repo, each) for each in read_commits(repo, commit.parents[1:]) if each.id in sources]
            plain = [judge(each, inherited[0]) for each in (*squash, read_as_plain_merge(repo, commit))]
            judged = plain[-1] if all(each.passes for each in plain) else judged
        accepted = (judged.passes or not base) and (judged.changes_policy or len(set(inherited)) > 1)
        sources[commit.id] = commit.id if accepted else inherited[0]
        yield judged


def _judge(repo: Repo, history: PolicyHistory, source: str | None, change: Change, allow: Allowances) -> Judged:
    commit = change.commit
    broken = None
    try:
        policy = history.after(source)
    except PolicyError as error:
        # The commit that mends a broken policy must still be able to land.
        policy, broken = Policy([]), error
    if policy.touched_files(change):
        judged = _judge_policy_change(history, policy, change, allow, bool(policy.gates or broken))
        return replace(judged, changes_policy=True)
    if broken:
        raise broken
    verdicts = read_verdicts(commit.message)
    judged = Judged(commit, "exempt")
    for scope in policy.scopes(change):
        status = gate_status(scope, verdicts)
        if status == "stale" and source:
            status = _status_under_earlier_criteria(history, source, scope, verdicts)
        if status == "verified" and allow.recheck and scope.gate.kind == "check":
            from gitverdict.gates.check import run_check_gate

            result = run_check_gate(repo, scope)
            judged.findings += result.findings
            status = "blocked" if result.blocks else status
        # A gate that the base and the branch both edited can stand twice.
        judged.gates[scope.gate.name] = min(status, judged.gates.get(scope.gate.name, status), key=_WORST_FIRST.index)
    judged.status = next((status for status in _WORST_FIRST if status in judged.gates.values()), "exempt")
    judged.passes = allow.waivers if judged.status == "waived" else judged.status not in FAILURES
    judged.detail = _explain(judged)
    policy.note_deletions(repo, change)
    return judged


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
            status = gate_status(Scope(policy, gate, scope.change, files), verdicts)
            if status != "stale":
                return status
    return "stale"


def _override_reason(commit: Commit) -> str:
    """From the last paragraph alone: a signature must not vouch for words that its message only quotes."""
    return next((value for key, value in read_trailers(commit.message) if key.lower() == "override" and value), "")


def _is_override(repo: Repo, commit: Commit, maintainers: str) -> bool:
    if not _override_reason(commit):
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
