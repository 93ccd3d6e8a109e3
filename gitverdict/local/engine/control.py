"""Starting and ending the daemon. Its lock, which the kernel drops when it dies, says whether it runs."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.git.calls import outside_environment
from gitverdict.local.encoders.store import require_runtime
from gitverdict.local.engine.client import ask_daemon, daemon_file, daemon_socket
from gitverdict.local.engine.consent import CLOUD_CALLS
from gitverdict.local.engine.setup import download, needed_models
from gitverdict.local.settings import EngineSettings
from gitverdict.settings.table import CLOUD_PROVIDERS
from gitverdict.system import sockets
from gitverdict.system.locks import is_held, locked, locked_if_free
from gitverdict.system.processes import detach, kill_group, terminate
from gitverdict.text import decode

_MODULE = "gitverdict.local.engine.daemon"
_FORCE = "git verdict engine kill --force"
_START_SECONDS = 120
_STOP_SECONDS = 8


def is_running() -> bool:
    return os.path.exists(daemon_file("lock")) and is_held(daemon_file("lock"))


def _within(seconds: float, happened: Callable[[], object]) -> bool:
    deadline = time.monotonic() + seconds
    while not happened():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def start_daemon(
    settings: EngineSettings, *, allow_cloud: bool = False, cloud_calls: int = CLOUD_CALLS
) -> dict[str, Any]:
    """Return once it answers. One that is outdated or stuck, or lacks the consent now given, is replaced."""
    consent = settings.provider if allow_cloud and settings.provider in CLOUD_PROVIDERS else None
    if needed_models(settings):
        require_runtime()
    if settings.download:
        download(settings, needed_models(settings))
    sockets.make_private_folder(os.path.dirname(daemon_file()))
    with locked(daemon_file("starting")):
        running = ask_daemon("status")
        if running and (
            not consent or (consent, cloud_calls) == (running["cloud_consent"], running["cloud_calls_left"])
        ):
            return {"started": False, **running}
        kill_daemon(force=True)
        _spawn(settings, consent, cloud_calls)
        _within(_START_SECONDS, lambda: ask_daemon("status") or not is_running())
        if running := ask_daemon("status"):
            return {"started": True, **running}
        kill_daemon(force=True)
    said = decode(Path(daemon_file("log")).read_bytes()).strip().rpartition("\n")[2] or "it did not answer in time"
    raise VerdictError(f"the daemon did not start: {said}", "git verdict engine test")


def _spawn(settings: EngineSettings, consent: str | None, calls: int) -> None:
    # -P: a folder's own files must not stand in for our modules.
    argv = [sys.executable, "-P", "-m", _MODULE, json.dumps(settings._asdict()), consent or "", str(calls)]
    with locked_if_free(daemon_file("lock")) as lock:
        if lock is not None:
            Path(daemon_file("log")).write_bytes(b"")
            Path(daemon_file("pid")).unlink(missing_ok=True)
            env = {"OPENBLAS_NUM_THREADS": "1"} | outside_environment()
            pid = detach(argv, cwd=os.sep, env=env, log=daemon_file("log"), keep=[lock])
            Path(daemon_file("pid")).write_text(str(pid))


def stop_daemon() -> dict[str, bool]:
    """Ask it to finish its requests and exit."""
    was_running = is_running()
    ask_daemon("stop")
    ask_daemon("status")  # wakes it, so that it need not wait to notice
    return _ended(was_running, _FORCE)


def kill_daemon(*, force: bool = False) -> dict[str, bool]:
    """End it with a signal, for when it no longer answers."""
    was_running = is_running()
    # The number is trusted only while the lock is held, so it cannot have passed to another process.
    if was_running and (pid := _pid()):
        (kill_group if force else terminate)(pid)
    return _ended(was_running, f"end the process that holds {daemon_file('lock')}" if force else _FORCE)


def _pid() -> int | None:
    path = Path(daemon_file("pid"))
    return int(text) if path.exists() and (text := path.read_text()).isdecimal() else None


def _ended(was_running: bool, next_step: str) -> dict[str, bool]:
    if not _within(_STOP_SECONDS, lambda: not is_running()):
        raise VerdictError("the daemon is still running", next_step)
    if os.path.lexists(daemon_socket()):
        with locked_if_free(daemon_file("lock")) as lock:
            if lock is not None:
                os.unlink(daemon_socket())
    return {"stopped": was_running}
