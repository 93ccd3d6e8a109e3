"""Replay a project's pull requests: python -m tools.pull_requests CLONE [COUNT]

CLONE needs refs/pull/*/head, as `git clone --mirror` gives. It is only read. In a copy, every commit gets a policy
with one signed model gate. Each pull request is reviewed at its fork point by a stand-in that passes everything.
Then a clone without the branches verifies each as it really landed.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tools.bench.repositories import git
from tools.bench.timing import seal

POLICY = '[policy]\nversion = 2\nunit = branch\n[signer "ci"]\nkey = {}[gate "review"]\nrule = it works\nsigner = ci\n'
ANSWERS = """\
request=$(cat)
case $request in
    '{"purpose": "intent"'*) echo '{"neutral": true, "reason": ""}' ;;
    *) echo >> "$0.calls"; echo '{"complete": true, "findings": []}' ;;
esac
"""


class Pull(NamedTuple):
    number: str
    how: str
    head: str
    before: str  # the base branch just before it landed
    after: str


def with_policy(source: Path, folder: Path, policy: str, pulls: list[Pull]) -> list[Pull]:
    """The same pull requests in the copy."""
    folder.mkdir()
    git(folder, "init", "-q", "--bare", "-b", git(source, "branch", "--show-current").strip())
    objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (folder / "objects/info/alternates").write_text(objects)
    blob = git(folder, "hash-object", "-w", "--stdin", stdin=policy.encode()).strip()
    marks = [folder / name for name in ("old-marks", "new-marks")]
    refs = ["--branches", *(f"refs/pull/{pull.number}/head" for pull in pulls)]
    export = ["git", "fast-export", "--no-data", "--reencode=no", f"--export-marks={marks[0]}", *refs]
    stream = subprocess.run(export, cwd=source, capture_output=True, check=True).stdout
    # Each commit ends its message with a length, after which come its parents and then its files.
    pieces, position = [], 0
    header = re.compile(rb"^data (\d+)\n", re.MULTILINE)
    while found := header.search(stream, position):
        end = re.compile(rb"\n?(?:(?:from|merge) \S+\n)*").match(stream, found.end() + int(found[1])).end()
        pieces += [stream[position:end], f"M 100644 {blob} .gitverdict\n".encode()]
        position = end
    git(folder, "fast-import", "--quiet", f"--export-marks={marks[1]}", stdin=b"".join([*pieces, stream[position:]]))
    old, new = (dict(map(str.split, each.read_text().splitlines())) for each in marks)
    copies = {commit: new[mark] for mark, commit in old.items()}
    return [Pull(pull.number, pull.how, *(copies[commit] for commit in pull[2:])) for pull in pulls]


def landed_pulls(folder: Path) -> Iterator[Pull]:
    """Newest first."""
    facts = "--format=%(objectname) %(refname:lstrip=2) %(authordate:unix) %(subject)"
    listing = git(folder, "for-each-ref", facts, "refs/pull/*/head")
    rows = [line.split(" ", 2) for line in listing.splitlines()]
    heads = {ref.partition("/")[0]: head for head, ref, _ in rows}
    numbers = {head: number for number, head in heads.items()}
    by_last_commit = {signature: ref.partition("/")[0] for _, ref, signature in rows}
    seen = set()
    for line in git(folder, "log", "--branches", "--date-order", "--format=%H %P%x00%at %s").splitlines():
        (commit, *parents), signature = line.split("\0")[0].split(), line.split("\0")[1]
        named = re.search(r"\(#(\d+)\)$", signature)
        if len(parents) == 2 and parents[1] in numbers:
            pull = Pull(numbers[parents[1]], "merge", parents[1], parents[0], commit)
        elif len(parents) == 1 and named and heads.get(named[1], commit) != commit:
            pull = Pull(named[1], "squash", heads[named[1]], parents[0], commit)
        elif len(parents) == 1 and (number := by_last_commit.get(signature)) and heads[number] != commit:
            count = git(folder, "rev-list", "--count", "--no-merges", f"{commit}..{heads[number]}").strip()
            pull = Pull(number, "rebase", heads[number], git(folder, "rev-parse", f"{commit}~{count}").strip(), commit)
        else:
            continue
        if pull.number not in seen:
            seen.add(pull.number)
            yield pull


def is_gits_own(folder: Path, pull: Pull) -> bool:
    """Whether git merges it cleanly, and that is what landed."""
    merged = subprocess.run(["git", "merge-tree", pull.before, pull.head], cwd=folder, capture_output=True, text=True)
    return not merged.returncode and merged.stdout == git(folder, "rev-parse", f"{pull.after}^{{tree}}")


def gate(folder: Path, *args: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", "agent-verdict", *args], cwd=folder, capture_output=True, text=True)


def lost_in_one_range(clone: Path, accepted: set[str], oldest: str) -> list[str]:
    root = git(clone, "rev-list", "--max-parents=0", "--first-parent", "HEAD").strip()
    # What was pushed straight to the default branch, or is older, may have passed within a merge into another one.
    accepted = accepted - set(git(clone, "rev-list", oldest).split())
    accepted -= set(
        git(clone, "rev-list", "--first-parent", "--no-merges", "--invert-grep", "--grep=(#", "HEAD").split()
    )
    commits = json.loads(gate(clone, "verify", f"{root}..HEAD", "--json").stdout)["commits"]
    return [
        f"\n{each['subject']}: {each['detail']}"
        for each in commits
        if each["commit"] in accepted and not each["passes"]
    ]


def main(source: Path, count: int, scratch: Path) -> bool:
    key, model, forge, clone = (scratch / name for name in ("key", "model.sh", "forge.git", "clone.git"))
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    model.write_text(ANSWERS)
    policy = POLICY.format(key.with_suffix(".pub").read_text())
    copied = with_policy(source, forge, policy, list(islice(landed_pulls(source), count)))
    for name, value in (("runner", "command"), ("command", shlex.join(["sh", str(model)])), ("signingKey", str(key))):
        git(forge, "config", f"agent-verdict.{name}", value)
    pulls = {pull: is_gits_own(forge, pull) for pull in copied}
    moved = set()
    for pull in pulls:
        fork = git(forge, "merge-base", pull.before, pull.head).strip()
        moved |= {pull} if fork != pull.before else set()
        if (done := gate(forge, "attest", "--branch", "--onto", fork, "--tip", pull.head, "--wait")).returncode:
            print(f"#{pull.number} was not reviewed: {done.stderr}")
    calls = len(Path(f"{model}.calls").read_text())
    git(scratch, "clone", "-q", "--bare", "--no-local", str(forge), str(clone))
    outcomes: Counter[tuple[str, bool, bool]] = Counter()
    accepted: set[str] = set()
    for pull, is_clean in pulls.items():
        done = gate(clone, "verify", f"{pull.before}..{pull.after}", "--fetch")
        if not done.returncode:
            accepted.update(git(clone, "rev-list", f"{pull.before}..{pull.after}").split())
        outcomes[pull.how, is_clean, not done.returncode] += 1
        if is_clean == bool(done.returncode):
            print(f"#{pull.number}, {pull.how}, {'clean' if is_clean else 'by hand'}:\n{done.stdout}{done.stderr}")
    print(f"{len(pulls)} pull requests, {len(moved)} on a base that had moved; {calls} calls for their first review")
    for (how, is_clean, verifies), number in sorted(outcomes.items()):
        landing = "as git merges it" if is_clean else "by hand"
        print(f"{number:4} {how}, {landing}: {'verified' if verifies else 'refused'}")
    lost = lost_in_one_range(clone, accepted, copied[-1].before)
    print(f"{len(lost)} of their accepted commits fail when all of history is one range", *lost[:10])
    return not lost and not any(is_clean and not verifies for _, is_clean, verifies in outcomes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        seal(Path(temporary))
        os.environ.pop("GITVERDICT_SIGNING_KEY", None)
        sys.exit(not main(Path(sys.argv[1]).resolve(), int((sys.argv[2:] or [100])[0]), Path(temporary)))
