"""How many of a project's last commits are blocked: python -m tools.checks_eval.history [--last N] REPOSITORY ..."""

import argparse
import json
import subprocess
import sys
from pathlib import Path


def review_last(repository: str, count: int) -> list[dict]:
    """The review of each of the last commits that is no merge."""

    def git(*args: str) -> list[str]:
        return subprocess.run(
            ["git", "-C", repository, *args], capture_output=True, text=True, check=True
        ).stdout.split()

    wanted = git("rev-list", "--no-merges", f"--max-count={count}", "HEAD")
    mainline = git("rev-list", "--first-parent", "HEAD")
    older = set(git("rev-list", f"--skip={count}", "--no-merges", "HEAD"))
    candidates = mainline[next((at for at, commit in enumerate(mainline) if commit in older), len(mainline) - 1) :]
    base = next(commit for commit in candidates if set(wanted).isdisjoint(git("rev-list", commit)))
    program = Path(sys.executable).with_name("git-agent-verdict")
    done = subprocess.run([program, "review", f"{base}..HEAD", "--json", "--repo", repository], stdout=subprocess.PIPE)
    reviews = {review["commit"]: review for review in map(json.loads, done.stdout.splitlines())}
    return [reviews[commit] for commit in wanted]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--last", type=int, default=200)
    options = parser.parse_args()
    for repository in options.repositories:
        reviews = review_last(repository, options.last)
        blocked = [review for review in reviews if review["blocked"]]
        warned = sum(bool(review["findings"]) for review in reviews) - len(blocked)
        print(
            f"{repository}: {len(blocked)} of {len(reviews)} blocked, {warned} more with a moderate finding", flush=True
        )
        if unreviewed := sum(not review["reviewed"] for review in reviews):
            print(f"    {unreviewed} could not be reviewed")
        for review in blocked:
            for finding in [finding for finding in review["findings"] if finding["severity"] == "major"][:3]:
                place = f"{finding['path']}:{finding['line']}"
                print(f"    {review['commit'][:10]} {finding['rule']} {place}: {finding['problem']}")


if __name__ == "__main__":
    main()
