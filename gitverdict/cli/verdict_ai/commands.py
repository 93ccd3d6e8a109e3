"""verdict-ai 0.2.4's commands, flags and exit codes: 0 for any verdict, 1 for a failure and 2 for wrong usage."""

import os

import click

from gitverdict import __version__
from gitverdict.cli.decisions.options import working_in
from gitverdict.cli.failures import guarded
from gitverdict.cli.output import say, tell, waiting
from gitverdict.cli.verdict_ai.panels import show_context, show_decision, show_panel, show_saved
from gitverdict.decisions import verdict_ai_home as home
from gitverdict.decisions.secrets import refuse_secrets_in
from gitverdict.errors import VerdictError
from gitverdict.models import keys
from gitverdict.secrets import redact
from gitverdict.text import one_line

_LEVEL = "0.2.4"  # of verdict-ai, which scripts ask for
_SHORTEST_IDEA = 5
_provider = click.option(
    "-p",
    "--provider",
    type=click.Choice(["claude", "openai", "gemini"], case_sensitive=False),
    default="claude",
    show_default=True,
    help="Whose API.",
)


def main() -> int:
    return guarded(_run)


def _run(args: list[str]) -> int:
    try:
        verdict.main(args, "verdict", standalone_mode=False)
    except click.UsageError as error:
        is_help = isinstance(error, click.exceptions.NoArgsIsHelpError)
        tell("Error: " * (not is_help) + keys.without_keys(redact(error.format_message())))
        tell(f"next: {error.ctx.command_path if error.ctx else 'verdict'} --help")
        return 2
    except (VerdictError, OSError, click.Abort) as error:
        if said := str(error):
            # A key in config.yaml outranks the one that our own command would store.
            say(f"Error: {said}".replace("git verdict config", "verdict config"), "bad")
        tell("Aborted!")
        return 1
    return 0


@click.group()
@click.version_option(_LEVEL, prog_name="verdict")
def verdict() -> None:
    """verdict-ai's commands, answered by gitverdict.

    They work in any folder and keep their files in ~/.verdict. For a project's own decisions, use git verdict.
    """


def _find_key(provider: str) -> None:
    """The environment's comes first, then that of config.yaml, then the one that git verdict config stored."""
    backend = keys.PROVIDER_ALIASES.get(provider, provider)
    variables = keys.VARIABLES[backend]
    if keys.key_source(backend) not in variables and (key := home.stored_key(backend)):
        os.environ[variables[0]] = key
    if not keys.key_source(backend):
        raise VerdictError(
            f"{provider.title()} API key not found", f"verdict config --provider {provider}, or set {variables[0]}"
        )


@verdict.command()
@click.argument("idea")
@click.option("-c", "--context", default="", help="More that the verdict should weigh.")
@_provider
@click.option("-m", "--model", help="The model to ask. Default: the provider's own.")
def decide(idea: str, context: str, provider: str, model: str | None) -> None:
    """Get one verdict on IDEA and a plan, and freeze them in your personal repository."""
    from gitverdict.decisions import deciding
    from gitverdict.decisions.recording import FreezeOptions

    if len(idea.strip()) < _SHORTEST_IDEA:
        raise VerdictError(f"the idea needs at least {_SHORTEST_IDEA} characters", 'verdict decide "your idea"')
    _find_key(provider)
    told = f"{context}\n\n{home.context_text()}"
    show_panel("Your Idea", redact(idea))
    with working_in(None, personal=True) as repo:
        state = deciding.decide(
            repo, idea, context=told, options=FreezeOptions(), waiting=waiting, provider=provider, model=model
        )
    show_decision(state)
    show_saved(state["id"], home.write_decision(state, provider))


@verdict.command()
@_provider
@click.option("--api-key", prompt=True, hide_input=True, help="The key. Left out, it is asked for.")
def config(provider: str, api_key: str) -> None:
    """Store a key in ~/.verdict/config.yaml, which only you can read."""
    home.store_key(keys.owner_of(api_key, keys.PROVIDER_ALIASES.get(provider, provider)), api_key.strip())
    show_panel("✓ Configuration Complete", f"✓ API key saved to {home.home_file('config.yaml')}")


@verdict.command()
def version() -> None:
    """Show which verdict-ai this stands in for."""
    show_panel("", f"Verdict v{_LEVEL}\n\nAs gitverdict {__version__} answers it.")


@verdict.group()
def context() -> None:
    """Goals, constraints and preferences that inform every verdict."""


@context.command()
def show() -> None:
    """Show them."""
    show_context(home.read_context())


@context.command("add-goal")
@click.argument("goal")
def add_goal(goal: str) -> None:
    """Add a goal."""
    refuse_secrets_in("the goal", goal)
    with home.changing_context() as held:
        held["goals"] += [goal] * (goal not in held["goals"])
    say(f"✓ Goal added: {one_line(goal)}")


@context.command("remove-goal")
@click.argument("goal")
def remove_goal(goal: str) -> None:
    """Remove a goal."""
    with home.changing_context() as held:
        found = goal in held["goals"]
        held["goals"] = [each for each in held["goals"] if each != goal]
    say(f"{'✓ Goal removed' if found else '! Goal not found'}: {one_line(redact(goal))}")


def _add_setter(noun: str) -> None:
    @context.command(f"set-{noun}", help=f"Set a {noun}.")
    @click.argument("key")
    @click.argument("value")
    def set_(key: str, value: str) -> None:
        refuse_secrets_in(f"the {noun}", {key: value})
        with home.changing_context() as held:
            held[f"{noun}s"][key] = value
        say(one_line(f"✓ {noun.title()} set: {key} = {value}"))


_add_setter("constraint")
_add_setter("preference")


@context.command()
@click.confirmation_option(prompt="Empty ~/.verdict/context.yaml?")
def clear() -> None:
    """Empty context.yaml, with its list of past decisions. The decisions themselves stay."""
    with home.changing_context(afresh=True):
        pass
    say("✓ Context cleared")
