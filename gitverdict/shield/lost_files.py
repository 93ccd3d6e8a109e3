"""What deleting files would lose: all that git cannot bring back and no tool makes again."""

import glob
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from gitverdict.git.repo import Repo
from gitverdict.shield.calls import ANY_DEPTH, Stake
from gitverdict.shield.course import WRITTEN
from gitverdict.shield.temporary import FOLDERS
from gitverdict.shield.work import CannotTell, Lost, count_unpushed, open_repo, stashes, status, tracked

_MAX_ENTRIES = 300_000
_MAX_REPOSITORIES = 30
_OTHER_GLOBS = r"^~|\*\*|\[[:^]|\\"  # what shells expand, and Python does not or not alike

# Folders that only a tool writes in.
_TOOLS_OWN = re.compile(
    r"""__pycache__|node_modules|site-packages|bower_components|htmlcov|CMakeFiles|DerivedData|.+\.(?:egg|dist)-info
    |\.(?:tox|nox|venv|eggs|hypothesis|\w+_cache|pytype|gradle|next|nuxt|svelte-kit|turbo|parcel-cache|angular|vite
    |docusaurus|nyc_output|sass-cache|dart_tool|stack-work|zig-cache)""",
    re.VERBOSE,
)
# People keep their own files under these names too, so they count only where git ignores them.
_OUTPUT = re.compile(
    r"""[._]?build|\.output|\.cache|out|dist|target|obj|bin|coverage|_site|venv|zig-out|dist-newstyle
    |(?:cmake-)?build[-_]\w+|storybook-static|playwright-report|test-results""",
    re.VERBOSE,
)
_ARTIFACT = re.compile(r".*\.(?:py[co]|o|class|whl|tsbuildinfo|gcda|gcno)|\.(?:coverage|DS_Store|eslintcache)")
_SOURCE_ARCHIVE = re.compile(r"(?:.*/)?dist/[^/]+-\d[^/]*\.(?:tar\.gz|tgz)")
_PRECIOUS = re.compile(
    r"""(?ix)\.env(?:\.(?!example|sample|template).*|rc)?|id_(?:rsa|ecdsa|ed25519)|(?:credentials|secrets?)(?:\.json|\.ya?ml)?
    |.*\.(?:env|db|db3|sqlite3?|duckdb|mdb|rdb|dump|pem|key|p12|pfx|jks|keystore|tfstate|kdbx)|PG_VERSION|.*-keypair\.json"""
)


def lost_by_removing(folder: str, stake: Stake) -> Lost:
    survey = _Survey(folder)
    for word in stake.words:
        if stake.course >= WRITTEN and not (_is_named_as_output(word) or survey.is_temporary(word)):
            survey.is_sure = False
        if any(map(glob.has_magic, _in_temporary_folder(survey.absolute(word))[1:])):
            survey.is_sure = False  # other programs keep their folders there too
        survey.remove(list(survey.matches(word)))
    if not survey.lost and (not survey.is_sure or (stake.course >= WRITTEN and survey.counts_on_git)):
        raise CannotTell
    return survey.lost


def lost_by_cleaning(folder: str, stake: Stake) -> Lost:
    """The words are git clean's `x`, `X` or "", and then its paths."""
    which, *names = stake.words
    if any(glob.has_magic(name) or name.startswith(":") for name in names):
        raise CannotTell
    open_repo(folder)
    survey = _Survey(folder, {"": ("??",), "X": ("!!",), "x": ("??", "!!")}[which])
    survey.remove([path for name in names or ["."] for path in survey.matches(name)])
    return survey.lost


def _is_named_as_output(word: str) -> bool:
    names = os.path.normpath(word).split("/")
    return any(pattern.fullmatch(name) for pattern in (_TOOLS_OWN, _OUTPUT, _ARTIFACT) for name in names[-2:])


def _in_temporary_folder(path: str) -> tuple[str, ...]:
    """The temporary folder that holds the path and the name of its entry there, or nothing."""
    for folder in map(os.path.realpath, filter(os.path.isabs, (os.environ.get("TMPDIR", ""), *FOLDERS))):
        if path.startswith(f"{folder}/") and folder != os.path.realpath(os.path.expanduser("~")):
            return folder, path.removeprefix(f"{folder}/").partition("/")[0]
    return ()


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


