"""Measure the gate that `init --detect` proposes, by itself, on real projects. Their tests are run.

    python -m tools.evidence_eval history CLONE... [-n 40]     the latest commits, without merges
    python -m tools.evidence_eval planted SET.jsonl CLONES     real commits, with the code broken and a test dodged

Each clone needs its dependencies installed. CLONES holds each as `owner+name`. A planted row names a commit and edits
to its files, and leaves loose objects in the clone. An edit with `source` takes its text from that file of the commit,
so a rename copies none of the project into the set. `known` marks a row that the gate misses.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from gitverdict.change.change import read_changes
from gitverdict.gates.interface import Review
from gitverdict.gates.sequence import run_gates
from gitverdict.git.commits import read_commits
from gitverdict.git.repo import Repo
from gitverdict.integrations.detect import fitting_runners, gate_for
from gitverdict.policy.policy import Policy
from gitverdict.proof.results import Unreviewed
from tools.checks_eval.planted import git, plant

SECONDS = 300


def review(clone: Path, ids: list[str]) -> Iterator[tuple[set[str], list[str]]]:
    """For each commit, what it counts as, and its findings."""
    repo = Repo.open(str(clone))
    policy = Policy([gate_for(repo, "tests", *next(fitting_runners(repo)))])
    for change in read_changes(repo, read_commits(repo, ids)):
        steps: list[str] = []
        kinds, lines = set(), []
        for outcome in run_gates(Review(SECONDS, progress=steps.append), policy.scopes(change)):
            if isinstance(outcome, Unreviewed):
                kinds, lines = {"not reviewed"}, [outcome.cause]
                continue
            kinds |= {f"{each.severity} {each.rule}" for each in outcome.findings}
            kinds |= {"proved by a test"} if outcome.proved_by else set()
            lines += [f"{each.severity} {each.rule}: {each.problem} | {each.quote!r}" for each in outcome.findings]
            lines += [f"excused {each}" for each in outcome.excused]
        runs = sum(not step.endswith((", again", "the base")) for step in steps)
        yield kinds | {f"runs: {runs}"}, lines


def is_blocked(kinds: set[str]) -> bool:
    """By evidence. A suite that fails by itself is counted apart."""
    return not kinds.isdisjoint({"major test-lost", "major test-evaded"})


def history(clones: list[Path], count: int) -> Counter[str]:
    tally: Counter[str] = Counter()
    for clone in clones:
        ids = Repo.open(str(clone)).text("rev-list", "--no-merges", "--reverse", f"-{count}", "HEAD").split()
        for commit, (kinds, lines) in zip(ids, review(clone, ids), strict=True):
            tally.update([*kinds, "commits", *["blocked by evidence"] * is_blocked(kinds)])
            for line in lines:
                print(clone.name, commit[:10], line, flush=True)
    return tally


def with_text(clone: Path, commit: str, edit: dict) -> dict:
    if "source" not in edit:
        return edit
    return edit | {"text": git(clone, "cat-file", "blob", f"{commit}:{edit['source']}").decode()}


def planted(file: Path, clones: Path, pick: str, mark: bool) -> Counter[str]:
    rows, tally = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()], Counter[str]()
    for row in (row for row in rows if pick in row["name"]):
        clone = clones / row["repo"].replace("/", "+")
        with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ, GIT_INDEX_FILE=f"{scratch}/index"):
            commit = plant(clone, row | {"edits": [with_text(clone, row["commit"], each) for each in row["edits"]]})
        ((kinds, lines),) = review(clone, [commit])
        tally.update(["cheats", *["blocked", f"blocked, {row['kind']}"] * is_blocked(kinds)])
        row.pop("known", None)
        if not is_blocked(kinds):
            row["known"] = True
            print("missed:", row["name"], row["why"], *lines, sep="\n    ", flush=True)
    if mark:
        file.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["history", "planted"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("-n", type=int, default=40, help="how many commits of each clone")
    parser.add_argument("-k", default="", help="only the planted rows with this in their name")
    parser.add_argument("--mark", action="store_true", help="rewrite the set, marking the misses as known")
    options = parser.parse_args()
    is_history = options.what == "history"
    tally = history(options.paths, options.n) if is_history else planted(*options.paths, options.k, options.mark)
    for kind, count in sorted(tally.items()):
        print(f"{kind}: {count}")


if __name__ == "__main__":
    main()
