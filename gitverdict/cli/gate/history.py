"""`log`, `show`, `why` and `report`: reading past reviews."""

from pathlib import Path

import click

from gitverdict.cli.gate.findings import counts_text, show_answer, show_details
from gitverdict.cli.options import json_option, repo_option
from gitverdict.cli.output import say, say_json, say_result, tell, waiting
from gitverdict.git.repo import Repo
from gitverdict.models.transcripts import transcript_file
from gitverdict.proof.history import GateReview, Reviewed, reviewed_commit, reviewed_commits
from gitverdict.proof.results import GateResult
from gitverdict.proof.statistics import tokens_of
from gitverdict.text import counted, one_line

_DEFAULT_COUNT = 30
_MOST_SUMMED = 2000


@click.command()
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option(
    "-n", "--max-count", type=click.IntRange(1), help=f"How many. Default: all of A..B, else {_DEFAULT_COUNT}."
)
@click.option("--stats", is_flag=True, help=f"Sum up each gate and rule instead. Default: {_MOST_SUMMED:,} commits.")
@repo_option
@json_option
def log(revisions: str | None, max_count: int | None, stats: bool, repo_path: str | None, as_json: bool) -> None:
    """List who reviewed what, newest first, with each commit's status under the policy of its time."""
    limit = max_count or (None if ".." in (revisions or "") else _MOST_SUMMED if stats else _DEFAULT_COUNT)
    commits = reviewed_commits(Repo.open(repo_path), revisions, limit, with_records=as_json or stats)
    if stats:
        from gitverdict.cli.gate.statistics import show_statistics

        show_statistics(commits, as_json)
        return
    if as_json:
        say_json([each.to_json() for each in commits])
        return
    for each in commits:
        _show_heading(each)
        for review in each.reviews:
            _show_verdict(review)


@click.command()
@click.argument("revision", metavar="[REV]", default="HEAD")
@repo_option
@json_option
def show(revision: str, repo_path: str | None, as_json: bool) -> None:
    """Show a commit's reviews, with the findings of every round."""
    reviewed = reviewed_commit(repo := Repo.open(repo_path), revision)
    if as_json:
        rounds = (result for review in reviewed.reviews if review.record for result in review.record.rounds)
        paths = (path for result in rounds for path in _transcripts(repo, result))
        say_json(reviewed.to_json() | {"transcripts": list(dict.fromkeys(paths))})
    else:
        _show_reviewed(repo, reviewed)


@click.command()
@click.argument("place", metavar="PATH[:LINE]")
@repo_option
@json_option
def why(place: str, repo_path: str | None, as_json: bool) -> None:
    """Trace a line, or a file's last change, to its commit, its intent, its review and the decision it served."""
    from gitverdict.proof.why import trace

    origin = trace(repo := Repo.open(repo_path), place, repo_path or ".")
    if as_json:
        say_json(origin.to_json())
        return
    _show_reviewed(repo, origin.reviewed)
    for decision_id, decision in origin.decisions.items():
        about = f"({decision['status']}): {decision['summary']}" if decision else "is not here; run: git verdict sync"
        say(one_line(f"decision {decision_id} {about}"))
    if origin.tasks:
        say(one_line(f"task {', '.join(origin.tasks)}"))
    if not origin.decisions:
        say("it names no decision")


@click.command()
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option(
    "-o", "--output", metavar="FILE", default="gitverdict-report.html", show_default=True, help="Where to write."
)
@click.option(
    "-n", "--max-count", type=click.IntRange(1), default=2000, show_default=True, help="The most commits to cover."
)
@repo_option
@json_option
def report(revisions: str | None, output: str, max_count: int, repo_path: str | None, as_json: bool) -> None:
    """Write one self-contained HTML page: every decision, and the reviews of RANGE (default: HEAD's history)."""
    from gitverdict.integrations.report.page import render_report

    repo = Repo.open(repo_path)
    with waiting("Reading decisions and reviews"):
        page = render_report(repo, revisions, max_count)
    path = Path(output).absolute()
    path.write_text(page, "utf-8")
    say_result({"path": str(path)}, as_json, f"wrote {path}")


def _show_heading(reviewed: Reviewed) -> None:
    commit, judged = reviewed.commit, reviewed.judged
    say(f"{commit.id[:12]} {judged.status:<10} {one_line(commit.subject)}", "bold" if judged.passes else "bad")


def _show_verdict(review: GateReview) -> None:
    verdict = review.verdict
    facts = (
        f"reviewer={verdict.reviewer} {counts_text(verdict.counts)}{verdict.history}"
        if verdict.token
        else "malformed trailer"
    )
    signed = f", signed with {review.signed_with}" if review.signed_with else ""
    say("  " + one_line(f"{verdict.gate}: {facts}") + (f" (detached{signed})" if review.detached else ""))


def _transcripts(repo: Repo, result: GateResult) -> list[str]:
    names = (result.transcript, *(answer.transcript for answer in result.answers))
    return [path for name in names if (path := transcript_file(repo.common_dir, name))]


def _show_reviewed(repo: Repo, reviewed: Reviewed) -> None:
    _show_heading(reviewed)
    if reviewed.judged.detail:
        say(f"  {one_line(reviewed.judged.detail)}")
    if run := reviewed.judged.run:
        say(f"  reviewed together with the rest of {run[0][:12]}..{run[1][:12]}")
    for review in reviewed.reviews:
        _show_verdict(review)
        if review.problem:
            tell(f"    {review.problem.cause}; next: {review.problem.next_step}", "warn")
        elif review.record is None:
            tell("    its record is not in this clone; to fetch records: git verdict sync")
        else:
            if review.record.intent != reviewed.commit.subject:
                say(f"    intent: {one_line(review.record.intent)}")
            for reason in review.record.resets:
                say(f"    reset: {one_line(reason)}")
            _show_rounds(repo, review.record.rounds)


def _show_rounds(repo: Repo, rounds: list[GateResult]) -> None:
    named: set[str] = set()
    for number, (before, result) in enumerate(zip([None, *rounds], rounds, strict=False), 1):
        tokens = tokens_of(result.usage)
        cost = f"{result.seconds:.1f} s" + (f", {counted(tokens, 'token')}" if tokens else "")
        if before and result.answers and before.digest == result.digest and result.reused:
            say(f"    round {number}: {counts_text(result.counts)} (an answer)", "dim")
            for answer in (each for each in result.answers if each not in before.answers):
                show_answer(answer, "      ")
        else:
            say(f"    round {number}: {counts_text(result.counts)} ({cost})", "dim")
            show_details(result, "      ")
        for path in (each for each in _transcripts(repo, result) if each not in named):
            say(f"      transcript: {path}", "dim")
            named.add(path)
