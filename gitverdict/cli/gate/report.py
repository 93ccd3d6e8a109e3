"""`report`."""

from pathlib import Path

import click

from gitverdict.cli.options import json_option, repo_option
from gitverdict.cli.output import say_result, waiting
from gitverdict.git.repo import Repo
from gitverdict.integrations.report.page import render_report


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
    repo = Repo.open(repo_path)
    with waiting("Reading decisions and reviews"):
        page = render_report(repo, revisions, max_count)
    path = Path(output).absolute()
    path.write_text(page, "utf-8")
    say_result({"path": str(path)}, as_json, f"wrote {path}")
