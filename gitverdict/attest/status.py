"""Where the review stands, and what to run next."""

import shlex
from dataclasses import asdict, dataclass, field
from typing import Any

from gitverdict.attest.attempt import Attempt, AttemptStore, Round
from gitverdict.attest.partial import staged_part
from gitverdict.attest.proposal import NoPolicy, Proposal, head_id, require_policy
from gitverdict.attest.start import cap_refusal
from gitverdict.change.change import read_change
from gitverdict.change.staged import Staged
from gitverdict.checks.findings import SEVERITIES, Finding
from gitverdict.errors import VerdictError
from gitverdict.git.diffs import changed_files
from gitverdict.git.repo import Repo
from gitverdict.policy.idle_paths import idle_paths
from gitverdict.policy.policy import Policy
from gitverdict.proof.results import GateResult, Unreviewed
from gitverdict.proof.verdicts import WAIVED
from gitverdict.settings.project import plans_folder
from gitverdict.system.locks import is_held, wait_until_free

PASSED, BLOCKED, NOT_REVIEWED, RUNNING = "passed", "blocked", "not reviewed", "running"
EXIT_CODES = {PASSED: 0, BLOCKED: 1}


@dataclass
class Status:
    state: str
    next_step: str
    gates: dict[str, GateResult | None] = field(default_factory=dict)
    unreviewed: list[Unreviewed] = field(default_factory=list)
    intent: str = ""
    rounds: int = 0
    resets: int = 0
    is_audit: bool = False
    outdated: bool = False  # the index no longer holds what was reviewed
    warnings: list[VerdictError] = field(default_factory=list)

    @property
    def results(self) -> list[GateResult]:
        return [result for result in self.gates.values() if result]

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.results for finding in result.findings]

    @property
    def has_open_moderate(self) -> bool:
        """One that a verdict carried over from a commit only counts was settled when that commit was made."""
        binding = (result for result in self.results if not result.advisory and result.reviewer != WAIVED)
        return any(finding.severity == "moderate" for result in binding for finding in result.findings)

    def gate_state(self, gate: str) -> str:
        result = self.gates[gate]
        if result is None:
            failed = any(each.gate == gate for each in self.unreviewed)
            return RUNNING if self.state == RUNNING and not failed else NOT_REVIEWED
        return WAIVED if result.reviewer == WAIVED else BLOCKED if result.blocks else PASSED

    def to_json(self) -> dict[str, Any]:
        def gate_json(name: str, result: GateResult | None) -> dict[str, Any]:
            counts: dict[str, int] = dict(zip(SEVERITIES, result.counts if result else (0, 0, 0), strict=True))
            details = {"reviewer": result and result.reviewer, "unchecked": result.unchecked if result else []}
            return {"gate": name, "state": self.gate_state(name), **counts, **details}

        return {
            "state": self.state,
            "intent": self.intent,
            "gates": [gate_json(name, result) for name, result in self.gates.items()],
            "findings": [asdict(finding) for finding in self.findings],
            "errors": [each.to_json() for each in self.unreviewed],
            "rounds": self.rounds,
            "resets": self.resets,
            "audit": self.is_audit,
            "outdated": self.outdated,
            "warnings": [each.to_json() for each in self.warnings],
            "next": self.next_step,
        }


def await_review(repo: Repo) -> Status:
    """Block until no review runs, then tell how the last one ended."""
    store = AttemptStore(repo)
    wait_until_free(store.lock)
    staged = Staged(repo)
    attempt = store.load(head_id(staged))
    staged = staged_part(repo, attempt.only, staged)
    if attempt.latest is None:
        raise VerdictError(
            "no review has been started on this HEAD", 'git agent-verdict attest --intent "what it does"'
        )
    standing = _of_round(store, attempt, attempt.latest, running=False)
    if not attempt.audit and not holds_reviewed_change(repo, staged, attempt):
        standing.outdated, standing.next_step = True, _attest_command(repo, attempt)
    return standing


