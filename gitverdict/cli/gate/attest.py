"""`attest`, `await` and `commit`."""

from dataclasses import replace
from typing import BinaryIO

import click

from gitverdict.attest.branch_source import BranchRequest
from gitverdict.attest.commit import commit as commit_passed
from gitverdict.attest.request import AttestRequest
from gitverdict.cli.gate.branch import asked_branch, branch_options
from gitverdict.cli.gate.quick_attest import report_commit, report_started, report_status, run_attest, wait_for_review
from gitverdict.cli.options import json_option, repo_option, timeout_option
from gitverdict.cli.output import say, say_json, tell
from gitverdict.errors import VerdictError
from gitverdict.git.index import unstaged_paths
from gitverdict.git.repo import Repo
from gitverdict.proof.refusal import CONFIRM_STAGED
from gitverdict.text import counted, decode, one_line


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
@branch_options("Review the branch's commits as one change, and keep the verdict in the notes.")
@click.option("--push", is_flag=True, help="With --branch: fetch the remote's verdicts, wait, and send it the result.")
@click.option("--commands-only", is_flag=True, help="With --branch: run only the command gates, and keep no verdict.")
@click.option(
    "--commands-result",
    metavar="WORD",
    help="With --branch: run no command gate, and take another job's result for them: success or failure.",
)
@click.option(
    "--dry-run", is_flag=True, help="Print the calls to a model that it would make, and their size, and stop."
)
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
    branch: bool,
    onto: str | None,
    tip: str | None,
    push: bool,
    commands_only: bool,
    commands_result: str | None,
    dry_run: bool,
    confirmed: bool,
    seconds: float,
    repo_path: str | None,
    as_json: bool,
) -> int:
    """Start the review of the staged change, or of a branch.

    The repository's pre-commit hook runs first. The review runs detached and outlives this command. After a fix,
    run it again: the intent is remembered, and only the gates whose part of the change differs run again.

    To repair a branch: git rebase BASE --exec 'git agent-verdict attest --amend --commit'
    """
    asked = asked_branch(branch, onto, tip)
    if asked:
        if body or message_file or amend or only or decision or tasks or then_commit:
            raise click.UsageError(
                "--branch makes no commit, so of a commit's options it takes only --intent and --wait"
            )
        if commands_only and (push or commands_result is not None):
            raise click.UsageError("--commands-only goes with neither --push nor --commands-result")
        asked = replace(asked, commands_only=commands_only, commands_result=commands_result)
        request = AttestRequest(intent, seconds=seconds, wait=wait or commands_only)
        if dry_run:
            return _dry_run(Repo.open(repo_path), request, asked, as_json)
        return _attest_branch(Repo.open(repo_path), asked, request, push, as_json)
    if push or commands_only or commands_result is not None:
        raise click.UsageError("--push, --commands-only and --commands-result go with --branch")
    if message_file:
        if intent is not None or body is not None:
            raise VerdictError("--file gives both the intent and the body", "leave out --intent and --body")
        intent, _, body = decode(message_file.read()).strip().partition("\n")
    request = AttestRequest(intent, body, amend, decision, tasks, seconds, confirmed, wait, then_commit, only)
    if dry_run:
        return _dry_run(Repo.open(repo_path), request, None, as_json)
    return run_attest(Repo.open(repo_path), request, as_json)


def _dry_run(repo: Repo, request: AttestRequest, asked: BranchRequest | None, as_json: bool) -> int:
    from gitverdict.attest.dry_run import dry_run

    plan = dry_run(repo, request, asked)
    if as_json:
        say_json(plan.to_json())
        return 0
    if plan.intent_call:
        say(f"the intent: 1 call, {plan.intent_call:,} characters")
    for each in plan.gates:
        sizes = f"{counted(len(each.calls), 'call')}, {' + '.join(f'{size:,}' for size in each.calls)} characters"
        say(f"{each.gate}: {sizes if each.calls else f'no call: {each.note}'}")
        for line in each.unshown:
            say(f"  {one_line(line)}", "dim")
    say(f"in all: {counted(len(plan.calls), 'call')}, {plan.to_json()['characters']:,} characters", "bold")
    tell("Nothing was sent or stored. What a reviewer reads with its tools, and any retry, comes on top.", "dim")
    return 0


def _attest_branch(repo: Repo, asked: BranchRequest, request: AttestRequest, push: bool, as_json: bool) -> int:
    if repo.has_work_tree and not asked.tip and repo.resolve("HEAD") and unstaged_paths(repo, "HEAD", "--"):
        tell("warning: only commits are reviewed, and there are edits that are not committed", "warn")
    if push:
        from gitverdict.integrations.branches import attest_and_push

        return report_status(attest_and_push(repo, asked, request, lambda: wait_for_review(repo)), as_json)
    from gitverdict.attest.branch import attest_branch

    started = attest_branch(repo, asked, request)
    if not request.wait:
        return report_started(started.gates, as_json)
    return report_status(started.status or wait_for_review(repo), as_json)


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
    return report_commit(commit_passed(Repo.open(repo_path)), as_json)
