"""Where decisions stand. Nothing here is stored: it is derived from tags, events, todo.md and trailers."""

from collections.abc import Collection, Sequence
from typing import TypedDict, cast

from gitverdict.change.trailers import trailer_values
from gitverdict.decisions.documents import now
from gitverdict.decisions.fields import Decision, Plan, as_decision, task_count
from gitverdict.decisions.health import damage
from gitverdict.decisions.ledger import COMPLETED, REOPENED, Ledger
from gitverdict.decisions.plan_files import PlanFiles
from gitverdict.decisions.tags import Headline, headline_of
from gitverdict.decisions.todo import count_tasks, read_tasks, render_todo
from gitverdict.git.repo import Repo

STATUSES = ("decided", "planned", "in_progress", "completed", "closed", "superseded", "abandoned")
_UNKNOWN = Headline("unknown", "(cannot be read)", "", 0)


class Listed(TypedDict):
    id: str
    decision: str
    summary: str
    status: str
    in_force: bool
    timestamp: str
    tasks_done: int
    tasks_total: int
    damaged: bool


class TaskState(TypedDict):
    number: str
    text: str
    done: bool


class ServingCommit(TypedDict):
    commit: str
    subject: str
    author: str
    time: int  # epoch seconds
    tasks: list[str]


class Problem(TypedDict):
    cause: str
    next: str


class State(Listed, Decision):
    tag: str
    signed: bool
    superseded_by: list[str]
    outcome: str | None
    learning: str | None
    plan: Plan | None
    plan_path: str | None  # from the top of the repository; None while this branch has no todo.md
    tasks: list[TaskState]
    commits: list[ServingCommit]
    problems: list[Problem]


def _listed(ledger: Ledger, each: str, headline: Headline, done: int, total: int, served: bool) -> Listed:
    ending = ledger.ending(each)
    if ending:
        status = ending
    elif (outcome := ledger.closings.get(each, {}).get("outcome", REOPENED)) != REOPENED:
        status = COMPLETED if outcome == COMPLETED else "closed"
    elif not total:
        status = "decided"
    else:
        status = COMPLETED if done == total else "in_progress" if done or served else "planned"
    return {
        "id": each,
        "decision": headline.decision,
        "summary": headline.summary,
        "status": status,
        "in_force": not ending,
        "timestamp": headline.timestamp,
        "tasks_done": done,
        "tasks_total": total,
        "damaged": not ledger.tag_headline(each),
    }


def newest_first(ledger: Ledger, ids: Collection[str] | None = None) -> list[str]:
    ids = ledger.ids if ids is None else ids
    headlines = ledger.headlines(ids)
    return sorted(ids, key=lambda each: headlines.get(each, _UNKNOWN).timestamp, reverse=True)


def list_decisions(repo: Repo) -> list[Listed]:
    """One short row for each decision, newest first."""
    ledger = Ledger(repo)
    return rows_of(ledger, newest_first(ledger))


def rows_of(ledger: Ledger, ids: Sequence[str]) -> list[Listed]:
    if not ids:
        return []
    headlines = dict.fromkeys(ids, _UNKNOWN) | ledger.headlines(ids)
    totals = {each: headline.tasks or task_count(ledger.later_plans.get(each)) for each, headline in headlines.items()}
    planned = [each for each in ids if totals[each]]
    counts = {each: count_tasks(todo) for each, todo in PlanFiles(ledger.repo).read(headlines, planned).items()}
    # History is long, and only matters for a plan with no tick, from the day that it was made.
    unticked = [headlines[each].timestamp for each in planned if each not in counts or not counts[each][0]]
    served = _serving_commits(ledger.repo, since=min(unticked)[:10]) if unticked else {}
    by_trailer = [each for each in planned if each not in counts and each in served]
    for each, plan in ledger.plans(by_trailer).items():
        tasks = _task_states(None, plan, served[each])
        counts[each] = (sum(task["done"] for task in tasks), len(tasks))
    return [
        _listed(ledger, each, headlines[each], *counts.get(each, (0, totals[each])), each in served) for each in ids
    ]


