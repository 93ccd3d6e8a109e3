"""`git verdict integrate`"""

from dataclasses import asdict

import click

from gitverdict.cli.options import json_option, repo_option
from gitverdict.cli.output import say, say_json, tell
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.integrations.agents.integrate import integrate as wire
from gitverdict.integrations.agents.places import AGENTS


@click.command()
@click.argument("agent", type=click.Choice(list(AGENTS), case_sensitive=False))
@click.option("--user", is_flag=True, help="For all your projects, in your home folder. Default: this project.")
@click.option("--require", is_flag=True, help="Stop commands and edits where gitverdict is not installed.")
@click.option("--remove", is_flag=True, help="Take out what this command added, and nothing else.")
@repo_option
@json_option
def integrate(agent: str, user: bool, require: bool, remove: bool, repo_path: str | None, as_json: bool) -> None:
    """Give a coding agent hooks for its whole turn, the MCP server and a skill.

    The agent is briefed as it starts. The shield judges each shell command, and the policy, the hooks and forbidden
    paths are kept from its file tools. It hears of a MAJOR straight after the edit, and once more as it stops. Pi also
    gets the decision_* tools and /decision.

    Your settings are merged, not replaced, and running it again changes nothing. A project's files name no path of
    this machine, so you can commit them. Someone who has not installed gitverdict is warned once, and not stopped.
    """
    if user and repo_path:
        raise click.UsageError("--user is for every project, so it takes no --repo")
    try:
        repo = None if user else Repo.open(repo_path)
    except VerdictError as error:
        raise VerdictError(error.cause, f"{error.next_step}; or pass --user for all your projects") from None
    outcome = wire(agent, repo, remove=remove, required=require)
    if as_json:
        say_json(asdict(outcome))
        return
    say("\n".join(outcome.changes) or "nothing to change")
    for warning in outcome.warnings:
        tell(f"warning: {warning}", "warn")
    for step in outcome.next:
        tell(f"next: {step}")
