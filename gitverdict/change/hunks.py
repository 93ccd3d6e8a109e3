"""Which lines of each file differ, from raw blobs, so that no attribute or setting can hide one."""

import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace

from gitverdict.change.texts import FileChange, Hunk
from gitverdict.errors import VerdictError
from gitverdict.git.calls import GitError
from gitverdict.git.diffs import SUBMODULE, SYMLINK
from gitverdict.git.repo import Repo

_HEADER = re.compile(rb"^(?:diff --git .*/(\d+)$|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)", re.MULTILINE)


def with_hunks(repo: Repo, files: Sequence[FileChange]) -> list[FileChange]:
    hunks: dict[str, list[Hunk]] = {file.path: [] for file in files}
    to_compare = []
    for file in files:
        old, new = file.old, file.new
        same_kind = old.mode == new.mode or not {old.mode, new.mode} & {SYMLINK, SUBMODULE}
        if file.withheld or (same_kind and old.content == new.content):
            continue
        if same_kind and old.content and new.content:
            to_compare.append(file)
        else:
            hunks[file.path].append(Hunk(range(old.line_count), range(new.line_count)))
    for number, *spans in _HEADER.findall(_compare(repo, to_compare)) if to_compare else ():
        if number:
            found = hunks[to_compare[int(number)].path]
        else:
            found.append(Hunk(_span(*spans[:2]), _span(*spans[2:])))
    if not all(hunks[file.path] for file in to_compare):
        raise VerdictError(
            "git diff reported no lines for a file that changed", "check that `git` on PATH is git itself"
        )
    return [replace(file, hunks=tuple(hunks[file.path])) for file in files]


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
