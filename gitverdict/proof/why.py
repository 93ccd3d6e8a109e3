"""From a line or a file to its commit, that commit's review, and the decision it served."""

import os
from dataclasses import dataclass
from typing import Any

from gitverdict.change.trailers import trailer_values
from gitverdict.decisions.state import Listed, list_decisions
from gitverdict.errors import VerdictError
from gitverdict.git.calls import GitError
from gitverdict.git.repo import Repo
from gitverdict.proof.history import Reviewed, reviewed_commit


@dataclass(frozen=True)
class Origin:
    path: str
    line: int | None
    reviewed: Reviewed
    decisions: dict[str, Listed | None]  # None: not in this clone

    @property
    def tasks(self) -> list[str]:
        return trailer_values(self.reviewed.commit.message, "Task")

    def to_json(self) -> dict[str, Any]:
        served = [decision or {"id": decision_id} for decision_id, decision in self.decisions.items()]
        place = {"path": self.path, "line": self.line, "intent": self.reviewed.commit.subject}
        return place | self.reviewed.to_json() | {"decision": next(iter(served), None), "tasks": self.tasks}


def trace(repo: Repo, place: str, folder: str) -> Origin:
    """`place` is PATH or PATH:LINE, from `folder`. A path alone means the last commit that changed it."""
    name, colon, number = place.rpartition(":")
    has_line = colon and number.isascii() and number.isdigit() and not os.path.exists(os.path.join(folder, place))
    line = int(number[:9]) if has_line else None
    path = os.path.relpath(os.path.join(os.path.realpath(folder), name if has_line else place), repo.root)
    try:
        if line is None:
            commit = repo.text("--literal-pathspecs", "rev-list", "-1", "HEAD", "--", path)
        else:
            commit = repo.text("blame", "--porcelain", f"-L{line},{line}", "--", path).partition(" ")[0]
    except GitError as error:
        raise VerdictError(f"cannot trace {place}: {error.said}", "name a tracked file, from: git ls-files") from None
    if not commit.strip("0"):
        raise VerdictError(f"{place} is in no commit yet", "git status")
    reviewed = reviewed_commit(repo, commit)
    known = {decision["id"]: decision for decision in list_decisions(repo)} if reviewed.decisions else {}
    return Origin(path, line, reviewed, {decision_id: known.get(decision_id) for decision_id in reviewed.decisions})
