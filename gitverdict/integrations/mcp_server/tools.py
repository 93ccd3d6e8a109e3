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


def repo_tool(
    name: str, description: str, *required: str, read_only: bool = False, **properties: Schema
) -> Callable[[Callable[..., Any]], McpTool]:
    """Makes a function a tool. It also takes `repo`: an agent often works in another worktree than it started in."""
    parameters = takes(
        *required, **properties, repo=typed("string", "The work tree. Default: where the agent started.")
    )
    return lambda run: McpTool(name, description, parameters, run, read_only)
