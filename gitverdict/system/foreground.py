"""A program run in the caller's stead: same input, same signals, no deadline, and what it leaves running stays."""

import os
import signal
import subprocess
from collections.abc import Sequence
from typing import IO

_PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)


def run_in_foreground(argv: Sequence[str], log: IO[bytes]) -> int:
    """The exit code as a shell gives it. Both output streams go to `log`, and so does a failure to start."""
    started: list[subprocess.Popen[bytes]] = []
    pending: list[int] = []

    def pass_on(number: int, _frame: object) -> None:
        if not started:
            pending.append(number)
        elif number not in _FROM_KEYBOARD or not os.isatty(0):  # a terminal has already told the whole group
            started[0].send_signal(number)

    # A signal that the caller ignores, as under nohup, stays ignored for the program too.
    heeded = [number for number in _PASSED_ON if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, pass_on) for number in heeded}
    try:
        started.append(subprocess.Popen(argv, stdout=log, stderr=log))
        for waiting in pending:
            started[0].send_signal(waiting)
        code = started[0].wait()
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        reason = "command not found" if missing and "/" not in argv[0] else error.strerror
        log.write(os.fsencode(f"{argv[0]}: {reason}\n"))
        return 127 if missing else 126
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return 128 - code if code < 0 else code
