"""File locks. The kernel drops them when their holder dies, so none is ever stale."""

import errno
import fcntl
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gitverdict.errors import VerdictError


def _share(path: str, bits: int) -> None:
    """In a folder that a group shares, as core.sharedRepository makes them, the umask must not shut the others out."""
    around = os.stat(os.path.dirname(path) or os.curdir).st_mode
    if around & stat.S_IWGRP and not around & stat.S_ISVTX:
        with suppress(OSError):  # it is another user's, or the disk is read-only
            os.chmod(path, stat.S_IMODE(os.stat(path).st_mode) | around & bits)


@contextmanager
def _opened_to_hold(path: str) -> Iterator[int]:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    _share(os.path.dirname(path), 0o2070)
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)  # NFS gives an exclusive lock only to a writer
    except OSError:
        if not os.path.isfile(path):
            raise
        descriptor = os.open(path, os.O_RDONLY)  # a local disk gives one to a reader too
    try:
        _share(path, 0o060)
        yield descriptor
    finally:
        os.close(descriptor)


def _take(descriptor: int, mode: int, path: str) -> bool:
    try:
        fcntl.flock(descriptor, mode)
    except BlockingIOError:
        return False
    except OSError as error:
        if error.errno != errno.EBADF:
            raise
        import shlex

        raise VerdictError(
            f"cannot lock {path}: this file system locks only a file that you may write",
            f"its owner runs: chmod ug+w {shlex.quote(path)}",
        ) from None
    return True


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Hold the lock, waiting for it as long as it takes."""
    with _opened_to_hold(path) as descriptor:
        _take(descriptor, fcntl.LOCK_EX, path)
        yield


@contextmanager
def locked_if_free(path: str) -> Iterator[int | None]:
    """The lock's descriptor, or None while another process holds it. A child that inherits it keeps the lock."""
    with _opened_to_hold(path) as descriptor:
        while not _take(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, path):
            if is_held(path):
                yield None
                return
            time.sleep(0.002)  # only onlookers have it, and they let go at once
        yield descriptor


def _is_free(path: str, flags: int) -> bool:
    """An onlooker writes nothing, so it works in a read-only repository."""
    try:
        with open(path, "rb", buffering=0) as file:
            return _take(file.fileno(), fcntl.LOCK_SH | flags, path)
    except FileNotFoundError:
        return True


def is_held(path: str) -> bool:
    return not _is_free(path, fcntl.LOCK_NB)


def wait_until_free(path: str) -> None:
    _is_free(path, 0)
