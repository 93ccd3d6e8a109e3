"""The decisions that a change must keep to: what the gates see of this package.

Every review asks for them and many repositories have none, so the rest of the package loads only when it is needed.
"""

from typing import TYPE_CHECKING, NamedTuple

from gitverdict.decisions.refs import DECISION_NOTES, TAG_PATTERN, fetched_notes
from gitverdict.git.repo import Repo
from gitverdict.text import one_line

if TYPE_CHECKING:
    from gitverdict.decisions.fields import Decision

_BRIEF_LINE = 1000
_BRIEF_ITEMS = 30
_VERDICTS = {"proceed": "Proceed", "reject": "Rejected", "alternative": "Do this instead"}


class Binding(NamedTuple):
    id: str
    summary: str
    forbid: tuple[str, ...]  # pathspecs, from the top of the repository
    brief: str
    forbid_code: tuple[str, ...] = ()  # each LANGUAGE:PATTERN
    limits_work: bool = True  # it turns something down in words, which only a model can hold a change to


def brief_of(decision: "Decision") -> str:
    """What someone who must keep to the decision needs to know, one fact a line."""
    scope, alternative = decision["scope"], decision["alternative"]
    facts = [(_VERDICTS[decision["decision"]], decision["verdict_summary"])]
    facts.append(("Idea" if decision["decision"] == "proceed" else "Idea that was turned down", decision["idea"]))
    if alternative:
        facts.append(("Alternative", alternative["description"]))
    facts.append(("Reason", decision["reasoning"]))
    facts += [("In scope", item) for item in scope["included"][:_BRIEF_ITEMS]]
    facts += [("Excluded", item) for item in scope["excluded"][:_BRIEF_ITEMS]]
    facts += [("Constraint", item) for item in scope["constraints"][:_BRIEF_ITEMS]]
    facts += [("Forbidden path", item) for item in decision["forbid"][:_BRIEF_ITEMS]]
    facts += [("Forbidden code", item) for item in decision["forbid_code"][:_BRIEF_ITEMS]]
    return "\n".join(f"{label}: {one_line(text[:_BRIEF_LINE])}" for label, text in facts if text.strip())


def _binding(decision_id: str, decision: "Decision") -> Binding:
    paths, code = tuple(decision["forbid"]), tuple(decision["forbid_code"])
    limits_work = decision["decision"] != "proceed" or bool(decision["scope"]["excluded"])
    return Binding(decision_id, decision["verdict_summary"], paths, brief_of(decision), code, limits_work)


def in_force(repo: Repo) -> list[Binding]:
    """Newest first. One whose tag was moved or deleted still binds; one that cannot be read is a VerdictError."""
    refs = (TAG_PATTERN, DECISION_NOTES, fetched_notes(DECISION_NOTES))
    if not repo.git("for-each-ref", "--count=1", "--format=%(refname)", *refs):
        return []
    from gitverdict.decisions.ledger import Ledger

    ledger = Ledger(repo)
    ledger.decisions(ledger.in_force)
    oldest_first = sorted(ledger.in_force, key=lambda each: ledger.decision(each)["timestamp"])
    return [_binding(each, ledger.decision(each)) for each in reversed(oldest_first)]


def bearing_on(repo: Repo, about: str, limit: int = 8) -> list[Binding]:
    """In force, best first. While all of them fit within `limit`, none is left out."""
    if not (bindings := in_force(repo)):
        return []
    from gitverdict.decisions.search import most_related

    return [bindings[index] for index in most_related(about, [binding.brief for binding in bindings], limit)]


def require_in_force(repo: Repo, id_prefix: str) -> Binding:
    from gitverdict.decisions.ledger import Ledger

    ledger = Ledger(repo)
    decision_id = ledger.resolve_in_force(id_prefix)
    return _binding(decision_id, ledger.decision(decision_id))


def stage_tick(repo: Repo, decision_id: str, task: str) -> str:
    """Tick the task in the work tree and the index, and return its number, such as 1.2. Repeatable."""
    from gitverdict.decisions.ledger import Ledger
    from gitverdict.decisions.plan_commit import not_ignored, stage
    from gitverdict.decisions.plan_files import editing_plans
    from gitverdict.decisions.progress import mark_tasks

    ledger = Ledger(repo)
    with editing_plans(repo):
        path, numbers = mark_tasks(ledger, ledger.resolve_in_force(decision_id), [task], True)
        if not_ignored(repo, [path]):
            stage(repo, [path])
    return numbers[0]
