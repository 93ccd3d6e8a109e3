"""The living plans: `<plans>/<id>-<slug>/todo.md` in the work tree."""

import errno
import os
import re
from collections.abc import Collection
from contextlib import AbstractContextManager

from gitverdict.decisions.documents import MAX_BYTES
from gitverdict.decisions.refs import ID_LENGTH
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.git.trees import EXECUTABLE, REGULAR, list_files
from gitverdict.settings.project import plans_folder
from gitverdict.system.files import replace_file
from gitverdict.system.folders import own_file
from gitverdict.system.locks import locked

TODO = "todo.md"
_USUAL_BYTES = 16 * 1024


def slug(summary: str) -> str:
    import unicodedata

    plain = unicodedata.normalize("NFKD", summary).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall("[a-z0-9]+", plain))
    return (words if len(words) <= 40 else words[:41].rpartition("-")[0] or words[:40]) or "decision"


def editing_plans(repo: Repo) -> AbstractContextManager[None]:
    """One writer at a time for this work tree's plan files and their commits."""
    return locked(own_file(repo.git_dir, "plans.lock"))


class PlanFiles:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self.folder = plans_folder(repo)
        self.paths: dict[str, str] = {}  # by decision, for the files found so far
        self.problems: dict[str, VerdictError] = {}

    def read(self, ids: Collection[str], expected: Collection[str]) -> dict[str, bytes]:
        """Each plan in the work tree, and HEAD's copy of an `expected` one that is not checked out."""
        contents = {}
        for name in self._folders():
            if (decision_id := name[:ID_LENGTH]) in ids and decision_id not in self.paths:
                path = f"{self.folder}/{name}/{TODO}"
                try:
                    contents[decision_id] = self._read_file(path)
                except (FileNotFoundError, NotADirectoryError):
                    continue
                except VerdictError as error:
                    self.problems[decision_id] = error
                self.paths[decision_id] = path
        absent = {each for each in expected if each not in self.paths}
        blobs = {}
        for path, blob in self.committed().items() if absent else ():
            if (decision_id := path[len(self.folder) + 1 :][:ID_LENGTH]) in absent:
                self.paths[decision_id], blobs[decision_id] = path, blob
        stored = self._repo.objects.read_many(blobs.values())
        return contents | {each: stored[blob][:MAX_BYTES] for each, blob in blobs.items()}

    def committed(self) -> dict[str, str]:
        """The blob of each plan in HEAD, by path."""
        files = list_files(self._repo, "HEAD", self.folder) if self._repo.resolve("HEAD") else {}
        return {
            path: entry.id
            for path, entry in files.items()
            if entry.mode in (REGULAR, EXECUTABLE) and path[len(self.folder) + 1 :].partition("/")[2] == TODO
        }

    def _folders(self) -> list[str]:
        if not self._repo.has_work_tree:
            return []
        try:
            return sorted(os.listdir(os.path.join(self._repo.root, self.folder)))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def _read_file(self, path: str) -> bytes:
        try:
            descriptor = os.open(f"{self._repo.root}/{path}", os.O_RDONLY | os.O_NOFOLLOW)
            try:
                if len(content := os.read(descriptor, _USUAL_BYTES)) == _USUAL_BYTES:
                    content += os.read(descriptor, MAX_BYTES)
            finally:
                os.close(descriptor)
        except OSError as error:
            if error.errno in (errno.ELOOP, errno.EISDIR):
                raise VerdictError(f"{path} is not a regular file", "replace it with the plan itself") from None
            raise
        if len(content) > MAX_BYTES:
            raise VerdictError(f"{path} is larger than 1 MiB", "move the long parts to a file of their own")
        if b"\0" in content:
            raise VerdictError(f"{path} holds NUL bytes", "save it as UTF-8")
        return content

    def write(self, decision_id: str, summary: str, content: bytes) -> str:
        """Replace the decision's file in one step, or make it. Returns its path from the top."""
        if not self._repo.has_work_tree:
            raise VerdictError("a bare repository has nowhere to keep todo.md", "run this in a clone")
        path = self.paths.setdefault(decision_id, f"{self.folder}/{decision_id}-{slug(summary)}/{TODO}")
        target = os.path.join(self._repo.root, path)
        if os.path.realpath(target) != target:
            raise VerdictError(
                f"{path} leads through a symbolic link", "remove the link, or set dir under [plans] in .gitverdict"
            )
        replace_file(target, content)
        return path
