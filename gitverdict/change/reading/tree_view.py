"""The files of a tree that a reviewer may look at, read straight from git's objects."""

import posixpath
import re
import threading
import unicodedata
from collections.abc import Collection, Iterator

from gitverdict.change.texts import read_in_batches
from gitverdict.git.diffs import SUBMODULE, SYMLINK
from gitverdict.git.repo import Repo
from gitverdict.git.trees import Entry, list_files

MAX_FILES = 20_000
MAX_BYTES = 200_000_000
MAX_FILE_BYTES = 4_000_000

# What an agent program would obey, or let hide files from its search.
_IN_FORCE = re.compile(
    r"(claude|agents?|gemini|qwen)(\.local|\.override)?\.md|copilot-instructions\.md"
    r"|\.(claude|claude-plugin|codex|gemini|agents?|pi|cursor|qwen|opencode|windsurf)|\.(claude|mcp)\.json"
    r"|\.(cursor|windsurf|cline)rules|\.(rg|fd|gemini)?ignore|\.envrc|\.env(?!\.(example|sample|template)$)(\..*)?"
)
_NOT_A_NAME = ("", ".", "..", ".git", "git~1")


def _plain(name: str) -> str:
    """The name as the most forgiving file system would match it."""
    if not name.isascii():
        name = "".join(letter for letter in unicodedata.normalize("NFKC", name) if unicodedata.category(letter) != "Cf")
    return name.casefold()


def is_withheld(path: str) -> bool:
    names = [_plain(name) for name in path.split("/")]
    # Git takes a folder with a HEAD for a repository, and would run what the `config` beside it names.
    return names[-1] == "head" or any(name in _NOT_A_NAME or _IN_FORCE.fullmatch(name) for name in names)


class TreeView:
    """Lists the tree on first use. Past the limits it keeps the files nearest to `near`."""

    def __init__(self, repo: Repo, tree: str, near: Collection[str] = ()) -> None:
        self.repo = repo
        self.tree = tree
        self._near = near
        self._lock = threading.Lock()
        self._files: dict[str, Entry] | None = None
        self._sizes: dict[str, int] = {}

    @property
    def files(self) -> dict[str, Entry]:
        with self._lock:
            if self._files is None:
                self._files = self._choose()
            return self._files

    def contents(self, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Path and content of these files. A symbolic link is a sentence, so it leads nowhere."""
        by_id: dict[str, list[str]] = {}
        files = self.files
        for path in paths:
            by_id.setdefault(files[path].id, []).append(path)
        for blob, content in read_in_batches(self.repo, {blob: self._sizes[blob] for blob in by_id}):
            for path in by_id[blob]:
                yield path, b"A symbolic link to: " + content if files[path].mode == SYMLINK else content

    def read(self, path: str) -> bytes | None:
        return dict(self.contents([path]))[path] if path in self.files else None

    def _choose(self) -> dict[str, Entry]:
        # Asking for a blob that a partial clone lacks would fetch it, with one connection for each.
        listing = self.repo.text("rev-list", "--objects", "--quiet", "--missing=print", self.tree)
        absent = {line[1:] for line in listing.splitlines() if line.startswith("?")}
        files = list_files(self.repo, self.tree)
        paths = [
            path
            for path, entry in files.items()
            if entry.mode != SUBMODULE and entry.id not in absent and not is_withheld(path)
        ]
        paths = self._nearest_first(paths)[:MAX_FILES]
        self._sizes = self.repo.objects.sizes(files[path].id for path in paths)
        chosen, room = [], MAX_BYTES
        for path in paths:
            size = self._sizes[files[path].id]
            if size <= min(room, MAX_FILE_BYTES):
                chosen.append(path)
                room -= size
        return {path: files[path] for path in sorted(chosen)}

    def _nearest_first(self, paths: list[str]) -> list[str]:
        near = set(self._near)
        folders = {""}
        for path in near:
            while (path := posixpath.dirname(path)) not in folders:
                folders.add(path)

        def distance(path: str) -> int:
            steps = int(path not in near)
            while (path := path.rpartition("/")[0]) not in folders:
                steps += 1
            return steps

        return sorted(paths, key=distance)
