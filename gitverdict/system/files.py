"""Writing a file whole or not at all, so that no reader sees half of it."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def replacing(path: str | os.PathLike[str], mode: int | None = None) -> Iterator[str]:
    """An empty draft, which takes the place of `path` unless the block fails. With no `mode`, the umask decides.

    A symbolic link at `path` is replaced, never written through.
    """
    folder = os.path.dirname(path) or os.curdir
    os.makedirs(folder, exist_ok=True)
    # Libraries choose a format by the ending.
    draft = os.path.join(folder, f".draft-{os.urandom(6).hex()}{os.path.splitext(path)[1]}")
    os.close(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else 0o600))
    try:
        yield draft
        if mode is not None:
            os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)


def replace_file(path: str | os.PathLike[str], content: bytes, mode: int | None = None) -> None:
    with replacing(path, mode) as draft, open(draft, "wb") as file:
        file.write(content)


def rewrite_file(path: str | os.PathLike[str], content: bytes, mode_if_new: int | None = None) -> None:
    """For a user's own file: a link to it stays a link, its mode is kept, and one that is read-only is refused."""
    target = os.path.realpath(path)
    exists = os.path.exists(target)
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    replace_file(target, content, stat.S_IMODE(os.stat(target).st_mode) if exists else mode_if_new)
