"""Programs that run for long: under a deadline, or detached from their caller."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from typing import IO

from gitverdict.errors import VerdictError
from gitverdict.system import watcher
from gitverdict.system.spawn import Done

MAX_OUTPUT_BYTES = 64 << 20  # read into memory
MAX_LOG_BYTES = 512 << 20
_KEPT_LOG_BYTES = 1 << 20
_LOOK_EVERY_SECONDS = 0.05


class TooMuchOutput(VerdictError):
    def __init__(self, limit: int) -> None:
        super().__init__(
            f"the program was stopped for printing more than {limit >> 20} MiB",
            "make it print less (it may be in a loop), then run this command again",
        )


def kill_group(leader: int, signal_number: int = signal.SIGKILL) -> None:
    try:
        os.killpg(leader, signal_number)
    except (ProcessLookupError, PermissionError):  # macOS gives the second for a group that has ended
        pass


def run_with_deadline(
    argv: Sequence[str],
    *,
    seconds: float,
    cwd: str,
    env: Mapping[str, str],
    stdin: bytes = b"",
    log: IO[bytes] | None = None,
) -> Done:
    """Run `argv`, then kill whatever it started, also if this process dies first.

    Raises TimeoutError, TooMuchOutput, or OSError if it cannot start.
    With `log`, both output streams go there instead of into the result.
    """
    # Files, not pipes: a forgotten grandchild would hold a pipe open for ever.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin)
        given.seek(0)
        watcher.start()
        process = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=given, stdout=log or out, stderr=log or err, start_new_session=True
        )
        with watcher.watched_group(process.pid):
            try:
                _wait(process, seconds, *(([log], MAX_LOG_BYTES) if log else ([out, err], MAX_OUTPUT_BYTES)))
            finally:
                kill_group(process.pid)
                process.wait()
                if log and _size(log) > MAX_LOG_BYTES:
                    log.truncate(_KEPT_LOG_BYTES)
        out.seek(0)
        err.seek(0)
        return Done(process.returncode, out.read(_size(out)), err.read(_size(err)))


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _wait(process: subprocess.Popen[bytes], seconds: float, outputs: Sequence[IO[bytes]], limit: int) -> None:
    deadline = time.monotonic() + seconds
    while process.returncode is None:
        try:
            process.wait(_LOOK_EVERY_SECONDS)
        except subprocess.TimeoutExpired:
            if time.monotonic() > deadline:
                raise TimeoutError(f"no result within {seconds:g} s") from None
        if sum(map(_size, outputs)) > limit:
            raise TooMuchOutput(limit)


def kill_running() -> None:
    """Kill every program that any thread is running under a deadline."""
    for leader in list(watcher.groups):
        kill_group(leader)


def detach(argv: Sequence[str], *, cwd: str, env: Mapping[str, str], log: str, keep: Sequence[int] = ()) -> int:
    """Start a program that outlives its caller and inherits only the descriptors in `keep`. Returns its pid."""
    with open(log, "ab") as output:
        return subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=keep,
            start_new_session=True,
        ).pid


def terminate(leader: int) -> None:
    kill_group(leader, signal.SIGTERM)


def exit_on_terminate() -> None:
    """Die of SIGTERM even if the caller ignored it. The watcher clears up."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
