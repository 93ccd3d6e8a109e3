"""`review` and `audit`."""

from collections.abc import Callable

import click

from gitverdict.attest import start
from gitverdict.attest.survey import PolicyChoice, Surveyed, Terms, review_index, review_range
from gitverdict.cli.gate.findings import counts_text, show_details, show_findings, show_progress, show_unreviewed
from gitverdict.cli.options import json_option, repo_option, timeout_option
from gitverdict.cli.output import counting, say, say_json, tell
from gitverdict.git.repo import Repo
from gitverdict.text import counted, one_line


def policy_options(command: Callable[..., int]) -> Callable[..., int]:
    by_commit = click.option("--policy", metavar="REV", help="Take the policy from this commit.")
    file = click.Path(exists=True, dir_okay=False)
    by_file = click.option("--policy-file", type=file, help="Try the policy in this file, which need not be committed.")
    return by_commit(by_file(command))


@click.command()
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option(
    "--run", "run_commands", is_flag=True, help="Also run the `run` gates on past commits: their code executes."
)
@policy_options
@click.option("--sarif", is_flag=True, help="Print the findings as SARIF 2.1.0.")
@timeout_option
@repo_option
@json_option
def review(
    revisions: str | None,
    run_commands: bool,
    policy: str | None,
    policy_file: str | None,
    sarif: bool,
    seconds: float,
    repo_path: str | None,
    as_json: bool,
) -> int:
    """Run the gates on the index, or on each commit of RANGE, and record nothing.

    RANGE is A..B or one commit. The policy is A's, else HEAD's; with none, the offline checks run. --json prints a line
    per commit. Exits 1 if anything is blocked, else 2 if anything was not reviewed.
    """
    if sarif and as_json:
        raise click.UsageError("--sarif and --json are two formats; choose one")
    if policy and policy_file:
        raise click.UsageError("--policy and --policy-file are two policies; choose one")
    repo, terms = Repo.open(repo_path), Terms(seconds, PolicyChoice(policy, policy_file), show_progress)
    if revisions:
        surveys = review_range(repo, revisions, terms, run_commands=run_commands)
    else:
        surveys = iter([review_index(repo, terms)])
    seen = []
    for survey in counting(surveys, "commits reviewed"):
        seen.append(survey)
        if as_json:
            say_json(survey.to_json())
        elif not sarif:
            _show(survey)
        show_unreviewed(survey.unreviewed)
    if sarif:
        from gitverdict.integrations.sarif import to_sarif

        say_json(to_sarif((survey.commit.id or None, finding) for survey in seen for finding in survey.findings))
    return _conclude(seen, quietly=as_json or sarif)


def _show(survey: Surveyed) -> None:
    if not survey.commit.id:
        for result in survey.results:
            say(f"{result.gate}: {'blocked' if result.blocks else 'passed'}  {counts_text(result.counts)}")
            show_details(result)
    elif survey.findings:
        say(
            f"{survey.commit.id[:12]} {'blocked' if survey.blocked else 'passed'}  {one_line(survey.commit.subject)}",
            "bold",
        )
        show_findings(survey.findings)


def _conclude(seen: list[Surveyed], *, quietly: bool) -> int:
    blocked = sum(survey.blocked for survey in seen)
    unreviewed = [each for survey in seen for each in survey.unreviewed]
    if skipped := sorted({gate for survey in seen for gate in survey.skipped}):
        tell(f"not run on past commits without --run: {', '.join(skipped)}")
    if not quietly and seen and not seen[0].commit.id:
        if not seen[0].results and not unreviewed:
            say("nothing that a gate covers is staged, so nothing was reviewed")
    elif not quietly:
        unchecked = sum(len(result.unchecked) for survey in seen for result in survey.results)
        note = f"; {counted(unchecked, 'thing')} not fully checked, listed by --json" if unchecked else ""
        say(f"{counted(len(seen), 'commit')} reviewed, {blocked:,} blocked{note}")
    if unreviewed:
        tell(f"next: {unreviewed[0].next_step}")
    return 1 if blocked else 2 if unreviewed else 0


@click.command()
@click.option("--wait", is_flag=True, help="Wait for the result, as await does.")
@click.option(start.CONFIRM_AUDIT, "confirmed", is_flag=True, hidden=True)
@timeout_option
@repo_option
@json_option
def audit(wait: bool, confirmed: bool, seconds: float, repo_path: str | None, as_json: bool) -> int:
    """Run the gates over every tracked file, as staged. It earns no verdict.

    An audit that would send the whole repository to a model asks for confirmation first, and then runs detached.
    """
    from gitverdict.cli.gate.quick_attest import report_started, report_status, wait_for_review

    repo = Repo.open(repo_path)
    gates = start.audit(repo, seconds, confirmed=confirmed).gates
    if confirmed and not wait:
        return report_started(gates, as_json)
    return report_status(wait_for_review(repo), as_json)
