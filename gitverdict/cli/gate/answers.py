"""`dispute` and `dismiss`."""

import click

from gitverdict.attest import answering
from gitverdict.attest.branch_source import BranchRequest
from gitverdict.attest.branch_status import branch_in_hand, current_status
from gitverdict.cli.gate.branch import asked_branch, branch_options
from gitverdict.cli.gate.findings import show_answer, show_status
from gitverdict.cli.options import json_option, repo_option, timeout_option
from gitverdict.cli.output import say_json, tell, waiting
from gitverdict.git.repo import Repo
from gitverdict.proof.answers import FindingAnswer

_OF_A_BRANCH = "The finding is the branch's. Under unit = branch that is the default, with nothing staged."


@click.command()
@click.argument("finding", metavar="ID")
@click.option(
    "--reason", metavar="TEXT", required=True, help="Why it is wrong, in facts that can be checked in the code."
)
@branch_options(_OF_A_BRANCH)
@timeout_option
@repo_option
@json_option
def dispute(
    finding: str,
    reason: str,
    branch: bool,
    onto: str | None,
    tip: str | None,
    seconds: float,
    repo_path: str | None,
    as_json: bool,
) -> int:
    """Put a model's finding, with your reason, to a second reviewer. The gate needs disputes = true.

    Exits 0 if the finding is withdrawn, and 1 if it is upheld or was disputed before: each finding is heard once. The
    record keeps both sides, and the verdict counts the disputes.
    """
    repo = Repo.open(repo_path)
    asked = asked_branch(branch, onto, tip) or branch_in_hand(repo)
    ruling = answering.dispute(repo, finding, reason, asked, seconds, waiting)
    _report(repo, asked, ruling, as_json)
    return int(ruling.outcome == "upheld")


@click.command()
@click.argument("finding", metavar="ID")
@click.option("--reason", metavar="TEXT", required=True, help="Why. It goes into the commit message.")
@click.option("--amend", is_flag=True, help="The finding is about HEAD together with what is staged.")
@branch_options(_OF_A_BRANCH)
@repo_option
@json_option
def dismiss(
    finding: str,
    reason: str,
    amend: bool,
    branch: bool,
    onto: str | None,
    tip: str | None,
    repo_path: str | None,
    as_json: bool,
) -> None:
    """Overrule one finding, in any gate. This is for a person, not an agent.

    It outlasts edits to other lines, and the gate's other findings stand. The verdict says reviewer=waived, and verify
    accepts it only with --allow-waivers.
    """
    repo = Repo.open(repo_path)
    if amend and branch:
        raise click.UsageError("--amend is for a commit, and --branch for a branch")
    asked = asked_branch(branch, onto, tip) or (None if amend else branch_in_hand(repo))
    _report(repo, asked, answering.dismiss(repo, finding, reason, asked, amend=amend), as_json)


def _report(repo: Repo, asked: BranchRequest | None, answer: FindingAnswer, as_json: bool) -> None:
    now = current_status(repo, asked)
    if as_json:
        say_json(answering.answer_json(answer, now))
        return
    if not any(answer.finding.id == each.finding.id for result in now.results for each in result.answers):
        show_answer(answer)
    show_status(now, as_json)
    tell(f"next: {now.next_step}")
