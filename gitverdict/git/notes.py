"""A notes ref as an append-only store: files of lines, which two clones merge by union.

The files have names of our own, not object ids, so `git notes prune` and rebases leave them alone.
"""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from gitverdict.git.commits import is_ancestor
from gitverdict.git.diffs import ABSENT, changed_files, is_regular
from gitverdict.git.refs import swap_ref
from gitverdict.git.repo import Repo
from gitverdict.git.trees import REGULAR, Entry, list_files, with_entries, write_tree, written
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

    def append(self, lines: Lines, subject: str, keep: Collection[str] = ()) -> None:
        """Add lines to files in one commit. A line that its file already holds is not added again.

        The blobs in `keep` stay reachable from the notes, through a second parent: in the tree, a merge would take
        them for files of lines.
        """

        def appended(tip: str | None) -> str | None:
            tree = self._tree_with(tip, lines, {})
            if tip and tree == self._id_of(f"{tip}^{{tree}}"):
                return tip
            blobs = {blob: Entry(REGULAR, blob) for blob in keep}
            kept = self._commit(write_tree(self._repo, blobs), "Keep files") if keep else None
            return self._commit(tree, subject, tip, kept)

        self._advance(appended)

    def merge(self, other: str) -> None:
        """Take in another clone's notes commit, losing no line of either side."""

        def merged(tip: str | None) -> str | None:
            if tip is None or is_ancestor(self._repo, tip, other):
                return other
            if is_ancestor(self._repo, other, tip):
                return tip
            old, new_tree = self._repo.text("rev-parse", f"{tip}^{{tree}}", f"{other}^{{tree}}").split()
            theirs = [file for file in changed_files(self._repo, old, new_tree) if is_regular(file.new_mode)]
            new = {file.path: Entry(REGULAR, file.new_id) for file in theirs if file.old_mode == ABSENT}
            lines = self.read((file.path for file in theirs if file.path not in new), at=other)
            return self._commit(self._tree_with(tip, lines, new), "Merge notes", tip, other)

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

    def _tree_with(self, tip: str | None, lines: Lines, whole: dict[str, Entry]) -> str:
        held = self.read(lines, at=tip) if tip else {}
        files = {
            path: b"".join(line + b"\n" for line in dict.fromkeys([*held.get(path, []), *added]))
            for path, added in lines.items()
        }
        old_tree = self._id_of(f"{tip}^{{tree}}") if tip else None
        return with_entries(self._repo, old_tree, whole | written(self._repo, files))

    def _commit(self, tree: str, subject: str, *parents: str | None) -> str:
        return self._repo.text("commit-tree", *(f"-p{parent}" for parent in parents if parent), "-m", subject, tree)
