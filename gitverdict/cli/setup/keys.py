"""git verdict config: the providers' keys."""

import sys

import click

from gitverdict.cli.options import json_option
from gitverdict.cli.output import say_result, tell
from gitverdict.errors import VerdictError
from gitverdict.models import keys
from gitverdict.text import decode

_MAX_INPUT = 1 << 16


# Click's own complaint about a stray argument would print it, and it may be a key.
@click.command(context_settings={"allow_extra_args": True})
@click.option(
    "-p",
    "--provider",
    type=click.Choice([*keys.VARIABLES, *keys.PROVIDER_ALIASES], case_sensitive=False),
    help="Whose key it is. Default: what the key's first letters say.",
)
@click.option("--api-key", metavar="KEY", help="The key itself. Other users can see a command line: prefer the prompt.")
@click.option("--list", "listing", is_flag=True, help="Say where each provider's key comes from. No key is printed.")
@click.option("--remove", is_flag=True, help="Delete the stored key of --provider.")
@json_option
def config(provider: str | None, api_key: str | None, listing: bool, remove: bool, as_json: bool) -> None:
    """Store a model provider's key in a file that only you can read.

    The key is typed at a hidden prompt, or read from stdin when that is not a terminal. ANTHROPIC_API_KEY,
    OPENAI_API_KEY, GOOGLE_API_KEY and GEMINI_API_KEY come before a stored key. Every other setting is git config.
    """
    if click.get_current_context().args:
        raise VerdictError(
            "git verdict config takes no arguments",
            "for a key, run git verdict config and paste it at the prompt; for a setting: git config NAME VALUE",
        )
    if listing + remove + (api_key is not None) > 1:
        raise click.UsageError("--api-key, --list and --remove cannot be combined")
    provider = provider and keys.PROVIDER_ALIASES.get(provider, provider)
    if listing:
        lines = [f"{name:<10} {keys.key_source(name) or 'no key'}" for name in keys.VARIABLES]
    elif remove:
        lines = [_remove(provider)]
    else:
        lines = [_store(provider, _ask(provider) if api_key is None else api_key)]
    say_result({"keys": {name: keys.key_source(name) for name in keys.VARIABLES}}, as_json, *lines)


def _ask(provider: str | None) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(f"API key for {provider}" if provider else "API key", hide_input=True, err=True))
    return decode(sys.stdin.buffer.readline(_MAX_INPUT))


def _store(provider: str | None, key: str) -> str:
    provider = keys.owner_of(key, provider)
    path = keys.store_key(provider, key)
    if (source := keys.key_source(provider)) != path:
        tell(f"{source} is set, and is used in place of the stored key", "warn")
    tell(f"next: git config --global agent-verdict.runner {provider} makes it the backend for reviews and decisions")
    return f"Stored the {provider} key in {path}"


def _remove(provider: str | None) -> str:
    if not provider:
        raise VerdictError("--remove needs a provider", "git verdict config --remove --provider anthropic")
    return f"Removed the {provider} key" if keys.remove_key(provider) else f"No {provider} key was stored"
