"""Options of the commands that use the engine."""

from collections.abc import Callable
from typing import Any

import click

from gitverdict.local.engine.consent import CLOUD_CALLS
from gitverdict.settings.table import PROVIDER

cloud_calls_option = click.option(
    "--cloud-calls",
    type=click.IntRange(1),
    default=CLOUD_CALLS,
    metavar="N",
    help=f"The most calls that --allow-cloud covers. Default: {CLOUD_CALLS}.",
)
provider_option = click.option(
    "--provider",
    type=click.Choice(PROVIDER.choices, case_sensitive=False),
    help="Who answers. Default: the engine's setting.",
)
model_option = click.option(
    "--model",
    metavar="NAME",
    help="auto, accurate, base (English only, nothing more is fetched), multilingual, or a cloud's model.",
)
jsonl_option = click.option("--jsonl", is_flag=True, help="Read a request a line from stdin; print an answer a line.")


def allow_cloud_options(command: Callable[..., Any]) -> Callable[..., Any]:
    agree = "Agree, for this run, that a cloud provider may be sent the state."
    return click.option("--allow-cloud", is_flag=True, help=agree)(cloud_calls_option(command))
