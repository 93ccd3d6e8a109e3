"""`status`, `abort`, `reset` and `waive`."""

import click

from gitverdict.attest.branch_status import branch_in_hand, current_status
from gitverdict.cli.gate.branch import asked_branch, branch_options
from gitverdict.cli.gate.findings import show_status
from gitverdict.cli.options import json_option, repo_option
from gitverdict.cli.output import say, say_json, say_result, tell
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.health import hook_problem
from gitverdict.text import counted


@click.command()
@branch_options("Of the branch, even if something is staged.")
@repo_option
@json_option
def status(branch: bool, onto: str | None, tip: str | None, repo_path: str | None, as_json: bool) -> None:
    """Show where each gate stands on the staged change, and whether the hook is in force. It never waits.

    Under unit = branch, with nothing staged, it shows the branch.
    """
    repo = Repo.open(repo_path)
    now = current_status(repo, asked_branch(branch, onto, tip))
    off = hook_problem(repo) if repo.has_work_tree else None
    if as_json:
        say_json(now.to_json() | {"hook_in_force": off is None, "hook_problem": off and off.cause})
        return
    if off:
        say(f"{off.cause}; to mend it: {off.next_step}", "warn")
    if now.intent:
        say(f"intent: {now.intent}")
    show_status(now, as_json)
    tell(f"next: {now.next_step}")


@click.command()
@repo_option
@json_option
def abort(repo_path: str | None, as_json: bool) -> None:
    """Stop the running review. Finished gates and the intent are kept."""
    from gitverdict.attest import overrule

    if again := overrule.abort(Repo.open(repo_path)):
        say_result({"aborted": True}, as_json, "the review is stopped", next_step=again)
    else:
        say_result({"aborted": False}, as_json, "no review is running")


@click.command()
@click.argument("reason", nargs=-1)
@branch_options("Start the branch's review over. Under unit = branch that is the default, with nothing staged.")
@repo_option
@json_option
def reset(
    reason: tuple[str, ...], branch: bool, onto: str | None, tip: str | None, repo_path: str | None, as_json: bool
) -> None:
    """Start over: drop the intent and every verdict on this HEAD.

    REASON goes into the commit message, and each trailer counts the resets.
    """
    from gitverdict.attest import overrule

    repo = Repo.open(repo_path)
    asked = asked_branch(branch, onto, tip) or branch_in_hand(repo)
    dropped = overrule.reset(repo, " ".join(reason), asked)
    again = "git agent-verdict attest " + (f"{asked.flags()} --wait" if asked else '--intent "what it does" --commit')
    say_result({"dropped": dropped}, as_json, f"dropped {counted(dropped, 'verdict')}", next_step=again)


@click.command()
@click.argument("gate")
@click.option("--reason", metavar="TEXT", required=True, help="Why. It goes into the commit message.")
@click.option("--amend", is_flag=True, help="Waive for HEAD together with what is staged.")
@branch_options("Waive for the branch's change. Under unit = branch that is the default, with nothing staged.")
@repo_option
@json_option
def waive(
    gate: str,
    reason: str,
    amend: bool,
    branch: bool,
    onto: str | None,
    tip: str | None,
    repo_path: str | None,
    as_json: bool,
) -> None:
    """Overrule GATE for exactly the staged change. This is for a person, not an agent.

    The trailer says reviewer=waived, and verify accepts it only with --allow-waivers.
    """
    from gitverdict.attest import overrule

    repo = Repo.open(repo_path)
    if amend and branch:
        raise click.UsageError("--amend is for a commit, and --branch for a branch")
    if asked := asked_branch(branch, onto, tip) or (None if amend else branch_in_hand(repo)):
        overrule.waive_branch(repo, gate, reason, asked)
    else:
        overrule.waive(repo, gate, reason, amend=amend)
    now = current_status(repo, asked)
    show_status(now, as_json)
    if not as_json:
        tell(f"next: {now.next_step}")
