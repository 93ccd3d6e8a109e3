"""`bridge` and `mcp`, the servers on stdio."""

import os
import sys

import click

from gitverdict.cli.local.engine_options import allow_cloud_options
from gitverdict.cli.options import repo_option
from gitverdict.cli.output import say_json
from gitverdict.system.extras import require_extra


@click.command()
@allow_cloud_options
def bridge(allow_cloud: bool, cloud_calls: int) -> None:
    """Serve the local judgments as JSON Lines on stdin and stdout.

    \b
    In:   {"id": 1, "method": "shield", "params": {"command": "ls"}}
    Out:  {"id": 1, "ok": true, "result": {...}}
          {"id": 1, "ok": false, "error": {"type", "message", "next"}}

    The methods are shield, triage, subagent, skills, evaluate, where and referee, and for the engine plan, init,
    probe, warm, start, stop, status, config, test, doctor, ping and shutdown. A bad line gets an error, and the
    next is served.
    """
    from gitverdict.integrations.bridge import replies
    from gitverdict.local.engine.shared import serving

    with serving(allow_cloud=allow_cloud, cloud_calls=cloud_calls):
        for reply in replies(sys.stdin.buffer):
            say_json(reply)


@click.command()
@repo_option
def mcp(repo_path: str | None) -> None:
    """Serve the gate, the decisions and the local judgments over MCP on stdin and stdout.

    An agent starts this itself, once git verdict integrate has told it how. There is no tool to dismiss a finding
    or to waive or reset a review, and none to allow a cloud.
    """
    require_extra("mcp")
    from gitverdict.integrations.mcp_server.serving import serve

    if repo_path:
        os.chdir(repo_path)
    serve()
