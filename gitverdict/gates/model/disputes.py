"""A second reviewer's ruling on one finding."""

import time
from dataclasses import asdict

from gitverdict.change.reading.snapshot import folder_for
from gitverdict.change.reading.tools import reading_tools
from gitverdict.change.reading.tree_view import TreeView
from gitverdict.change.shown_text import shown
from gitverdict.checks.findings import Finding
from gitverdict.gates.model.answers import Ruling
from gitverdict.gates.model.assignment import Assignment
from gitverdict.gates.model.dispute_prompts import dispute_instructions, dispute_prompt
from gitverdict.gates.model.patches import whole_change
from gitverdict.gates.model.reviewer import part_for, part_room
from gitverdict.gates.model.shown_files import shown_files
from gitverdict.models.interface import Backend, Request
from gitverdict.proof.answers import FindingAnswer

_LONGEST_RULING = 2000


def hear(backend: Backend, assignment: Assignment, finding: Finding, reason: str) -> FindingAnswer:
    """It knows nothing of the first review but the finding. Raises ModelError."""
    started, change = time.monotonic(), assignment.scope.change
    parts = whole_change(shown_files(change, assignment.scope.files, assignment.generated), part_room(change.repo))
    prompt = dispute_prompt(assignment, parts[part_for(finding, parts)], len(parts), finding, reason)
    view = TreeView(change.repo, change.tree, [file.path for file in change.files])
    with folder_for(backend, view) as folder:
        answer = backend.ask(
            Request(
                "dispute",
                dispute_instructions(assignment.criteria),
                prompt,
                Ruling,
                model=assignment.criteria.model,
                folder=folder,
                tools=reading_tools(view),
                seconds=assignment.seconds,
            )
        )
    return FindingAnswer(
        finding,
        "upheld" if answer.value.upheld else "withdrawn",
        reason,
        shown(answer.value.reason)[:_LONGEST_RULING],
        answer.model,
        asdict(answer.usage),
        round(time.monotonic() - started, 3),
    )
