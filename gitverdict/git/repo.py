"""The one way to run git. The hook imports this, so it imports next to nothing."""

from __future__ import annotations

import os

from gitverdict.errors import VerdictError
from gitverdict.git.config import GitConfig
from gitverdict.system.spawn import Child, Done, wait_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

    from gitverdict.git.objects import Objects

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
_LAYOUT = (
    ("--git-dir",),
    ("--git-common-dir",),
    ("--git-path", "objects"),
    ("--show-object-format",),
    ("--is-inside-work-tree",),
    ("--show-cdup",),
)
_WAY_UP = 5
_ALTERNATES = "GIT_ALTERNATE_OBJECT_DIRECTORIES"


def outside_environment() -> dict[str, str]:
    """The environment for a program that must not reach this repository through git's variables."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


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


class Repo:
    """Runs git in `root`: the top of the work tree, or a bare repository. `Repo.open` finds and checks it."""

    def __init__(self, root: str = ".", env: dict[str, str] | None = None) -> None:
        self.root = root
        # A replace ref would show us other content than a clone receives.
        self.env = {**(os.environ if env is None else env), "GIT_NO_REPLACE_OBJECTS": "1"}
        for name in _MEANING_VARIABLES:
            self.env.pop(name, None)
        self._layout: list[str] = []
        self._settings: GitConfig | None = None
        self._objects: Objects | None = None
        self._scratch: TemporaryDirectory[str] | None = None

    @classmethod
    def open(cls, folder: str | None = None) -> Repo:
        """The repository that holds `folder`, or the one that git itself would use here."""
        repo = cls(os.path.abspath(folder or "."), outside_environment() if folder else None)
        try:
            git_dir = repo.git_dir
        except GitError as error:
            if not (folder and "safe.bareRepository" in error.said):
                raise VerdictError(
                    f"no git repository at {repo.root}: {error.said}",
                    "run this inside a repository, name one with --repo DIR, or make one with: git init",
                ) from None
            # That setting asks for a bare repository to be named, and it was.
            repo.env["GIT_DIR"] = repo.root
            git_dir = repo.git_dir
        up = repo._place(_WAY_UP)
        repo.root = os.path.normpath(os.path.join(os.path.realpath(repo.root), up)) if repo.has_work_tree else git_dir
        if "GIT_DIR" in repo.env:
            repo.env["GIT_DIR"] = git_dir
        if "GIT_WORK_TREE" in repo.env:
            repo.env["GIT_WORK_TREE"] = repo.root
        return repo

    def start(
        self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None, own_session: bool = False
    ) -> GitCall:
        """With `own_session`, git finishes even if our process group is killed, and so leaves no lock behind."""
        try:
            call = GitCall(["git", "-C", self.root, *args], self.env | (env or {}), stdin, own_session=own_session)
        except FileNotFoundError:
            raise VerdictError("git is not on PATH", "install git 2.39 or later") from None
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

    def _place(self, line: int) -> str:
        if not self._layout:
            ask = ("rev-parse", "--path-format=absolute")
            self._layout = self.text(*ask, *(word for question in _LAYOUT for word in question)).split("\n")
            if self._layout[3] not in ("sha1", "sha256") or len(self._layout) > len(
                _LAYOUT
            ):  # a folder's name holds a newline
                self._layout = [self.text(*ask, *question) for question in _LAYOUT]
            self._layout.append("")  # without a work tree, there is no way up
        return self._layout[line]

    @property
    def git_dir(self) -> str:
        """This worktree's own git directory."""
        return self._place(0)

    @property
    def common_dir(self) -> str:
        return self._place(1)

    @property
    def objects_dir(self) -> str:
        return self._place(2)

    @property
    def object_format(self) -> str:
        return self._place(3)

    @property
    def has_work_tree(self) -> bool:
        return self._place(4) == "true"

    def writable_objects(self) -> str:
        """Where to put objects that only this process needs. In a read-only repository, a scratch folder."""
        if os.access(self.objects_dir, os.W_OK):
            return self.objects_dir
        if self._scratch is None:
            from tempfile import TemporaryDirectory

            self._scratch = TemporaryDirectory(prefix="git-objects-")
            quoted = (path.replace("\\", "\\\\").replace('"', '\\"') for path in (self.objects_dir, self._scratch.name))
            folders = [*(f'"{path}"' for path in quoted), self.env.get(_ALTERNATES, "")]
            self.env[_ALTERNATES] = os.pathsep.join(filter(None, folders))
        return self._scratch.name

    @property
    def settings(self) -> GitConfig:
        """Git config as it stood on first use. Outside a repository, the user's and the system's."""
        if self._settings is None:
            self._settings = GitConfig(self.git("config", "-z", "--list"))
        return self._settings

    @property
    def objects(self) -> Objects:
        """The in-process store where pygit2 can serve. Its import is slow: quick commands use GitObjects."""
        if self._objects is None:
            from gitverdict.git.objects import open_objects

            self._objects = open_objects(self)
        return self._objects
