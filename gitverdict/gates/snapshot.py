"""Where the commands of `run` gates run: one folder for a review, put back in order before each run."""

import os
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.gates.links import borrow, snapshot_first
from gitverdict.git.calls import GitError, judges_environment
from gitverdict.git.checkouts import check_out, make_repository
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.secrets import redact
from gitverdict.system.processes import run_with_deadline
from gitverdict.text import without_passwords


class TimedOut(VerdictError):
    pass


class Failure(NamedTuple):
    command: str
    code: int
    label: str
    evidence: list[str]


class Ended(NamedTuple):
    failure: Failure | None
    reports: list[Path]  # they last until the next command starts


def check_borrowed(repo: Repo, gate: Gate) -> None:
    for folder in gate.values("link"):
        if not Path(repo.root, folder).exists():
            raise VerdictError(f"gate '{gate.name}' borrows {folder}, which does not exist", f"create {folder}")


class Snapshot:
    """It keeps all its files in the folder `scratch`."""

    def __init__(self, repo: Repo, scratch: str) -> None:
        self._repo, self._scratch = repo, scratch
        self._folder = ""

    def run(
        self, gate: Gate, tree: str, parents: Sequence[str] | None, seconds: float, log: str | None
    ) -> Iterator[Ended]:
        """Each of the gate's commands in turn. With `parents`, the snapshot is a repository with `tree` on them."""
        self._check_out(tree)
        folder, links = self._folder, gate.values("link")
        if parents is not None:
            make_repository(self._repo, tree, parents, folder)
            os.mkdir(info := os.path.join(folder, ".git/info"))
            Path(info, "exclude").write_bytes(os.fsencode("".join(f"/{link}\n" for link in links)))
        for link in links:
            self._borrow(gate, link, tree)
        env = judges_environment() | {"PWD": folder} | snapshot_first(self._repo, links, tree, folder)
        log = log or os.path.join(self._scratch, "log")
        for command in gate.values("run"):
            report = Path(tempfile.mkdtemp(prefix="report-", dir=self._scratch), "report.xml")
            for stale in self._reports(gate, report):
                stale.unlink()
            # A policy's line loses its double quotes to git, so the path must do without them.
            plain = str(report) if shlex.quote(str(report)) == str(report) else os.path.relpath(report, folder)
            code = self._run(command, env | {"GITVERDICT_REPORT": plain}, seconds, log)
            yield Ended(self._failure(command, code, log) if code else None, self._reports(gate, report))

    def relative(self, text: str) -> str:
        """As it would read in any other snapshot."""
        return text.replace(self._folder + "/", "").replace(self._folder, ".")

    def _check_out(self, tree: str) -> None:
        if self._folder:
            with suppress(GitError, OSError):  # a command may leave what cannot be removed
                return check_out(self._repo, tree, self._folder)
        self._folder = os.path.join(tempfile.mkdtemp(dir=self._scratch), "snapshot")
        os.mkdir(self._folder)
        return check_out(self._repo, tree, self._folder)

    def _borrow(self, gate: Gate, link: str, tree: str) -> None:
        check_borrowed(self._repo, gate)
        place = os.path.join(self._folder, link)
        if os.path.realpath(place) == place and os.path.isdir(place) and not os.listdir(place):
            os.rmdir(place)  # a submodule's empty place
        if os.path.realpath(place) != place or os.path.lexists(place):
            raise gate.error(f"has link = {link}, which is tracked; link only untracked folders and submodules")
        os.makedirs(os.path.dirname(place), exist_ok=True)
        borrow(self._repo, link, tree, self._folder)

    def _reports(self, gate: Gate, given: Path) -> list[Path]:
        # One behind a link is another run's, and is not ours to remove.
        own = (each for pattern in gate.values("report") for each in Path(self._folder).glob(pattern))
        places = [given, *(each for each in own if each.resolve() == each)]
        files = (file for place in places for file in (place.rglob("*.xml") if place.is_dir() else [place]))
        return sorted({file for file in files if file.is_file()})

    def _run(self, command: str, env: dict[str, str], seconds: float, log: str) -> int:
        Path(log).unlink(missing_ok=True)  # in a shared repository, it may be another user's
        with open(log, "wb") as output:
            try:
                return run_with_deadline(
                    ["sh", "-c", command], seconds=seconds, cwd=self._folder, env=env, log=output
                ).code
            except TimeoutError as error:
                raise TimedOut(f"`{command}` gave {error}", "git agent-verdict attest --timeout 60m") from None

    def _failure(self, command: str, code: int, log: str) -> Failure:
        from gitverdict.triage import triage_log

        triaged = triage_log(command, code, log)
        evidence = without_passwords(redact(self.relative("\n".join(triaged["evidence"])))).split("\n")
        return Failure(without_passwords(command), code, triaged["label"], evidence)
