"""Reading and writing objects. One `git cat-file` answers every question, and lets a partial clone fetch."""

from __future__ import annotations

import os
from _thread import allocate_lock  # `threading` would slow the hook's start

from gitverdict.errors import VerdictError
from gitverdict.git.calls import Git
from gitverdict.system.spawn import Child, Helper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from pygit2 import Odb

_READER = ("cat-file", "--batch-command", "--buffer", "-z")
_TREE_WRITER = ("mktree", "--batch", "--missing", "-z")
# Importing pygit2 costs about as much as starting git this many times.
_WRITES_BEFORE_PYGIT2 = 60


class MissingObject(VerdictError):
    def __init__(self, detail: str) -> None:
        super().__init__(
            f"this clone lacks objects that are needed: {detail}",
            "git fetch --refetch --no-filter (a partial clone), or git fetch --unshallow (a shallow one)",
        )


class Found:
    __slots__ = ("content", "id", "size")

    def __init__(self, object_id: str, size: int, content: bytes) -> None:
        self.id = object_id
        self.size = size
        self.content = content


class Objects:
    """Safe to share between threads."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._helpers: dict[tuple[str, ...], Helper] = {}
        self._asking = allocate_lock()
        self._writes = 0
        self._in_process: Odb | None = None

    def look_up(self, names: Iterable[str], *beside: Child, contents: bool = True) -> dict[str, Found]:
        """Each name, such as `HEAD:README.md`, that exists."""
        wanted = [os.fsencode(name) for name in dict.fromkeys(names)]
        if not wanted:
            return {}
        # No object has this name or can hold it, so the answer to it ends the output.
        last = b"-%b-" % os.urandom(16).hex().encode()
        request = b"".join(b"%b %b\0" % (b"contents" if contents else b"info", name) for name in (*wanted, last))
        output, said = self._ask(_READER, request + b"flush\0", last + b" missing\n", *beside)
        if not output:
            raise MissingObject(said)
        found, position = {}, 0
        for name in wanted:
            if output.startswith(absent := name + b" missing\n", position):
                position += len(absent)
                continue
            start = output.index(b"\n", position) + 1
            object_id, *_, size = output[position:start].decode().split()
            position = start
            if size.isdecimal():  # not so for a submodule
                position += (int(size) + 1) * contents
                found[os.fsdecode(name)] = Found(object_id, int(size), output[start : position - contents])
        return found

    def find(self, name: str) -> Found | None:
        return self.look_up([name]).get(name)

    def _require(self, ids: Iterable[str], *, contents: bool) -> dict[str, Found]:
        """An absent object is never taken for empty."""
        wanted = list(ids)
        found = self.look_up(wanted, contents=contents)
        for object_id in wanted:
            if object_id not in found:
                raise MissingObject(object_id)
        return found

    def read_many(self, ids: Iterable[str]) -> dict[str, bytes]:
        return {object_id: each.content for object_id, each in self._require(ids, contents=True).items()}

    def read(self, object_id: str) -> bytes:
        return self.read_many([object_id])[object_id]

    def sizes(self, ids: Iterable[str]) -> dict[str, int]:
        return {object_id: each.size for object_id, each in self._require(ids, contents=False).items()}

    def write(self, kind: str, content: bytes) -> str:
        """`kind` is blob or tag."""
        self._writes += 1
        if self._writes == _WRITES_BEFORE_PYGIT2:
            self._in_process = self._open_in_process()
        if self._in_process is None:
            return self._git.text("hash-object", "-w", "-t", kind, "--stdin", stdin=content)
        import pygit2

        try:
            return str(self._in_process.write(pygit2.enums.ObjectType[kind.upper()], content))
        except (OSError, pygit2.GitError) as error:
            raise _cannot_write(str(error)) from None

    def write_tree(self, rows: Iterable[str]) -> str:
        """`rows` are as `git ls-tree` prints them."""
        output, said = self._ask(_TREE_WRITER, os.fsencode("".join(f"{row}\0" for row in rows) + "\0"), b"\n")
        if not output:
            raise _cannot_write(said)
        return output.decode().strip()

    def _ask(self, command: tuple[str, ...], request: bytes, ending: bytes, *beside: Child) -> tuple[bytes, str]:
        with self._asking:
            # It is put back only after a whole answer, so that an interrupt leaves no half of one for the next.
            helper = self._helpers.pop(command, None)
            if helper is None or (done := helper.ask(request, ending, *beside)).code:  # Ctrl-C ends an idle one too
                helper = self._git.helper(*command)
                done = helper.ask(request, ending, *beside)
            if not done.code:
                self._helpers[command] = helper
        return done.out, done.err.decode(errors="replace").strip()

    def _open_in_process(self) -> Odb | None:
        # It knows only SHA-1, and ignores the file modes that core.sharedRepository asks for.
        is_shared = not self._git.attempt("config", "core.sharedRepository").code
        if is_shared or self._git.text("rev-parse", "--show-object-format") != "sha1":
            return None
        import pygit2

        return pygit2.Odb(self._git.git_path("objects"))


def _cannot_write(reason: str) -> VerdictError:
    return VerdictError(
        f"cannot write a git object: {reason}", "free disk space or fix permissions, then run this again"
    )
