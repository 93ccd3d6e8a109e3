"""Listing and building trees, without touching the index."""

import os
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
    content = repo.objects.read(tree)
    id_size = len(tree) // 2
    entries, position = {}, 0
    while position < len(content):
        end = content.index(b"\0", position)
        mode, _, name = os.fsdecode(content[position:end]).partition(" ")
        position = end + 1 + id_size
        entries[name] = Entry(mode, content[end + 1 : position].hex())
    return entries


def write_tree(repo: Repo, entries: Mapping[str, Entry]) -> str:
    kinds = {FOLDER: "tree", SUBMODULE: "commit"}
    rows = (f"{mode} {kinds.get(mode, 'blob')} {object_id}\t{name}" for name, (mode, object_id) in entries.items())
    return repo.objects.write_tree(rows)


def with_files(repo: Repo, tree: str | None, files: Mapping[str, bytes]) -> str:
    """The id of a tree like `tree` (None: empty) in which each path is a regular file with this content."""
    entries = read_tree(repo, tree) if tree else {}
    below: dict[str, dict[str, bytes]] = {}
    for path, content in files.items():
        name, _, rest = path.partition("/")
        if rest:
            below.setdefault(name, {})[rest] = content
        else:
            entries[name] = Entry(REGULAR, repo.objects.write("blob", content))
    for name, inner in below.items():
        old = entries.get(name)
        entries[name] = Entry(FOLDER, with_files(repo, old.id if old and old.mode == FOLDER else None, inner))
    return write_tree(repo, entries)
