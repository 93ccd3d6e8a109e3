"""What changed in each file, from raw blobs, so that no attribute or setting can hide a line."""

import os
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from gitverdict.change.line_search import LineSearch
from gitverdict.change.shown_text import is_binary, shown_lines
from gitverdict.git.diffs import ABSENT, SUBMODULE, SYMLINK, changed_files
from gitverdict.git.objects import GitObjects, object_sizes
from gitverdict.git.repo import GitError, Repo
from gitverdict.git.trees import Entry, list_files
from gitverdict.models.interface import ModelError

MAX_READ_BYTES = 256_000_000
_BATCH_BYTES = 16_000_000
_RAW_DIFF = ("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none")
_HEADER = re.compile(rb"^(?:diff --git .*/(\d+)$|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)", re.MULTILINE)
_LFS_POINTER = re.compile(rb"version \S+\r?\noid sha256:[0-9a-f]{64}\r?\nsize \d+\s*")

Sides = tuple[Entry | None, Entry | None]


class TooLarge(ModelError):
    def __init__(self, what: str, limit: int) -> None:
        super().__init__(
            f"{what} is over the {limit // 1_000_000} MB that a model gate takes, so nothing was sent",
            "commit it in smaller steps, or have a maintainer leave generated files out of the gate "
            "with `path = :!PATTERN` in .gitverdict",
        )


@dataclass(frozen=True)
class Version:
    """One side of a file. The default is a file that is not there."""

    mode: str = ""
    id: str = ""
    size: int = 0
    content: bytes = b""  # empty for a binary
    binary: bool = False

    @cached_property
    def lines(self) -> list[str]:
        return shown_lines(self.content)

    @cached_property
    def search(self) -> LineSearch:
        return LineSearch(self.lines)

    @property
    def line_count(self) -> int:
        return self.content.count(b"\n") + self.lacks_last_newline

    @property
    def lacks_last_newline(self) -> bool:
        return self.content[-1:] not in (b"", b"\n")

    @property
    def in_lfs(self) -> bool:
        return bool(_LFS_POINTER.fullmatch(self.content))


class Hunk(NamedTuple):
    """Old lines replaced by new ones, both counted from 0."""

    old: range
    new: range


@dataclass
class FileChange:
    path: str
    old_path: str  # differs after a rename
    old: Version
    new: Version
    conflicted: bool = False
    edits: list[Hunk] = field(default_factory=list)

    @cached_property
    def added(self) -> set[int]:
        return {index for edit in self.edits for index in edit.new}

    @cached_property
    def removed(self) -> set[int]:
        return {index for edit in self.edits for index in edit.old}

    @property
    def unshown(self) -> bool:
        last = self.new if self.new.mode else self.old
        return last.binary or last.in_lfs

    @cached_property
    def changed_bytes(self) -> int:
        old, new = self.old.content.split(b"\n"), self.new.content.split(b"\n")
        return sum(
            len(line) + 1
            for edit in self.edits
            for line in old[edit.old.start : edit.old.stop] + new[edit.new.start : edit.new.stop]
        )


def changed_entries(repo: Repo, base: str, tree: str, pathspecs: tuple[str, ...] = ()) -> dict[str, Sides]:
    def entry(mode: str, object_id: str) -> Entry | None:
        return None if mode == ABSENT else Entry(mode, object_id)

    files = changed_files(repo, base, tree, pathspecs)
    return {file.path: (entry(file.old_mode, file.old_id), entry(file.new_mode, file.new_id)) for file in files}


def read_changes(
    repo: Repo, base: str, tree: str, sides: Mapping[str, Sides], conflicted: Collection[str] = ()
) -> list[FileChange]:
    """The files in `sides`, and the conflicted ones even if they did not change, by path."""
    sides, conflicted = dict(sides), set(conflicted)
    sources = _rename_sources(repo, base, tree, {path: sides[path] for path in sides.keys() - conflicted})
    if untouched := conflicted - sides.keys():
        files = list_files(repo, tree)
        sides |= {path: (files.get(path), files.get(path)) for path in untouched}
    versions = _read_versions(repo, {entry for pair in sides.values() for entry in pair if entry})
    changes = []
    for path in sorted(sides.keys() - sources.values()):
        old_path = sources.get(path, path)
        old, new = versions[sides[old_path][0]], versions[sides[path][1]]
        changes.append(FileChange(path, old_path, old, new, path in conflicted))
    _find_edits(repo, changes)
    return changes


