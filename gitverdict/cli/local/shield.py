"""`git verdict shield`. The common forms are answered before click loads, by quick_shield."""

import os
import shlex
from functools import partial
from itertools import pairwise

import click

from gitverdict.cli.local.quick_shield import from_stdin, report
from gitverdict.cli.local.requests import answer_lines
from gitverdict.cli.options import json_option, repo_option
from gitverdict.cli.output import say_result
from gitverdict.shield import RULES
from gitverdict.shield import shield as judge


class _ShieldCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Options after a quoted command line are ours. After a program's name, they are that program's."""
        operands = [arg for before, arg in pairwise(["", *args]) if arg[:1] != "-" and before != "--repo"]
        ctx.allow_interspersed_args = bool(operands) and " " in operands[0]
        return super().parse_args(ctx, args)


@click.command(cls=_ShieldCommand)
@click.argument("command", nargs=-1)
@click.option("--here", is_flag=True, help="Ask git what it would lose in this folder; if nothing, it is harmless.")
@click.option("--jsonl", is_flag=True, help='Read a {"command": ...} request per line, and print an answer per line.')
@click.option("--rules", "list_rules", is_flag=True, help="List the rules.")
@json_option
@repo_option
def shield(
    command: tuple[str, ...], here: bool, jsonl: bool, list_rules: bool, as_json: bool, repo_path: str | None
) -> int:
    """Say whether a shell command is destructive, without running it.

    COMMAND is one quoted command line, or a program and its arguments. Without it, stdin holds the command line or
    {"command": ...}. Exits 0 if it is harmless, 1 if it is destructive, and 2 if it cannot be parsed.

    \b
    Allow a rule or a path in your own git config:
      git config --add verdict.shieldAllow refs.force-push
      git config --add verdict.shieldAllowPath node_modules
    """
    if repo_path:
        os.chdir(repo_path)
    if list_rules:
        rules = [{"rule": rule, "reason": reason, "safer": safer} for rule, (reason, safer) in RULES.items()]
        say_result(rules, as_json, *(f"{each['rule']:28}{each['reason']}" for each in rules))
        return 0
    if jsonl:
        if command:
            raise click.UsageError("--jsonl reads its commands from stdin, and takes none as an argument")
        return answer_lines(partial(judge, here=here), ("command",))
    if command and " " in command[0] and len(command) > 1:
        # Read as a program's name, a quoted command line would be called harmless.
        raise click.UsageError("give the whole command line as one quoted argument")
    return report(shlex.join(command) if len(command) > 1 else command[0] if command else from_stdin(), as_json, here)
