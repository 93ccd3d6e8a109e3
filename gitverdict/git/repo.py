"""A repository: where git keeps its parts, its settings and its objects."""

from __future__ import annotations

import os

from gitverdict.errors import VerdictError
from gitverdict.git.calls import Git, GitError, outside_environment
from gitverdict.git.config import GitConfig
from gitverdict.git.objects import Objects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

_LAYOUT = (
    ("--git-dir",),
    ("--git-common-dir",),
    ("--git-path", "objects"),
    ("--show-object-format",),
    ("--is-inside-work-tree",),
    ("--git-path", "hooks"),
    ("--show-cdup",),
)
_WAY_UP = 6
_ALTERNATES = "GIT_ALTERNATE_OBJECT_DIRECTORIES"


def quoted_folder(path: str) -> str:
    """As git reads it in a list of alternate object folders."""
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


class Repo(Git):
    """`root` is the top of the work tree, or a bare repository. `Repo.open` finds and checks it."""

    def __init__(self, root: str = ".", env: dict[str, str] | None = None) -> None:
        super().__init__(root, env)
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

    def _place(self, line: int) -> str:
        if not self._layout:
            ask = ("rev-parse", "--path-format=absolute")
            self._layout = self.text(*ask, *(word for question in _LAYOUT for word in question)).split("\n")
            # A folder's name may hold a newline.
            if self._layout[3] not in ("sha1", "sha256") or len(self._layout) > len(_LAYOUT):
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

    @property
    def hooks_dir(self) -> str:
        """As it was on first use. `git_path` asks again."""
        return self._place(5)

    def writable_objects(self) -> str:
        """Where to put objects that only this process needs. In a read-only repository, a scratch folder."""
        if os.access(self.objects_dir, os.W_OK):
            return self.objects_dir
        if self._scratch is None:
            from tempfile import TemporaryDirectory

            self._scratch = TemporaryDirectory(prefix="git-objects-")
            folders = [*map(quoted_folder, (self.objects_dir, self._scratch.name)), self.env.get(_ALTERNATES, "")]
            self.env[_ALTERNATES] = os.pathsep.join(filter(None, folders))
            self._objects = None
        return self._scratch.name

    @property
    def settings(self) -> GitConfig:
        """Git config as it stood on first use. Outside a repository, the user's and the system's."""
        if self._settings is None:
            self._settings = GitConfig(self.git("config", "-z", "--list"))
        return self._settings

    @property
    def objects(self) -> Objects:
        if self._objects is None:
            # With a runner of its own, so that its helpers end as soon as this repository is dropped.
            self._objects = Objects(Git(self.root, self.env))
        return self._objects
