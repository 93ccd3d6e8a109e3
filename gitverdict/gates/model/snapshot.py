"""A tree as a read-only folder, for reviewers that are programs. Gates that run together share one."""

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from gitverdict.gates.model.tree_view import TreeView
from gitverdict.system.watcher import scratch_folder

# A name that this file system cannot hold, or takes for another's.
_BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL)


@dataclass
class _Shared:
    users: int = 0
    folder: str = ""
    writing: threading.Lock = field(default_factory=threading.Lock)
    cleanup: ExitStack = field(default_factory=ExitStack)


_in_use: dict[tuple[str, str], _Shared] = {}
_counting = threading.Lock()


@contextmanager
def snapshot(view: TreeView) -> Iterator[str]:
    key = (view.repo.root, view.tree)
    with _counting:
        shared = _in_use.setdefault(key, _Shared())
        shared.users += 1
    try:
        with shared.writing:
            shared.folder = shared.folder or shared.cleanup.enter_context(_written(view))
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
def _written(view: TreeView) -> Iterator[str]:
    with scratch_folder("gitverdict-snapshot-") as holder:
        top = os.path.join(holder, "tree")
        os.mkdir(top)
        _write_files(view, top)
        for folder, _, _ in os.walk(top):
            os.chmod(folder, 0o500)
        yield top


def _write_files(view: TreeView, top: str) -> None:
    made = {top}
    for path, content in view.contents(view.files):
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
