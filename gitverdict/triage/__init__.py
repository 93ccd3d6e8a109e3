"""Why a command failed, from its exit code and output: exact rules first, then a small classifier."""

import codecs
import os
from contextlib import nullcontext
from typing import BinaryIO, TypedDict

from gitverdict.errors import VerdictError
from gitverdict.triage.classifier import classify
from gitverdict.triage.commands import read_command
from gitverdict.triage.explain import evidence, is_truncated, retry_can_help
from gitverdict.triage.labels import HARMLESS, LABELS, MACHINE_FAULTS
from gitverdict.triage.lines import CHUNK, read_stream
from gitverdict.triage.masking import masked
from gitverdict.triage.outcome import Outcome
from gitverdict.triage.rules import exact_label

__all__ = ["HARMLESS", "LABELS", "MACHINE_FAULTS", "Triage", "triage", "triage_log"]

_EXAMPLE = 'send for example {"command": "make", "exit_code": 2, "stdout": "", "stderr": "..."}'


class Triage(TypedDict):
    label: str
    confidence: float
    evidence: list[str]
    retry: bool
    truncated: bool
    destructive: bool


def triage(command: str = "", exit_code: int | None = None, stdout: str = "", stderr: str = "") -> Triage:
    """Label a finished command. `exit_code` is None when it is not known, and -N or 128+N for signal N."""
    command, stdout, stderr = _text("command", command), _text("stdout", stdout), _text("stderr", stderr)
    return _judge(command, Outcome.of_text(command, _shell_code(exit_code), stdout, stderr))


def triage_log(command: str, exit_code: int | None, path: str | BinaryIO) -> Triage:
    """The same for a file of any size that holds both streams, by its path or open."""
    with open(path, "rb") if isinstance(path, str | os.PathLike) else nullcontext(path) as log:
        stream = read_stream(codecs.iterdecode(iter(lambda: log.read(CHUNK), b""), "utf-8-sig", "replace"))
    return _judge(command, Outcome(read_command(command), _shell_code(exit_code), stream, read_stream([])))


def _text(name: str, value: object) -> str:
    if not isinstance(value, str | None):
        raise VerdictError(f"'{name}' must be text, not {type(value).__name__}", _EXAMPLE)
    return value or ""


def _shell_code(code: object) -> int | None:
    if isinstance(code, bool) or not isinstance(code, int | None):
        raise VerdictError(f"'exit_code' must be a whole number or null, not {type(code).__name__}", _EXAMPLE)
    return 128 - code if code and code < 0 else code


def _judge(command: str, outcome: Outcome) -> Triage:
    exact = exact_label(outcome)
    label, confidence = (exact, 1.0) if exact else classify(outcome)
    return {
        "label": label,
        "confidence": round(confidence, 3),
        "evidence": masked(evidence(outcome, label)),
        "retry": retry_can_help(outcome, label),
        "truncated": is_truncated(outcome),
        "destructive": _is_destructive(command),
    }


def _is_destructive(command: str) -> bool:
    from gitverdict.shield import shield

    return bool(command.strip()) and shield(command)["destructive"]
