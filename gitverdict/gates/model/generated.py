"""Which files are generated. Their lines are not shown, so a change must not be able to say so itself."""

import posixpath
from collections.abc import Collection

from gitverdict.git.attributes import set_in_tree
from gitverdict.git.remotes import default_branch
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Scope


def marked_as_generated(repo: Repo, tree: str, paths: Collection[str]) -> frozenset[str]:
    candidates = [path for path in paths if posixpath.basename(path) != ".gitattributes"]
    return frozenset(set_in_tree(repo, tree, candidates, ["linguist-generated"]))


def generated_paths(scope: Scope) -> frozenset[str]:
    """By the base. A signed verdict also holds on other bases, so for that the default branch must agree."""
    repo = scope.change.repo
    paths = marked_as_generated(repo, scope.change.base, [file.path for file in scope.files])
    if paths and scope.gate.signer:
        accepted = default_branch(repo)
        return marked_as_generated(repo, accepted, paths) if accepted else frozenset()
    return paths
