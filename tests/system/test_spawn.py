"""A Python whose posix_spawn cannot start a session, as conda-forge's."""

import os
import sys

import pytest

from gitverdict.system.spawn import Child, wait_for


@pytest.fixture(autouse=True)
def without_setsid(monkeypatch):
    real = os.posix_spawnp

    def spawn(*arguments, setsid=False, **options):
        if setsid:
            raise NotImplementedError("posix_spawnp: setsid unavailable on this platform")
        return real(*arguments, **options)

    monkeypatch.setattr(os, "posix_spawnp", spawn)


def test_a_child_still_gets_its_own_session_its_pipes_and_its_exit_code():
    script = "import os, sys; print(input(), os.getsid(0) == os.getpid()); sys.exit('bad')"
    (done,) = wait_for(Child([sys.executable, "-c", script], dict(os.environ), b"given\n", own_session=True))
    assert (done.code, done.out, done.err) == (1, b"given True\n", b"bad\n")


def test_a_missing_program_is_still_reported():
    with pytest.raises(FileNotFoundError):
        Child(["no-such-program"], dict(os.environ), own_session=True)
