"""`attest --branch`, and the options by which other commands name a branch."""

from collections.abc import Callable
from typing import TypeVar

import click

from gitverdict.attest.branch import attest_branch
from gitverdict.attest.branch_source import BranchRequest
from gitverdict.attest.request import AttestRequest
from gitverdict.cli.gate.quick_attest import report_started, report_status, wait_for_review
from gitverdict.cli.output import tell
from gitverdict.git.index import unstaged_paths
from gitverdict.git.repo import Repo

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


def run_attest_branch(repo: Repo, asked: BranchRequest, request: AttestRequest, push: bool, as_json: bool) -> int:
    if repo.has_work_tree and not asked.tip and repo.resolve("HEAD") and unstaged_paths(repo, "HEAD", "--"):
        tell("warning: only commits are reviewed, and there are edits that are not committed", "warn")
    if push:
        from gitverdict.integrations.branches import attest_and_push

        return report_status(attest_and_push(repo, asked, request, lambda: wait_for_review(repo)), as_json)
    started = attest_branch(repo, asked, request)
    if not request.wait:
        return report_started(started.gates, as_json)
    return report_status(started.status or wait_for_review(repo), as_json)
