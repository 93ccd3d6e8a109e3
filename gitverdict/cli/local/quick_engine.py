"""What `evaluate` and `skills` share to run without click, whose import costs more than the daemon's answer."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from typing import Any

from gitverdict.cli.output import tell
from gitverdict.errors import VerdictError
from gitverdict.local.engine.consent import CLOUD_CALLS, Consent
from gitverdict.local.engine.core import DecisionEngine
from gitverdict.settings.table import CLOUD_PROVIDERS

MOST_REQUEST_BYTES = 8 << 20


def command_engine(*, allow_cloud: bool = False, cloud_calls: int = CLOUD_CALLS, **settings: Any) -> DecisionEngine:
    # Our matrices are tiny, and starting a thread for each core would only slow numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching the libraries' objects for garbage, only to exit, would take longer than an answer.
    atexit.register(gc.freeze)
    consent = Consent(CLOUD_PROVIDERS if allow_cloud else (), cloud_calls)  # a run has only one provider
    return DecisionEngine(allow_cloud=consent, use_daemon=True, **settings)


def telling_notes(answer: Callable[..., Any]) -> Callable[..., Any]:
    """Also put each of the answers' notes on stderr, once."""
    told: set[str] = set()

    def answer_and_tell(**request: Any) -> Any:
        result = answer(**request)
        for note in result["notes"]:
            if note not in told:
                told.add(note)
                tell(f"note: {note}", "warn")
        return result

    return answer_and_tell


def read_stdin(what: str, example: str) -> bytes:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MOST_REQUEST_BYTES + 1)
    if not data.strip():
        raise VerdictError(f"there is no {what}", example)
    if len(data) > MOST_REQUEST_BYTES:
        raise VerdictError(f"the {what} is larger than {MOST_REQUEST_BYTES >> 20} MiB", "send the part that matters")
    return data
