"""Merging a change onto another tree, when all that is left of the change is both sides of its files."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from gitverdict.git.calls import GitError
from gitverdict.git.diffs import ABSENT, PathDiff
from gitverdict.git.merges import AutomaticMerge, merge_pairs, repository_apart
from gitverdict.git.repo import Repo

_QUOTING = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


class Replay(NamedTuple):
    files: Sequence[PathDiff]
    onto: str  # a tree
    around: str  # the tree that gives the change's other files: `onto`, or an older one if git is to see renames


def replay(repo: Repo, replays: Sequence[Replay]) -> list[AutomaticMerge | None]:
    """Git's result for each. None where git cannot use the files as they are named, which spoils no other."""
    if not replays:
        return []
    # The repository apart cannot fetch what a partial clone lacks.
    repo.objects.look_up(
        (blob for each in replays for file in each.files for blob in (file.old_id, file.new_id) if blob.strip("0")),
        contents=False,
    )
    with repository_apart(repo) as apart:
        return _replay(apart, replays)


def _replay(apart: Repo, replays: Sequence[Replay]) -> list[AutomaticMerge | None]:
    try:
        stream = os.fsencode("".join(map(_commits, replays)))
        made = apart.text("fast-import", "--quiet", "--force", stdin=stream).split()
        pairs = list(zip(made[::2], made[1::2], strict=True))
        merges = merge_pairs(apart, pairs)
        return [merges[pair] for pair in pairs]
    except GitError:
        half = len(replays) // 2
        return _replay(apart, replays[:half]) + _replay(apart, replays[half:]) if half else [None]


def _commits(each: Replay) -> str:
    """For fast-import: a base and two sides, whose ids it prints."""
    commit = "commit refs/heads/replay\nmark :{}\ncommitter - <-> 0 +0000\ndata 0\n".format
    before = _entries([(file.path, file.old_mode, file.old_id) for file in each.files])
    after = _entries([(file.path, file.new_mode, file.new_id) for file in each.files])
    return (
        f'reset refs/heads/replay\n{commit(1)}M 040000 {each.around} ""\n{before}\n'
        f"{commit(2)}from :1\n{after}\n"
        f'{commit(3)}from :1\nM 040000 {each.onto} ""\n\n'
        "get-mark :3\nget-mark :2\n"
    )


def _entries(entries: list[tuple[str, str, str]]) -> str:
    # Deletions first, since a file may take the place of a folder.
    return "".join(
        f'{"D" if mode == ABSENT else f"M {mode} {blob}"} "{path.translate(_QUOTING)}"\n'
        for path, mode, blob in sorted(entries, key=lambda entry: entry[1] != ABSENT)
    )
