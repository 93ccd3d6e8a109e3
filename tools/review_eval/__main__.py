"""Measure a model as a reviewer: python -m tools.review_eval -h"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

import click

from gitverdict.cli.output import say, say_json, tell
from gitverdict.git.calls import outside_environment
from gitverdict.git.repo import Repo
from tools.review_eval.changes import Change, load_changes, write_files
from tools.review_eval.scoring import Outcome, score, table

_AGENT_VERDICT = Path(sys.executable).parent / "git-agent-verdict"
_PLAIN_COMMITS = (
    *("-c", "user.name=Author", "-c", "user.email=author@example.com"),
    *("-c", "commit.gpgSign=false", "-c", f"core.hooksPath={os.devnull}"),
)


def review(change: Change, settings: dict[str, str], timeout: str) -> Outcome:
    """In a repository of its own, where nothing tells the reviewer which twin this is."""
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(folder, outside_environment())
        repo.git("init", "-q")
        for key, value in settings.items():
            repo.git("config", f"agent-verdict.{key}", value)
        policy = {".gitverdict": f'[gate "review"]\n\tstandard = {change.standard}\n'}
        for files, subject in ((change.before | policy, "Start"), (change.after, change.intent)):
            write_files(Path(folder), files)
            repo.git("add", "-f", ".")
            repo.git(*_PLAIN_COMMITS, "commit", "-q", "-m", subject)
        started = time.monotonic()
        argv = [str(_AGENT_VERDICT), "review", "HEAD~1..HEAD", "--json", "--timeout", timeout]
        done = subprocess.run(argv, cwd=folder, env=repo.env, capture_output=True, text=True)
    outcome = Outcome(change.case, change.standard, change.defect, time.monotonic() - started)
    report = json.loads(done.stdout) if done.returncode in (0, 1) and done.stdout else {}
    if report.get("gates"):
        (gate,) = report["gates"]
        outcome.blocked, outcome.findings = report["blocked"], report["findings"]
        outcome.reviewer, outcome.usage = gate["reviewer"], gate["usage"]
    else:
        outcome.error = done.stderr.strip() or "the gate did not run"
    return outcome


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--runner", help="The backend. This and the next three default to your global git config.")
@click.option("--model", help="The model to ask.")
@click.option("--base-url", help="For an API at another address.")
@click.option("--command", help="For the command backend. Give files by their full path.")
@click.option("--only", multiple=True, metavar="NAME", help="Just this standard or pair. Repeats.")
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
    jobs: int,
    timeout: str,
    details: TextIO | None,
    as_json: bool,
) -> None:
    """Review small changes, half of them with a planted defect. Exits 2 if any got no review."""
    changes = load_changes()
    if unknown := set(only) - {name for change in changes for name in (change.case, change.standard)}:
        raise click.UsageError(f"no standard or pair in tools/review_eval/cases is named {', '.join(sorted(unknown))}")
    changes = [change for change in changes if not only or {change.case, change.standard} & set(only)]
    random.Random(0).shuffle(changes)
    given = {"runner": runner, "model": model, "baseUrl": base_url, "command": command}
    settings = {key: value for key, value in given.items() if value}

    def run(change: Change) -> Outcome:
        outcome = review(change, settings, timeout)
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
