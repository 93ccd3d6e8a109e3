"""The one way to run git. The hook imports this, so it imports next to nothing."""

from __future__ import annotations

import os

from gitverdict.errors import VerdictError
from gitverdict.system.spawn import Child, Done, Helper, wait_for

# `git rev-parse --local-env-vars`, less the ones that carry the user's `-c` settings.
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_NAMESPACE",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_QUARANTINE_PATH",
        "GIT_REPLACE_REF_BASE",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)

# These outrank command-line options, and would change what a diff or a pathspec means.
_MEANING_VARIABLES = (
    "GIT_DIFF_OPTS",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
)

# No program that we start inherits it, not even git: a hook or a filter would.
SIGNING_KEY_VARIABLE = "GITVERDICT_SIGNING_KEY"

# Git needs it to fetch and push in a forge's job.
FORGE_TOKEN_VARIABLE = "GITVERDICT_FORGE_TOKEN"


def outside_environment() -> dict[str, str]:
    """The environment for a program that must not reach this repository through git's variables."""
    hidden = _REPOSITORY_VARIABLES | {SIGNING_KEY_VARIABLE}
    return {name: value for name, value in os.environ.items() if name not in hidden}


def judges_environment() -> dict[str, str]:
    """For a gate's command or a reviewer, which a change can steer."""
    return {name: value for name, value in outside_environment().items() if name != FORGE_TOKEN_VARIABLE}


class GitError(VerdictError):
    def __init__(self, args: tuple[str, ...], done: Done) -> None:
        verb = next((arg for arg in args if not arg.startswith("-") and "=" not in arg), "")
        self.said = (done.err or done.out).decode(errors="replace").strip()
        super().__init__(f"git {verb} failed: {self.said}", "fix what git reports, then run this command again")


class GitCall(Child):
    """A running git command."""

    args: tuple[str, ...]


def outputs(*calls: GitCall) -> list[bytes]:
    """What each call printed; the first that failed raises."""
    results = wait_for(*calls)
    for call, done in zip(calls, results, strict=True):
        if done.code:
            raise GitError(call.args, done)
    return [done.out for done in results]


class Git:
    """Runs git in the folder `root`."""

    def __init__(self, root: str = ".", env: dict[str, str] | None = None) -> None:
        self.root = root
        # A replace ref would show us other content than a clone receives.
        self.env = {**(os.environ if env is None else env), "GIT_NO_REPLACE_OBJECTS": "1"}
        for name in (*_MEANING_VARIABLES, SIGNING_KEY_VARIABLE):
            self.env.pop(name, None)

    def start(
        self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None, own_session: bool = False
    ) -> GitCall:
        """With `own_session`, git finishes even if our process group is killed, and so leaves no lock behind."""
        try:
            call = GitCall(["git", "-C", self.root, *args], self.env | (env or {}), stdin, own_session=own_session)
        except FileNotFoundError:
            raise _no_git() from None
        call.args = args
        return call

    def attempt(
        self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None, own_session: bool = False
    ) -> Done:
        """Run git, leaving its exit code to the caller."""
        return wait_for(self.start(*args, stdin=stdin, env=env, own_session=own_session))[0]

    def git(
        self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None, own_session: bool = False
    ) -> bytes:
        return outputs(self.start(*args, stdin=stdin, env=env, own_session=own_session))[0]

    def text(self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> str:
        """Git's output without its last newline. Bytes that are not UTF-8 survive a trip back to git."""
        return os.fsdecode(self.git(*args, stdin=stdin, env=env)).removesuffix("\n")

    def fields(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.git(*args, stdin=stdin)).split("\0")[:-1]

    def resolve(self, revision: str) -> str | None:
        done = self.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", revision)
        return None if done.code else done.out.decode().strip()

    def git_path(self, name: str) -> str:
        """Where git keeps `name`, which may be per worktree or moved by a setting."""
        return self.text("rev-parse", "--path-format=absolute", "--git-path", name)

    def helper(self, *args: str) -> Helper:
        try:
            return Helper(["git", "-C", self.root, *args], self.env)
        except FileNotFoundError:
            raise _no_git() from None


def _no_git() -> VerdictError:
    return VerdictError("git is not on PATH", "install git 2.39 or later")
