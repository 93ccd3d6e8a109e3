"""The way to a commit or to a branch's verdict: the message, the rounds so far, resets and waivers."""

import time
from dataclasses import dataclass, field, replace
from typing import Any

from gitverdict.attest.branch_source import Branch, BranchRequest
from gitverdict.errors import Refusal
from gitverdict.git.repo import Repo
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.message import Message
from gitverdict.proof.records import Record
from gitverdict.proof.refusal import attest_command
from gitverdict.proof.results import GateResult, Unreviewed, answer_from_json, known_fields
from gitverdict.secrets import redact

VERSION = 1
MAX_BLOCKED_ROUNDS = 5


@dataclass(frozen=True)
class Round:
    tree: str
    parents: list[str]
    gates: list[str]  # those that apply, in the policy's order
    seconds: float
    results: dict[str, GateResult] = field(default_factory=dict)
    unreviewed: list[Unreviewed] = field(default_factory=list)
    started: float = 0.0
    to_file: list[str] = field(default_factory=list)  # the gates that get a detached verdict, until they have it
    unsigned: dict[str, str] = field(default_factory=dict)  # the signer that a gate still waits for

    @property
    def has_passed(self) -> bool:
        return all(gate in self.results and not self.results[gate].blocks for gate in self.gates)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Round":
        unreviewed = [Unreviewed(**each) for each in data["unreviewed"]]
        return replace(cls(**known_fields(cls, data)), results=_results(data["results"]), unreviewed=unreviewed)


@dataclass(frozen=True)
class RefusedRequest:
    """What an `attest` that was refused had been told, for the next one about the same work."""

    intent: str | None
    body: str | None
    amend: bool
    paths: list[str]


