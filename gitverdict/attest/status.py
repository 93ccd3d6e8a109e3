"""Where the review stands, and what to run next."""

import shlex
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.branch_source import Branch
from gitverdict.attest.partial import pending
from gitverdict.attest.progress import steps_in
from gitverdict.attest.proposal import NoPolicy, Proposal, require_policy
from gitverdict.attest.store import AttemptStore
from gitverdict.change.change import read_change
from gitverdict.change.source import Source
from gitverdict.checks.findings import SEVERITIES, Finding
from gitverdict.errors import VerdictError
from gitverdict.git.diffs import changed_files
from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo
from gitverdict.policy.idle_paths import idle_paths
from gitverdict.policy.policy import Policy, Scope
from gitverdict.proof.results import GateResult, Unreviewed
from gitverdict.proof.verdicts import WAIVED
from gitverdict.settings.project import plans_folder
from gitverdict.system.locks import is_held, wait_until_free

PASSED, BLOCKED, NOT_REVIEWED, RUNNING = "passed", "blocked", "not reviewed", "running"
EXIT_CODES = {PASSED: 0, BLOCKED: 1}
_WHY = {"dispute": "'what the reviewer missed, with file and line'", "dismiss": "'why'"}


@dataclass(frozen=True)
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
    branch: Branch | None = None
    unsigned: dict[str, str] = field(default_factory=dict)  # the signer that a gate still waits for
    progress: str = ""  # what a running review is doing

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

    @property
    def may_commit(self) -> bool:
        """Without being asked again."""
        return self.state == PASSED and not self.has_open_moderate

    @property
    def if_wrong(self) -> str:
        """How to answer the first finding that is in the way."""
        severity = "major" if self.state == BLOCKED else "moderate"
        binding = (each for each in self.results if not (each.advisory or each.reviewer == WAIVED or self.is_audit))
        flags = f" {self.branch.request.flags()}" if self.branch else ""
        commands: dict[str, str] = {}
        for result in binding:
            disputed = {answer.finding.id for answer in result.answers}
            for finding in (each for each in result.findings if each.severity == severity and each.id):
                verb = "dispute" if result.disputable and finding.id not in disputed else "dismiss"
                commands.setdefault(verb, f"git agent-verdict {verb} {finding.id}{flags} --reason {_WHY[verb]}")
        if "dispute" in commands:
            return commands["dispute"]
        return f"ask a person, who can run: {commands['dismiss']}" if commands and severity == "major" else ""

    def gate_state(self, gate: str) -> str:
        result = self.gates[gate]
        if result is None:
            failed = any(each.gate == gate for each in self.unreviewed)
            return RUNNING if self.state == RUNNING and not failed else NOT_REVIEWED
        return WAIVED if result.as_stated().reviewer == WAIVED else BLOCKED if result.blocks else PASSED

    def to_json(self) -> dict[str, Any]:
        def gate_json(name: str, result: GateResult | None) -> dict[str, Any]:
            counts: dict[str, int] = dict(zip(SEVERITIES, result.counts if result else (0, 0, 0), strict=True))
            details: dict[str, Any] = {
                "reviewer": result and result.reviewer,
                "unchecked": result.unchecked if result else [],
            }
            details |= {"disputes": result.disputes if result else 0, "undoes": (result and result.undoes) or None}
            details |= {"proved_by": result.proved_by} if result and result.proved_by else {}
            return {"gate": name, "state": self.gate_state(name), **counts, **details}

        return {
            "state": self.state,
            "intent": self.intent,
            "gates": [gate_json(name, result) for name, result in self.gates.items()],
            "findings": [asdict(finding) for finding in self.findings],
            "answers": [asdict(answer) for result in self.results for answer in result.answers],
            "if_wrong": self.if_wrong or None,
            "errors": [each.to_json() for each in self.unreviewed],
            "rounds": self.rounds,
            "resets": self.resets,
            "audit": self.is_audit,
            "outdated": self.outdated,
            "warnings": [each.to_json() for each in self.warnings],
            "branch": self.branch and self.branch.to_json(),
            "unsigned": [{"gate": gate, "signer": signer} for gate, signer in self.unsigned.items()],
            "progress": self.progress,
            "next": self.next_step,
        }


def await_review(repo: Repo) -> Status:
    """Block until no review runs, then tell how the last one ended."""
    store = AttemptStore.of_last_round(repo)
    wait_until_free(store.lock)
    if store.for_branch and (attempt := store.load()).latest:
        return round_status(store, attempt)
    store = AttemptStore(repo)
    source, attempt = pending(store)
    if attempt.latest is None:
        raise VerdictError(
            "no review has been started on this HEAD", 'git agent-verdict attest --intent "what it does"'
        )
    ended = round_status(store, attempt)
    if attempt.audit or holds_reviewed_change(repo, source, attempt):
        return ended
    return replace(ended, outdated=True, next_step=_attest_command(repo, attempt))


