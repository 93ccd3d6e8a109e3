"""`review`: the gates on the index or on past commits, with nothing recorded and no verdict reused."""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from gitverdict.change.change import Change, read_change, read_changes
from gitverdict.change.source import staged
from gitverdict.checks.findings import Finding
from gitverdict.errors import VerdictError
from gitverdict.gates.interface import Review
from gitverdict.gates.sequence import run_gates
from gitverdict.git.commits import Commit, commits_between, resolve_commit, split_range
from gitverdict.git.repo import Repo
from gitverdict.policy.hook_lines import declares_gates
from gitverdict.policy.judging import judging_policy
from gitverdict.policy.policy import Policy, offline_checks
from gitverdict.policy.reading import as_committed, parse_policy
from gitverdict.proof.results import GateResult, Unreviewed
from gitverdict.settings.project import PolicyError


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
            "proved_by": [test for result in self.results for test in result.proved_by],
            "errors": [each.to_json() for each in self.unreviewed],
        }


class PolicyChoice(NamedTuple):
    """A policy that the user names, in place of the one that would judge the change."""

    revision: str | None = None
    file: str | None = None

    @property
    def flags(self) -> list[str]:
        if self.file:
            return ["--policy-file", os.path.relpath(self.file)]
        return ["--policy", self.revision] if self.revision else []

    def read(self, repo: Repo, otherwise: str | None, *, hook_lines: bool = False) -> Policy | None:
        """With no choice made, that of the commit `otherwise`. A file's rubrics are taken as staged."""
        if self.file:
            tree = staged(repo).tree if repo.has_work_tree else repo.resolve("HEAD")
            try:
                return as_committed(repo, parse_policy(repo, Path(self.file).read_bytes()), tree)
            except PolicyError as error:
                next_step = "correct that file, git add any rubric that it names, and run this command again"
                raise VerdictError(f"{self.file}: {error.problem}", next_step) from None
        if self.revision:
            return judging_policy(repo, resolve_commit(repo, self.revision))
        return judging_policy(repo, otherwise, hook_lines=hook_lines)


class Terms(NamedTuple):
    seconds: float
    policy: PolicyChoice = PolicyChoice()
    progress: Callable[[str], None] = lambda step: None


def review_index(repo: Repo, terms: Terms) -> Surveyed:
    source = staged(repo)
    policy = terms.policy.read(repo, source.head.id if source.head else None, hook_lines=True)
    return _survey(policy or offline_checks(), read_change(repo, source.commit), terms, run_commands=True)


def review_range(repo: Repo, text: str, terms: Terms, *, run_commands: bool) -> Iterator[Surveyed]:
    """By the policy at the start of the range, which its commits cannot have relaxed; with none there, by HEAD's."""
    base, tip = split_range(repo, text)
    policy = terms.policy.read(repo, base)
    if policy is None:
        today = None if terms.policy.revision else repo.resolve("HEAD")
        policy = judging_policy(repo, today, hook_lines=repo.has_work_tree and declares_gates(repo))
    for change in read_changes(repo, commits_between(repo, base, tip)):
        yield _survey(policy or offline_checks(), change, terms, run_commands=run_commands)


def _survey(policy: Policy, change: Change, terms: Terms, *, run_commands: bool) -> Surveyed:
    scopes = policy.scopes(change)
    skipped = [scope.gate.name for scope in scopes if scope.gate.kind == "run" and not run_commands]
    due = [scope for scope in scopes if scope.gate.name not in skipped]

    def progress(step: str) -> None:
        terms.progress(f"{change.commit.id[:12]} {step}".lstrip())

    review = Review(terms.seconds, change.commit.subject, progress=progress, policy_flags=terms.policy.flags)
    outcomes = list(run_gates(review, due))
    results = {each.gate: each for each in outcomes if isinstance(each, GateResult)}
    in_order = [results[scope.gate.name] for scope in due if scope.gate.name in results]
    return Surveyed(change.commit, in_order, [each for each in outcomes if isinstance(each, Unreviewed)], skipped)
