"""Listing and building trees, without touching the index."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from gitverdict.git.diffs import SUBMODULE
from gitverdict.git.repo import Repo

REGULAR, EXECUTABLE, FOLDER = "100644", "100755", "40000"


class Entry(NamedTuple):
    mode: str
    id: str


def empty_tree(repo: Repo) -> str:
    return repo.text("hash-object", "-t", "tree", "--stdin")


def list_files(repo: Repo, tree: str, folder: str = "") -> dict[str, Entry]:
    """Every file, link and submodule in `tree`, or just those under `folder`, by path from the top."""
    files = {}
    scope = ["--", folder] if folder else []
    for line in repo.fields("--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", tree, *scope):
        facts, _, path = line.partition("\t")
        mode, _, object_id = facts.split()
        files[path] = Entry(mode, object_id)
    return files


def read_tree(repo: Repo, tree: str) -> dict[str, Entry]:
    """The direct entries of the tree with this id."""
    entries = raw_entries(repo.objects.read(tree), len(tree) // 2)
    named = ((os.fsdecode(label).partition(" "), object_id) for label, object_id in entries.items())
    return {name: Entry(mode, object_id.hex()) for (mode, _, name), object_id in named}


def raw_entries(content: bytes, id_size: int) -> dict[bytes, bytes]:
    """Each id by `<mode> <name>`."""
    return dict(re.findall(rb"([^\0]*)\0(.{%d})" % id_size, content, re.DOTALL))


def write_tree(repo: Repo, entries: Mapping[str, Entry]) -> str:
    kinds = {FOLDER: "tree", SUBMODULE: "commit"}
    rows = (f"{mode} {kinds.get(mode, 'blob')} {object_id}\t{name}" for name, (mode, object_id) in entries.items())
    return repo.objects.write_tree(rows)


def with_files(repo: Repo, tree: str | None, files: Mapping[str, bytes]) -> str:
    """The id of a tree like `tree` (None: empty) in which each path is a regular file with this content."""
    return with_entries(repo, tree, written(repo, files))


def written(repo: Repo, files: Mapping[str, bytes]) -> dict[str, Entry]:
    blobs = {content: Entry(REGULAR, repo.objects.write("blob", content)) for content in set(files.values())}
    return {path: blobs[content] for path, content in files.items()}


def with_entries(repo: Repo, tree: str | None, added: Mapping[str, Entry | None]) -> str:
    """None removes a file. Where a file and a folder would share a name, the folder stays."""
    return write_tree(repo, _edited(repo, tree, added))


def _edited(repo: Repo, tree: str | None, added: Mapping[str, Entry | None]) -> dict[str, Entry]:
    entries = read_tree(repo, tree) if tree else {}
    folders = {name: entry.id for name, entry in entries.items() if entry.mode == FOLDER}
    below: dict[str, dict[str, Entry | None]] = {}
    for path, entry in added.items():
        name, _, rest = path.partition("/")
        if rest:
            below.setdefault(name, {})[rest] = entry
    for name, inner in below.items():
        if inside := _edited(repo, folders.get(name), inner):
            entries[name] = Entry(FOLDER, write_tree(repo, inside))
        elif name in folders:
            del entries[name]
    for name, entry in added.items():
        if "/" not in name and not (name in entries and entries[name].mode == FOLDER):
            entries.pop(name, None)
            entries |= {name: entry} if entry else {}
    return entries
