"""Updating the refs that gitverdict owns."""

import os
import time

from gitverdict.git.repo import GitError, Repo

# Git holds a ref's lock for milliseconds, so one this old was left by a process that died.
_STALE_SECONDS = 5


def swap_ref(repo: Repo, ref: str, new: str, old: str | None, reason: str) -> bool:
    """Point `ref` at `new` if it is still at `old` (None: absent). False if another writer came first."""
    args = ("update-ref", "-m", reason, ref, new, old or "")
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
