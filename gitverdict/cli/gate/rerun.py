"""`rerun`."""

from collections import Counter

import click

from gitverdict.attest import rerun as running
from gitverdict.attest.survey import PolicyChoice
from gitverdict.cli.gate.review import policy_options
from gitverdict.cli.options import json_option, repo_option, timeout_option
from gitverdict.cli.output import say, say_json, waiting
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Policy
from gitverdict.text import one_line


@click.command()
@click.option("--gate", metavar="NAME", help="The gate, if several have evidence.")
@click.option("--code", metavar="REV", help="Take the code from this commit or tree. Default: the index.")
@click.option("--tests", metavar="REV", help="Take the tests from this commit or tree. Default: the index.")
@click.option("--test", "name", metavar="TEXT", default="", help="Report on the tests with this in their name.")
@policy_options
@timeout_option
@repo_option
@json_option
def rerun(
    gate: str | None,
    code: str | None,
    tests: str | None,
    name: str,
    policy: str | None,
    policy_file: str | None,
    seconds: float,
    repo_path: str | None,
    as_json: bool,
) -> int:
    """Run the tests of a gate with evidence once, in a snapshot, and print those that do not pass.

    With --tests HEAD, the old tests meet the staged code. With --code HEAD, the staged tests meet the old code.
    Exits 1 if the command fails or, with --test, unless every such test runs and passes.
    """
    repo = Repo.open(repo_path)
    chosen = PolicyChoice(policy, policy_file).read(repo, repo.resolve("HEAD")) or Policy([])
    with waiting("Running the tests"):
        ran = running.rerun(repo, chosen, gate, (code, tests), name, seconds)
    counts = Counter(each.outcome for each in ran.tests)
    is_good = set(counts) == {"passed"} if name else not (ran.failure or counts["failed"])
    if as_json:
        say_json({"ok": is_good, **ran.to_json()})
        return int(not is_good)
    for each in ran.tests:
        if name or each.outcome == "failed":
            say(f"{each.outcome}: {one_line(each.test)}", "good" if each.outcome == "passed" else "bad")
            _quote(each.message.splitlines())
    if ran.failure and not counts["failed"] and not is_good:
        say(f"`{ran.failure.command}` exited {ran.failure.code}", "bad")
        _quote(ran.failure.evidence)
    totals = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    say(totals or f"no test{' of that name' * bool(name)} was collected")
    return int(not is_good)


def _quote(lines: list[str]) -> None:
    for line in lines:
        say(f"  | {line}", "dim")
