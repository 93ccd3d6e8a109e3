"""`git verdict mcp`"""

import os

import click

from gitverdict.cli.options import repo_option
from gitverdict.system.extras import require_extra


@click.command()
@repo_option
def mcp(repo_path: str | None) -> None:
    """Serve the gate, the decisions and the local judgments over MCP on stdin and stdout.

    An agent starts this itself, once git verdict integrate has told it how. There is no tool to waive or reset a
    review, and none to allow a cloud.
    """
    require_extra("mcp")
    from gitverdict.integrations.mcp_server.serving import serve

    if repo_path:
        os.chdir(repo_path)
    serve()
