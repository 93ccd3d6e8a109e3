"""What must not outlive this process, however it ends: process groups and scratch folders.

A shell in a session of its own reads a pipe whose other end only we hold. Each line replaces its list of what to
clear away, and the pipe closes when we die.
"""

import os
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SCRIPT = """\
trap '' HUP INT TERM
newline='
'
while IFS= read -r line; do eval "$line"; done
for group in $groups; do kill -s KILL -- "-$group"; done
# A git that we started may still be filling a folder, so look again.
for pause in 1 2 4 8 16 32; do
    left=
    for folder; do
        [ -e "$folder" ] && left=1 && { rm -rf "$folder" || { chmod -R u+rwx "$folder"; rm -rf "$folder"; }; }
    done
    exec >&-
    [ "$left" ] || exit
    sleep "$pause"
done
"""

groups: list[int] = []
_folders: list[str] = []
_watcher: subprocess.Popen[bytes] | None = None
_telling = threading.Lock()


def start(lock: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
    """Start the watcher, unless it runs. It keeps the descriptor `lock` open until it has cleared up."""
    global _watcher
    with _telling:
        if _watcher is None or _watcher.poll() is not None:
            _watcher = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=lock,
                stderr=subprocess.DEVNULL,
                cwd=os.sep,
                env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
                start_new_session=True,
            )
        return _watcher


def _tell() -> None:
    pipe = start().stdin
    assert pipe
    with _telling:
        folders = shlex.join(_folders[:]).replace("\n", "'\"$newline\"'")
        pipe.write(os.fsencode(f"groups='{' '.join(map(str, groups[:]))}'; set -- {folders}\n"))


@contextmanager
def watched_group(leader: int) -> Iterator[None]:
    groups.append(leader)
    try:
        _tell()
        yield
    finally:
        groups.remove(leader)
        _tell()


@contextmanager
def scratch_folder(prefix: str = "gitverdict-") -> Iterator[str]:
    """The real path of a new private folder, which goes when the block ends or this process dies."""
    start()
    made = tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True)
    _folders.append(folder := os.path.realpath(made.name))
    try:
        _tell()
        yield folder
    finally:
        made.cleanup()
        _folders.remove(folder)
        _tell()
