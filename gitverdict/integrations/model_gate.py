"""`init` and a model gate: the lines for one where this machine has a model, and writing them."""

from pathlib import Path

from gitverdict.errors import VerdictError
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.managed import find_manager
from gitverdict.integrations.hooks.setup import Installed, append_gates, commit_step, gate_lines
from gitverdict.models.logins import Usable, usable_backend
from gitverdict.models.select import review_backend
from gitverdict.policy.gate import Gate
from gitverdict.policy.reading import parse_policy
from gitverdict.settings.project import POLICY_FILE, PolicyError
from gitverdict.settings.table import RUNNER


def required_backend(repo: Repo) -> Usable:
    """With none, a model gate would stop every commit on this machine."""
    usable = usable_backend(repo.settings)
    if not usable or RUNNER.read(repo.settings):
        review_backend(repo.settings, repo.root)  # raises, with the ways to set one up
    assert usable
    return usable


def suggestion(repo: Repo) -> str:
    """Empty if the policy has a model gate, or the machine has no model."""
    try:
        gate, usable = _new_gate(repo), usable_backend(repo.settings)
    except (OSError, PolicyError):
        return ""
    if not (gate and usable):
        return ""
    lines = "\n".join(f"    {line}" for line in gate_lines(gate))
    return f"A model could review your changes too, since {usable.sign}. git verdict init --model-gate adds:\n{lines}"


def with_model_gate(repo: Repo, installed: Installed, usable: Usable) -> Installed:
    if not Path(repo.root, POLICY_FILE).exists():
        raise VerdictError(f"{POLICY_FILE} is not in the work tree", f"git restore {typed_paths(repo, [POLICY_FILE])}")
    changes = list(installed.changes)
    if gate := _new_gate(repo):
        append_gates(repo, [gate])
        changes.append("\n".join([f"wrote a model gate to {POLICY_FILE}:", *gate_lines(gate)]))
    if not RUNNER.read(repo.settings):
        repo.git("config", RUNNER.key, usable.backend)
        changes.append(f"set {RUNNER.key} to {usable.backend} in this clone, since {usable.sign}")
    return Installed(changes, commit_step(repo, find_manager(repo)), installed.warnings)


def _new_gate(repo: Repo) -> Gate | None:
    present = parse_policy(repo, Path(repo.root, POLICY_FILE).read_bytes()).gates
    if any(gate.kind == "model" for gate in present):
        return None
    taken = {gate.name.lower() for gate in present}
    name = next(each for each in ("review", *(f"review-{n}" for n in range(2, len(taken) + 2))) if each not in taken)
    return Gate(name, [("standard", "programming"), ("disputes", "true")])
