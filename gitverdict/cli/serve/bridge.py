"""`git verdict bridge`"""

import sys

import click

from gitverdict.cli.local.engine_options import allow_cloud_option
from gitverdict.cli.output import say_json


@click.command()
@allow_cloud_option
def bridge(allow_cloud: bool) -> None:
    """Serve the local judgments as JSON Lines on stdin and stdout.

    \b
    In:   {"id": 1, "method": "shield", "params": {"command": "ls"}}
    Out:  {"id": 1, "ok": true, "result": {...}}
          {"id": 1, "ok": false, "error": {"type", "message", "next"}}

    The methods are shield, triage, subagent, skills, evaluate and where, and for the engine init, start, stop,
    status, config, test, doctor, ping and shutdown. A bad line gets an error, and the next is served.
    """
    from gitverdict.integrations.bridge import replies
    from gitverdict.local.engine.shared import serving

    with serving(allow_cloud=allow_cloud):
        for reply in replies(sys.stdin.buffer):
            say_json(reply)