@dataclass(frozen=True)
class Attempt:
    head: str  # whose policy applies. An attempt at a commit ends when HEAD moves
    message: Message = field(default_factory=Message)
    amend: bool = False
    paths: list[str] = field(default_factory=list)
    prepared: str = ""  # git's own message, during a merge or the like
    accepted_intent: str = ""
    intent_usage: dict[str, int] = field(default_factory=dict)
    resets: list[str] = field(default_factory=list)
    inherited_resets: list[str] = field(default_factory=list)  # from the message of the commit being amended
    waivers: dict[str, GateResult] = field(default_factory=dict)
    dismissals: list[FindingAnswer] = field(default_factory=list)
    inherited_dismissals: list[FindingAnswer] = field(default_factory=list)  # from the notes, so never signed
    rounds: list[Round] = field(default_factory=list)
    audit: Round | None = None  # set while an audit is the last thing that was started
    only: list[str] | None = None  # the staged paths that the commit is limited to
    refused: RefusedRequest | None = None
    branch: Branch | None = None
    has_own_intent: bool = False  # a branch's is otherwise made of its subjects
    version: int = VERSION

    @property
    def all_resets(self) -> list[str]:
        return self.inherited_resets + self.resets

    def attest_command(self, repo: Repo) -> str:
        """Up to the flag that says what follows a pass."""
        if self.branch:
            return f"git agent-verdict attest {self.branch.request.flags()}"
        return attest_command(repo, self.amend, self.only)

    def attest_again(self, repo: Repo) -> str:
        return self.attest_command(repo) + (" --wait" if self.branch else " --commit")

    @property
    def latest(self) -> Round | None:
        return self.audit or (self.rounds[-1] if self.rounds else None)

    def results_of(self, gate: str) -> list[GateResult]:
        return [each.results[gate] for each in self.rounds if gate in each.results]

    def record_of(self, result: GateResult, *, has_intent_usage: bool) -> Record:
        """The gate's rounds, less those that only repeated the one before."""
        rounds: list[GateResult] = []
        for each in (*self.results_of(result.gate), result):
            if not rounds or _facts(rounds[-1]) != _facts(each):
                # A subject or a reason that came from an earlier commit's message was never refused for a secret.
                rounds.append(replace(each, waiver=redact(each.waiver)))
        return Record(
            result.verdict(len(self.all_resets)).token,
            redact(self.message.subject),
            time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime()),
            rounds,
            list(map(redact, self.all_resets)),
            self.intent_usage if has_intent_usage else {},
        )

    def records(self, results: list[GateResult]) -> list[Record]:
        return [self.record_of(result, has_intent_usage=not number) for number, result in enumerate(results)]

    def with_outcome(self, outcome: GateResult | Unreviewed) -> "Attempt":
        """In its latest round."""
        current = self.audit or self.rounds[-1]
        if isinstance(outcome, Unreviewed):
            # What concerns the whole review comes first.
            listed = sorted([*current.unreviewed, outcome], key=lambda each: bool(each.gate))
            current = replace(current, unreviewed=listed)
        else:
            current = replace(current, results=current.results | {outcome.gate: self.with_disputes_counted(outcome)})
        return replace(self, audit=current) if self.audit else replace(self, rounds=[*self.rounds[:-1], current])

    def afresh(self, **kept: Any) -> "Attempt":
        """For other work on the same HEAD. What a person has said names its own change or finding, and stays."""
        return Attempt(self.head, waivers=self.waivers, dismissals=self.dismissals, **kept)

    @property
    def all_dismissals(self) -> list[FindingAnswer]:
        return [*([] if self.resets else self.inherited_dismissals), *self.dismissals]

    def with_disputes_counted(self, result: GateResult) -> GateResult:
        """Also those about findings that have been fixed since."""
        results = [*self.results_of(result.gate), result]
        disputed = {each.finding.id for one in results for each in one.answers if each.is_dispute}
        return replace(result, disputes=max(len(disputed), result.disputes))

    def cap_refusal(self, due: list[str]) -> Refusal | None:
        """Only a model's new block counts: checks and commands are free and repeatable."""
        blocking = (
            {
                name
                for name, result in each.results.items()
                if result.kind == "model" and result.blocks and not result.reused
            }
            for each in self.rounds
        )
        rounds = list(filter(None, blocking))
        stuck = [gate for gate in due if len(rounds) >= MAX_BLOCKED_ROUNDS and gate in rounds[-1]]
        stuck = [gate for gate in stuck if not _is_answered(self.results_of(gate)[-1])]
        if not stuck:
            return None
        flags = f" {self.branch.request.flags()}" if self.branch else ""
        return Refusal(
            f"the review has blocked this change {len(rounds)} times; more rounds are unlikely to help",
            f"stop and ask a person, who reads `git agent-verdict status{flags}` and runs "
            f"`git agent-verdict waive {stuck[0]}{flags} --reason 'why'` or `git agent-verdict reset{flags} 'why'`",
        )

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Attempt":
        return replace(
            cls(**known_fields(cls, data)),
            message=Message(**data["message"]),
            waivers=_results(data["waivers"]),
            dismissals=list(map(answer_from_json, data.get("dismissals", []))),
            inherited_dismissals=list(map(answer_from_json, data.get("inherited_dismissals", []))),
            rounds=[Round.from_json(each) for each in data["rounds"]],
            refused=RefusedRequest(**data["refused"]) if data.get("refused") else None,
            audit=data["audit"] and Round.from_json(data["audit"]),
            branch=_branch(data["branch"]) if data.get("branch") else None,
        )


def _facts(result: GateResult) -> tuple[object, ...]:
    return result.digest, result.reviewer, result.counts, len(result.answers)


def _is_answered(result: GateResult) -> bool:
    return bool(result.answers) and not result.blocks


def _branch(data: dict[str, Any]) -> Branch:
    return replace(Branch(**data), request=BranchRequest(**data["request"]))


def _results(data: dict[str, Any]) -> dict[str, GateResult]:
    return {gate: GateResult.from_json(result) for gate, result in data.items()}