class _Survey:
    """`states` are the only ones of git's that the command removes; with none, it removes every file."""

    def __init__(self, folder: str, states: tuple[str, ...] = ()) -> None:
        self.lost = Lost()
        self.is_sure = True
        self.counts_on_git = False  # to bring a file back
        self._folder = folder
        self._states = states
        self._entries = 0
        self._repositories = 0

    def absolute(self, word: str) -> str:
        """Links are followed up to the last name, which is removed itself unless a slash follows it."""
        parent, name = os.path.split(os.path.join(self._folder, os.path.expanduser(word)))
        return os.path.normpath(os.path.join(os.path.realpath(parent), name))

    def is_temporary(self, word: str) -> bool:
        """In a temporary folder of this user's, other than the one that they work or live in."""
        if not (place := _in_temporary_folder(self.absolute(word))):
            return False
        top = os.path.join(*place)
        is_theirs = not os.path.lexists(top) or os.lstat(top).st_uid == os.getuid()
        in_use = (os.getcwd(), os.path.realpath(os.path.expanduser("~")))
        return is_theirs and not any(_is_within(path, top) for path in in_use)

    def matches(self, word: str) -> Iterator[str]:
        start, deep, name = os.path.expanduser(word).partition(ANY_DEPTH)
        if not start or re.search(_OTHER_GLOBS, start + name) or (deep and ("/" in name or not name.strip("."))):
            raise CannotTell
        pattern = f"{start}/" if deep else start
        # A quoted wildcard is a plain name, and we no longer know which it was.
        paths = {*map(self.absolute, (pattern, *glob.glob(pattern, root_dir=self._folder)))}
        for path in filter(os.path.lexists, paths):
            below = (entry.path for entry in self._walk(path, everything=True))
            yield from (p for p in (path, *below) if fnmatchcase(os.path.basename(p), name)) if deep else [path]

    def _walk(self, top: str, *, everything: bool = False) -> Iterator[os.DirEntry[str]]:
        """Short of `everything`, a repository further down shows only its `.git`, and one at the top all but that."""
        waiting = [top] if _is_folder(top) else []
        while waiting:
            entries = list(os.scandir(folder := waiting.pop()))
            self._entries += len(entries)
            if self._entries > _MAX_ENTRIES:
                raise CannotTell
            if not everything and any(entry.name == ".git" for entry in entries):
                entries = [entry for entry in entries if (entry.name == ".git") != (folder == top)]
            yield from entries
            inner = (entry for entry in entries if everything or entry.name != ".git")
            waiting += (entry.path for entry in inner if entry.is_dir(follow_symlinks=False))

    def remove(self, paths: list[str]) -> None:
        groups: dict[str, list[str]] = {}
        for path in paths:
            if ".git" in path.split("/") or _is_within(os.path.expanduser("~"), path):
                raise CannotTell
            top = path if _is_folder(path) else os.path.dirname(path)
            while top != "/" and not os.path.lexists(f"{top}/.git"):
                top = os.path.dirname(top)
            groups.setdefault(top, []).append(path)
        for top, group in groups.items():
            self._repositories += 1
            if self._repositories > _MAX_REPOSITORIES:
                raise CannotTell
            if top != "/":
                self._remove_in(top, group)
                continue
            for path in group:
                is_scratch = self.is_temporary(path)
                for file in self._files(path):
                    if not (is_scratch or _is_made_again(os.path.relpath(file, os.path.dirname(path)), None)):
                        self.lost.add("untracked file", file)

    def _files(self, path: str) -> Iterator[str]:
        """A repository further down answers for its own."""
        if not _is_folder(path):
            yield path
        for entry in self._walk(path):
            if entry.name == ".git" and self._states:
                yield f"{os.path.dirname(entry.path)}/"
            elif entry.name == ".git":
                self.remove([os.path.dirname(entry.path)])
            elif not entry.is_dir(follow_symlinks=False):
                yield entry.path

    def _remove_in(self, top: str, paths: list[str]) -> None:
        if (repo := open_repo(top)).root != top:  # git passes over a damaged repository
            raise CannotTell
        known, changed = tracked(repo), {path: state for state, path in status(repo, "-uall")}
        if repo.root in paths and not self._states:
            self._remove_history(repo)
        kept = {os.path.dirname(path) for path in known if not path.endswith((".gitkeep", ".gitignore", ".keep"))}
        for folder in list(kept):
            while (folder := os.path.dirname(folder)) not in kept:
                kept.add(folder)
        for file in (file for path in paths for file in self._files(path)):
            name = file.removeprefix(f"{repo.root}/")
            tag = known.get(name.rstrip("/"))
            state = changed.get(name) or ("!!" if tag is None else "  " if tag == "H" else " M")
            if self._states and state not in self._states:
                continue
            if state == "  ":
                self.counts_on_git = True
            elif name.endswith("/"):  # only a doubled -f cleans a repository away
                raise CannotTell
            elif state not in ("??", "!!"):
                self.lost.add("modified file", file)
            elif not _is_made_again(name, kept if state == "!!" else None):
                self.lost.add("untracked file" if state == "??" else "ignored file", file)

    def _remove_history(self, repo: Repo) -> None:
        if _is_within(os.getcwd(), repo.root):
            self.lost.add("repository", repo.root)
        # A linked worktree leaves its branches and stashes behind.
        is_whole = os.path.isdir(f"{repo.root}/.git")
        tips = ["--ignore-missing", "HEAD", *["--branches"] * is_whole]
        count_unpushed(repo, self.lost, tips, *["--branches"] * (not is_whole))
        for stash in stashes(repo) if is_whole else ():
            self.lost.add("stash", stash)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _is_made_again(path: str, kept: set[str] | None) -> bool:
    """For a file that git ignores, `kept` are the folders that hold tracked files."""
    *folders, name = path.split("/")
    # Packages and caches come with databases and certificates of their own, further down.
    if any(map(_TOOLS_OWN.fullmatch, folders[:-1])):
        return True
    if _PRECIOUS.fullmatch(name):
        return False
    if _ARTIFACT.fullmatch(name) or _SOURCE_ARCHIVE.fullmatch(path) or any(map(_TOOLS_OWN.fullmatch, folders[-1:])):
        return True
    outputs = ("/".join(folders[:depth]) for depth, folder in enumerate(folders, 1) if _OUTPUT.fullmatch(folder))
    return kept is not None and any(folder not in kept for folder in outputs)
