"""The options by which a command names a branch."""

from collections.abc import Callable
from typing import TypeVar

import click

from gitverdict.attest.branch_source import BranchRequest

Command = TypeVar("Command", bound=Callable[..., object])


def branch_options(what: str) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        onto = "With --branch: the branch that it is for, whose policy applies. Default: the remote's default branch."
        command = click.option("--tip", metavar="REV", help="With --branch: its last commit. Default: HEAD.")(command)
        command = click.option("--onto", metavar="REF", help=onto)(command)
        return click.option("--branch", is_flag=True, help=what)(command)

    return add


def asked_branch(branch: bool, onto: str | None, tip: str | None) -> BranchRequest | None:
    if not branch and (onto or tip):
        raise click.UsageError("--onto and --tip go with --branch")
    return BranchRequest(onto, tip) if branch else None
