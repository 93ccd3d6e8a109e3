"""Locks on NFS, among several users, and where nothing can be written."""

import errno
import fcntl
import os
import stat

import pytest

from gitverdict.errors import VerdictError
from gitverdict.system.locks import is_held, locked, locked_if_free, wait_until_free
from tests.support.gate import gate
from tests.support.sandbox import Sandbox


@pytest.fixture
def nfs(monkeypatch):
    """As flock(2) describes it: an exclusive lock needs a writer, and a shared one a reader."""
    real = fcntl.flock

    def flock(descriptor, mode):
        access = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE
        if access == (os.O_RDONLY if mode & fcntl.LOCK_EX else os.O_WRONLY):
            raise OSError(errno.EBADF, "Bad file descriptor")
        real(descriptor, mode)

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.fixture
def another_users(tmp_path, monkeypatch):
    """A lock that can be read but not written, even by root."""
    (path := tmp_path / "lock").touch()
    real = os.open

    def refusing(name, flags, *rest, **named):
        if name == str(path) and flags & os.O_ACCMODE != os.O_RDONLY:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(name, flags, *rest, **named)

    monkeypatch.setattr(os, "open", refusing)
    return str(path)


def test_locks_exclude_on_nfs(nfs, tmp_path):
    path = str(tmp_path / "folder/lock")
    with locked(path), locked_if_free(path) as second:
        assert second is None and is_held(path)
    wait_until_free(path)
    with locked_if_free(path) as third:
        assert third is not None


def test_another_users_lock_serves_on_a_local_disk(another_users):
    with locked(another_users):
        assert is_held(another_users)


def test_another_users_lock_on_nfs_names_the_cure(nfs, another_users):
    with pytest.raises(VerdictError, match=r"chmod ug\+w .*lock"), locked(another_users):
        pass


@pytest.mark.parametrize(("options", "shared"), [(["--shared=group"], True), ([], False)])
def test_locks_are_shared_as_the_repository_is(tmp_path, options, shared):
    before = os.umask(0o077)
    try:
        lock = Sandbox.create(tmp_path / "repo", *options).path / ".git/gitverdict/review.lock"
        with locked(str(lock)):
            modes = [stat.S_IMODE(path.stat().st_mode) & 0o777 for path in (lock.parent, lock)]
    finally:
        os.umask(before)
    assert modes == ([0o770, 0o660] if shared else [0o700, 0o600])


def test_status_makes_no_lock_file(sandbox):
    gate(sandbox).agent_verdict("status")
    assert not (sandbox.path / ".git/gitverdict/review.lock").exists()
