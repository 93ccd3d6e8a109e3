"""One worktree's way to its next commit: the message, the rounds so far, resets and waivers.

It is a JSON blob under a ref, so only the lock and the logs live outside git's objects.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from gitverdict.change.hashing import hash_fields
from gitverdict.errors import VerdictError
from gitverdict.git.objects import GitObjects
from gitverdict.git.refs import swap_ref
from gitverdict.git.repo import Repo
from gitverdict.proof.message import Message
from gitverdict.proof.refusal import attest_command
from gitverdict.proof.results import GateResult, Unreviewed, known_fields
from gitverdict.system.locks import locked_if_free

_VERSION = 1


@dataclass
class Round:
    tree: str
    parents: list[str]
    gates: list[str]  # those that apply, in the policy's order
    seconds: float
    results: dict[str, GateResult] = field(default_factory=dict)
    unreviewed: list[Unreviewed] = field(default_factory=list)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Round":
        unreviewed = [Unreviewed(**each) for each in data["unreviewed"]]
        return replace(cls(**known_fields(cls, data)), results=_results(data["results"]), unreviewed=unreviewed)


@dataclass
class Typed:
    """What an `attest` that was refused had been told, for the next one about the same work."""

    intent: str | None
    body: str | None
    amend: bool
    paths: list[str]


@dataclass
class Attempt:
    head: str  # an attempt ends when HEAD moves
    message: Message = field(default_factory=Message)
    amend: bool = False
    paths: list[str] = field(default_factory=list)
    prepared: str = ""  # git's own message, during a merge or the like
    accepted_intent: str = ""
    intent_usage: dict[str, int] = field(default_factory=dict)
    resets: list[str] = field(default_factory=list)
    inherited_resets: list[str] = field(default_factory=list)  # from the message of the commit being amended
    waivers: dict[str, GateResult] = field(default_factory=dict)
    rounds: list[Round] = field(default_factory=list)
    audit: Round | None = None  # set while an audit is the last thing that was started
    only: list[str] | None = None  # the staged paths that the commit is limited to
    refused: Typed | None = None
    version: int = _VERSION

    @property
    def all_resets(self) -> list[str]:
        return self.inherited_resets + self.resets

    def attest_command(self, repo: Repo) -> str:
        return attest_command(repo, self.amend, self.only)

    @property
    def latest(self) -> Round | None:
        return self.audit or (self.rounds[-1] if self.rounds else None)

    def results_of(self, gate: str) -> list[GateResult]:
        return [each.results[gate] for each in self.rounds if gate in each.results]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Attempt":
        return replace(
            cls(**known_fields(cls, data)),
            message=Message(**data["message"]),
            waivers=_results(data["waivers"]),
            rounds=[Round.from_json(each) for each in data["rounds"]],
            refused=Typed(**data["refused"]) if data.get("refused") else None,
            audit=data["audit"] and Round.from_json(data["audit"]),
        )


def _results(data: dict[str, Any]) -> dict[str, GateResult]:
    return {gate: GateResult.from_json(result) for gate, result in data.items()}


class AttemptStore:
    """Where this worktree keeps its attempt, its lock and its logs."""

    def __init__(self, repo: Repo) -> None:
        if not repo.has_work_tree:
            raise VerdictError("this needs a work tree, and there is none here", "run it in a checkout, or pass --repo")
        self.repo = repo
        self.folder = os.path.join(repo.git_dir, "gitverdict")
        self.lock = os.path.join(self.folder, "review.lock")
        self.pid_file = Path(self.folder, "review.pid")
        self.log = os.path.join(self.folder, "review.log")
        # Not under refs/worktree: `git gc` in one worktree does not see another's refs there.
        self._ref = f"refs/agent-verdict/attempts/{hash_fields(os.path.relpath(repo.git_dir, repo.common_dir))[:12]}"
        self._stored: str | None = None

    @contextmanager
    def occupied(self) -> Iterator[int]:
        """Only the holder may save."""
        with locked_if_free(self.lock) as descriptor:
            if descriptor is None:
                raise VerdictError(
                    "a review or a commit is already running in this worktree; git agent-verdict abort stops it",
                    "git agent-verdict await",
                )
            self.pid_file.unlink(missing_ok=True)
            yield descriptor

    def load(self, head: str | None = None) -> Attempt:
        """The attempt on `head` (default: whichever is stored), or a fresh one."""
        found = GitObjects(self.repo).look_up([self._ref])
        self._stored, _, content = found.get(self._ref, (None, "", b""))
        try:
            attempt = Attempt.from_json(json.loads(content))
        except (ValueError, TypeError, KeyError, AttributeError):
            # Nothing paid for is lost with it: finished reviews are in the notes.
            return Attempt(head or "")
        return attempt if attempt.version == _VERSION and head in (None, attempt.head) else Attempt(head or "")

    def save(self, attempt: Attempt) -> None:
        blob = GitObjects(self.repo).write("blob", json.dumps(asdict(attempt)).encode())
        # A git that outlived a killed worker may have moved the ref since it was read.
        while not swap_ref(self.repo, self._ref, blob, self._stored):
            self._stored = self.repo.resolve(self._ref)
        self._stored = blob
