"""A real repository, and the commands run in it."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from gitverdict.cli import main
from gitverdict.git.repo import Repo


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    def json(self):
        return json.loads(self.out)

    def expect(self, code):
        assert code is None or self.code == code, f"exit {self.code}, not {code}\n{self.text}"
        return self


class Sandbox:
    """`code` is the exit code that a command must give; None accepts any."""

    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *init_options):
        Path(path).mkdir(parents=True)
        sandbox = cls(path)
        sandbox.git("init", "-q", *init_options)
        return sandbox

    @property
    def repo(self):
        return Repo.open(str(self.path))

    def run(self, *argv, code=0, stdin="", env=None):
        """A real process."""
        done = subprocess.run(
            [str(arg) for arg in argv],
            cwd=self.path,
            env=os.environ | (env or {}),
            input=stdin.encode(),
            capture_output=True,
            timeout=300,
        )
        return Result(done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr)).expect(code)

    def git(self, *args, **options):
        return self.run("git", *args, **options).out.strip()

    def verdict(self, *args, code=0, stdin=""):
        """`git verdict` in this process, which saves its start-up time."""
        return self._call(main.verdict, args, stdin).expect(code)

    def agent_verdict(self, *args, code=0, stdin=""):
        return self._call(main.agent_verdict, args, stdin).expect(code)

    def _call(self, entry, args, stdin):
        given, out, err = (io.TextIOWrapper(io.BytesIO(data), "utf-8") for data in (stdin.encode(), b"", b""))
        streams = {"argv": ["gitverdict", *map(str, args)], "stdin": given, "stdout": out, "stderr": err}
        with contextlib.chdir(self.path), mock.patch.multiple(sys, **streams):
            code = entry()
        out.flush()
        err.flush()
        return Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    def write(self, files):
        """Text or bytes by path; None deletes."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def stage(self, files):
        self.write(files)
        self.git("--literal-pathspecs", "add", "-f", "--", *files)

    def commit(self, files, message="Change files"):
        """Commit past any hook, and return the commit's id."""
        self.stage(files)
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def clone(self, path, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), path)
        return Sandbox(path)