def status(repo: Repo) -> Status:
    """Where each gate stands on the change that is staged now."""
    store = AttemptStore(repo)
    running = is_held(store.lock)
    source, attempt = pending(store)
    try:
        policy = require_policy(repo, source)
    except NoPolicy as error:
        return Status("off", error.next_step, unreviewed=[Unreviewed("", error.cause, error.next_step)])
    if attempt.latest and (running or attempt.audit or holds_reviewed_change(repo, source, attempt)):
        now = round_status(store, attempt, running=running)
    else:
        now = _unreviewed_status(repo, attempt, Proposal(source, policy, read_change(repo, source.commit)))
    return replace(now, warnings=idle_paths(repo, policy, source.tree))


def holds_reviewed_change(repo: Repo, source: Source, attempt: Attempt) -> bool:
    """Whether the index is what the last round saw, give or take plan files."""
    last = attempt.rounds[-1]
    if source.commit.parents != last.parents:
        return False
    if source.tree == last.tree:
        return True
    if not repo.objects.find(last.tree):  # git gc took it
        return False
    return not Policy([], plans_folder(repo)).without_plans(changed_files(repo, last.tree, source.tree))


def _attest_command(repo: Repo, attempt: Attempt) -> str:
    if attempt.branch:
        return attempt.attest_again(repo)
    has_intent = attempt.message.subject or attempt.amend or (attempt.refused and attempt.refused.intent)
    return attempt.attest_command(repo) + ("" if has_intent else ' --intent "what it does"') + " --commit"


def _status(attempt: Attempt, state: str, next_step: str, gates: dict[str, GateResult | None]) -> Status:
    counts = len(attempt.rounds), len(attempt.all_resets)
    return Status(state, next_step, gates, [], attempt.message.subject, *counts, branch=attempt.branch)


def _unreviewed_status(repo: Repo, attempt: Attempt, proposal: Proposal) -> Status:
    def known(scope: Scope) -> GateResult | None:
        # A command's pass is for the whole tree, which has changed.
        kept = [] if scope.gate.kind == "run" else attempt.results_of(scope.gate.name)
        results = filter(None, [attempt.waivers.get(scope.gate.name), *reversed(kept)])
        return next((each.answered(attempt.all_dismissals) for each in results if each.is_for(scope)), None)

    gates = {scope.gate.name: known(scope) for scope in proposal.policy.scopes(proposal.change)}
    state, next_step = NOT_REVIEWED, "git commit" if proposal.policy.by_branch else _attest_command(repo, attempt)
    if not gates:
        has_change = proposal.change.files or proposal.source.is_merging
        state, next_step = ("exempt", "git commit") if has_change else ("empty", "git add FILES")
    return replace(_status(attempt, state, next_step, gates), outdated=bool(attempt.rounds))


def round_status(store: AttemptStore, attempt: Attempt, *, running: bool = False) -> Status:
    """Of the attempt's latest round."""
    last, again = attempt.audit or attempt.rounds[-1], _attest_command(store.repo, attempt)
    onward = after_branch_passed(store.repo, attempt.branch) if attempt.branch else "git agent-verdict commit"
    if attempt.branch and attempt.branch.request.commands_only:
        onward = f"for the other gates: git agent-verdict attest {attempt.branch.request.flags()} --wait"
    now = _status(attempt, PASSED, onward, {name: last.results.get(name) for name in last.gates})
    keep_edits = "commit" if attempt.branch else "git add the files"
    state, next_step, unreviewed = now.state, now.next_step, last.unreviewed
    if running:
        state, next_step = RUNNING, "git agent-verdict await"
        now = replace(now, progress="".join(steps_in(store.progress)[-1:]))
    elif blocking := [result.gate for result in now.results if result.blocks]:
        capped = attempt.cap_refusal(blocking)
        state, next_step = BLOCKED, capped.next_step if capped else f"fix each MAJOR, {keep_edits}, then: {again}"
    elif None in now.gates.values() or last.to_file:
        if not unreviewed and not any(result.reviewer == WAIVED or result.answers for result in now.results):
            died = f"the review ended without a result; its log is {shlex.quote(store.log)}"
            unreviewed = [Unreviewed("", died, again)]
        state, next_step = NOT_REVIEWED, unreviewed[0].next_step if unreviewed else again
    elif now.has_open_moderate:
        as_it_is = "go on" if attempt.branch else "commit"
        next_step = f"{as_it_is} as it is with `{onward}`, or fix each MODERATE, {keep_edits}, then: {again}"
    if attempt.audit and state in (PASSED, BLOCKED):
        next_step = "fix what matters, in commits of their own: git agent-verdict attest"
    now = replace(now, state=state, next_step=next_step, unreviewed=unreviewed, unsigned=last.unsigned)
    return replace(now, is_audit=bool(attempt.audit))


def after_branch_passed(repo: Repo, branch: Branch) -> str:
    """A verdict counts for others once the remote has it."""
    return "git verdict sync" if default_remote(repo) else f"git agent-verdict verify {branch.revisions}"