def status(repo: Repo) -> Status:
    """Where each gate stands on the change that is staged now."""
    store = AttemptStore(repo)
    running = is_held(store.lock)
    staged = Staged(repo)
    attempt = store.load(head_id(staged))
    staged = staged_part(repo, attempt.only, staged)
    try:
        policy = require_policy(repo, staged)
    except NoPolicy as error:
        return Status("off", error.next_step, unreviewed=[Unreviewed("", error.cause, error.next_step)])
    if attempt.latest and (running or attempt.audit or holds_reviewed_change(repo, staged, attempt)):
        standing = _of_round(store, attempt, attempt.latest, running)
    else:
        commit = staged.commit(amend=attempt.amend and not staged.merging)
        standing = _of_index(repo, attempt, Proposal(staged, policy, read_change(repo, commit, staged.head)))
    standing.warnings = idle_paths(repo, policy, staged.tree)
    return standing


def _of_index(repo: Repo, attempt: Attempt, proposal: Proposal) -> Status:
    scopes = proposal.policy.scopes(proposal.change)
    standing = Status(NOT_REVIEWED, _attest_command(repo, attempt), outdated=bool(attempt.rounds))
    for scope in scopes:
        # A command's pass is for the whole tree, which has changed.
        kept = [] if scope.gate.kind == "run" else attempt.results_of(scope.gate.name)
        waiver = [attempt.waivers[scope.gate.name]] if scope.gate.name in attempt.waivers else []
        standing.gates[scope.gate.name] = next((each for each in waiver + kept[::-1] if each.is_for(scope)), None)
    if not scopes:
        has_change = proposal.change.files or proposal.staged.merging
        standing.state, standing.next_step = ("exempt", "git commit") if has_change else ("empty", "git add FILES")
    return _with_attempt(standing, attempt)


def holds_reviewed_change(repo: Repo, staged: Staged, attempt: Attempt) -> bool:
    """Whether the index is what the last round saw, give or take plan files."""
    last = attempt.rounds[-1]
    if staged.commit(amend=attempt.amend).parents != last.parents:
        return False
    if staged.tree == last.tree:
        return True
    if not repo.resolve(f"{last.tree}^{{tree}}"):  # git gc took it
        return False
    return not Policy([], plans_folder(repo)).without_plans(changed_files(repo, last.tree, staged.tree))


def _attest_command(repo: Repo, attempt: Attempt) -> str:
    has_intent = attempt.message.subject or attempt.amend or (attempt.refused and attempt.refused.intent)
    return attempt.attest_command(repo) + ("" if has_intent else ' --intent "what it does"') + " --commit"


def _with_attempt(standing: Status, attempt: Attempt) -> Status:
    standing.intent = attempt.message.subject
    standing.rounds, standing.resets = len(attempt.rounds), len(attempt.all_resets)
    return standing


def _of_round(store: AttemptStore, attempt: Attempt, last: Round, running: bool) -> Status:
    gates = {name: last.results.get(name) for name in last.gates}
    standing = Status(PASSED, "git agent-verdict commit", gates, last.unreviewed, is_audit=last is attempt.audit)
    again = _attest_command(store.repo, attempt)
    if running:
        standing.state, standing.next_step = RUNNING, "git agent-verdict await"
    elif any(result.blocks for result in standing.results):
        capped = cap_refusal(attempt, [result.gate for result in standing.results if result.blocks])
        standing.state = BLOCKED
        standing.next_step = capped.next_step if capped else f"fix each MAJOR, git add the files, then: {again}"
    elif None in gates.values():
        if not last.unreviewed and not any(result.reviewer == WAIVED for result in standing.results):
            died = f"the review ended without a result; its log is {shlex.quote(store.log)}"
            standing.unreviewed = [Unreviewed("", died, again)]
        standing.state = NOT_REVIEWED
        standing.next_step = standing.unreviewed[0].next_step if standing.unreviewed else again
    elif standing.has_open_moderate:
        standing.next_step = (
            f"commit as it is with `git agent-verdict commit`, or fix each MODERATE, git add the files, then: {again}"
        )
    if standing.is_audit and standing.state in (PASSED, BLOCKED):
        standing.next_step = "fix what matters, in commits of their own: git agent-verdict attest"
    return _with_attempt(standing, attempt)
