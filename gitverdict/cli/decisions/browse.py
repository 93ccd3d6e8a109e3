"""list, show and search."""

import click

from gitverdict.cli.decisions.options import advise, in_repository
from gitverdict.cli.decisions.view import print_rows, print_state
from gitverdict.decisions import state
from gitverdict.git.repo import Repo


@click.command("list")
@click.option("--status", "statuses", type=click.Choice(state.STATUSES), multiple=True, help="Only those. Repeats.")
@click.option("--in-force", is_flag=True, help="Leave out the superseded and the abandoned.")
@in_repository
def list_(repo: Repo, statuses: tuple[str, ...], in_force: bool, as_json: bool) -> None:
    """List the decisions, newest first, with their status and the progress of their plans."""
    every = state.list_decisions(repo)
    rows = [row for row in every if (row["in_force"] or not in_force) and row["status"] in (statuses or state.STATUSES)]
    print_rows(rows, as_json)
    if not every and not as_json:
        advise('No decisions yet. Try git verdict decide "an idea" or git verdict record "a choice".')


@click.command()
@click.argument("decision", metavar="ID")
@in_repository
def show(repo: Repo, decision: str, as_json: bool) -> int:
    """Show one decision, its plan and the commits that served it. ID may be any unique prefix.

    Exits 1 if its tag was moved, flattened, rewritten or deleted, and says how to repair it.
    """
    found = state.show(repo, decision)
    print_state(repo, found, as_json)
    return 1 if found["problems"] else 0


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True, help="The most to list.")
@in_repository
def search(repo: Repo, words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find decisions by their summary, idea, reasoning, scope or forbidden paths, best first."""
    from gitverdict.decisions.search import search as find

    rows = find(repo, " ".join(words), limit)
    print_rows(rows, as_json)
    if not rows and not as_json:
        advise("No decision matches. All of them: git verdict list")
