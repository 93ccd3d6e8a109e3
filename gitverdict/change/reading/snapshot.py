"""A tree as a read-only folder, for reviewers that are programs. Gates that run together share one."""

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field

from gitverdict.change.reading.tree_view import TreeView
from gitverdict.change.shown_text import is_binary
from gitverdict.models.interface import Backend
from gitverdict.secrets import redact
from gitverdict.system.watcher import scratch_folder

# A name that this file system cannot hold, or takes for another's.
_BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL)
# These read through tools, so nothing is written to disk for them.
_API_BACKENDS = ("anthropic", "openai", "google")


@dataclass
class _Shared:
    users: int = 0
    folder: str = ""
    writing: threading.Lock = field(default_factory=threading.Lock)
    cleanup: ExitStack = field(default_factory=ExitStack)


_in_use: dict[tuple[str, str, bool], _Shared] = {}
_counting = threading.Lock()


def folder_for(backend: Backend, view: TreeView, *, masked: bool = False) -> AbstractContextManager[str | None]:
    return nullcontext() if backend.name in _API_BACKENDS else snapshot(view, masked=masked)


@contextmanager
def snapshot(view: TreeView, *, masked: bool = False) -> Iterator[str]:
    """`masked` hides secrets, and leaves out the binary files in which none could be found."""
    key = (view.repo.root, view.tree, masked)
    with _counting:
        shared = _in_use.setdefault(key, _Shared())
        shared.users += 1
    try:
        with shared.writing:
            shared.folder = shared.folder or shared.cleanup.enter_context(_written(view, masked))
        yield shared.folder
    finally:
        with _counting:
            shared.users -= 1
            last = not shared.users
            if last:
                del _in_use[key]
        if last:
            shared.cleanup.close()


@contextmanager
def _written(view: TreeView, masked: bool) -> Iterator[str]:
    with scratch_folder("gitverdict-snapshot-") as holder:
        top = os.path.join(holder, "tree")
        os.mkdir(top)
        _write_files(view, top, masked)
        for folder, _, _ in os.walk(top):
            os.chmod(folder, 0o500)
        yield top


def _write_files(view: TreeView, top: str, masked: bool) -> None:
    made = {top}
    for path, content in view.contents(view.files):
        if masked and is_binary(content):
            continue
        if masked:
            content = redact(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        target = os.path.join(top, path)
        try:
            if (folder := os.path.dirname(target)) not in made:
                os.makedirs(folder, exist_ok=True)
                made.add(folder)
            with open(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o400), "wb") as file:
                file.write(content)
        except OSError as error:
            if error.errno not in _BAD_NAME:
                raise
