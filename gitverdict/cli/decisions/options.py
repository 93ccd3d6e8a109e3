"""Which repository a decision command works in, and advice that reaches the same one."""

import functools
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from gitverdict.cli.options import json_option, repo_option
from gitverdict.cli.output import tell
from gitverdict.decisions.personal import personal_repo
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo

Command = Callable[..., int | None]

_ELSEWHERE = "gitverdict.elsewhere"
_GIT_COMMAND = re.compile(
    r"\bgit (?:(verdict (?:context )?[a-z][a-z-]*)"
    r"|(?=(?:agent-verdict|commit|fetch|push|remote|update-ref) |(?:log|tag) -))"
)


def with_repo_flag(advice: str) -> str:
    """After --global or --repo, a command run as printed must not land in the repository where the user stands."""
    if not (elsewhere := click.get_current_context().meta.get(_ELSEWHERE)):
        return advice
    flag, root = elsewhere
    return _GIT_COMMAND.sub(lambda command: f"{command[0]} {flag}" if command[1] else f"git -C {root} ", advice)


def advise(advice: str, style: str = "") -> None:
    tell(with_repo_flag(advice), style)


def _open(repo_path: str | None, personal: bool) -> Repo:
    if personal:
        return personal_repo()
    try:
        return Repo.open(repo_path)
    except VerdictError as error:
        raise VerdictError(error.cause, f"{error.next_step}; or pass --global for your personal decisions") from None


@contextmanager
def working_in(repo_path: str | None, personal: bool) -> Iterator[Repo]:
    """The open repository. A failure's next step leads back to it."""
    repo = _open(repo_path, personal)
    if personal or repo_path:
        root = shlex.quote(repo.root)
        click.get_current_context().meta[_ELSEWHERE] = ("--global" if personal else f"--repo {root}", root)
    try:
        yield repo
    except VerdictError as error:
        error.next_step = with_repo_flag(error.next_step)
        raise


def in_repository(command: Command) -> Command:
    """Adds --global, --repo and --json, and passes the open repository as the first argument."""

    @click.option("--global", "personal", is_flag=True, help="Use your personal repository, from any folder.")
    @repo_option
    @json_option
    @functools.wraps(command)
    def opened(repo_path: str | None, personal: bool, **options: Any) -> int | None:
        with working_in(repo_path, personal) as repo:
            return command(repo, **options)

    return opened
