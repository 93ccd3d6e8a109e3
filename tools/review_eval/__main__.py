"""Measure a model as a reviewer: python -m tools.review_eval -h"""

import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import TextIO

import click

from gitverdict.cli.output import say, say_json, tell
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.models.programs.command import anchored
from gitverdict.policy.gate import standard_names
from tools.review_eval.changes import Change, load_changes
from tools.review_eval.history import PastCommit, commits_from
from tools.review_eval.running import review_past, review_planted
from tools.review_eval.scoring import Outcome, score, table

_BACKEND_KEYS = ("runner", "model", "baseUrl", "openaiApi", "command", "partSize")


def _planted(only: tuple[str, ...]) -> list[Change]:
    changes = load_changes()
    if unknown := set(only) - {name for change in changes for name in (change.case, change.standard)}:
        raise click.UsageError(f"no standard or pair in tools/review_eval/cases is named {', '.join(sorted(unknown))}")
    return [change for change in changes if not only or {change.case, change.standard} & set(only)]


def _past(path: str, pairs: int) -> tuple[Repo, list[PastCommit]]:
    try:
        repo = Repo.open(path)
        commits = commits_from(repo, pairs)
    except VerdictError as error:
        raise click.UsageError(str(error)) from None
    if not commits:
        raise click.UsageError(
            "no message here blames an earlier commit, as `Fixes: HASH` or `Regression from HASH` does; "
            "if the clone is shallow: git fetch --unshallow"
        )
    return repo, commits


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--runner", help="The backend. This and the next three default to your git config.")
@click.option("--model", help="The model to ask.")
@click.option("--base-url", help="For an API at another address.")
@click.option("--command", help="For the command backend. Give files by their full path.")
@click.option("--only", multiple=True, metavar="NAME", help="Just this standard or pair. Repeats.")
@click.option("--clone", metavar="DIR", help="Take real commits from this clone's history, and not planted defects.")
@click.option("--pairs", type=click.IntRange(1), default=20, show_default=True, help="With --clone: how many of each.")
@click.option(
    "--standard", type=click.Choice(standard_names()), default="programming", help="With --clone: the criteria."
)
@click.option("--list", "lists", is_flag=True, help="With --clone: print the set, and review nothing.")
@click.option("--jobs", type=click.IntRange(1), default=4, show_default=True, help="Reviews at a time.")
@click.option("--timeout", default="10m", show_default=True, help="For each call.")
@click.option("--details", type=click.File("w", lazy=False), help="Write each change's findings here as JSON Lines.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def main(
    runner: str | None,
    model: str | None,
    base_url: str | None,
    command: str | None,
    only: tuple[str, ...],
    clone: str | None,
    pairs: int,
    standard: str,
    lists: bool,
    jobs: int,
    timeout: str,
    details: TextIO | None,
    as_json: bool,
) -> None:
    """Review changes, half with a defect that is planted or that a later commit blames.

    Exits 2 if any got no review.
    """
    if only if clone else lists:
        raise click.UsageError("--list goes with --clone, and --only does not")
    repo, past = _past(clone, pairs) if clone else (None, [])
    if lists:
        for each in past:
            line = f"{each.commit[:12]} {'blamed ' if each.defect else 'unnamed'} {each.lines:>4} {each.subject}"
            say_json(asdict(each)) if as_json else say(line)
        return
    changes: list[Change | PastCommit] = [*(past or _planted(only))]
    random.Random(0).shuffle(changes)
    given = {"runner": runner, "model": model, "baseUrl": base_url, "command": command}
    own = {key: repo.settings.get(f"agent-verdict.{key}") for key in _BACKEND_KEYS} if repo and not runner else {}
    if repo and own.get("command"):
        own["command"] = anchored(str(own["command"]), repo.root)[0]
    settings = {key: value for each in (own, given) for key, value in each.items() if value}

    def run(change: Change | PastCommit) -> Outcome:
        if isinstance(change, Change):
            outcome = review_planted(change, settings, timeout)
        else:
            outcome = review_past(change, repo, standard, settings, timeout)
        state = outcome.error or ("blocked" if outcome.blocked else "passed")
        tell(f"{change.case} ({'defective' if change.defect else 'clean'}): {state}")
        if details:
            details.write(json.dumps(asdict(outcome)) + "\n")
        return outcome

    # One alone first, so that a backend that is not set up fails once.
    outcomes = [run(changes[0])]
    if outcomes[0].error:
        sys.exit(2)
    with ThreadPoolExecutor(jobs) as pool:
        outcomes += pool.map(run, changes[1:])
    figures = score(outcomes)
    if as_json:
        say_json(figures)
    else:
        say(table(figures))
    sys.exit(2 if figures["not_reviewed"] else 0)


if __name__ == "__main__":
    main()
