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
    try:
        process = subprocess.Popen(argv, stdout=log, stderr=log)
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        reason = "command not found" if missing and "/" not in argv[0] else error.strerror
        log.write(os.fsencode(f"{argv[0]}: {reason}\n"))
        return 127 if missing else 126

    def pass_on(number: int, _frame: object) -> None:
        if number not in _FROM_KEYBOARD or not os.isatty(0):  # a terminal has already told the whole group
            process.send_signal(number)

    before = {number: signal.signal(number, pass_on) for number in _PASSED_ON}
    try:
        code = process.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return 128 - code if code < 0 else code
