"""`verify`."""

import shlex
import sys

import click

from gitverdict.cli.options import json_option, repo_option
from gitverdict.cli.output import counting, say, say_json, tell
from gitverdict.git.repo import Repo
from gitverdict.proof import verify as verification
from gitverdict.proof.repair import advise, find_branch, with_fetch_advice
from gitverdict.proof.statuses import Allowances, Judged
from gitverdict.text import counted, one_line

_ALL_SHOWN_UP_TO = 50


@click.command()
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option("--allow-policy-changes", is_flag=True, help="Accept commits that change policy files and nothing else.")
@click.option("--allow-waivers", is_flag=True, help="Accept commits on which a person overruled a gate.")
@click.option("--maintainers", metavar="FILE", help="SSH allowed signers whose signed Override: trailer is accepted.")
@click.option("--recheck", is_flag=True, help="Run the offline checks again, instead of trusting their trailers.")
@click.option("--fetch", is_flag=True, help="First fetch the verdicts of branches. It only reads from the remote.")
@click.option(
    "--annotate", type=click.Choice(["github", "gitlab"]), help="Also report failures as that forge shows them."
)
@repo_option
@json_option
def verify(
    revisions: str | None,
    allow_policy_changes: bool,
    allow_waivers: bool,
    maintainers: str | None,
    recheck: bool,
    fetch: bool,
    annotate: str | None,
    repo_path: str | None,
    as_json: bool,
) -> int:
    """Check that each commit of RANGE carries a verdict for its own change.

    RANGE is A..B, judged by the policy at A, or one commit. The default is what is not yet upstream or, if that is
    nothing, all since the policy was first committed. It needs no network or model, and the notes only for the
    verdicts of branches.
    """
    repo = Repo.open(repo_path)
    base, tip = verification.resolve_range(repo, revisions)
    if fetch:
        from gitverdict.integrations.sync import fetch as fetch_verdicts

        fetch_verdicts(repo)
    if recheck:
        from gitverdict.gates.check import run_check_gate
    allow = Allowances(allow_policy_changes, allow_waivers, maintainers, run_check_gate if recheck else None)
    judged = list(counting(verification.verify(repo, base, tip, allow), "commits checked"))
    failed = [each for each in judged if not each.passes]
    if as_json:
        say_json({"ok": not failed, "commits": [each.to_json() for each in judged], "base": base, "tip": tip})
    else:
        show_judged(judged)
    if annotate:
        _annotate(annotate, failed, as_json)
    if failed:
        branch = find_branch(repo, base, tip, (revisions or "").rpartition("..")[2] or "HEAD")
        advice = advise(repo, base, judged, branch)
        if not fetch:
            again = shlex.join(["git", "agent-verdict", *sys.argv[1:], "--fetch"])
            advice = with_fetch_advice(repo, base, judged, advice, again)
        tell(f"{advice.note}\nnext: {advice.command}".lstrip())
    return 1 if failed else 0


def _annotate(forge: str, failed: list[Judged], as_json: bool) -> None:
    from gitverdict.integrations.forges.ci import github_annotations, write_gitlab_report

    if forge == "gitlab":
        write_gitlab_report(failed)
        return
    for line in github_annotations(failed):
        (tell if as_json else say)(line)


def show_judged(judged: list[Judged]) -> None:
    failed = [each for each in judged if not each.passes]
    ordinary = ("verified", "covered", "exempt") if len(judged) > _ALL_SHOWN_UP_TO else ()
    for each in judged:
        if each.status not in ordinary:
            line = f"{each.commit.id[:12]} {each.status:<10} {one_line(each.commit.subject)}"
            say(line, "" if each.passes else "bad")
        if each.detail:
            say(f"  {one_line(each.detail)}")
        if each.findings and not each.passes:
            from gitverdict.cli.gate.findings import show_findings

            show_findings(each.findings)
    outcome = f"{len(failed):,} not accepted" if failed else "all accepted" if judged else "the range is empty"
    say(f"{counted(len(judged), 'commit')} checked: {outcome}", "bad" if failed else "good")
