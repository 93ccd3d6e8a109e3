"""Options that many commands share."""

import click

repo_option = click.option(
    "--repo", "repo_path", metavar="DIR", help="The repository to work in. Default: the current one."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
