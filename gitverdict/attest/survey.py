"""`review`: the gates on the index or on past commits, with nothing recorded and nothing taken from the cache."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from gitverdict.change.change import Change, read_change, read_changes
from gitverdict.change.source import staged
from gitverdict.checks.findings import Finding
from gitverdict.gates.interface import Review
from gitverdict.gates.sequence import run_gates
from gitverdict.git.commits import Commit, commits_between, resolve_commit, split_range
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.policy.hook_lines import declares_gates
from gitverdict.policy.judging import judging_policy
from gitverdict.policy.policy import Policy
from gitverdict.proof.results import GateResult, Unreviewed


@dataclass(frozen=True)
class Surveyed:
    commit: Commit  # with no id for the index
    results: list[GateResult]
    unreviewed: list[Unreviewed]
    skipped: list[str]  # `run` gates that were not asked for

    @property
    def blocked(self) -> bool:
        return any(result.blocks for result in self.results)

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.results for finding in result.findings]

    def to_json(self) -> dict[str, Any]:
        return {
            "commit": self.commit.id or None,
            "blocked": self.blocked,
            "findings": [asdict(finding) for finding in self.findings],
            "reviewed": not self.unreviewed,
            "gates": [
                {"gate": result.gate, "reviewer": result.reviewer, "usage": result.usage, "seconds": result.seconds}
                for result in self.results
            ],
            "skipped": self.skipped,
            "unchecked": [line for result in self.results for line in result.unchecked],
            "excused": [each for result in self.results for each in result.excused],
            "errors": [each.to_json() for each in self.unreviewed],
        }


def _offline_checks() -> Policy:
    return Policy([Gate("integrity", [("check", "all")])])


def review_index(repo: Repo, seconds: float, policy_revision: str | None = None) -> Surveyed:
    source = staged(repo)
    head = resolve_commit(repo, policy_revision) if policy_revision else source.head.id if source.head else None
    policy, change = judging_policy(repo, head, hook_lines=not policy_revision), read_change(repo, source.commit)
    return _survey(policy or _offline_checks(), change, seconds, run_commands=True)


def review_range(
    repo: Repo, text: str, seconds: float, *, run_commands: bool, policy_revision: str | None = None
) -> Iterator[Surveyed]:
    """By the policy at the start of the range, which its commits cannot have relaxed; with none there, by HEAD's."""
    base, tip = split_range(repo, text)
    head = resolve_commit(repo, policy_revision) if policy_revision else base
    policy = judging_policy(repo, head)
    if policy is None:
        today = None if policy_revision else repo.resolve("HEAD")
        policy = judging_policy(repo, today, hook_lines=repo.has_work_tree and declares_gates(repo))
    for change in read_changes(repo, commits_between(repo, base, tip)):
        yield _survey(policy or _offline_checks(), change, seconds, run_commands=run_commands)


def _survey(policy: Policy, change: Change, seconds: float, *, run_commands: bool) -> Surveyed:
    scopes = policy.scopes(change)
    skipped = [scope.gate.name for scope in scopes if scope.gate.kind == "run" and not run_commands]
    due = [scope for scope in scopes if scope.gate.name not in skipped]
    outcomes = list(run_gates(Review(seconds, change.commit.subject), due))
    results = {each.gate: each for each in outcomes if isinstance(each, GateResult)}
    in_order = [results[scope.gate.name] for scope in due if scope.gate.name in results]
    return Surveyed(change.commit, in_order, [each for each in outcomes if isinstance(each, Unreviewed)], skipped)
