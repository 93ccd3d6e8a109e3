"""The daemon, which keeps the models warm: python -m gitverdict.local.engine.daemon SETTINGS CLOUD CALLS

A connection gets a line that names the build, sends one request and gets one reply. Requests are never logged.
"""

import json
import os
import signal
import socket
import sys
import threading
import time
from functools import lru_cache, partial
from typing import Any

from gitverdict import __version__
from gitverdict.errors import VerdictError
from gitverdict.local.encoders.loaded import DownloadNeeded, LoadedModels, loaded_models
from gitverdict.local.engine.client import build, daemon_socket
from gitverdict.local.engine.consent import FOR_A_DAEMON, Consent, ConsentNeeded
from gitverdict.local.engine.core import DecisionEngine
from gitverdict.local.settings import EngineSettings
from gitverdict.settings.table import CLOUD_PROVIDERS
from gitverdict.system import sockets

_MOST_BYTES = 80 << 20
_TICK_SECONDS = 0.5


class _ServingEngine(DecisionEngine):
    """With the settings of the command that asks, wherever that runs."""

    def __init__(self, settings: EngineSettings, consent: Consent) -> None:
        self.settings = settings
        self.consent = consent
        self._use_daemon = False
        self.models = LoadedModels(settings, in_daemon=True)


class Daemon:
    def __init__(self, settings: EngineSettings, cloud: str | None, calls: int) -> None:
        """`cloud` is the one provider that this daemon may call, so many times. No request can change either."""
        self._settings = settings
        self._cloud = cloud
        self._consent = Consent([cloud] if cloud else [], calls, FOR_A_DAEMON)
        self._build = build()
        self._path = daemon_socket()
        self._started = self._last_request = time.monotonic()
        self._requests = 0
        self._stopping = False
        self._engine = lru_cache(maxsize=16)(partial(_ServingEngine, consent=self._consent))

    def serve(self) -> None:
        self._engine(self._settings).start()
        workers: list[threading.Thread] = []
        with sockets.listen(self._path) as server:
            server.settimeout(_TICK_SECONDS)
            self._last_request = time.monotonic()
            try:
                while not self._stopping and os.path.exists(self._path):
                    workers = [worker for worker in workers if worker.is_alive()]
                    if not workers and time.monotonic() - self._last_request > self._settings.idle:
                        break
                    try:
                        workers.append(threading.Thread(target=self._converse, args=server.accept()[:1], daemon=True))
                    except TimeoutError:
                        continue
                    workers[-1].start()
            finally:
                if os.path.exists(self._path):
                    os.unlink(self._path)
        for worker in workers:
            worker.join(5)

    def _converse(self, connection: socket.socket) -> None:
        try:
            with connection, connection.makefile("rb") as requests:
                connection.settimeout(30)
                connection.sendall(self._build.encode() + b"\n")
                request = json.loads(requests.readline(_MOST_BYTES))
                try:
                    reply = {"result": self._answer(request["method"], request.get("params", {}))}
                except VerdictError as error:
                    reply = {
                        "error": [error.cause, error.next_step],
                        "consent_needed": isinstance(error, ConsentNeeded),
                    }
                connection.sendall(json.dumps(reply).encode() + b"\n")
        except Exception as error:  # the caller meets the same fault in its own process, and reports it there
            print(f"a request failed: {type(error).__name__}", file=sys.stderr)

    def _answer(self, method: str, params: dict[str, Any]) -> Any:
        if method == "stop":
            self._stopping = True
            return True
        if method == "status":
            return {
                "pid": os.getpid(),
                "version": __version__,
                "uptime_seconds": round(time.monotonic() - self._started),
                "requests": self._requests,
                "loaded": loaded_models(),
                "cloud_consent": self._cloud,
                "cloud_calls_left": self._consent.left(self._cloud or ""),
            }
        engine = self._engine(EngineSettings(**params.pop("settings")))
        provider = engine.settings.provider
        if method == "evaluate" and provider in CLOUD_PROVIDERS and provider != self._cloud:
            return None
        self._requests += 1
        try:
            return engine.evaluate(**params) if method == "evaluate" else engine.shortlist(**params)
        except DownloadNeeded:
            return None
        finally:
            self._last_request = time.monotonic()


def main(settings: str, cloud: str, calls: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        Daemon(EngineSettings(**json.loads(settings)), cloud or None, int(calls)).serve()
    except VerdictError as error:
        sys.exit(error.cause)


if __name__ == "__main__":
    main(*sys.argv[1:])
