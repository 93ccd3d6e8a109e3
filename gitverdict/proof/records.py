"""What is kept under refs/notes/agent-verdict: each trailer's full record, and reviews already paid for."""

import json
from collections.abc import Hashable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any, Literal, TypeVar, cast

from gitverdict.change.hashing import hash_fields
from gitverdict.checks.findings import Finding
from gitverdict.decisions.refs import fetched_notes
from gitverdict.errors import VerdictError
from gitverdict.git.notes import Notes
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Scope
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.detached import NewerFormat
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import WAIVED, read_verdicts

REVIEW_NOTES = "refs/notes/agent-verdict"

Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Record:
    token: str
    intent: str
    time: str
    rounds: list[GateResult]  # every round of this gate, ending with the one that the trailer counts
    resets: list[str] = field(default_factory=list)
    intent_usage: dict[str, int] = field(default_factory=dict)  # on the first gate's record alone
    version: Literal[1] = 1


@dataclass(frozen=True)
class _Paid:
    result: GateResult
    version: Literal[1] = 1


@dataclass(frozen=True)
class Records:
    by_token: dict[str, Record]
    unreadable: dict[str, VerdictError]  # by token


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _decode(kind: type[Stored], line: bytes) -> Stored:
    """Raises ValueError. The notes come from other clones too, so every field is checked."""
    data = json.loads(line)
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version != 1:
        raise NewerFormat(version)
    return cast(Stored, _adapter(cast(Hashable, kind)).validate_python(data))


def _encode(stored: Record | _Paid) -> bytes:
    return json.dumps(asdict(stored)).encode()


def _path(folder: str, key: str) -> str:
    return f"{folder}/{key[:2]}/{key[2:32]}.json"


def review_trees(repo: Repo) -> list[str]:
    """Of our notes and of those that were fetched, which count before they are merged into ours."""
    trees = repo.text("for-each-ref", "--format=%(tree)", REVIEW_NOTES, fetched_notes(REVIEW_NOTES))
    return list(dict.fromkeys(trees.split()))


def store_records(repo: Repo, records: list[Record]) -> None:
    lines = {_path("records", record.token): [_encode(record)] for record in records}
    if lines:
        Notes(repo, REVIEW_NOTES).append(lines, "Record a review")


def read_records(repo: Repo, tokens: Iterable[str] | None = None) -> Records:
    """The records of these tokens, or all. Of two reviews with one token, the earlier is given."""
    notes = Notes(repo, REVIEW_NOTES)
    paths = [_path("records", token) for token in tokens or () if len(token) == 32 and token.isalnum()]
    files: dict[str, list[bytes]] = {}
    for tree in review_trees(repo):
        for path, lines in (notes.read_folder("records", tree) if tokens is None else notes.read(paths, tree)).items():
            files.setdefault(path, []).extend(lines)
    records = Records({}, {})
    for path, lines in files.items():
        token = path.removeprefix("records/").removesuffix(".json").replace("/", "")
        readable = []
        problem = VerdictError(f"the record {path} is damaged", f"git log -p {REVIEW_NOTES} -- {path}")
        for line in lines:
            try:
                readable.append(_decode(Record, line))
            except NewerFormat as error:
                problem = VerdictError(f"the record {path} has format version {error}", "upgrade gitverdict")
            except (ValueError, RecursionError):
                continue
        if readable := [record for record in readable if record.rounds]:
            records.by_token[token] = min(readable, key=lambda record: record.time)
        else:
            records.unreadable[token] = problem
    return records


def dismissals_in(repo: Repo, messages: Iterable[str]) -> list[FindingAnswer]:
    """Those behind these commits' trailers. They can only ever lead to another waiver."""
    tokens = [each.token for message in messages for each in read_verdicts(message) if each.reviewer == WAIVED]
    records = read_records(repo, tokens).by_token.values() if tokens else ()
    return [answer for record in records for last in record.rounds[-1:] for answer in last.dismissals]


class PaidReviews:
    """Finished reviews by what they judged. A reset is part of the key, so only a reset throws the dice again."""

    def __init__(self, repo: Repo, resets: int) -> None:
        self._notes = Notes(repo, REVIEW_NOTES)
        self._resets = resets

    def _path(self, key: list[str]) -> str:
        return _path("reviews", hash_fields(*key, str(self._resets)))

    def recall(self, key: list[str]) -> list[GateResult]:
        """Blocked results first."""
        results = []
        for line in self._notes.read([self._path(key)]).get(self._path(key), []):
            try:
                results.append(replace(_decode(_Paid, line).result, reused=True))
            except (ValueError, RecursionError):
                continue  # the gate just runs again
        return sorted(results, key=lambda result: not result.blocks)

    def ruling(self, scope: Scope, finding: Finding) -> tuple[FindingAnswer | None, bool]:
        """How it was disputed in work that starts from the same tree, and whether that ruling still binds.

        A withdrawal binds only the words and the change that were heard: an edit elsewhere can make a finding true.
        """
        found = []
        for kept in self.recall([scope.gate.criteria, "dispute", finding.id]):
            is_same = kept.digest == scope.digest
            for each in kept.answers if is_same or kept.base == scope.change.base else ():
                if each.is_dispute and each.covers(finding):
                    binds = each.outcome == "upheld" or (is_same and each.finding.problem == finding.problem)
                    found.append((each, binds))
        return max(found, key=lambda each: (each[0].outcome == "upheld", each[1]), default=(None, False))

    def keep_ruling(self, scope: Scope, ruling: FindingAnswer) -> None:
        holder = GateResult.of(scope, ruling.reviewer, [], answers=[ruling])
        self.keep([scope.gate.criteria, "dispute", ruling.finding.id], holder)

    def keep(self, key: list[str], result: GateResult) -> None:
        self._notes.append({self._path(key): [_encode(_Paid(result))]}, f"Keep the review of gate {result.gate}")
