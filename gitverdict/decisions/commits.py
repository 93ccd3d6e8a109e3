"""The commits that served each decision, found by their `Decision:` and `Task:` trailers."""

from typing import TypedDict

from gitverdict.change.trailers import trailer_values
from gitverdict.git.repo import Repo


class ServingCommit(TypedDict):
    commit: str
    subject: str
    author: str
    time: int  # epoch seconds
    tasks: list[str]


def serving_commits(repo: Repo, since: str | None = None) -> dict[str, list[ServingCommit]]:
    """By decision id, newest first, in the history of HEAD; with `since`, only from that day on."""
    listing = repo.git(
        "rev-list",
        "--no-commit-header",
        "--encoding=UTF-8",
        "--format=%x00%H%x00%ct%x00%an%x00%s%x00%B",
        "--regexp-ignore-case",
        "--grep=^Decision:",
        *([f"--since={since} 00:00:00 +2300"] if since else []),
        "--ignore-missing",
        "HEAD",
        "--",
    )
    fields = iter(listing.decode(errors="replace").split("\0")[1:])
    served: dict[str, list[ServingCommit]] = {}
    for commit, time, author, subject, message in zip(*[fields] * 5, strict=True):
        tasks = trailer_values(message, "Task")
        for decision_id in {value.lower() for value in trailer_values(message, "Decision")}:
            entry = ServingCommit(commit=commit, subject=subject, author=author, time=int(time or 0), tasks=tasks)
            served.setdefault(decision_id, []).append(entry)
    return served
