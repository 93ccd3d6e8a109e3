"""One model gate's review of one change, or of files as they stand."""

from gitverdict.change.reading.tree_view import TreeView
from gitverdict.gates.model.assignment import Assignment, ModelReview
from gitverdict.gates.model.follow_up import edits_since, follow_up_parts
from gitverdict.gates.model.open_findings import needs_second_look, open_findings, settle
from gitverdict.gates.model.patches import whole_change
from gitverdict.gates.model.reviewer import Reviewer, part_room
from gitverdict.gates.model.shown_files import TooLarge, shown_files
from gitverdict.models.interface import Backend, ModelError

MAX_CHANGE_BYTES = 10_000_000
MAX_AUDIT_BYTES = 50_000_000


def review_change(backend: Backend, assignment: Assignment) -> ModelReview:
    """A complete review, or ModelError. Safe to call from several threads."""
    change = assignment.scope.change
    changes = shown_files(change, assignment.scope.files)
    if not changes:
        raise ModelError("the change is empty, so there is nothing to review", "git add FILES")
    if sum(file.changed_bytes for file in changes) > MAX_CHANGE_BYTES:
        raise TooLarge("the text that this change adds and removes", MAX_CHANGE_BYTES)

    room, earlier = part_room(change.repo), assignment.earlier
    since = edits_since(assignment.scope, earlier) if earlier else []
    # The same change is only reviewed again because something else about the review differs.
    carried = earlier.findings if earlier and (earlier.base, earlier.tree) != (change.base, change.tree) else ()
    opened = open_findings(carried, changes, since)
    to_settle = {number: item.finding for number, item in opened.items()}
    parts = follow_up_parts(changes, since, opened, room) if since else None

    view = TreeView(change.repo, change.tree, [file.path for file in change.files])
    reviewer = Reviewer(backend, assignment, changes, view, audit=False)
    with reviewer.with_snapshot():
        reply = reviewer.judge(parts or whole_change(changes, room), to_settle)
        if parts and needs_second_look(reply, opened):
            reply = reply.then(reviewer.judge(whole_change(changes, room), to_settle))
    return reviewer.outcome(settle(reply, opened, since))


def audit_files(backend: Backend, assignment: Assignment) -> ModelReview:
    """The same for a change that adds every file."""
    change, files = assignment.scope.change, assignment.scope.files
    changes = shown_files(change, files, change.tree)
    if sum(file.changed_bytes for file in changes) > MAX_AUDIT_BYTES:
        raise TooLarge("the text to audit", MAX_AUDIT_BYTES)
    view = TreeView(change.repo, change.tree, [file.path for file in files])
    reviewer = Reviewer(backend, assignment, changes, view, audit=True)
    with reviewer.with_snapshot():
        return reviewer.outcome(reviewer.judge(whole_change(changes, part_room(change.repo))).findings)
