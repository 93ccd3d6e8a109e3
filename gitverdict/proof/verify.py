"""Checking that each commit of a range carries a verdict for its own change. Nothing in the repository is run."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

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
from gitverdict.policy.judging import earlier_policies, judging_policy
from gitverdict.policy.policy import Policy, Scope
from gitverdict.policy.reading import policy_at
from gitverdict.proof.verdicts import FAILURES, Verdict, gate_status, read_verdicts
from gitverdict.settings.project import POLICY_FILE, PolicyError, has_policy

if TYPE_CHECKING:
    from gitverdict.proof.results import GateResult

_WORST_FIRST = (*FAILURES, "waived", "verified")


@dataclass(frozen=True)
class Allowances:
    policy_changes: bool = False
    waivers: bool = False
    maintainers: str | None = None  # a file of allowed signers
    recheck: "Callable[[Scope], GateResult] | None" = None  # runs a check gate again


@dataclass(frozen=True, slots=True)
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


class _Lineage(NamedTuple):
    """What judges a commit's children."""

    accepted: str | None  # the last commit whose policy was accepted
    policy: Policy | PolicyError


def judge_commits(repo: Repo, base: str | None, commits: list[Commit], allow: Allowances) -> Iterator[Judged]:
    """Without `base`, describe history instead: each commit by the policy of its time, accepted or not."""
    squashes = brought_in(repo, commits)
    lineages: dict[str, _Lineage] = {}

    @cache
    def starting_at(accepted: str | None) -> _Lineage:
        try:
            return _Lineage(accepted, judging_policy(repo, accepted, base=base) or Policy([]))
        except PolicyError as error:
            return _Lineage(accepted, error)

    @cache
    def earlier(accepted: str | None) -> list[Policy]:
        return earlier_policies(repo, accepted, base or accepted) if accepted else []

    def judge(change: Change, lineage: _Lineage) -> Judged:
        try:
            judged = _judge(lineage.policy, change, allow, lambda: earlier(lineage.accepted))
        except PolicyError as error:
            if base:
                raise
            judged = Judged(change.commit, "unknown", detail=error.cause)
        if not judged.passes and allow.maintainers and _is_override(repo, change.commit, allow.maintainers):
            return replace(
                judged, status="maintainer", passes=True, detail=f"Override: {_override_reason(change.commit)}"
            )
        return judged

    for change in read_changes(repo, commits):
        commit = change.commit
        inherited = [lineages.get(each) or starting_at(base or each) for each in commit.parents] or [starting_at(base)]
        accepted, policy = lineage = inherited[0]
        if commit.id in squashes:
            lineages[commit.id] = lineage
            yield Judged(commit, "exempt", detail="a subtree, which is reviewed in its merge", passes=True)
            continue
        judged = judge(change, lineage)
        if not judged.passes and len(commit.parents) == 2 and len(change.pairs) == 1:
            # A subtree's merge also passes like any other, if the squashed commit passes by itself.
            squash = [read_change(repo, each) for each in read_commits(repo, commit.parents[1:]) if each.id in lineages]
            plain = [judge(each, lineage) for each in (*squash, read_as_plain_merge(repo, commit))]
            judged = plain[-1] if all(each.passes for each in plain) else judged
        if (judged.passes or not base) and (
            judged.changes_policy or any(each.accepted != accepted for each in inherited)
        ):
            lineage = starting_at(commit.id)
        elif isinstance(policy, Policy) and policy.literal_paths:
            unmatched = set().union(*(each.policy.unmatched for each in inherited if isinstance(each.policy, Policy)))
            policy = policy if unmatched == policy.unmatched else policy.changed(policy.gates, unmatched)
            lineage = _Lineage(accepted, policy.after(change))
        lineages[commit.id] = lineage
        yield judged


def _judge(
    policy: Policy | PolicyError, change: Change, allow: Allowances, earlier: Callable[[], list[Policy]]
) -> Judged:
    # The commit that mends a broken policy must still be able to land.
    guarding = policy if isinstance(policy, Policy) else Policy([])
    if guarding.touched_files(change):
        judged = _judge_policy_change(guarding, change, allow, is_gated=bool(guarding.gates) or guarding is not policy)
        return replace(judged, changes_policy=True)
    if isinstance(policy, PolicyError):
        raise policy
    verdicts = read_verdicts(change.commit.message)
    gates: dict[str, str] = {}
    findings: list[Finding] = []
    for scope in policy.scopes(change):
        status = gate_status(scope, verdicts)
        if status == "stale":
            status = _status_under_earlier_criteria(earlier(), scope, verdicts)
        if status == "verified" and allow.recheck and scope.gate.kind == "check":
            result = allow.recheck(scope)
            findings += result.findings
            status = "blocked" if result.blocks else status
        # A gate that the base and the branch both edited can stand twice.
        gates[scope.gate.name] = min(status, gates.get(scope.gate.name, status), key=_WORST_FIRST.index)
    status = min(gates.values(), key=_WORST_FIRST.index, default="exempt")
    passes = allow.waivers if status == "waived" else status not in FAILURES
    return Judged(change.commit, status, gates, _explain(gates, findings), passes, findings=findings)


def _explain(gates: dict[str, str], findings: list[Finding]) -> str:
    if rechecked := sorted({finding.gate for finding in findings if finding.severity == "major"}):
        return f"run again, gate '{', '.join(rechecked)}' finds a MAJOR"
    reasons = FAILURES | {"waived": "was overruled by a waiver"}
    return "; ".join(f"gate '{gate}' {reasons[status]}" for gate, status in gates.items() if status in reasons)


def _judge_policy_change(policy: Policy, change: Change, allow: Allowances, *, is_gated: bool) -> Judged:
    commit = change.commit
    touched = ", ".join(policy.touched_files(change))
    try:
        newly_named = (policy_at(change.repo, commit.id) or Policy([])).files
    except PolicyError as error:
        return Judged(commit, "policy", detail=f"leaves the policy broken: {error.cause}")
    if is_gated and not policy.is_all_policy(change, newly_named):
        status = "stale" if read_verdicts(commit.message) else "missing"
        return Judged(commit, status, detail=f"changes {touched} together with other files; commit them apart")
    paths = [file.path for file in change.files + change.carried if file.path in policy.files | newly_named]
    return Judged(commit, "policy", detail=f"changes {', '.join(paths)}", passes=allow.policy_changes)


def _status_under_earlier_criteria(earlier: list[Policy], scope: Scope, verdicts: list[Verdict]) -> str:
    forms = {
        (gate.criteria, each.plans_folder): (each, gate)
        for each in earlier
        for gate in each.gates
        if gate.name == scope.gate.name
    }
    for policy, gate in forms.values():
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
