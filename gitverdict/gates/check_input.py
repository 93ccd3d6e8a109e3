"""A gate's part of a change, as the offline checks take it."""

import os
from collections.abc import Sequence
from functools import cache

from gitverdict.change.large_files import in_pieces
from gitverdict.change.texts import read_files
from gitverdict.checks.inputs import MAX_FILE_BYTES, CheckInput
from gitverdict.git.calls import GitError
from gitverdict.git.diffs import is_regular
from gitverdict.git.trees import Entry, list_files
from gitverdict.policy.policy import Scope

_ROLES = ("linguist-generated", "linguist-vendored")


def check_input(scope: Scope) -> CheckInput:
    change, repo, tree = scope.change, scope.change.repo, scope.change.tree
    covered = {file.path for file in scope.files}
    files = read_files(repo, {file.path: file for file in change.files + scope.files}.values(), largest=MAX_FILE_BYTES)

    @cache
    def entries() -> dict[str, Entry]:
        return list_files(repo, tree)

    def read(path: str) -> bytes | None:
        entry = entries().get(path)
        return repo.objects.read(entry.id) if entry and is_regular(entry.mode) else None

    def search(words: Sequence[str]) -> list[str]:
        if not words:
            return []
        args = ("grep", "-l", "-z", "-w", "-F", "--no-color", "--no-recurse-submodules", "-f", "-", tree, "--")
        done = repo.attempt(*args, stdin=os.fsencode("\n".join(words)))
        if done.code > 1:
            raise GitError(args, done)
        return [name.partition(":")[2] for name in os.fsdecode(done.out).split("\0")[:-1]]

    def declared_roles() -> dict[str, str]:
        from gitverdict.git.attributes import set_in_tree

        found = set_in_tree(repo, change.base, [file.path for file in files], _ROLES)
        return {path: name.removeprefix("linguist-") for path, name in found.items()}

    own, others = ([file for file in files if (file.path in covered) == wanted] for wanted in (True, False))
    return CheckInput(own, others, lambda: list(entries()), read, search, declared_roles, lambda v: in_pieces(repo, v))
