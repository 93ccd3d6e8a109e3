"""Who reviewed what: past commits with their trailers, their status and their records."""

from dataclasses import asdict, dataclass
from typing import Any

from gitverdict.change.trailers import trailer_values
from gitverdict.checks.findings import SEVERITIES
from gitverdict.errors import VerdictError
from gitverdict.git.commits import Commit, commits_between, resolve_commit, split_range
from gitverdict.git.repo import Repo
from gitverdict.proof.message import GateLines, split_message
from gitverdict.proof.records import Record, Records, read_records
from gitverdict.proof.verdicts import Verdict, read_verdicts
from gitverdict.proof.verify import Allowances, Judged, judge_commits


@dataclass(frozen=True)
class GateReview:
    verdict: Verdict
    record: Record | None
    problem: VerdictError | None  # why the record cannot be read

    def to_json(self) -> dict[str, Any]:
        verdict = self.verdict
        return {
            "gate": verdict.gate,
            "reviewer": verdict.reviewer,
            **dict(zip(SEVERITIES, verdict.counts, strict=True)),
            "resets": verdict.resets,
            "token": verdict.token,
            "record": self.record and asdict(self.record),
        }


@dataclass(frozen=True)
class Reviewed:
    judged: Judged
    reviews: list[GateReview]

    @property
    def commit(self) -> Commit:
        return self.judged.commit

    @property
    def gate_lines(self) -> GateLines:
        return split_message(self.commit.message)[1]

    @property
    def decisions(self) -> list[str]:
        return trailer_values(self.commit.message, "Decision")

    def to_json(self) -> dict[str, Any]:
        return {
            "commit": self.commit.id,
            "subject": self.commit.subject,
            "author": self.commit.author,
            "status": self.judged.status,
            "detail": self.judged.detail,
            "decisions": self.decisions,
            "gates": [review.to_json() for review in self.reviews],
        }


def reviewed_commits(repo: Repo, text: str | None, limit: int | None, *, with_records: bool) -> list[Reviewed]:
    """Newest first, each judged by the policy of its own time. One revision means its history, as in `git log`."""
    base, tip = split_range(repo, text) if text and ".." in text else (None, resolve_commit(repo, text or "HEAD"))
    commits = commits_between(repo, base, tip, limit, stop_at_clone_depth=True)
    judged = list(judge_commits(repo, None, commits, Allowances(policy_changes=True, waivers=True)))
    verdicts = [read_verdicts(commit.message) for commit in commits]
    tokens = [verdict.token for each in verdicts for verdict in each]
    records = read_records(repo, tokens) if with_records else Records({}, {})

    def review(verdict: Verdict) -> GateReview:
        return GateReview(verdict, records.by_token.get(verdict.token), records.unreadable.get(verdict.token))

    return [Reviewed(one, list(map(review, own))) for one, own in zip(judged, verdicts, strict=True)][::-1]


def reviewed_commit(repo: Repo, revision: str) -> Reviewed:
    commit = resolve_commit(repo, revision)
    split_range(repo, commit)  # refuses a commit whose parent a shallow clone lacks
    return reviewed_commits(repo, commit, 1, with_records=True)[0]
