"""One model gate's review of one change, or of files as they stand."""

from typing import NamedTuple

from gitverdict.change.reading.tree_view import TreeView
from gitverdict.change.texts import FileChange
from gitverdict.checks.findings import Finding
from gitverdict.gates.model.assignment import Assignment, ModelReview
from gitverdict.gates.model.follow_up import edits_since, follow_up_parts
from gitverdict.gates.model.open_findings import OpenFinding, needs_second_look, open_findings, settle
from gitverdict.gates.model.patches import Part, whole_change
from gitverdict.gates.model.prompts import standing_instructions
from gitverdict.gates.model.reviewer import Reviewer, part_prompts, part_room
from gitverdict.gates.model.shown_files import TooLarge, not_shown, shown_files
from gitverdict.models.interface import Backend, ModelError
from gitverdict.proof.finding_ids import with_ids

MAX_CHANGE_BYTES = 10_000_000
MAX_AUDIT_BYTES = 50_000_000


class _Plan(NamedTuple):
    changes: list[FileChange]
    since: list[FileChange]
    opened: dict[int, OpenFinding]
    parts: list[Part]
    is_follow_up: bool

    @property
    def to_settle(self) -> dict[int, Finding]:
        return {number: item.finding for number, item in self.opened.items()}


def _plan(assignment: Assignment) -> _Plan:
    change = assignment.scope.change
    changes = shown_files(change, assignment.scope.files, assignment.generated)
    if not changes:
        raise ModelError("the change is empty, so there is nothing to review", "git add FILES")
    if sum(file.changed_bytes for file in changes) > MAX_CHANGE_BYTES:
        raise TooLarge("the text that this change adds and removes", MAX_CHANGE_BYTES)

    room, earlier = part_room(change.repo), assignment.earlier
    since = edits_since(assignment.scope, earlier, assignment.generated) if earlier else []
    # The same change is only reviewed again because something else about the review differs.
    carried = earlier.findings if earlier and (earlier.base, earlier.tree) != (change.base, change.tree) else ()
    opened = open_findings(carried, changes, since)
    parts = follow_up_parts(changes, since, opened, room) if since else None
    return _Plan(changes, since, opened, parts or whole_change(changes, room), bool(parts))


def first_calls(assignment: Assignment) -> tuple[list[int], list[str]]:
    """How many characters each call would start with, and the lines about files that it would not be shown."""
    plan = _plan(assignment)
    standing = len(standing_instructions(assignment.criteria))
    prompts = part_prompts(assignment, plan.parts, plan.to_settle)
    return [standing + len(prompt) for prompt, _ in prompts], not_shown(plan.changes)


def review_change(backend: Backend, assignment: Assignment) -> ModelReview:
    """A complete review, or ModelError. Safe to call from several threads."""
    change, plan = assignment.scope.change, _plan(assignment)
    view = TreeView(change.repo, change.tree, [file.path for file in change.files])
    reviewer = Reviewer(backend, assignment, plan.changes, view, audit=False)
    with reviewer.with_snapshot():
        reply = reviewer.judge(plan.parts, plan.to_settle)
        if plan.is_follow_up and needs_second_look(reply, plan.opened):
            reply = reply.then(reviewer.judge(whole_change(plan.changes, part_room(change.repo)), plan.to_settle))
    # A new fault, on the line of one that was fixed or on a line like it, must not inherit its answer.
    earlier = [finding.id for finding in plan.to_settle.values()]
    return reviewer.outcome(with_ids(assignment.scope, settle(reply, plan.opened, plan.since), earlier))


def audit_files(backend: Backend, assignment: Assignment) -> ModelReview:
    """The same for a change that adds every file."""
    change, files = assignment.scope.change, assignment.scope.files
    changes = shown_files(change, files, assignment.generated)
    if sum(file.changed_bytes for file in changes) > MAX_AUDIT_BYTES:
        raise TooLarge("the text to audit", MAX_AUDIT_BYTES)
    view = TreeView(change.repo, change.tree, [file.path for file in files])
    reviewer = Reviewer(backend, assignment, changes, view, audit=True)
    with reviewer.with_snapshot():
        return reviewer.outcome(reviewer.judge(whole_change(changes, part_room(change.repo))).findings)
