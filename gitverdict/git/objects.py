"""Reading and writing objects, through git or in process."""

from __future__ import annotations

import os

from gitverdict.errors import VerdictError
from gitverdict.git.repo import GitError, Repo, outputs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class MissingObject(VerdictError):
    def __init__(self, detail: str) -> None:
        super().__init__(
            f"this clone lacks objects that are needed: {detail}",
            "git fetch --refetch --no-filter (a partial clone), or git fetch --unshallow (a shallow one)",
        )


class Objects:
    """One interface for both stores. `kind` is blob, tree, commit or tag."""

    def read_many(self, ids: Iterable[str]) -> dict[str, bytes]:
        """The content of every object, or MissingObject: an absent one is never taken for empty."""
        raise NotImplementedError

    def write(self, kind: str, content: bytes) -> str:
        raise NotImplementedError

    def read(self, object_id: str) -> bytes:
        return self.read_many([object_id])[object_id]


def batch_request(names: Iterable[str]) -> bytes:
    """The input of `git cat-file --batch -z`."""
    return b"".join(os.fsencode(name) + b"\0" for name in names)


def parse_batch(names: Iterable[str], output: bytes) -> dict[str, tuple[str, str, bytes]]:
    """Id, kind and content for each name that `git cat-file --batch` found."""
    found = {}
    position = 0
    for name in names:
        absent = os.fsencode(name) + b" missing\n"
        if output.startswith(absent, position):
            position += len(absent)
            continue
        start = output.index(b"\n", position) + 1
        header = output[position:start].decode().split()
        position = start
        if header[-1].isdecimal():  # not so for a submodule
            position += int(header[2]) + 1
            found[name] = (header[0], header[1], output[start : position - 1])
    return found


class GitObjects(Objects):
    """Works in every repository, and lets git fetch what a partial clone lacks."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    def look_up(self, names: Iterable[str]) -> dict[str, tuple[str, str, bytes]]:
        """Id, kind and content for each name, such as `HEAD:README.md`, that exists."""
        wanted = list(dict.fromkeys(names))
        if not wanted:
            return {}
        try:
            (output,) = outputs(self._repo.start("cat-file", "--batch", "--buffer", "-z", stdin=batch_request(wanted)))
        except GitError as error:
            raise MissingObject(error.said) from None
        return parse_batch(wanted, output)

    def read_many(self, ids: Iterable[str]) -> dict[str, bytes]:
        wanted = list(ids)
        found = self.look_up(wanted)
        for object_id in wanted:
            if object_id not in found:
                raise MissingObject(object_id)
        return {object_id: content for object_id, (_, _, content) in found.items()}

    def write(self, kind: str, content: bytes) -> str:
        return self._repo.text("hash-object", "-w", "-t", kind, "--stdin", stdin=content)


class LibgitObjects(Objects):
    """In process. Git serves what libgit2 cannot see: promised and quarantined objects."""

    def __init__(self, repo: Repo) -> None:
        import pygit2

        self._odb = pygit2.Odb(repo.objects_dir)
        self._git = GitObjects(repo)

    def read_many(self, ids: Iterable[str]) -> dict[str, bytes]:
        import pygit2

        found, unseen = {}, []
        for object_id in ids:
            try:
                found[object_id] = self._odb.read(object_id)[1]
            except (KeyError, pygit2.GitError):
                unseen.append(object_id)
        return found | self._git.read_many(unseen)

    def write(self, kind: str, content: bytes) -> str:
        import pygit2

        try:
            return str(self._odb.write(pygit2.enums.ObjectType[kind.upper()], content))
        except (OSError, pygit2.GitError) as error:
            raise VerdictError(
                f"cannot write a git object: {error}", "free disk space or fix permissions, then run this again"
            ) from None


def open_objects(repo: Repo) -> Objects:
    # A bare Odb knows only SHA-1, and ignores the file modes that core.sharedRepository asks for.
    in_process = repo.object_format == "sha1" and not repo.settings.get("core.sharedRepository")
    return LibgitObjects(repo) if in_process else GitObjects(repo)


def object_sizes(repo: Repo, ids: Iterable[str]) -> dict[str, int]:
    request = batch_request(dict.fromkeys(ids))
    if not request:
        return {}
    lines = repo.text("cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer", "-z", stdin=request)
    sizes = {}
    for object_id, size in map(str.split, lines.splitlines()):
        if size == "missing":
            raise MissingObject(object_id)
        sizes[object_id] = int(size)
    return sizes