def read_in_batches(repo: Repo, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes]]:
    """Id and content of each blob in order, holding few in memory at once."""
    batch: list[str] = []
    held = 0
    for object_id, size in sizes.items():
        if held + size > _BATCH_BYTES:
            yield from GitObjects(repo).read_many(batch).items()
            batch, held = [], 0
        batch.append(object_id)
        held += size
    yield from GitObjects(repo).read_many(batch).items()


def _rename_sources(repo: Repo, base: str, tree: str, sides: Mapping[str, Sides]) -> dict[str, str]:
    """Old path by new path. A file that enters or leaves `sides` is not a rename here, so all its text is shown."""
    if all(old for old, _ in sides.values()) or all(new for _, new in sides.values()):
        return {}
    fields = repo.fields(*_RAW_DIFF, "-M50%", "-l1000", "--diff-filter=R", base, tree)
    return {new: old for old, new in zip(fields[1::3], fields[2::3], strict=True) if old in sides and new in sides}


def _read_versions(repo: Repo, entries: Collection[Entry]) -> dict[Entry | None, Version]:
    sizes = object_sizes(repo, (entry.id for entry in entries if entry.mode != SUBMODULE))
    texts, held = {}, 0
    for object_id, content in read_in_batches(repo, sizes):
        if not is_binary(content):
            texts[object_id] = content
            held += len(content)
        if held > MAX_READ_BYTES:
            raise TooLarge("the whole text of the changed files", MAX_READ_BYTES)
    versions: dict[Entry | None, Version] = {None: Version()}
    for entry in entries:
        if entry.mode == SUBMODULE:
            versions[entry] = Version(*entry, content=f"Subproject commit {entry.id}\n".encode())
        else:
            versions[entry] = Version(*entry, sizes[entry.id], texts.get(entry.id, b""), entry.id not in texts)
    return versions


def _find_edits(repo: Repo, changes: Iterable[FileChange]) -> None:
    to_compare = []
    for change in changes:
        old, new = change.old, change.new
        same_kind = old.mode == new.mode or not {old.mode, new.mode} & {SYMLINK, SUBMODULE}
        if same_kind and old.content == new.content:
            continue
        if same_kind and old.content and new.content:
            to_compare.append(change)
        else:
            change.edits.append(Hunk(range(old.line_count), range(new.line_count)))
    if to_compare:
        for number, old_start, old_count, new_start, new_count in _HEADER.findall(_compare(repo, to_compare)):
            if number:
                edits = to_compare[int(number)].edits
            else:
                edits.append(Hunk(_span(old_start, old_count), _span(new_start, new_count)))
    if not all(change.edits for change in to_compare):
        raise ModelError("git diff reported no lines for a file that changed", "check that `git` on PATH is git itself")


def _span(start: bytes, count: bytes) -> range:
    length = int(count or 1)
    first = int(start) - bool(length)
    return range(first, first + length)


def _compare(repo: Repo, changes: Sequence[FileChange]) -> bytes:
    """Git's diff of numbered copies, away from every repository, setting and attribute."""
    env = {name: value for name, value in repo.env.items() if not name.startswith("GIT_")}
    env |= {
        "GIT_DIR": os.devnull,
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
    }
    with tempfile.TemporaryDirectory(prefix="gitverdict-diff-") as folder:
        for side in ("old", "new"):
            os.mkdir(os.path.join(folder, side))
            for number, change in enumerate(changes):
                with open(os.path.join(folder, side, str(number)), "wb") as file:
                    file.write(getattr(change, side).content)
        options = ("--no-index", "--text", "--no-renames", "-U0")
        args = ("-c", f"core.attributesFile={os.devnull}", "diff", *options, "old", "new")
        done = Repo(folder, env).attempt(*args)
    if done.code != 1:
        raise GitError(args, done)
    return done.out
