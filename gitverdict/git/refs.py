"""Naming the current branch, and updating refs that only this program writes."""

import os
import time
from collections.abc import Mapping

from gitverdict.git.calls import GitError
from gitverdict.git.repo import Repo

# Git holds a ref's lock for milliseconds, so one this old was left by a process that died.
_STALE_SECONDS = 5


def head_name(repo: Repo, head: str = "HEAD") -> str:
    """The short name of the branch that it points at. Empty if it is detached or absent."""
    return os.fsdecode(repo.attempt("symbolic-ref", "--quiet", "--short", head).out).strip()


def swap_ref(repo: Repo, ref: str, new: str, old: str | None) -> bool:
    """Point `ref` at `new` if it is still at `old` (None: absent). False if another writer came first."""
    args = ("update-ref", ref, new, old or "")
    done = repo.attempt(*args, own_session=True)
    if done.code and _outwait_lock(os.path.join(repo.common_dir, ref + ".lock")):
        done = repo.attempt(*args, own_session=True)
    if done.code and repo.resolve(ref) == old:
        raise GitError(args, done)
    return not done.code


def _outwait_lock(path: str) -> bool:
    """Wait until a ref's lock is gone, removing it once stale. False if there was none."""
    if not os.path.exists(path):
        return False
    give_up = time.monotonic() + _STALE_SECONDS
    try:
        while time.time() - os.stat(path).st_mtime < _STALE_SECONDS and time.monotonic() < give_up:
            time.sleep(0.05)
        os.unlink(path)
    except FileNotFoundError:
        pass
    return True


def create_refs(repo: Repo, refs: Mapping[str, str]) -> None:
    """Make each ref that does not exist yet."""
    commands = "".join(f"create {ref} {object_id}\n" for ref, object_id in refs.items())
    # As a transaction, input that is cut short changes nothing.
    batch = f"start\n{commands}commit\n".encode()
    if refs and repo.attempt("update-ref", "--stdin", stdin=batch, own_session=True).code:
        for ref, object_id in refs.items():
            swap_ref(repo, ref, object_id, None)
