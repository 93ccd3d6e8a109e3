"""The user's own program: a request as JSON on stdin, the answer on stdout."""

import json
import os
import shlex
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.git.calls import judges_environment, outside_environment
from gitverdict.git.repo import Repo
from gitverdict.models.exchange import Exchange, Failure, Setup
from gitverdict.models.interface import Request, Usage
from gitverdict.settings.table import COMMAND
from gitverdict.shell.flat import simple_commands
from gitverdict.system.processes import run_with_deadline
from gitverdict.system.watcher import scratch_folder
from gitverdict.text import decode

_CANNOT_RUN = (126, 127)


class CommandBackend(Exchange):
    first_pause = 0.1

    def __init__(self, setup: Setup, request: Request[Any], model: str | None) -> None:
        super().__init__(setup, request, model)
        self.served = "command"
        root = setup.root or _current_root()
        self._line, files = anchored(COMMAND.read(setup.settings) or "", root)
        if files and request.purpose in ("intent", "review", "dispute"):
            _refuse_edited(root, files)

    def attempt(self) -> str:
        request = {
            "purpose": self.request.purpose,
            "model": self.model,
            "system": self.system,
            "prompt": self.prompt,
            "schema": self.schema,
        }
        with scratch_folder() as scratch:
            done = run_with_deadline(
                ["sh", "-c", self._line],
                seconds=self.seconds_left(),
                cwd=self.request.folder or scratch,
                env=judges_environment(),
                stdin=json.dumps(request).encode() + b"\n",
            )
        self.usage += Usage(calls=1)
        if done.code:
            raise Failure(
                f"agent-verdict.command exited with {done.code}",
                decode(done.err.strip() or done.out),
                next_step="fix the program in agent-verdict.command, then run this command again",
                final=done.code in _CANNOT_RUN,
            )
        return decode(done.out)


def anchored(line: str, root: str) -> tuple[str, list[str]]:
    """`line` with each word that names a file from `root` made absolute, and those words.

    The command runs in a snapshot, where a relative path would find nothing, or the change's own copy.
    """
    files: list[str] = []
    words = (word for command in simple_commands(line, enter="(`") for word in command.words)
    # From the end, so that an edit moves no word that is still to come.
    for word in sorted(words, key=lambda word: -word.start):
        path = "" if ">" in word.redirect or "$" in word.text else word.value or ""
        if ("/" in path or "." in path) and not os.path.isabs(path) and os.path.isfile(os.path.join(root, path)):
            files.insert(0, os.path.normpath(path))
            line = line[: word.start] + shlex.quote(os.path.join(root, path)) + line[word.end :]
    return line, files


def _current_root() -> str:
    try:
        return Repo.open().root
    except VerdictError:
        return os.getcwd()


def _refuse_edited(root: str, files: list[str]) -> None:
    """A change must not rewrite its own reviewer."""
    inside = [path for path in files if not path.startswith("../")]
    options = ("--name-only", "-z", "--no-renames", "--diff-filter=MT")
    repo = Repo(root, outside_environment())
    edited = repo.attempt("--literal-pathspecs", "diff", *options, "HEAD", "--", *inside).out if inside else b""
    if edited:
        path = os.fsdecode(edited).split("\0")[0]
        raise VerdictError(
            f"agent-verdict.command uses {path}, which differs from HEAD: a change cannot rewrite its own reviewer",
            f"a maintainer commits it alone (git commit --no-verify {shlex.quote(path)}), "
            "or points agent-verdict.command at a copy outside the repository",
        )
