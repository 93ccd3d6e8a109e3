"""The order of a review: checks, then commands, then models."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import cast

from gitverdict.gates.interface import Kind, Outcome, Review
from gitverdict.policy.policy import Scope
from gitverdict.proof.results import GateResult

# Each loads only when a gate of its kind is due.
_KINDS = {"check": "check", "run": "command", "model": "model.judging"}


def kind_of(name: str) -> Kind:
    return cast(Kind, import_module(f"gitverdict.gates.{_KINDS[name]}"))


def _by_kind(scopes: Sequence[Scope]) -> Iterator[tuple[str, list[Scope]]]:
    for kind in _KINDS:
        if own := [scope for scope in scopes if scope.gate.kind == kind]:
            yield kind, own


def check_ready(scopes: Sequence[Scope], intent: str) -> None:
    for kind, own in _by_kind(scopes):
        kind_of(kind).check_ready(own, intent)


def run_gates(review: Review, scopes: Sequence[Scope], kept: Sequence[GateResult] = ()) -> Iterator[Outcome]:
    """A gate with a `kept` result, such as a waiver, is not run."""
    so_far: list[Outcome] = list(kept)
    done = {result.gate for result in kept}
    for kind, own in _by_kind([scope for scope in scopes if scope.gate.name not in done]):
        if review.stops_at(*so_far):
            return
        for outcome in kind_of(kind).judge(review, own, [each for each in so_far if isinstance(each, GateResult)]):
            so_far.append(outcome.answered(review.dismissals) if isinstance(outcome, GateResult) else outcome)
            yield so_far[-1]