def _serving_commits(repo: Repo, since: str | None = None) -> dict[str, list[ServingCommit]]:
    """HEAD's commits by their `Decision:` trailer, newest first; with `since`, only from that day on."""
    listing = repo.git(
        "rev-list",
        "--no-commit-header",
        "--encoding=UTF-8",
        "--format=%x00%H%x00%ct%x00%an%x00%s%x00%B",
        "--regexp-ignore-case",
        "--grep=^Decision:",
        *([f"--since={since} 00:00:00 +2300"] if since else []),
        "--ignore-missing",
        "HEAD",
        "--",
    )
    fields = iter(listing.decode(errors="replace").split("\0")[1:])
    served: dict[str, list[ServingCommit]] = {}
    for commit, time, author, subject, message in zip(*[fields] * 5, strict=True):
        tasks = trailer_values(message, "Task")
        for decision_id in {value.lower() for value in trailer_values(message, "Decision")}:
            entry = ServingCommit(commit=commit, subject=subject, author=author, time=int(time or 0), tasks=tasks)
            served.setdefault(decision_id, []).append(entry)
    return served


def _task_states(todo: bytes | None, plan: Plan | None, commits: Sequence[ServingCommit]) -> list[TaskState]:
    """todo.md has the last word. Without one, a frozen task is done once a commit names it."""
    if todo is None:
        todo = render_todo("", plan, {number for commit in commits for number in commit["tasks"]}) if plan else b""
    return [{"number": task.number, "text": task.text, "done": task.done} for task in read_tasks(todo)]


def all_states(repo: Repo) -> list[State]:
    """Everything about every decision, newest first."""
    ledger = Ledger(repo)
    return states_of(ledger, newest_first(ledger))


def show(repo: Repo, id_prefix: str) -> State:
    """Everything about one decision. VerdictError if the id is unknown or nothing of it can be read."""
    ledger = Ledger(repo)
    decision_id = ledger.resolve(id_prefix)
    ledger.decision(decision_id)
    return states_of(ledger, [decision_id])[0]


def states_of(ledger: Ledger, ids: Collection[str]) -> list[State]:
    if not ids:
        return []
    decisions, plans = ledger.decisions(ids), ledger.plans(ids)
    files = PlanFiles(ledger.repo)
    todos = files.read(set(ids), plans)
    served = _serving_commits(ledger.repo)
    damaged = damage(ledger, ids, plans)
    placeholder = as_decision({"decision": "reject", "verdict_summary": _UNKNOWN.summary, "timestamp": now()})
    placeholder["decision"], placeholder["timestamp"] = _UNKNOWN.decision, _UNKNOWN.timestamp
    states = []
    for each in ids:
        decision, commits = decisions.get(each, placeholder), served.get(each, [])
        tasks = _task_states(todos.get(each), plans.get(each), commits)
        headline = headline_of(decision, len(tasks))
        row = _listed(ledger, each, headline, sum(task["done"] for task in tasks), len(tasks), bool(commits))
        problems = damaged.get(each, []) + ([files.problems[each]] if each in files.problems else [])
        closing = ledger.closings.get(each, {})
        rest = {
            "damaged": each in damaged,
            "tag": ledger.tag_name(each),
            "signed": each in ledger.tags and ledger.tags[each].signed,
            "superseded_by": ledger.successors.get(each, []),
            "outcome": None if closing.get("outcome") == REOPENED else closing.get("outcome"),
            "learning": closing.get("learning") or None,
            "plan": plans.get(each),
            "plan_path": files.paths.get(each),
            "tasks": tasks,
            "commits": commits,
            "problems": [{"cause": problem.cause, "next": problem.next_step} for problem in problems],
        }
        states.append(cast(State, {**row, **decision, **rest}))
    return states
