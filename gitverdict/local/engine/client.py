"""Talking to the daemon. Whatever goes wrong here, the caller can still answer in its own process."""

import json
import os
from typing import Any

from gitverdict import __version__
from gitverdict.errors import VerdictError
from gitverdict.local.engine.consent import ConsentNeeded
from gitverdict.system import sockets
from gitverdict.system.folders import cache_folder

_GREETING_SECONDS = 2.0
_ANSWER_SECONDS = 600.0


def daemon_file(name: str = "") -> str:
    return os.path.join(cache_folder(), "daemon", name)


def daemon_socket() -> str:
    return sockets.socket_path(daemon_file())


def build() -> str:
    """Changes with an upgrade, and with a reinstall of the same version."""
    return f"{__version__}:{os.stat(__file__).st_mtime_ns}"


def ask_daemon(method: str, **params: Any) -> Any:
    """The result, or None when no daemon of this build is up or it leaves the request to the caller."""
    if not os.path.exists(daemon_socket()):
        return None
    try:
        request = json.dumps({"method": method, "params": params}).encode() + b"\n"
        with sockets.connect(daemon_socket(), _GREETING_SECONDS) as connection, connection.makefile("rb") as replies:
            if replies.readline().decode().strip() != build():
                connection.sendall(b'{"method": "stop"}\n')
                return None
            connection.settimeout(_ANSWER_SECONDS)
            connection.sendall(request)
            reply = json.loads(replies.readline())
    except (OSError, ValueError, TypeError, RecursionError):
        return None
    if "error" in reply:
        raise (ConsentNeeded if reply["consent_needed"] else VerdictError)(*reply["error"])
    return reply["result"]
