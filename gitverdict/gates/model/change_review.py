"""One model gate's review of one change."""

from gitverdict.change.texts import TooLarge, changed_entries, read_changes
from gitverdict.gates.model.assignment import Assignment, ModelReview
from gitverdict.gates.model.follow_up import edits_since, follow_up_parts
from gitverdict.gates.model.open_findings import needs_second_look, open_findings, settle
from gitverdict.gates.model.patches import whole_change
from gitverdict.gates.model.reviewer import Reviewer, part_room
from gitverdict.gates.model.tree_view import TreeView
from gitverdict.git.repo import Repo
from gitverdict.models.interface import Backend, ModelError

MAX_CHANGE_BYTES = 10_000_000


def review_change(repo: Repo, backend: Backend, assignment: Assignment) -> ModelReview:
    """A complete review, or ModelError. Safe to call from several threads."""
    changed = changed_entries(repo, assignment.base, assignment.tree)
    sides = {path: changed[path] for path in (*assignment.paths, *assignment.conflicted) if path in changed}
    changes = read_changes(repo, assignment.base, assignment.tree, sides, assignment.conflicted)
    if not changes:
        raise ModelError("the change is empty, so there is nothing to review", "git add FILES")
    if sum(change.changed_bytes for change in changes) > MAX_CHANGE_BYTES:
        raise TooLarge("the text that this change adds and removes", MAX_CHANGE_BYTES)

    room, earlier = part_room(repo), assignment.earlier
    since = edits_since(repo, assignment, earlier, changed) if earlier else []
    # The same change is only reviewed again because something else about the review differs.
    carried = earlier.findings if earlier and (earlier.base, earlier.tree) != (assignment.base, assignment.tree) else ()
    opened = open_findings(carried, changes, since)
    to_settle = {number: item.finding for number, item in opened.items()}
    parts = follow_up_parts(changes, since, opened, room) if since else None

    reviewer = Reviewer(backend, assignment, changes, TreeView(repo, assignment.tree, changed), audit=False)
    with reviewer.with_snapshot():
        reply = reviewer.judge(parts or whole_change(changes, room), to_settle)
        if parts and needs_second_look(reply, opened):
            reply = reply.then(reviewer.judge(whole_change(changes, room), to_settle))
    return reviewer.outcome(settle(reply, opened, since))
