"""Repositories to measure in."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from gitverdict.change.change import read_changes
from gitverdict.git.commits import commits_between
from gitverdict.git.repo import Repo
from gitverdict.policy.reading import policy_at
from gitverdict.proof.results import GateResult

Files = dict[str, str]
_COMMITTER = b"committer Bench <bench@example.com> 1700000000 +0000\n"


def git(folder: Path, *args: str, stdin: bytes = b"") -> str:
    return subprocess.run(["git", *args], cwd=folder, input=stdin, capture_output=True, check=True).stdout.decode()


def module(number: int, edits: int = 0) -> str:
    """Two hundred lines of Python, in which each edit touches another function."""
    functions = (f"def step_{number}_{n}(value):\n    return value + {(edits + n) // 50}\n\n\n" for n in range(50))
    return "".join(functions)


def import_commits(folder: Path, commits: Iterable[tuple[str, Files]], branch: str = "main", on: str = "") -> None:
    def data(text: str) -> bytes:
        return b"data %d\n%b\n" % (len(text.encode()), text.encode())

    stream = [f"reset refs/heads/{branch}\nfrom {on}^0\n".encode()] if on else []
    for message, files in commits:
        stream += [f"commit refs/heads/{branch}\n".encode(), _COMMITTER, data(message)]
        stream += [f"M 100644 inline {path}\n".encode() + data(text) for path, text in files.items()]
    git(folder, "fast-import", "--quiet", "--force", stdin=b"".join(stream))


def history(folder: Path, policy: str, files: Files, changes: list[Files]) -> Path:
    """A checkout whose first commit is tagged `start`, and whose later ones carry valid trailers."""
    folder.mkdir()
    git(folder, "init", "-q")
    start = ("Start", {".gitverdict": policy, **files})
    import_commits(folder, [start, *(("Change", change) for change in changes)])
    repo = Repo.open(str(folder))
    first, *commits = commits_between(repo, None, "main")
    gates = policy_at(repo, first.id)
    assert gates
    messages = [
        "Change\n\n" + "".join(f"{GateResult.of(scope, 'local', []).verdict(0)}\n" for scope in gates.scopes(change))
        for change in read_changes(repo, commits)
    ]
    import_commits(folder, [start, *zip(messages, changes, strict=True)])
    git(folder, "tag", "start", first.id)
    git(folder, "gc", "-q", "--prune=now")
    git(folder, "reset", "-q", "--hard")
    return folder
