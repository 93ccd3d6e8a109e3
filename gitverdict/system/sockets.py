"""Local sockets that only their user can open."""

import os
import socket
import stat
import zlib

_LONGEST_PATH = 100  # macOS allows 104 bytes and Linux 108


def socket_path(folder: str) -> str:
    """In `folder`, or where that path is too long for a socket, in a folder of this user's under /tmp."""
    path = os.path.join(folder, "socket")
    if len(os.fsencode(path)) <= _LONGEST_PATH:
        return path
    return f"/tmp/gitverdict-{os.getuid()}/{zlib.crc32(os.fsencode(folder)):08x}"


def _require_private(folder: str) -> None:
    about = os.lstat(folder)
    if not stat.S_ISDIR(about.st_mode) or about.st_uid != os.getuid() or about.st_mode & 0o077:
        raise PermissionError(f"{folder} is not a folder that only this user can open")


def make_private_folder(folder: str) -> None:
    os.makedirs(folder, 0o700, exist_ok=True)
    if not os.path.islink(folder):
        os.chmod(folder, 0o700)
    _require_private(folder)


def listen(path: str) -> socket.socket:
    """Take the place of any socket that was left there. The caller holds a lock that proves it dead."""
    make_private_folder(os.path.dirname(path))
    if os.path.lexists(path):
        os.unlink(path)
    server = socket.socket(socket.AF_UNIX)
    server.bind(path)
    os.chmod(path, 0o600)
    server.listen(128)
    return server


def connect(path: str, seconds: float) -> socket.socket:
    """Raises OSError, also where another user could have put the socket there."""
    _require_private(os.path.dirname(path))
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(seconds)
        connection.connect(path)
    except OSError:
        connection.close()
        raise
    return connection


def memory_bytes() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
