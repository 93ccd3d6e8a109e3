"""Run a command, keep its whole output in a log, and say what came of it."""

import contextlib
import os
import shlex
import shutil
import tempfile
import time
from collections.abc import Sequence

from gitverdict.errors import Refusal, VerdictError
from gitverdict.shield import shield
from gitverdict.system.folders import cache_folder
from gitverdict.system.foreground import run_in_foreground
from gitverdict.triage import Triage, triage_log
from gitverdict.triage.lines import last_lines
from gitverdict.triage.masking import masked

_KEPT_SECONDS = 7 * 24 * 3600
_SHOWN_WHOLE = 30
_TAIL = 10


class Run(Triage):
    exit_code: int
    log: str
    tail: list[str]
    whole: bool  # the tail is all of the output


def run(words: Sequence[str]) -> Run:
    """Several words are a program and its arguments. One word is a line for the shell."""
    if len(words) == 1 and not ("/" in words[0] and os.path.isfile(words[0])):
        line, argv = words[0], [shutil.which("bash") or "sh", "-c", words[0]]
    else:
        line, argv = shlex.join(words), list(words)
    _refuse_if_destructive(line)
    with tempfile.NamedTemporaryFile(
        dir=_log_folder(), prefix=time.strftime("%Y%m%d-%H%M%S-"), suffix=".log", delete=False
    ) as log:
        code = run_in_foreground(argv, log)
    tail = masked(last_lines(log.name, _SHOWN_WHOLE + 1))
    whole = len(tail) <= _SHOWN_WHOLE and os.path.getsize(log.name) <= _SHOWN_WHOLE * 600
    verdict = triage_log(line, code, log.name)
    return {**verdict, "exit_code": code, "log": log.name, "tail": tail if whole else tail[-_TAIL:], "whole": whole}


def _refuse_if_destructive(line: str) -> None:
    answer = shield(line)
    if answer["destructive"]:
        raise Refusal(
            f"the command was not run ({answer['rule']}): {answer['reason']}",
            answer["safer"] or "ask a person to run it, if it is really meant",
        )
    if not answer["parsed"]:
        raise VerdictError(f"the command was not run: {answer['reason']}", "fix its quoting, or spell out what it runs")


def _log_folder() -> str:
    folder = os.path.join(cache_folder(), "runs")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    for entry in os.scandir(folder):
        with contextlib.suppress(FileNotFoundError):  # another run pruned it first
            if entry.name.endswith(".log") and entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(entry.path)
    return folder
