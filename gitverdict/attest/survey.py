"""`review`: the gates on the index or on past commits, with nothing recorded and nothing taken from the cache."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from gitverdict.attest.proposal import find_policy
from gitverdict.change.change import Change, read_change, read_changes
from gitverdict.change.staged import Staged
from gitverdict.checks.findings import Finding
from gitverdict.gates.sequence import Review
from gitverdict.git.commits import Commit, commits_between, resolve_commit, split_range
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.policy.hook_lines import declares_gates, policy_from_hook
from gitverdict.policy.policy import Policy, policy_at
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
            "errors": [each.to_json() for each in self.unreviewed],
        }


def _offline_checks() -> Policy:
    return Policy([Gate("integrity", [("check", "all")])])


def review_index(repo: Repo, seconds: float, policy_revision: str | None = None) -> Surveyed:
    staged = Staged(repo)
    policy = policy_at(repo, resolve_commit(repo, policy_revision)) if policy_revision else find_policy(repo, staged)
    change = read_change(repo, staged.commit(), staged.head)
    return _survey(repo, policy or _offline_checks(), change, seconds, run_commands=True)


def review_range(
    repo: Repo, text: str, seconds: float, *, run_commands: bool, policy_revision: str | None = None
) -> Iterator[Surveyed]:
    """By the policy at the start of the range, which its commits cannot have relaxed; with none there, by HEAD's."""
    base, tip = split_range(repo, text)
    sources = [resolve_commit(repo, policy_revision)] if policy_revision else [base, repo.resolve("HEAD")]
    policy = next(filter(None, (policy_at(repo, source) for source in sources if source)), None)
    if policy is None and repo.has_work_tree and declares_gates(repo):
        policy = policy_from_hook(repo)
    for change in read_changes(repo, commits_between(repo, base, tip)):
        yield _survey(repo, policy or _offline_checks(), change, seconds, run_commands=run_commands)


def _survey(repo: Repo, policy: Policy, change: Change, seconds: float, *, run_commands: bool) -> Surveyed:
    scopes = policy.scopes(change)
    skipped = [scope.gate.name for scope in scopes if scope.gate.kind == "run" and not run_commands]
    review = Review(repo, policy, change.commit.subject, seconds)
    review.run([scope for scope in scopes if scope.gate.name not in skipped])
    results = [review.results[scope.gate.name] for scope in scopes if scope.gate.name in review.results]
    return Surveyed(change.commit, results, review.unreviewed, skipped)
