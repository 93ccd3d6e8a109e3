"""The content of a version that is too large to hold, or that Git LFS keeps."""

import os
from collections.abc import Iterator

from gitverdict.change.texts import Version
from gitverdict.git.objects import MissingObject
from gitverdict.git.repo import Repo

_PIECE_BYTES = 4 * 1024 * 1024


def in_pieces(repo: Repo, version: Version) -> Iterator[bytes] | None:
    """None if it is in Git LFS, and this clone has not fetched it."""
    if not version.in_lfs:
        return _blob(repo, version.id)
    name = version.content.partition(b"sha256:")[2][:64].decode()
    storage = os.path.join(repo.common_dir, repo.settings.get("lfs.storage") or "lfs")
    path = os.path.join(storage, "objects", name[:2], name[2:4], name)
    return _file(path) if os.path.isfile(path) else None


def _file(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while piece := file.read(_PIECE_BYTES):
            yield piece


def _blob(repo: Repo, object_id: str) -> Iterator[bytes]:
    from subprocess import DEVNULL, PIPE, Popen

    with Popen(
        ["git", "-C", repo.root, "cat-file", "blob", object_id], env=repo.env, stdout=PIPE, stderr=DEVNULL
    ) as git:
        while git.stdout and (piece := git.stdout.read(_PIECE_BYTES)):
            yield piece
    if git.returncode:
        raise MissingObject(object_id)
