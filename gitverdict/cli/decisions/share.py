"""sync, import and export."""

import click

from gitverdict.cli.decisions.options import advise, in_repository, with_repo_flag
from gitverdict.cli.decisions.view import print_problems
from gitverdict.cli.output import say_result, tell, waiting
from gitverdict.git.repo import Repo
from gitverdict.text import counted


@click.command()
@click.argument("remote", required=False)
@in_repository
def sync(repo: Repo, remote: str | None, as_json: bool) -> int:
    """Exchange decision tags, their events, the shared context and the review records with REMOTE.

    The default is the current branch's remote, or origin. Notes are merged, and pushed again if another clone came
    first. Nothing is forced, and branches are left alone. Exits 1 if a tag differs between the two sides.
    """
    from gitverdict.integrations.sync import sync as exchange

    with waiting("Syncing decisions and review records"):
        result = exchange(repo, remote)
    for conflict in result["conflicts"]:
        conflict["next"] = with_repo_flag(conflict["next"])
    received = ", ".join([counted(len(result["received"]), "decision"), *result["notes_received"]])
    sent = ", ".join([counted(len(result["sent"]), "decision"), *result["notes_sent"]])
    say_result(result, as_json, f"Received from {result['remote']}: {received}", f"Sent: {sent}")
    print_problems(result["conflicts"])
    return 1 if result["conflicts"] else 0


@click.command("import")
@click.argument("folder", metavar="DIR")
@click.option("--no-commit", is_flag=True, help="Write the plans, but do not commit them.")
@in_repository
def import_(repo: Repo, folder: str, no_commit: bool, as_json: bool) -> int:
    """Take in the decisions, plans and context of a verdict-ai folder, usually ~/.verdict.

    They go into this repository, to be shared with it; pass --global to keep them personal. Keys are not read.
    Running it again adds only what is new. A damaged file is named, the rest goes in, and the exit is 2.
    """
    from gitverdict.decisions.importing import import_folder

    result = import_folder(repo, folder, commit=not no_commit)
    imported = f"Imported {counted(len(result['imported']), 'decision')}; {len(result['present']):,} here already."
    say_result(result, as_json, imported, f"Goals, constraints and preferences added: {result['context_entries']}")
    for damaged in result["damaged"]:
        tell(f"damaged: {damaged['path']}: {damaged['problem']}", "bad")
    if result["damaged"]:
        tell("next: mend what is named above in an editor, then run this command again")
    elif not as_json:
        advise("next: git verdict list")
    return 2 if result["damaged"] else 0


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@in_repository
def export(repo: Repo, folder: str | None, as_json: bool) -> int:
    """Write each decision as a Markdown file in DIR. Default: docs/decisions.

    The files are copies for reading: running this again replaces them, and editing them changes no decision.
    """
    from gitverdict.decisions.export import export_records

    result = export_records(repo, folder)
    say_result(result, as_json, f"Wrote {counted(len(result['files']), 'Markdown file')} to {result['folder']}")
    for decision_id in result["damaged"]:
        advise(f"problem: decision {decision_id} is damaged; see git verdict show {decision_id}", "warn")
    return 1 if result["damaged"] else 0
