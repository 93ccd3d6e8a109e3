"""todo, done and close."""

import click

from gitverdict.cli.decisions.options import advise, in_repository, with_repo_flag
from gitverdict.cli.decisions.view import plan_file, task_line
from gitverdict.cli.output import say, say_json, say_result, tell
from gitverdict.decisions import progress
from gitverdict.decisions.state import show
from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo
from gitverdict.text import one_line

_TODO_KEYS = ("id", "summary", "status", "plan_path", "tasks_done", "tasks_total", "tasks")


@click.command()
@click.argument("decision", metavar="[ID]", required=False)
@in_repository
def todo(repo: Repo, decision: str | None, as_json: bool) -> int:
    """Show the open tasks of the plans under way, or all the tasks of one decision."""
    states = [show(repo, decision)] if decision else progress.under_way(repo)
    if as_json:
        say_json([{key: value for key, value in state.items() if key in _TODO_KEYS} for state in states])
    for state in states if not as_json else ():
        say(f"{state['id']}  {state['tasks_done']}/{state['tasks_total']}  {one_line(state['summary'])}", "bold")
        for task in state["tasks"]:
            if decision or not task["done"]:
                say(f"  {task_line(task)}", "dim" * task["done"])
    if not as_json and not any(state["tasks"] for state in states):
        can_plan = all(state["in_force"] and state["decision"] != "reject" and not state["plan"] for state in states)
        advise("No open tasks." + f" Give a decision a plan with: git verdict plan {decision or 'ID'}" * can_plan)
    problems = [problem for state in states for problem in state["problems"]]
    for problem in problems:
        tell(f"problem: {problem['cause']}\nnext: {with_repo_flag(problem['next'])}", "warn")
    return 1 if problems else 0


@click.command()
@click.argument("decision", metavar="ID")
@click.argument("tasks", metavar="TASK...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Clear the box instead.")
@in_repository
def done(repo: Repo, decision: str, tasks: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Tick a task in todo.md, by its number (1.2) or by words from it.

    The edit is left for your next commit. To tick a task in the commit that does it, use
    git agent-verdict attest --decision ID --task 1.2.
    """
    state = progress.tick(repo, decision, tasks, done=not undo)
    if as_json:
        say_json(state)
        return
    say(f"{state['tasks_done']} of {state['tasks_total']} done in {plan_file(repo, state)}", "good")
    if following := next((task for task in state["tasks"] if not task["done"]), None):
        tell(f"next: {task_line(following)}")
    elif state["outcome"] is None:  # closing again would replace the outcome and the learning
        advise(f"next: git verdict close {state['id']} --outcome completed")


@click.command()
@click.argument("decision", metavar="ID")
@click.option("--outcome", required=True, metavar="TEXT", help="completed, abandoned, open, or your own words.")
@click.option("--learning", "--note", default="", metavar="TEXT", help="What later verdicts should know.")
@in_repository
def close(repo: Repo, decision: str, outcome: str, learning: str, as_json: bool) -> None:
    """Record how a decision turned out. Later verdicts on related ideas are told.

    Only the outcome abandoned stops it binding. The outcome open undoes an earlier close.
    """
    state = progress.close(repo, decision, outcome, learning)
    binds = "It stays in force; only --outcome abandoned ends that." if state["in_force"] else "It no longer binds."
    say_result(state, as_json, f"Decision {state['id']} is {state['status']}. {binds}")
    if not as_json and default_remote(repo):
        advise("next: git verdict sync")
