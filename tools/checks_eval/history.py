"""What the checks find in real commits, and how that differs from an earlier run.

python -m tools.checks_eval.history CLONE ... --save before.json
(change the rules)
python -m tools.checks_eval.history CLONE ... --against before.json
"""

import argparse
import json
from pathlib import Path

from gitverdict.change.change import read_changes
from gitverdict.checks import paths
from gitverdict.checks.languages import language_of
from gitverdict.errors import VerdictError
from gitverdict.gates.check import run_check_gate
from gitverdict.git.commits import read_commits
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import offline_checks

POLICY = offline_checks()


def review(repo: Repo, ids: list[str]) -> dict[str, list[str]]:
    """For each commit, a line for each finding, for each unchecked source file, and for a review that failed."""
    found = {}
    for change in read_changes(repo, read_commits(repo, ids)):
        lines = found[change.commit.id] = []
        try:
            for result in map(run_check_gate, POLICY.scopes(change)):
                lines += [f"{f.severity} {f.rule} {f.path}:{f.line}: {f.problem} | {f.quote}" for f in result.findings]
                lines += [f"unchecked {line}" for line in result.unchecked if is_source(line.partition(": ")[0])]
        except VerdictError as error:
            lines.append(f"unreviewed {error.cause}")
    return found


def is_source(path: str) -> bool:
    return bool(language_of(path)) or paths.is_code(path)


def figures(reviews: dict[str, list[str]]) -> str:
    kinds = {"blocked": "major", "MAJOR or MODERATE": ("major", "moderate"), "unchecked source": "unchecked"}
    counts = {
        name: sum(any(line.startswith(start) for line in lines) for lines in reviews.values())
        for name, start in (kinds | {"not reviewed": "unreviewed"}).items()
    }
    shares = (f"{name} {count} ({count / len(reviews):.1%})" for name, count in counts.items())
    return f"{len(reviews)} commits: {', '.join(shares)}"


def differences(before: dict[str, list[str]], after: dict[str, list[str]]) -> list[str]:
    return [
        f"{sign} {commit} {line}"
        for commit in after
        for sign, one, other in (("-", before, after), ("+", after, before))
        for line in one.get(commit, [])
        if line not in other.get(commit, [])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--last", type=int, default=200, help="how many commits of each, without merges")
    parser.add_argument("--save", type=Path, help="keep this run")
    parser.add_argument("--against", type=Path, help="list only what differs from a run that was kept")
    options = parser.parse_args()
    reviews = {}
    for clone in options.clones:
        repo = Repo.open(clone)
        ids = repo.text("rev-list", "--no-merges", "--min-parents=1", f"--max-count={options.last}", "HEAD").split()
        found = {f"{clone} {commit[:10]}": lines for commit, lines in review(repo, ids).items()}
        print(f"{clone}: {figures(found)}", flush=True)
        reviews |= found
    print(*differences(json.loads(options.against.read_text()) if options.against else {}, reviews), sep="\n")
    print(figures(reviews))
    if options.save:
        options.save.write_text(json.dumps(reviews))


if __name__ == "__main__":
    main()
