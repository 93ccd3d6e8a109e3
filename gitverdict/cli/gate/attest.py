"""`attest`, `await` and `commit`."""

import sys
from dataclasses import asdict
from typing import BinaryIO

import click

from gitverdict.attest import start
from gitverdict.attest.commit import Committed
from gitverdict.attest.commit import commit as commit_passed
from gitverdict.attest.request import AttestRequest
from gitverdict.attest.status import EXIT_CODES, Status, await_review
from gitverdict.cli.gate.findings import show_status
from gitverdict.cli.options import json_option, repo_option, timeout_option
from gitverdict.cli.output import is_fancy, say, say_json, tell, waiting, warn
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.health import hook_problem
from gitverdict.proof.refusal import CONFIRM_STAGED
from gitverdict.text import decode


@click.command()
@click.option("--intent", metavar="TEXT", help="One neutral line on what the change does. It becomes the subject.")
@click.option("--body", metavar="TEXT", help="The rest of the commit message. No reviewer sees it.")
@click.option("-F", "--file", "message_file", type=click.File("rb"), help="Take intent and body from a message file.")
@click.option("--amend", is_flag=True, help="Review HEAD together with what is staged, to replace HEAD.")
@click.option("--only", metavar="PATH", multiple=True, help="Take only what is staged here; the rest stays staged.")
@click.option("--decision", metavar="ID", help="The decision that the change serves.")
@click.option("--task", "tasks", metavar="N.N", multiple=True, help="A task of that decision, ticked in this commit.")
@click.option("--wait", is_flag=True, help="Wait for the result, as await does.")
@click.option("--commit", "then_commit", is_flag=True, help="Wait, then commit unless a MAJOR or MODERATE is open.")
@click.option(CONFIRM_STAGED, "confirmed", is_flag=True, hidden=True)
@timeout_option
@repo_option
@json_option
def attest(
    intent: str | None,
    body: str | None,
    message_file: BinaryIO | None,
    amend: bool,
    only: tuple[str, ...],
    decision: str | None,
    tasks: tuple[str, ...],
    wait: bool,
    then_commit: bool,
    confirmed: bool,
    seconds: float,
    repo_path: str | None,
    as_json: bool,
) -> int:
    """Start the review of the staged change.

    The repository's pre-commit hook runs first. The review runs detached and outlives this command. After a fix,
    run it again: the intent is remembered, and only the gates whose part of the change differs run again.

    To repair a branch: git rebase BASE --exec 'git agent-verdict attest --amend --commit'
    """
    if message_file:
        if intent is not None or body is not None:
            raise VerdictError("--file gives both the intent and the body", "leave out --intent and --body")
        intent, _, body = decode(message_file.read()).strip().partition("\n")
    repo = Repo.open(repo_path)
    request = AttestRequest(intent, body, amend, decision, tasks, seconds, confirmed, wait, then_commit, only)
    started = start.attest(repo, request)
    if off := hook_problem(repo):
        warn(off)
    if not (wait or then_commit):
        return report_started(started.gates, as_json)
    status = started.status or wait_for_review(repo)
    if not (then_commit and status.may_commit):
        return report_status(status, as_json) or int(then_commit)  # 1 for an open MODERATE
    if not as_json:
        show_status(status, as_json)
    return _report_commit(commit_passed(repo, started), as_json, status)


@click.command("await")
@repo_option
@json_option
def await_(repo_path: str | None, as_json: bool) -> int:
    """Wait for the review and print its findings.

    Exits 0 if the change passed, 1 if it is blocked, and 2 if it was not reviewed.
    """
    return report_status(wait_for_review(Repo.open(repo_path)), as_json)


@click.command()
@repo_option
@json_option
def commit(repo_path: str | None, as_json: bool) -> int:
    """Commit exactly what passed, with the intent as subject and one trailer per gate.

    Hooks and signing run as configured. An open MODERATE does not stop it.
    """
    return _report_commit(commit_passed(Repo.open(repo_path)), as_json)


def wait_for_review(repo: Repo) -> Status:
    if not is_fancy(sys.stderr):
        return await_review(repo)
    with waiting("Reviewing; Ctrl-C leaves the review running"):
        return await_review(repo)


def report_started(gates: list[str], as_json: bool) -> int:
    if as_json:
        say_json({"state": "running", "gates": gates, "next": "git agent-verdict await"})
    else:
        say(f"review started: {', '.join(gates) or 'no gate applies'}")
        tell("next: git agent-verdict await")
    return 0


def report_status(status: Status, as_json: bool) -> int:
    show_status(status, as_json)
    if not as_json:
        tell(f"next: {status.next_step}")
    return EXIT_CODES.get(status.state, 2)


def _report_commit(made: Committed, as_json: bool, status: Status | None = None) -> int:
    if made.hook_output:
        tell(made.hook_output)
    if as_json:
        say_json((status.to_json() | {"next": ""} if status else {}) | asdict(made))
    else:
        say(f"committed {made.commit[:12]} {made.subject}", "good")
    return 0
