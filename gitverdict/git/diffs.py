"""Differences between trees, many pairs to a process, the same under any settings or attributes."""

from __future__ import annotations

import os

from gitverdict.git.calls import GitCall, outputs
from gitverdict.git.objects import MissingObject
from gitverdict.git.repo import Repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

ABSENT, SYMLINK, SUBMODULE = "000000", "120000", "160000"

Pair = tuple[str, str]

_DIFF_TREE = (
    *("-c", "diff.suppressBlankEmpty=false", "diff-tree", "--stdin", "-r"),
    *("--no-renames", "--no-abbrev", "--ignore-submodules=none"),
)
# Part of the stored formats: a change to these options, or to those that their two users add, would void verdicts.
_PATCH = (
    *("--patch", "--text", "--full-index", "--no-ext-diff", "--no-textconv", "--no-color"),
    *("--diff-algorithm=myers", "--no-indent-heuristic", "--inter-hunk-context=0"),
)
# With no index to load, a diff in a large repository starts at once.
_ENV = {"GIT_INDEX_FILE": "/dev/no-index", "GIT_FLUSH": "0"}


class PathDiff:
    """`stages` is set on a path that a merge left conflicted: its mode and id by stage number."""

    __slots__ = ("new_id", "new_mode", "old_id", "old_mode", "path", "stages")

    def __init__(self, path: str, old_mode: str, new_mode: str, old_id: str, new_id: str) -> None:
        self.path = path
        self.old_mode = old_mode
        self.new_mode = new_mode
        self.old_id = old_id
        self.new_id = new_id
        self.stages: dict[str, tuple[str, str]] = {}

    @property
    def facts(self) -> tuple[str, str, str, str, str]:
        return self.path, self.old_mode, self.new_mode, self.old_id, self.new_id


def is_regular(mode: str) -> bool:
    return mode.startswith("100")


def _start(repo: Repo, pairs: list[Pair], *options: str) -> GitCall:
    return repo.start(*_DIFF_TREE, *options, stdin="".join(f"{old} {new}\n" for old, new in pairs).encode(), env=_ENV)


def start_listing(repo: Repo, pairs: list[Pair], pathspecs: tuple[str, ...] = ()) -> GitCall:
    return _start(repo, pairs, "--raw", "-z", "--", *pathspecs)


def parse_listings(pairs: list[Pair], output: bytes) -> dict[Pair, list[PathDiff]]:
    """The files that differ in each pair."""
    text = os.fsdecode(output)
    listings: dict[Pair, list[PathDiff]] = {}
    position = 0
    for pair in pairs:
        header = f"{pair[0]} {pair[1]}\n"
        # Git skips a tree that it cannot read and still exits 0.
        if not text.startswith(header, position):
            raise MissingObject(f"tree {pair[0]} or {pair[1]}")
        position += len(header)
        listings[pair] = files = []
        while text.startswith(":", position):
            middle = text.index("\0", position)
            end = text.index("\0", middle + 1)
            files.append(PathDiff(text[middle + 1 : end], *text[position + 1 : middle].split()[:4]))
            position = end + 1
    return listings


def changed_files(repo: Repo, old_tree: str, new_tree: str, pathspecs: tuple[str, ...] = ()) -> list[PathDiff]:
    pair = (old_tree, new_tree)
    return parse_listings([pair], outputs(start_listing(repo, [pair], pathspecs))[0])[pair]


def changed_files_of(repo: Repo, pairs: list[Pair]) -> dict[Pair, list[PathDiff]]:
    return parse_listings(pairs, outputs(start_listing(repo, pairs))[0]) if pairs else {}


def start_patches(repo: Repo, pairs: list[Pair]) -> GitCall:
    return _start(repo, pairs, *_PATCH, "--unified=3", "--diff-filter=M")


def bare_hunks(repo: Repo, pairs: list[Pair]) -> dict[Pair, list[tuple[int, list[bytes]]]]:
    """With no context, and of added and deleted files too."""
    return parse_patches(outputs(_start(repo, pairs, *_PATCH, "--unified=0"))[0])


def parse_patches(output: bytes) -> dict[Pair, list[tuple[int, list[bytes]]]]:
    """For each pair of blobs, its hunks: where each starts in the old blob (from 0), and its marked lines."""
    patches = {}
    # Every line of content starts with a mark, so none can imitate these separators.
    for patch in output.split(b"\ndiff --git ")[1:]:
        header, *hunks = patch.split(b"\n@@ -")
        ids = header.partition(b"\nindex ")[2].split(None, 1)
        if hunks:
            old, _, new = ids[0].decode().partition("..")
            patches[old, new] = [_parse_hunk(hunk) for hunk in hunks]
    return patches


def _parse_hunk(hunk: bytes) -> tuple[int, list[bytes]]:
    place, *lines = hunk.split(b"\n")
    start = int(place.partition(b" ")[0].partition(b",")[0])
    return max(start - 1, 0), [line for line in lines if line and line[0] in b" +-\\"]


def entries_at(repo: Repo, tree: str, paths: Collection[str]) -> dict[str, tuple[str, str]]:
    """Mode and id of each of these files and folders that the tree holds."""
    rows = repo.fields("--literal-pathspecs", "ls-tree", "-t", "-z", tree, "--", *paths) if paths else []
    return {path: (facts.split()[0], facts.split()[2]) for facts, _, path in (row.partition("\t") for row in rows)}
