"""Which repository a decision command works in."""

import functools
from collections.abc import Callable
from typing import Any

import click

from gitverdict.cli.options import json_option, repo_option
from gitverdict.decisions.personal import personal_repo
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo

Command = Callable[..., int | None]


def _open(repo_path: str | None, personal: bool) -> Repo:
    if personal:
        return personal_repo()
    try:
        return Repo.open(repo_path)
    except VerdictError as error:
        raise VerdictError(error.cause, f"{error.next_step}; or pass --global for your personal decisions") from None


def in_repository(command: Command) -> Command:
    """Adds --global, --repo and --json, and passes the open repository as the first argument."""

    @click.option("--global", "personal", is_flag=True, help="Use your personal repository, from any folder.")
    @repo_option
    @json_option
    @functools.wraps(command)
    def opened(repo_path: str | None, personal: bool, **options: Any) -> int | None:
        return command(_open(repo_path, personal), **options)

    return opened
