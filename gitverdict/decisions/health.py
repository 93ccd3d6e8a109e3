"""What is wrong with the stored decisions, for `show` and `doctor`."""

from collections.abc import Collection, Mapping

from gitverdict.decisions.events import KINDS, event_file
from gitverdict.decisions.fields import Decision, Plan, task_count
from gitverdict.decisions.ledger import Ledger
from gitverdict.decisions.tags import headline_of
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo


def problems(repo: Repo) -> list[VerdictError]:
    """Damage to any decision in force, and events that cannot be read."""
    ledger = Ledger(repo)
    damaged = damage(ledger, ledger.in_force, ledger.plans(ledger.in_force))
    found = [problem for listed in damaged.values() for problem in listed]
    ledger.log.context()
    return found + [problem for problem in ledger.log.problems.values() if problem not in found]


def damage(ledger: Ledger, ids: Collection[str], plans: Mapping[str, Plan]) -> dict[str, list[VerdictError]]:
    """The problems of each of these decisions that has any."""
    decisions = ledger.decisions(ids)
    # Reading a file of events is what finds its damage.
    logged = {kind: ledger.log.about(kind, ids) for kind in KINDS}
    found = {}
    for each in ids:
        errors = []
        originals = [event["tag"] for event in logged["frozen"].get(each, [])]
        if each not in decisions:
            errors.append(ledger.unreadable[each])
        elif fault := _tag_fault(ledger, each, decisions[each], plans.get(each), originals):
            effect = "" if ledger.ending(each) else "; the decision still binds as it was frozen"
            errors.append(VerdictError(f"the tag {ledger.tag_name(each)} {fault}{effect}", ledger.repair(each)))
        errors += filter(None, (ledger.log.problems.get(event_file(kind, each)) for kind in KINDS))
        if errors:
            found[each] = errors
    return found


def _tag_fault(ledger: Ledger, each: str, decision: Decision, plan: Plan | None, originals: list[str]) -> str | None:
    tag = ledger.tags.get(each)
    if tag is None:
        return "is missing: it was deleted, or has not been fetched"
    if tag.kind == "tree" and tag.id.startswith(each):
        return "was flattened: it points straight at its tree, without its annotation"
    if not tag.tree:
        return "was moved or rewritten: it does not point at the content that its id proves"
    frozen_tasks = 0 if plan is ledger.later_plans.get(each) else task_count(plan)
    if ledger.tag_headline(each) != headline_of(decision, frozen_tasks):
        return "was rewritten: its message does not match its documents"
    if originals and tag.id not in originals:
        return "was rewritten: it is not the tag object that was frozen"
    return None
