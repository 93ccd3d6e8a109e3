"""Git's automatic result for a merge, the same in every clone."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gitverdict.git.calls import GitError
from gitverdict.git.commits import IncompleteHistory, is_shallow
from gitverdict.git.diffs import Pair
from gitverdict.git.objects import MissingObject
from gitverdict.git.repo import Repo

_CONFIG = """\
[core]
    repositoryFormatVersion = 1
    bare = true
    attributesFile = /dev/null
    sharedRepository = {shared}
[extensions]
    objectFormat = {object_format}
"""


class AutomaticMerge(NamedTuple):
    tree: str
    conflicts: dict[str, dict[str, tuple[str, str]]]  # path -> stage -> mode and id
    is_clean: bool  # some conflicts have no path


def automatic_merges(repo: Repo, pairs: list[Pair]) -> dict[Pair, AutomaticMerge]:
    shallow = is_shallow(repo)
    try:
        return _merge_apart(repo, pairs, shallow)
    except GitError as error:
        if shallow and "unrelated histories" in error.said:
            raise IncompleteHistory("a merge's common ancestor is not in this shallow clone") from None
    # Only the real repository can fetch what a partial clone lacks, and a diff makes it do so.
    for ours, theirs in pairs:
        for base in repo.attempt("merge-base", "--all", ours, theirs).out.decode().split():
            for side in (ours, theirs):
                repo.attempt("diff-tree", "-r", "--shortstat", base, side)
    try:
        return _merge_apart(repo, pairs, shallow)
    except GitError as error:
        raise MissingObject(error.said) from None


def _merge_apart(repo: Repo, pairs: list[Pair], shallow: bool) -> dict[Pair, AutomaticMerge]:
    with repository_apart(repo) as apart:
        if shallow:
            shutil.copy(repo.git_path("shallow"), apart.root)
        # In a shallow clone, related histories can look unrelated.
        return merge_pairs(apart, pairs, *([] if shallow else ["--allow-unrelated-histories"]))


@contextmanager
def repository_apart(repo: Repo) -> Iterator[Repo]:
    """An empty repository that shares only the objects: no setting, attribute or driver applies in it."""
    with tempfile.TemporaryDirectory(prefix="git-merge-") as folder:
        os.mkdir(os.path.join(folder, "refs"))
        shared = repo.settings.get("core.sharedRepository") or "false"
        config = _CONFIG.format(shared=shared, object_format=repo.object_format)
        for name, content in (("HEAD", "ref: refs/heads/none\n"), ("config", config)):
            with open(os.path.join(folder, name), "w") as file:
                file.write(content)
        objects = repo.writable_objects()
        kept = ("PATH", "GIT_EXEC_PATH", "GIT_ALTERNATE_OBJECT_DIRECTORIES")
        env = {name: repo.env[name] for name in kept if name in repo.env}
        env |= {"GIT_DIR": folder, "GIT_OBJECT_DIRECTORY": objects}
        env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
        yield Repo(folder, env)


def merge_pairs(apart: Repo, pairs: list[Pair], *options: str) -> dict[Pair, AutomaticMerge]:
    request = "".join(f"{ours} {theirs}\n" for ours, theirs in pairs).encode()
    fields = iter(apart.fields("merge-tree", "--stdin", "-z", "--no-messages", *options, stdin=request))
    merges = {}
    for pair in pairs:
        clean, tree = next(fields), next(fields)
        merges[pair] = merge = AutomaticMerge(tree, {}, clean == "1")
        for entry in iter(fields.__next__, ""):
            facts, _, path = entry.partition("\t")
            mode, object_id, stage = facts.split()
            merge.conflicts.setdefault(path, {})[stage] = (mode, object_id)
    return merges
