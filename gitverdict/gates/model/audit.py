"""One model gate's review of files as they stand."""

from collections.abc import Sequence

from gitverdict.change.texts import TooLarge, changed_entries, read_changes
from gitverdict.gates.model.assignment import Assignment, Criteria, ModelReview
from gitverdict.gates.model.patches import whole_change
from gitverdict.gates.model.reviewer import Reviewer, part_room
from gitverdict.gates.model.tree_view import TreeView
from gitverdict.git.repo import Repo
from gitverdict.git.trees import empty_tree
from gitverdict.models.interface import Backend, ModelError

MAX_AUDIT_BYTES = 50_000_000


def audit_files(
    repo: Repo, backend: Backend, criteria: Criteria, tree: str, paths: Sequence[str], seconds: float
) -> ModelReview:
    """A complete review of these files of `tree`, or ModelError."""
    nothing = empty_tree(repo)
    files = changed_entries(repo, nothing, tree)
    changes = read_changes(repo, nothing, tree, {path: files[path] for path in paths if path in files})
    if not changes:
        raise ModelError(f"gate {criteria.gate} covers no tracked file", "check its `path` keys in .gitverdict")
    if sum(len(change.new.content) for change in changes) > MAX_AUDIT_BYTES:
        raise TooLarge("the text to audit", MAX_AUDIT_BYTES)
    assignment = Assignment(criteria, nothing, tree, tuple(paths), seconds=seconds)
    reviewer = Reviewer(backend, assignment, changes, TreeView(repo, tree, paths), audit=True)
    with reviewer.with_snapshot():
        return reviewer.outcome(reviewer.judge(whole_change(changes, part_room(repo))).findings)
