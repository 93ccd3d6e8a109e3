"""Moving a decision on: ticking its tasks, and saying how it turned out."""

from collections.abc import Sequence

from gitverdict.decisions.events import append_events, event_file, identity, new_event
from gitverdict.decisions.fields import MAX_SUMMARY
from gitverdict.decisions.ledger import ABANDONED, COMPLETED, REOPENED, Ledger
from gitverdict.decisions.personal import is_personal
from gitverdict.decisions.plan_commit import commit_alone
from gitverdict.decisions.plan_files import PlanFiles, editing_plans
from gitverdict.decisions.secrets import refuse_secrets_in
from gitverdict.decisions.state import State, newest_first, rows_of, states_of
from gitverdict.decisions.todo import find_task, read_tasks, render_todo, with_mark
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo


def rejected(decision_id: str) -> VerdictError:
    return VerdictError(
        f"decision {decision_id} rejects its idea, so it has no plan",
        f"read why with git verdict show {decision_id}; to think again, decide with --supersedes {decision_id}",
    )


def mark_tasks(ledger: Ledger, decision_id: str, wanted: Sequence[str], done: bool) -> tuple[str, list[str]]:
    """Set these boxes in the work tree, all or none. Returns the file's path and the tasks' numbers."""
    decision = ledger.decision(decision_id)
    summary = decision["verdict_summary"]
    files = PlanFiles(ledger.repo)
    content = files.read([decision_id], [decision_id]).get(decision_id)
    if decision_id in files.problems:
        raise files.problems[decision_id]
    if content is None:
        if decision["decision"] == "reject":
            raise rejected(decision_id)
        if not (plan := ledger.plans([decision_id]).get(decision_id)):
            raise VerdictError(f"decision {decision_id} has no plan, so no tasks", f"git verdict plan {decision_id}")
        content = render_todo(summary, plan)
    numbers = []
    for words in wanted:
        task = find_task(read_tasks(content), words, decision_id)
        content = with_mark(content, task, done)
        numbers.append(task.number)
    return files.write(decision_id, summary, content), numbers


def tick(repo: Repo, id_prefix: str, tasks: Sequence[str], *, done: bool = True) -> State:
    """Tick tasks, or clear them. In a project the edit is left for the user's next commit."""
    ledger = Ledger(repo)
    decision_id = ledger.resolve_in_force(id_prefix)
    with editing_plans(repo):
        path, numbers = mark_tasks(ledger, decision_id, tasks, done)
        if is_personal(repo) and repo.git("--literal-pathspecs", "status", "--porcelain", "-uall", "--", path):
            commit_alone(repo, [path], f"{'Tick' if done else 'Clear'} {', '.join(numbers)} of {decision_id}")
    return states_of(ledger, [decision_id])[0]


def close(repo: Repo, id_prefix: str, outcome: str, learning: str = "") -> State:
    """`abandoned` ends the decision and `open` undoes an earlier close. Any other outcome leaves it in force."""
    refuse_secrets_in("the outcome or its learning", [outcome, learning])
    outcome = outcome.strip()
    if outcome.lower() in (ABANDONED, COMPLETED, REOPENED):
        outcome = outcome.lower()
    if not 0 < len(outcome) <= MAX_SUMMARY:
        raise VerdictError(
            f"an outcome has 1 to {MAX_SUMMARY:,} characters", "pass --outcome completed or --outcome abandoned"
        )
    ledger = Ledger(repo)
    decision_id = ledger.resolve(id_prefix)
    earlier = ledger.log.of("closed", decision_id)
    event = new_event("closed", identity(repo), earlier, outcome=outcome, learning=learning)
    append_events(repo, {event_file("closed", decision_id): [event]}, f"Close decision {decision_id}")
    return states_of(Ledger(repo), [decision_id])[0]


def under_way(repo: Repo) -> list[State]:
    """The decisions that have open tasks and are not closed, newest first."""
    ledger = Ledger(repo)
    rows = rows_of(ledger, newest_first(ledger))
    return states_of(ledger, [row["id"] for row in rows if row["status"] in ("planned", "in_progress")])
