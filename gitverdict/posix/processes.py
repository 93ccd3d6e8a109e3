"""Programs that run for long: under a deadline, or detached from their caller."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from typing import IO

from gitverdict.posix.spawn import Done

DEFAULT_SECONDS = 30 * 60.0  # for a command or a model call

_running: set[int] = set()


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
    """Run `argv`, then kill whatever it started. Raises TimeoutError, or OSError if it cannot start.

    With `log`, both output streams go there instead of into the result.
    """
    # Files, not pipes: a forgotten grandchild would hold a pipe open for ever.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin)
        given.seek(0)
        process = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=given, stdout=log or out, stderr=log or err, start_new_session=True
        )
        _running.add(process.pid)
        try:
            code = process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"no result within {seconds:g} s") from None
        finally:
            kill_group(process.pid)
            process.wait()
            _running.discard(process.pid)
        out.seek(0)
        err.seek(0)
        return Done(code, out.read(), err.read())


def kill_running() -> None:
    """Kill every program that any thread is running under a deadline."""
    for leader in list(_running):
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
    """On SIGTERM, take down whatever runs under a deadline and exit at once, whatever the threads are doing."""

    def leave(number: int, frame: object) -> None:
        kill_running()
        os._exit(128 + number)

    signal.signal(signal.SIGTERM, leave)
