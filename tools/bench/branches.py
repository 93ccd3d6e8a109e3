"""What the hook's own checks add to a commit, and what `verify` costs for squashed, signed branches."""

import itertools
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.filed import Filed
from gitverdict.change.change import read_changes
from gitverdict.git.commits import commits_between
from gitverdict.git.repo import Repo
from gitverdict.policy.reading import policy_at
from gitverdict.proof.results import GateResult
from gitverdict.proof.signatures import signing_key
from tools.bench.gate import DEFAULT_POLICY, FILES, PYTHON
from tools.bench.repositories import git, history, import_commits, module
from tools.bench.timing import Row, command, medians, python_start

BY_BRANCH = "[policy]\nversion = 2\nunit = branch\n"
SQUASHES = 1000
OUTSIDE = 100_000


def _inline(scratch: Path) -> Row:
    """One edited module and its test."""
    test = "def test_step():\n    assert step_0_0(1) == 1\n"
    folder = history(scratch / "inline", BY_BRANCH + DEFAULT_POLICY, FILES | {"tests/test_steps.py": test}, [])
    command("git", "verdict", "init", "--branches", cwd=folder)()
    turns = itertools.count(1)

    def commit(*options: str):
        def run() -> None:
            turn = next(turns)
            (folder / "part0/module_0.py").write_text(module(0, turn))
            with open(folder / "tests/test_steps.py", "a") as file:
                file.write(f"\n\ndef test_step_{turn}():\n    assert step_0_{turn % 50}(1) == 2\n")
            git(folder, "commit", "-qam", "Change a step", *options)

        return run

    gated, plain, python = medians(commit(), commit("--no-verify"), python_start, rounds=31)
    return Row("The hook's share of a commit, running the checks itself", PYTHON, (gated - plain) / python, 12)


def _squashes(scratch: Path) -> Path:
    """Each edits two files. For every second one, main has edited one of those elsewhere since its review."""
    key, folder = scratch / "key", scratch / "squashes"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signer = f'[signer "ci"]\nkey = {key.with_suffix(".pub").read_text()}'
    history(folder, f'{BY_BRANCH}{signer}[gate "review"]\nrule = it works\nsigner = ci\n', FILES, [])
    git(folder, "config", "agent-verdict.signingKey", str(key))
    paths, files, landed, reviewed = list(FILES), dict(FILES), [], []
    for number in range(SQUASHES):
        own = [paths[(2 * number + each) % len(paths)] for each in range(2)]
        before = {path: files[path] for path in own}
        if number % 2:
            before[own[0]] = before[own[0]].replace("def step_", "def old_step_", 1)

        def edited(text: str, number: int = number) -> str:
            lines = text.split("\n")
            lines[4 * (5 + number // 50) + 1] = f"    return value * {number}"
            return "\n".join(lines)

        files |= {path: edited(files[path]) for path in own}
        landed.append((f"A pull request (#{number})", {path: files[path] for path in own}))
        reviewed += [("Fork", before), ("Tip", {path: edited(text) for path, text in before.items()})]
    import_commits(folder, landed, "main", on="start")
    import_commits(folder, reviewed, "reviewed", on="start")
    repo = Repo.open(str(folder))
    policy, signing = policy_at(repo, "start"), signing_key(repo)
    for change in read_changes(repo, commits_between(repo, "start", "reviewed")[1::2]):
        (scope,) = policy.scopes(change)
        Filed([scope], change.commit.parents[0], signing, 0).file(Attempt(""), [GateResult.of(scope, "model", [])])
    git(folder, "branch", "-D", "reviewed")
    git(folder, "gc", "-q", "--prune=now")
    return folder


def _add_other_verdicts(folder: Path) -> None:
    """Each is filed under four keys, as those of the range are."""
    chance, stream = random.Random(0), ["commit refs/notes/agent-verdict\ncommitter B <b> 0 +0000\ndata 0\n"]
    stream.append("from refs/notes/agent-verdict^0\n")
    blob = git(folder, "hash-object", "-w", "--stdin", stdin=b"{}").strip()
    keys = sorted(chance.randbytes(20).hex() for _ in range(4 * OUTSIDE))
    stream += (f"M 100644 {blob} verdicts/{key[:2]}/{key[2:4]}/{key[4:8]}-{key[8:]}.json\n" for key in keys)
    git(folder, "fast-import", "--quiet", stdin="".join(stream).encode())


def rows(scratch: Path) -> Iterator[Row]:
    yield _inline(scratch)
    folder, crowded = _squashes(scratch), scratch / "crowded"
    git(scratch, "clone", "-q", "--mirror", str(folder), str(crowded))
    _add_other_verdicts(crowded)
    verify = ("git", "agent-verdict", "verify", "start..main")
    log = command("git", "log", "-p", "start..main", cwd=folder)
    ours, among_others, plain = medians(command(*verify, cwd=folder), command(*verify, cwd=crowded), log, rounds=9)
    yield Row(f"`verify` of {SQUASHES:,} squashes with signed verdicts", "`git log -p` of them", ours / plain, 10)
    yield Row(f"The same, beside {OUTSIDE:,} other verdicts", "without them", among_others / ours)
