"""The status of one change under one policy."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from gitverdict.change.change import Change
from gitverdict.checks.findings import Finding
from gitverdict.git.commits import Commit
from gitverdict.git.repo import Repo
from gitverdict.git.trailers import read_trailers
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Policy, Scope
from gitverdict.policy.reading import policy_at
from gitverdict.policy.signers import Signers
from gitverdict.proof.verdicts import FAILURES, Verdict, gate_status, read_verdicts
from gitverdict.settings.project import PolicyError

if TYPE_CHECKING:
    from gitverdict.proof.detached import Detached
    from gitverdict.proof.matching import Proof
    from gitverdict.proof.results import GateResult

_WORST_FIRST = (*FAILURES, "waived", "maintainer", "verified")
_REASONS = FAILURES | {"waived": "was overruled by a waiver"}

EarlierPolicies = Callable[[], list[Policy]]


class Terms(NamedTuple):
    """What judges a change that is made on some commit."""

    policy: Policy
    earlier: EarlierPolicies


@dataclass(frozen=True)
class Allowances:
    policy_changes: bool = False
    waivers: bool = False
    maintainers: str | None = None  # a file of allowed signers
    recheck: "Callable[[Scope], GateResult] | None" = None  # runs a check gate again
    recheck_runs: "Callable[[Scope], GateResult] | None" = None  # does so only for secrets in a run's commits
    # On a server:
    arriving_notes: Sequence[str] = ()  # those that the same push brings
    landed: Collection[str] = ()  # commits that the ref holds already, which no run may take in and so undo unseen
    signers: Signers | None = None  # today's keys, in place of those of an older policy


@dataclass(frozen=True, slots=True)
class Judged:
    commit: Commit
    status: str
    gates: dict[str, str] = field(default_factory=dict)
    detail: str = ""
    passes: bool = False
    changes_policy: bool = False
    findings: list[Finding] = field(default_factory=list)  # what --recheck found
    holds_secret: bool = False
    detached: "Sequence[Detached]" = ()  # the verdicts for it, or for its run
    run: tuple[str, str] | None = None  # the range of the commits with which it makes one reviewed change

    def to_json(self) -> dict[str, Any]:
        return {
            "commit": self.commit.id,
            "status": self.status,
            "gates": self.gates,
            "passes": self.passes,
            "subject": self.commit.subject,
            "detail": self.detail,
            "findings": [vars(finding) for finding in self.findings],
            "run": self.run and "..".join(self.run),
        }


def judge_change(policy: Policy | PolicyError, change: Change, allow: Allowances, earlier: EarlierPolicies) -> Judged:
    """By its trailers alone."""
    # The commit that mends a broken policy must still be able to land.
    guarding = policy if isinstance(policy, Policy) else Policy([])
    if guarding.touched_files(change):
        judged = _judge_policy_change(guarding, change, allow, is_gated=bool(guarding.gates) or guarding is not policy)
        return replace(judged, changes_policy=True)
    if isinstance(policy, PolicyError):
        raise policy
    return judge_scopes(change.commit, [(scope, None) for scope in policy.scopes(change)], allow, earlier)


def judge_scopes(
    commit: Commit, scopes: "Sequence[tuple[Scope, Proof | None]]", allow: Allowances, earlier: EarlierPolicies
) -> Judged:
    """Each gate by the better of its trailer and what the detached verdicts proved."""
    trailers = read_verdicts(commit.message)
    gates: dict[str, str] = {}
    reasons: dict[str, str] = {}
    findings: list[Finding] = []
    for scope, proof in scopes:
        name = scope.gate.name
        status, reason = (proof.status, proof.reason) if proof else ("", "")
        if status != "verified":
            own, why = _trailer_status(scope, trailers, earlier)
            is_better = proof and own not in FAILURES and _WORST_FIRST.index(own) > _WORST_FIRST.index(status)
            if not proof or is_better or (not proof.verdict and own != "missing" and status == "missing"):
                status, reason = own, why
        if status == "verified" and allow.recheck and scope.gate.kind == "check":
            result = allow.recheck(scope)
            findings += result.findings
            status = "blocked" if result.blocks else status
        # A gate that the base and the branch both edited can stand twice.
        if name not in gates or _WORST_FIRST.index(status) < _WORST_FIRST.index(gates[name]):
            gates[name], reasons[name] = status, reason
    status = min(gates.values(), key=_WORST_FIRST.index, default="exempt")
    passes = allow.waivers if status == "waived" else status not in FAILURES
    detached = [proof.verdict for _, proof in scopes if proof and proof.verdict]
    return Judged(commit, status, gates, _explain(reasons, findings), passes, findings=findings, detached=detached)


def _trailer_status(scope: Scope, trailers: list[Verdict], earlier: EarlierPolicies) -> tuple[str, str]:
    if scope.gate.signer:
        return "missing", f"needs a verdict signed by '{scope.gate.signer}'"
    status = gate_status(scope, trailers)
    if status == "stale":
        status = _status_under_earlier_criteria(earlier(), scope, trailers)
    return status, "has no verdict" if status == "missing" and scope.policy.by_branch else _REASONS.get(status, "")


def _explain(reasons: dict[str, str], findings: list[Finding]) -> str:
    if rechecked := sorted({finding.gate for finding in findings if finding.severity == "major"}):
        return f"run again, gate '{', '.join(rechecked)}' finds a MAJOR"
    return "; ".join(f"gate '{gate}' {reason}" for gate, reason in reasons.items() if reason)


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


def earlier_forms(earlier: list[Policy], gate: Gate) -> Iterator[tuple[Policy, Gate]]:
    """Those that could have blocked what the gate does now."""
    forms = {
        (form.criteria, each.plans_folder): (each, form)
        for each in earlier
        for form in each.gates
        if form.name == gate.name
    }
    return (each for each in forms.values() if each[1].kind == gate.kind and (gate.advisory or not each[1].advisory))


def _status_under_earlier_criteria(earlier: list[Policy], scope: Scope, verdicts: list[Verdict]) -> str:
    for policy, gate in earlier_forms(earlier, scope.gate):
        files = policy.covered(gate, scope.change)
        # A gate that has since been widened never saw the paths that it gained.
        if {file.path for file in files} >= {file.path for file in scope.files}:
            status = gate_status(Scope(policy, gate, scope.change, files), verdicts)
            if status != "stale":
                return status
    return "stale"


def with_secrets_checked(
    judged: Judged, policy: Policy, change: Change, check: "Callable[[Scope], GateResult]"
) -> Judged:
    """For a commit of which nothing else is asked. History keeps what a later one takes out."""
    overruled = {gate for gate, status in judged.gates.items() if status in ("waived", "maintainer")}
    scopes = [] if judged.status == "maintainer" and not judged.detached else policy.secrets_scopes(change)
    results = [check(scope) for scope in scopes if scope.gate.name not in overruled]
    if not (blocking := [result for result in results if result.blocks]):
        return judged
    findings = [finding for result in blocking for finding in result.findings]
    gates = judged.gates | {result.gate: "blocked" for result in blocking}
    detail = _explain({}, findings)
    return replace(
        judged, status="blocked", gates=gates, passes=False, detail=detail, findings=findings, holds_secret=True
    )


def with_override(repo: Repo, judged: Judged, maintainers: str | None) -> Judged:
    """A commit that fails still passes with an Override trailer that a maintainer signed."""
    if judged.passes or not maintainers:
        return judged
    # From the last paragraph alone: a signature must not vouch for words that its message only quotes.
    trailers = read_trailers(judged.commit.message)
    reason = next((value for key, value in trailers if key.lower() == "override" and value), "")
    # Only the given file may vouch for a key, never this machine's keyring.
    settings = {
        "gpg.ssh.allowedSignersFile": os.path.abspath(maintainers),
        "gpg.ssh.program": "ssh-keygen",
        "gpg.minTrustLevel": "fully",
        "gpg.openpgp.program": "false",
        "gpg.x509.program": "false",
    }
    options = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
    if not reason or repo.attempt(*options, "verify-commit", judged.commit.id).code:
        return judged
    return replace(judged, status="maintainer", passes=True, detail=f"Override: {reason}")
