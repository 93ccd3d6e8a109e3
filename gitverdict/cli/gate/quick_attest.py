"""`git agent-verdict attest` without click, for the forms that come with every commit of an agent."""

import sys
from contextlib import nullcontext
from dataclasses import asdict, replace

from gitverdict.attest import start
from gitverdict.attest.commit import Committed
from gitverdict.attest.commit import commit as commit_passed
from gitverdict.attest.progress import following
from gitverdict.attest.request import AttestRequest
from gitverdict.attest.status import EXIT_CODES, PASSED, Status, await_review
from gitverdict.attest.store import AttemptStore
from gitverdict.cli.gate.findings import show_progress, show_status
from gitverdict.cli.output import is_fancy, say, say_json, tell, waiting, warn
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.health import hook_problem

_SWITCHES = {"--amend", "--wait", "--commit", "--json"}


def quick(args: list[str]) -> int | None:
    intent, switches = (args[1], args[2:]) if args[:1] == ["--intent"] and args[1:] else (None, args)
    if not _SWITCHES.issuperset(switches):
        return None
    request = AttestRequest(
        intent, amend="--amend" in switches, wait="--wait" in switches, commit="--commit" in switches
    )
    return run_attest(Repo.open(), request, "--json" in switches)


def run_attest(repo: Repo, request: AttestRequest, as_json: bool) -> int:
    started = start.attest(repo, request)
    if off := hook_problem(repo):
        warn(off)
    if not (request.wait or request.commit):
        return report_started(started.gates, as_json)
    status = started.status or wait_for_review(repo)
    if not (request.commit and status.may_commit):
        if request.commit and status.state == PASSED:
            status = replace(status, next_step=f"nothing was committed yet: {status.next_step}")
        return report_status(status, as_json) or int(request.commit)  # 1 for an open MODERATE
    if not as_json:
        show_status(status, as_json)
    return report_commit(commit_passed(repo, started), as_json, status)


def wait_for_review(repo: Repo) -> Status:
    spinner = waiting("Reviewing; Ctrl-C leaves the review running") if is_fancy(sys.stderr) else nullcontext()
    with spinner, following(AttemptStore(repo, for_branch=True).progress, show_progress):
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


def report_commit(made: Committed, as_json: bool, status: Status | None = None) -> int:
    if made.hook_output:
        tell(made.hook_output)
    if as_json:
        say_json((status.to_json() | {"next": ""} if status else {}) | asdict(made))
    else:
        say(f"committed {made.commit[:12]} {made.subject}", "good")
    return 0
