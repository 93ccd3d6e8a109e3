"""context: goals, constraints and preferences."""

import click

from gitverdict.cli.decisions.options import advise, in_repository
from gitverdict.cli.output import say, say_json, tell
from gitverdict.decisions.context import Section, clear_context, personal_context, read_context, remove_entry, set_entry
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.secrets import redact
from gitverdict.text import one_line


@click.group(no_args_is_help=False)
def context() -> None:
    """Goals, constraints and preferences that inform every verdict.

    They belong to the repository and travel with git verdict sync. With --global they are personal: they inform
    your verdicts in every repository and are stored in none of them.
    """


def _answer(repo: Repo, message: str, as_json: bool) -> None:
    if as_json:
        say_json(read_context(repo))
    else:
        say(one_line(redact(message)))


@context.command()
@in_repository
def show(repo: Repo, as_json: bool) -> None:
    """Show the goals, constraints and preferences."""
    held = read_context(repo)
    if as_json:
        say_json(held)
        return
    sections = {
        "Goals": held["goals"],
        "Constraints": [f"{key}: {value}" for key, value in held["constraints"].items()],
        "Preferences": [f"{key}: {value}" for key, value in held["preferences"].items()],
    }
    for title, lines in sections.items():
        if lines:
            say(title, "bold")
            say("\n".join(f"  {one_line(line)}" for line in lines))
    if not any(sections.values()):
        advise('No context yet. Start with: git verdict context add-goal "what you are after"')
    if any(personal_context(repo).values()):
        tell("Your personal context informs verdicts here too: git verdict context show --global", "dim")


@context.command("add-goal")
@click.argument("goal")
@in_repository
def add_goal(repo: Repo, goal: str, as_json: bool) -> None:
    """Add a goal."""
    _answer(repo, f"{'Added the goal' if set_entry(repo, 'goals', goal) else 'Already a goal'}: {goal}", as_json)


def _add_removal(section: Section, argument: str) -> None:
    noun = section.removesuffix("s")

    @context.command(f"remove-{noun}", help=f"Remove a {noun}.")
    @click.argument("key", metavar=argument)
    @in_repository
    def remove(repo: Repo, key: str, as_json: bool) -> None:
        done = "Removed the" if remove_entry(repo, section, key) else "There is no such"
        _answer(repo, f"{done} {noun}: {key}", as_json)


def _add_setter(section: Section, example: str) -> None:
    noun = section.removesuffix("s")

    @context.command(f"set-{noun}", help=f"Set a {noun}, such as: {example}")
    @click.argument("key")
    @click.argument("value")
    @in_repository
    def set_(repo: Repo, key: str, value: str, as_json: bool) -> None:
        set_entry(repo, section, key, value)
        _answer(repo, f"Set the {noun} {key}: {value}", as_json)


_add_setter("constraints", 'time "5 hours a week"')
_add_setter("preferences", "risk low")
_add_removal("goals", "GOAL")
_add_removal("constraints", "KEY")
_add_removal("preferences", "KEY")


@context.command()
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@in_repository
def clear(repo: Repo, yes: bool, as_json: bool) -> None:
    """Remove every goal, constraint and preference. Decisions stay, and so does the history of the notes."""
    try:
        yes = yes or click.confirm("Remove all goals, constraints and preferences?", err=True)
    except click.Abort:
        tell("")
    if not yes:
        raise VerdictError("not confirmed, so nothing was removed", "git verdict context clear --yes")
    _answer(repo, f"Cleared the context. Entries removed: {clear_context(repo)}", as_json)
