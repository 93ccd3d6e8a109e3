"""File locks. The kernel drops them when their holder dies, so none is ever stale."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def _opened(path: str) -> Iterator[int]:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o666)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _take(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Hold the lock, waiting for it as long as it takes."""
    with _opened(path) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def locked_if_free(path: str) -> Iterator[int | None]:
    """The lock's descriptor, or None while another process holds it. A child that inherits it keeps the lock."""
    with _opened(path) as descriptor:
        while not _take(descriptor, fcntl.LOCK_EX):
            if not _take(descriptor, fcntl.LOCK_SH):
                yield None
                return
            # Only onlookers have it, and they let go at once.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
            time.sleep(0.002)
        yield descriptor


def is_held(path: str) -> bool:
    with _opened(path) as descriptor:
        return not _take(descriptor, fcntl.LOCK_SH)


def wait_until_free(path: str) -> None:
    with _opened(path) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
