"""What a tool is, apart from the protocol."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from gitverdict.git.repo import Repo
from gitverdict.integrations.judgment_tools import Schema, takes, typed


@dataclass
class McpCall:
    """One call, shared between the thread that works on it and the task that reports on it."""

    folder: str | None
    doing: str
    cancelled: bool = False

    def open_repo(self) -> Repo:
        """Anew for each call, so that settings and refs are as they stand now."""
        return Repo.open(self.folder or ".")

    def waiting(self, what: str) -> AbstractContextManager[object]:
        self.doing = what
        return nullcontext()


@dataclass(frozen=True)
class McpTool:
    name: str
    description: str
    parameters: Schema
    run: Callable[..., Any]  # takes the Call, then the arguments by name
    read_only: bool = False


def in_repository(*required: str, **properties: Schema) -> Schema:
    """Parameters, with `repo` added: an agent often works in another worktree than the one it started in."""
    return takes(*required, **properties, repo=typed("string", "The work tree. Default: where the agent started."))
