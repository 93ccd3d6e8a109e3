"""The decisions that a change must keep to: what the gates see of this package."""

from dataclasses import dataclass

from gitverdict.decisions.fields import Decision
from gitverdict.decisions.ledger import Ledger
from gitverdict.decisions.plan_commit import not_ignored, stage
from gitverdict.decisions.plan_files import editing_plans
from gitverdict.decisions.progress import mark_tasks, require_binding
from gitverdict.decisions.search import brief_of, most_related
from gitverdict.git.repo import Repo


@dataclass(frozen=True)
class Binding:
    id: str
    summary: str
    forbid: tuple[str, ...]  # pathspecs, from the top of the repository
    brief: str  # what a reviewer needs: verdict, scope, exclusions


def _binding(decision_id: str, decision: Decision) -> Binding:
    return Binding(decision_id, decision["verdict_summary"], tuple(decision["forbid"]), brief_of(decision))


def in_force(repo: Repo) -> list[Binding]:
    """Newest first. One whose tag was moved or deleted still binds; one that cannot be read is a VerdictError."""
    ledger = Ledger(repo)
    ids = [each for each in ledger.ids if not ledger.ending(each)]
    ledger.decisions(ids)
    decisions = sorted(((each, ledger.decision(each)) for each in ids), key=lambda pair: pair[1]["timestamp"])
    return [_binding(each, decision) for each, decision in reversed(decisions)]


def bearing_on(repo: Repo, about: str, limit: int = 8) -> list[Binding]:
    """In force, best first. While all of them fit within `limit`, none is left out."""
    bindings = in_force(repo)
    return [bindings[index] for index in most_related(about, [binding.brief for binding in bindings], limit)]


def require_in_force(repo: Repo, id_prefix: str) -> Binding:
    ledger = Ledger(repo)
    decision_id = ledger.resolve(id_prefix)
    require_binding(ledger, decision_id)
    return _binding(decision_id, ledger.decision(decision_id))


def stage_tick(repo: Repo, decision_id: str, task: str) -> str:
    """Tick the task in the work tree and the index, and return its number, such as 1.2. Repeatable."""
    ledger = Ledger(repo)
    with editing_plans(repo):
        path, numbers = mark_tasks(ledger, ledger.resolve(decision_id), [task], True)
        if not_ignored(repo, [path]):
            stage(repo, [path])
    return numbers[0]
