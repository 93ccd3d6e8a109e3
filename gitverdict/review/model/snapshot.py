"""A tree as a read-only folder, for reviewers that are programs. Gates that run together share one."""

import errno
import glob
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from gitverdict.folders import remove_read_only
from gitverdict.posix.locks import is_held, locked
from gitverdict.review.model.tree_view import TreeView

_PREFIX = "gitverdict-snapshot-"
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


def remove_abandoned_snapshots() -> None:
    """Clean up after reviews that were killed."""
    with tempfile.TemporaryFile() as own:
        user = os.fstat(own.fileno()).st_uid
    for holder in glob.glob(os.path.join(glob.escape(tempfile.gettempdir()), _PREFIX + "*")):
        try:
            ours = os.lstat(holder).st_uid == user and not os.path.islink(holder)
            # `tree` is made once the lock is held.
            if ours and os.path.isdir(os.path.join(holder, "tree")) and not is_held(os.path.join(holder, "lock")):
                remove_read_only(holder)
        except OSError:  # another review is removing it
            continue


@contextmanager
def _written(view: TreeView) -> Iterator[str]:
    remove_abandoned_snapshots()
    holder = os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX))
    with locked(os.path.join(holder, "lock")):
        try:
            top = os.path.join(holder, "tree")
            os.mkdir(top)
            _write_files(view, top)
            for folder, _, _ in os.walk(top):
                os.chmod(folder, 0o500)
            yield top
        finally:
            remove_read_only(holder)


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
