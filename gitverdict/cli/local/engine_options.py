"""Options of the commands that use the engine."""

import click

from gitverdict.settings.table import PROVIDER

allow_cloud_option = click.option(
    "--allow-cloud", is_flag=True, help="Agree, for this run, that a cloud provider may be sent the state."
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
