"""A gate's verdict as a trailer, and the token that binds it to one change."""

from __future__ import annotations

from gitverdict.change.hashing import hash_fields
from gitverdict.change.trailers import VERDICT_KEY, is_verdict, our_trailers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitverdict.policy.policy import Scope

LOCAL, WAIVED, REVERT = "local", "waived", "revert"
_COUNTS = ("major", "moderate", "minor")


class Verdict:
    __slots__ = ("counts", "disputes", "gate", "resets", "reviewer", "token")

    def __init__(
        self, gate: str, reviewer: str, counts: tuple[int, int, int], resets: int, token: str = "", disputes: int = 0
    ) -> None:
        self.gate = gate
        self.reviewer = reviewer
        self.counts = counts
        self.resets = resets
        self.token = token
        self.disputes = disputes

    def token_for(self, criteria: str, digest: str) -> str:
        facts = (self.gate.lower(), criteria, self.reviewer, *map(str, (*self.counts, self.resets)), digest)
        return hash_fields("gitverdict token 1", *facts, *([str(self.disputes)] if self.disputes else []))[:32]

    @property
    def history(self) -> str:
        """The fields that are written only above 0."""
        numbers = (("resets", self.resets), ("disputes", self.disputes))
        return "".join(f" {name}={number}" for name, number in numbers if number)

    def is_for(self, scope: Scope) -> bool:
        return self.token == self.token_for(scope.gate.criteria, scope.digest)

    def __str__(self) -> str:
        counts = " ".join(f"{name}={count}" for name, count in zip(_COUNTS, self.counts, strict=True))
        return f"{VERDICT_KEY}{self.gate}: reviewer={self.reviewer} {counts} token={self.token}{self.history}"


def parse_verdict(gate: str, value: str) -> Verdict:
    """A malformed trailer becomes a verdict with no token, which is for no change."""
    pairs = [field.partition("=")[::2] for field in value.split()]
    fields = {"resets": "0", "disputes": "0"} | dict(pairs)
    numbers = [fields.get(name, "") for name in (*_COUNTS, "resets", "disputes")]
    well_formed = (
        len(dict(pairs)) == len(pairs)
        and fields.keys() == {"reviewer", "token", "resets", "disputes", *_COUNTS}
        and all(number.isascii() and number.isdigit() and len(number) < 10 for number in numbers)
    )
    if not well_formed:
        return Verdict(gate, "", (0, 0, 0), 0)
    major, moderate, minor, resets, disputes = map(int, numbers)
    return Verdict(gate, fields["reviewer"], (major, moderate, minor), resets, fields["token"], disputes)


def read_verdicts(message: str, comment: str = "#") -> list[Verdict]:
    trailers = our_trailers(message, comment)
    return [parse_verdict(key[len(VERDICT_KEY) :], value) for key, value in trailers if is_verdict(key, value)]


def verdicts_of(gate: str, verdicts: list[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.gate.lower() == gate.lower()]


def gate_status(scope: Scope, verdicts: list[Verdict]) -> str:
    """missing, blocked, stale, waived or verified. Every trailer that names the gate must hold."""
    own = verdicts_of(scope.gate.name, verdicts)
    if not own:
        return "missing"
    if any(verdict.counts[0] and verdict.reviewer != WAIVED for verdict in own):
        return "blocked"
    if not all(verdict.is_for(scope) for verdict in own):
        return "stale"
    return "waived" if any(verdict.reviewer == WAIVED for verdict in own) else "verified"


FAILURES = {
    "blocked": "has a trailer with a MAJOR open",
    "stale": "has a trailer that is for another change, or was edited",
    "missing": "has no trailer",
}
