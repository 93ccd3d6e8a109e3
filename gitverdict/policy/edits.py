"""A branch's edit of the policy, applied to a base whose policy has moved on since the fork.

It merges settings and not text: two gates added at the end of the file are no conflict.
"""

from typing import TypeVar

from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Policy
from gitverdict.settings.project import PolicyError

Value = TypeVar("Value")


def apply_edit(fork: Policy, branch: Policy, base: Policy) -> Policy:
    """Where the two sides disagree about a gate, the result has it in both forms, and a commit must pass each."""
    sides = [{gate.name.lower(): gate for gate in policy.gates} for policy in (fork, branch, base)]
    gates = [gate for name in sides[2] | sides[1] for gate in _merge_gate(*(side.get(name) for side in sides))]
    plans_folder = _merged(fork.plans_folder, base.plans_folder, branch.plans_folder)
    signers = {
        name: _merge_keys(*(policy.signers.get(name, frozenset()) for policy in (fork, branch, base)))
        for name in base.signers | branch.signers
    }
    by_branch = _merged(fork.by_branch, base.by_branch, branch.by_branch)
    return Policy(
        gates, plans_folder, unmatched=branch.unmatched | base.unmatched, by_branch=by_branch, signers=signers
    )


def _merge_keys(fork: frozenset[str], branch: frozenset[str], base: frozenset[str]) -> frozenset[str]:
    """A key that either side withdrew is gone."""
    return (branch | base) - (fork - (branch & base))


def _merged(fork: Value, winner: Value, other: Value) -> Value:
    return other if winner == fork else winner


def _merge_gate(fork: Gate | None, branch: Gate | None, base: Gate | None) -> list[Gate]:
    before, edited, current = (gate and gate.criteria for gate in (fork, branch, base))
    if edited in (before, current):
        return [base] if base else []
    if current == before:
        return [branch] if branch else []
    if fork and branch and base:
        try:
            forms = [_combined(fork, base, branch), _combined(fork, branch, base)]
            return list({gate.criteria: gate for gate in forms}.values())
        except PolicyError:
            pass  # the two edits make no gate together
    return [gate for gate in (base, branch) if gate]


def _combined(fork: Gate, winner: Gate, other: Gate) -> Gate:
    keys = winner.definition | other.definition
    values = {key: _merged(fork.values(key), winner.values(key), other.values(key)) for key in keys}
    rules = {rule.name: rule for rule in (*other.rules, *winner.rules)}
    gate = Gate(winner.name, [(key, value) for key in keys for value in values[key]], rules=tuple(rules.values()))
    blobs = {path: _merged(*(side.blobs.get(path) for side in (fork, winner, other))) for path in gate.files}
    return gate.with_blobs({path: blob or (other.blobs | winner.blobs)[path] for path, blob in blobs.items()})
