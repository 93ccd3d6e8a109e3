"""Committing plan files alone, with the user's hooks on and whatever else is staged left as it is."""

import os
import time
from collections.abc import Sequence

from gitverdict.errors import VerdictError
from gitverdict.git.calls import GitError
from gitverdict.git.repo import Repo

# A commit would end these or land in the middle of them.
_OPERATION_REFS = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_OPERATION_FILES = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "SQUASH_MSG": "squash merge",
    "BISECT_LOG": "bisect",
}
_INDEX_WAIT_SECONDS = 3


def _operation(repo: Repo) -> str | None:
    names = [name for ref, name in _OPERATION_REFS.items() if repo.resolve(ref)]
    names += [name for file, name in _OPERATION_FILES.items() if os.path.exists(os.path.join(repo.git_dir, file))]
    return names[-1] if names else None


def _on_paths(repo: Repo, paths: Sequence[str], *args: str) -> None:
    """Run a command that writes the index, giving way to another git that holds it."""
    args = (*args, "--pathspec-from-file=-", "--pathspec-file-nul")
    pathspecs = b"".join(os.fsencode(f":(literal){path}\0") for path in paths)
    give_up = time.monotonic() + _INDEX_WAIT_SECONDS
    # In its own session git leaves no lock if we are killed, but a hook or a key could not ask at the terminal.
    while (done := repo.attempt(*args, stdin=pathspecs, own_session=not os.isatty(2))).code:
        if b"index.lock" not in done.err or time.monotonic() > give_up:
            raise GitError(args, done)
        time.sleep(0.1)


def not_ignored(repo: Repo, paths: Sequence[str]) -> list[str]:
    request = b"".join(os.fsencode(f"./{path}\0") for path in paths)
    ignored = set(os.fsdecode(repo.attempt("check-ignore", "-z", "--stdin", stdin=request).out).split("\0"))
    return [path for path in paths if f"./{path}" not in ignored]


def stage(repo: Repo, paths: Sequence[str]) -> None:
    _on_paths(repo, paths, "add", "--sparse", "--force")


def commit_alone(repo: Repo, paths: Sequence[str], message: str) -> None:
    if operation := _operation(repo):
        raise VerdictError(f"a {operation} is in progress", f"finish the {operation}")
    tracked = set(repo.fields("ls-files", "-z", "--", "*/todo.md"))
    new = [path for path in paths if path not in tracked]
    if new:
        stage(repo, new)
    try:
        _on_paths(repo, paths, "commit", "--quiet", "--only", "--message", message)
    except GitError:
        if new:
            _on_paths(repo, new, "rm", "--quiet", "--sparse", "--cached", "--force", "--ignore-unmatch")
        raise
