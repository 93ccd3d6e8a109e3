"""What the coding agents share: one headless run that prints events as JSON Lines."""

import json
import os
import re
import shutil
from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.git.calls import judges_environment
from gitverdict.models.exchange import Exchange, Failure, UnknownModel
from gitverdict.models.interface import Usage
from gitverdict.system.folders import cache_folder
from gitverdict.system.processes import run_with_deadline
from gitverdict.system.watcher import scratch_folder
from gitverdict.text import decode

Event = dict[str, Any]

_NOT_LOGGED_IN = re.compile(
    r"(?<![\w:.-])40[13]\b|unauthorized|(invalid|no|missing|incorrect) api key|api key not valid|not logged in|/login|"
    r"auth method",
    re.IGNORECASE,
)
_TOO_OLD = re.compile(r"unknown (option|argument|feature)|unexpected argument", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile(
    r"(?<![\w:.-])404\b|not_found_error|model_?not_?found|"
    r"(models?\W\S+|requested entity) (is |was )?not found|unknown model",
    re.IGNORECASE,
)
_BUSY = re.compile(r"(?<![\w:.-])529\b|overloaded", re.IGNORECASE)
# A prompt that started with a slash would be taken for one of the program's commands.
_OPENING = "The request:\n\n"
_FENCE_START = re.compile(r"^```", re.MULTILINE)


class Launch(NamedTuple):
    arguments: list[str]
    cwd: str
    prompt: str
    variables: dict[str, str]


class Agent(Exchange):
    program: ClassVar[str]
    package: ClassVar[str]
    log_in: ClassVar[str]
    logged_out_codes: ClassVar[tuple[int, ...]] = ()
    _exit_code = 0

    @abstractmethod
    def launch(self, scratch: Path) -> Launch:
        """How to run the program so that nothing in the prompt or the snapshot takes effect in it."""

    @abstractmethod
    def read(self, events: list[Event]) -> str | None:
        """The final text; None if the events have no end. Brings `served` and `usage` up to date."""

    def attempt(self) -> str:
        found = shutil.which(self.program)
        if not found:
            raise VerdictError(
                f"the {self.setup.name} backend needs '{self.program}', which is not on PATH", self._install
            )
        with scratch_folder() as scratch:
            launch = self.launch(Path(scratch))
            # Agents run git where they look, and a change can hold a bare repository whose config runs code.
            no_repository = {"GIT_DIR": os.path.join(scratch, "no-repository")}
            try:
                done = run_with_deadline(
                    [os.path.abspath(found), *launch.arguments],
                    seconds=self.seconds_left(),
                    cwd=launch.cwd,
                    env=judges_environment() | no_repository | {"PWD": launch.cwd} | launch.variables,
                    stdin=(_OPENING + launch.prompt).encode(),
                )
            except TimeoutError:
                raise
            except OSError as error:
                raise VerdictError(f"cannot start {found}: {error}", self._install) from None
        self.usage += Usage(calls=1)
        self._exit_code = done.code
        output = decode(done.out)
        self.request.note(f"output of {self.program}", output)
        try:
            text = self.read(_events(output))
        except (AttributeError, LookupError, TypeError) as error:
            raise Failure(
                f"{self.program} printed events of an unknown form", repr(error), next_step=self._install, final=True
            ) from None
        if text is None or done.code:
            raise self.failure(
                f"{self.program} exited with {done.code} and no result", decode(done.err).strip() or output
            )
        return text

    def failure(self, cause: str, said: str, *, logged_out: bool = False) -> Failure:
        if logged_out or self._exit_code in self.logged_out_codes or _NOT_LOGGED_IN.search(said[-600:]):
            return Failure(cause, said, next_step=f"log in, then run this command again: {self.log_in}", final=True)
        if _TOO_OLD.search(said):
            return Failure(cause, said, next_step=self._install, final=True)
        ending = f"{cause} {said[-600:]}"
        if _NO_SUCH_MODEL.search(ending):
            return UnknownModel(cause, said)
        return Failure(cause, said, busy=bool(_BUSY.search(ending)))

    def closing_block(self, text: str) -> str:
        """An agent that no schema binds likes to say a sentence first, then give its answer in one fenced block."""
        parts = _FENCE_START.split(text)
        is_closing = len(parts) == 3 and parts[1].lower().startswith("json") and not parts[2].strip()
        return f"```{parts[1]}```" if is_closing and not self.request.read_prose else text

    def model_option(self) -> list[str]:
        return [f"--model={self.model}"] if self.model else []

    def where_to_look(self) -> str:
        """For a program that cannot safely start inside the snapshot."""
        if not self.request.folder:
            return ""
        return f"\n\nThe repository's files are in {self.request.folder}. Read and search there, and nowhere else."

    @property
    def _install(self) -> str:
        return f"npm install --global {self.package}@latest"


def empty_folder() -> str:
    """Always the same one, since agents keep a list of every folder they have started in."""
    folder = os.path.join(cache_folder(), "empty")
    os.makedirs(folder, exist_ok=True)
    return folder


def saved(path: Path, text: str) -> str:
    path.write_text(text, "utf-8")
    return str(path)


def last(events: list[Event], kind: str) -> Event | None:
    return next((event for event in reversed(events) if event.get("type") == kind), None)


def _events(output: str) -> list[Event]:
    events = []
    for line in output.split("\n"):
        try:
            events.append(json.loads(line))
        except (ValueError, RecursionError):  # wrappers and version managers print here too
            continue
    return [event for event in events if isinstance(event, dict)]
