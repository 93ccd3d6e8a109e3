"""Who reviewed what: past commits with their trailers, their status and their records."""

from dataclasses import asdict, dataclass
from typing import Any

from gitverdict.change.trailers import trailer_values
from gitverdict.checks.findings import SEVERITIES
from gitverdict.errors import VerdictError
from gitverdict.git.commits import Commit, commits_between, parents_first, read_commits, resolve_commit, split_range
from gitverdict.git.repo import Repo
from gitverdict.policy.judging import sound_policy
from gitverdict.proof.detached import Detached
from gitverdict.proof.message import GateLines, split_message
from gitverdict.proof.records import Record, Records, read_records
from gitverdict.proof.runs import LONGEST_RUN
from gitverdict.proof.statuses import Allowances, Judged
from gitverdict.proof.verdicts import Verdict, read_verdicts
from gitverdict.proof.verify import judge_commits

_AS_IT_WAS = Allowances(policy_changes=True, waivers=True)


@dataclass(frozen=True)
class GateReview:
    verdict: Verdict
    record: Record | None
    problem: VerdictError | None  # why the record cannot be read
    detached: Detached | None = None  # None for a trailer

    @property
    def signed_with(self) -> str:
        """The fingerprint of the key whose signature holds, if any. The policy says whether that key counts."""
        if not (self.detached and self.detached.signature):
            return ""
        from gitverdict.proof.signatures import fingerprint_of_signer

        return fingerprint_of_signer(self.detached.signature, self.detached.signed_bytes)

    def to_json(self) -> dict[str, Any]:
        verdict = self.verdict
        return {
            "gate": verdict.gate,
            "reviewer": verdict.reviewer,
            **dict(zip(SEVERITIES, verdict.counts, strict=True)),
            "resets": verdict.resets,
            "disputes": verdict.disputes,
            "token": verdict.token,
            "detached": self.detached is not None,
            "signed_with": self.signed_with or None,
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
        """With the like from its detached verdicts."""
        verdicts, resets, waivers = split_message(self.commit.message)[1]
        for review in self.own_reviews:
            if review.detached:
                verdicts.append(review.verdict)
                resets += [each for each in review.record.resets if each not in resets] if review.record else []
                waivers[review.detached.gate] = review.detached.waiver
        return GateLines(verdicts, resets, waivers)

    @property
    def own_reviews(self) -> list[GateReview]:
        """For counting: a run's are its last commit's."""
        is_inside = self.judged.run is not None and self.judged.run[1] != self.commit.id
        return [review for review in self.reviews if not (is_inside and review.detached)]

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
            "run": self.judged.run and "..".join(self.judged.run),
            "decisions": self.decisions,
            "gates": [review.to_json() for review in self.reviews],
        }


def reviewed_commits(repo: Repo, text: str | None, limit: int | None, *, with_records: bool) -> list[Reviewed]:
    """Newest first, each judged by the policy of its own time. One revision means its history, as in `git log`."""
    base, tip = split_range(repo, text) if text and ".." in text else (None, resolve_commit(repo, text or "HEAD"))
    commits = commits_between(repo, base, tip, limit, stop_at_clone_depth=True)
    judged = list(judge_commits(repo, None, commits, _AS_IT_WAS))
    may_be_cut = any(each.detached or not each.passes for each in judged)
    if may_be_cut and sound_policy(repo, repo.resolve("HEAD") or tip).by_branch:
        around = {each.commit.id: each for each in _with_neighbours(repo, commits, repo.resolve("HEAD") or tip)}
        judged = [around[commit.id] for commit in commits]
    verdicts = list(map(_verdicts_of, judged))
    tokens = [verdict.token for each in verdicts for verdict in each]
    records = read_records(repo, tokens) if with_records else Records({}, {})

    def reviews(own: dict[Verdict, Detached | None]) -> list[GateReview]:
        found = ((each, records.by_token.get(each.token), records.unreadable.get(each.token)) for each in own)
        return [GateReview(*facts, own[facts[0]]) for facts in found]

    return [Reviewed(one, reviews(own)) for one, own in zip(judged, verdicts, strict=True)][::-1]


def _verdicts_of(judged: Judged) -> dict[Verdict, Detached | None]:
    """A squash's message may quote the trailers of its branch's commits, which are not for it."""
    replaced = {each.gate.lower() for each in judged.detached if judged.run is None}
    trailers = (verdict for verdict in read_verdicts(judged.commit.message) if verdict.gate.lower() not in replaced)
    return {**dict.fromkeys(trailers), **{each.summary(): each for each in judged.detached}}


def _with_neighbours(repo: Repo, commits: list[Commit], newest: str) -> list[Judged]:
    """A run may start before these commits, and end after them on the way to `newest`."""
    tip, listed = commits[-1].id, {commit.id for commit in commits}
    below = {parent for commit in commits for parent in commit.parents} - listed
    older = (
        repo.text("rev-list", f"--max-count={LONGEST_RUN}", "--stdin", stdin="\n".join(below).encode()) if below else ""
    )
    ends = repo.text("rev-list", "--ancestry-path", "--topo-order", "--reverse", newest, f"^{tip}").split()
    newer = repo.text("rev-list", ends[:LONGEST_RUN][-1], f"^{tip}") if ends else ""
    wanted = {*older.split(), *listed, *newer.split()}
    return list(judge_commits(repo, None, parents_first(repo, wanted), _AS_IT_WAS))


def run_around(repo: Repo, commit: str, newest: str) -> tuple[str, str] | None:
    """The run in the history of `newest` that holds the commit."""
    judged = _with_neighbours(repo, read_commits(repo, [commit]), newest)
    return next((each.run for each in judged if each.commit.id == commit), None)


def reviewed_commit(repo: Repo, revision: str) -> Reviewed:
    commit = resolve_commit(repo, revision)
    split_range(repo, commit)  # refuses a commit whose parent a shallow clone lacks
    return reviewed_commits(repo, commit, 1, with_records=True)[0]
