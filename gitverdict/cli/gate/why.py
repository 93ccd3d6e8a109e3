"""`why`."""

import click

from gitverdict.cli.gate.history import show_reviewed
from gitverdict.cli.options import json_option, repo_option
from gitverdict.cli.output import say, say_json
from gitverdict.git.repo import Repo
from gitverdict.proof.why import trace
from gitverdict.text import one_line


@click.command()
@click.argument("place", metavar="PATH[:LINE]")
@repo_option
@json_option
def why(place: str, repo_path: str | None, as_json: bool) -> None:
    """Trace a line, or a file's last change, to its commit, its intent, its review and the decision it served."""
    origin = trace(Repo.open(repo_path), place, repo_path or ".")
    if as_json:
        say_json(origin.to_json())
        return
    show_reviewed(origin.reviewed)
    for decision_id, decision in origin.decisions.items():
        about = f"({decision['status']}): {decision['summary']}" if decision else "is not here; run: git verdict sync"
        say(one_line(f"decision {decision_id} {about}"))
    if origin.tasks:
        say(one_line(f"task {', '.join(origin.tasks)}"))
    if not origin.decisions:
        say("it names no decision")
