"""A notes ref as an append-only store: files of lines, which two clones merge by union.

The files have names of our own, not object ids, so `git notes prune` and rebases leave them alone.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence

from gitverdict.git.commits import is_ancestor
from gitverdict.git.refs import swap_ref
from gitverdict.git.repo import Repo
from gitverdict.git.trees import list_files, with_files
from gitverdict.system.folders import own_file
from gitverdict.system.locks import locked

Lines = Mapping[str, Sequence[bytes]]


def _lines(content: bytes) -> list[bytes]:
    return [line for line in content.split(b"\n") if line]


class Notes:
    def __init__(self, repo: Repo, ref: str) -> None:
        self._repo = repo
        self.ref = ref

    def read(self, paths: Iterable[str], at: str | None = None) -> dict[str, list[bytes]]:
        """The lines of each of these files that exists."""
        names = {f"{at or self.ref}:{path}": path for path in paths}
        found = self._repo.objects.look_up(names)
        return {names[name]: _lines(each.content) for name, each in found.items()}

    def read_folder(self, folder: str = "", at: str | None = None) -> dict[str, list[bytes]]:
        tip = at or self._id_of(self.ref)
        files = list_files(self._repo, tip, folder) if tip else {}
        contents = self._repo.objects.read_many(entry.id for entry in files.values())
        return {path: _lines(contents[entry.id]) for path, entry in files.items()}

    def append(self, lines: Lines, subject: str) -> None:
        """Add lines to files in one commit. A line that its file already holds is not added again."""
        self._advance(lambda tip: self._commit(tip, lines, subject))

    def merge(self, other: str) -> None:
        """Take in another clone's notes commit, losing no line of either side."""

        def merged(tip: str | None) -> str | None:
            if tip is None or is_ancestor(self._repo, tip, other):
                return other
            if is_ancestor(self._repo, other, tip):
                return tip
            ours = list_files(self._repo, tip)
            differing = [path for path, entry in list_files(self._repo, other).items() if ours.get(path) != entry]
            return self._commit(tip, self.read(differing, at=other), "Merge notes", other)

        self._advance(merged)

    def _id_of(self, name: str) -> str | None:
        found = self._repo.objects.find(name)
        return found.id if found else None

    def _advance(self, next_tip: Callable[[str | None], str | None]) -> None:
        # The lock queues our own writers; the swap protects against a fetch or `git notes`.
        with locked(own_file(self._repo.common_dir, os.path.basename(self.ref) + "-notes.lock")):
            while True:
                tip = self._id_of(self.ref)
                new = next_tip(tip)
                if new is None or new == tip or swap_ref(self._repo, self.ref, new, tip):
                    return

    def _commit(self, tip: str | None, lines: Lines, subject: str, merging: str | None = None) -> str | None:
        held = self.read(lines, at=tip) if tip else {}
        files = {
            path: b"".join(line + b"\n" for line in dict.fromkeys([*held.get(path, []), *added]))
            for path, added in lines.items()
        }
        old_tree = self._id_of(f"{tip}^{{tree}}") if tip else None
        tree = with_files(self._repo, old_tree, files)
        if tree == old_tree and not merging:
            return tip
        parents = [f"-p{parent}" for parent in (tip, merging) if parent]
        return self._repo.text("commit-tree", *parents, "-m", subject, tree)
