"""The policy: the gates that a commit declares, and the files that no ordinary commit may touch."""

from __future__ import annotations

import os

from gitverdict.git.diffs import ABSENT, PathDiff, is_regular
from gitverdict.git.objects import GitObjects, MissingObject
from gitverdict.git.pathspecs import is_literal
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.settings.project import (
    DEFAULT_PLANS_FOLDER,
    POLICY_FILE,
    PolicyError,
    parse_entries,
    plans_folder_in,
    tag_prefix_in,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gitverdict.change.change import Change
    from gitverdict.settings.project import Entries

SHARED_HOOKS = ".githooks"
VERSION = "1"
_MAX_GATES = 200
_NARROWEST = 40  # a token cannot be folded


class Policy:
    def __init__(self, gates: list[Gate], plans_folder: str = DEFAULT_PLANS_FOLDER, width: int | None = None) -> None:
        self.gates = gates
        self.plans_folder = plans_folder
        self.width = width  # of the lines that we add to a message
        self.files = {POLICY_FILE, f"{SHARED_HOOKS}/commit-msg", *(path for gate in gates for path in gate.files)}
        self.from_hook_lines = False
        named = ((gate, os.path.normpath(path)) for gate in gates for path in gate.paths if is_literal(path))
        self._literals = [(gate, path) for gate, path in named if path != "."]
        self._unmatched: list[tuple[Gate, str]] = []

    def read_named_files(self, repo: Repo, revision: str | None) -> Policy:
        """Look up in `revision` the rubrics and the literal paths that the gates name."""
        wanted = {*(path for _, path in self._literals), *(path for gate in self.gates for path in gate.files)}
        entries = {}
        if wanted and revision:
            for line in repo.fields("--literal-pathspecs", "ls-tree", "-t", "-z", revision, "--", *wanted):
                facts, _, path = line.partition("\t")
                entries[path] = facts.split()
        for gate in self.gates:
            for path in gate.files:
                if path not in entries or not is_regular(entries[path][0]):
                    what = "is a link or a folder; name the file itself" if path in entries else "is not committed"
                    raise gate.error(f"names {path}, which {what}")
                gate.blobs[path] = entries[path][2]
        return self.with_unmatched({path for _, path in self._literals} - entries.keys())

    @property
    def unmatched(self) -> set[str]:
        """The literal paths that match no tracked file."""
        return {path for _, path in self._unmatched}

    def with_unmatched(self, paths: Collection[str]) -> Policy:
        self._unmatched = [(gate, path) for gate, path in self._literals if path in paths]
        return self

    def note_deletions(self, repo: Repo, change: Change) -> None:
        """A change that empties a literal path leaves the same slip to the commits after it."""
        gone = [file for file in change.files if file.new_mode == ABSENT]
        for gate, path in self._literals if gone else ():
            if _is_any_under(path, gone) and not repo.git("--literal-pathspecs", "ls-tree", change.tree, "--", path):
                self._unmatched.append((gate, path))

    def check_paths(self, files: list[PathDiff]) -> None:
        """A literal path that matches nothing, even with these files added, is a slip that switches its gate off."""
        for gate, path in self._unmatched:
            if not _is_any_under(path, files):
                raise gate.error(f"has path = {path}, which matches no tracked file")
        self._unmatched = []  # later commits of a range build on these files

    def is_plan_path(self, path: str) -> bool:
        folder = path.removesuffix("/todo.md")
        return folder != path and folder.rpartition("/")[0] == self.plans_folder and path not in self.files

    def without_plans(self, files: list[PathDiff]) -> list[PathDiff]:
        def is_plan(file: PathDiff) -> bool:
            modes = (file.old_mode, file.new_mode)
            return self.is_plan_path(file.path) and all(mode == ABSENT or is_regular(mode) for mode in modes)

        return [file for file in files if not is_plan(file)]

    def touched_files(self, change: Change) -> list[str]:
        return sorted({file.path for file in change.files + change.carried} & self.files)

    def is_all_policy(self, change: Change, also: Collection[str] = ()) -> bool:
        """Whether the change touches only policy files, those in `also`, shared hooks and plans."""
        paths = (file.path for file in self.without_plans(change.files + change.carried))
        return all(path in self.files or path in also or path.startswith(f"{SHARED_HOOKS}/") for path in paths)

    def covered(self, gate: Gate, change: Change) -> list[PathDiff]:
        def within(files: list[PathDiff]) -> list[PathDiff]:
            return self.without_plans(change.matching(gate.paths, files))

        if not change.carried or len(within(change.carried_from)) == len(change.carried_from):
            return within(change.files)
        # The merge brought in edits that were made where this gate did not look.
        return list({file.path: file for file in within(change.files + change.carried)}.values())

    def scopes(self, change: Change) -> list[Scope]:
        """The gates that apply to the change."""
        if self._unmatched and self.without_plans(change.files):
            self.check_paths(change.files)
        change.match_ahead(gate.paths for gate in self.gates)
        return [Scope(self, gate, change, files) for gate in self.gates if (files := self.covered(gate, change))]


class Scope:
    """A gate, and the part of a change that it covers."""

    __slots__ = ("_digest", "change", "files", "gate", "policy")

    def __init__(self, policy: Policy, gate: Gate, change: Change, files: list[PathDiff]) -> None:
        self.policy = policy
        self.gate = gate
        self.change = change
        self.files = files
        self._digest = ""

    @property
    def digest(self) -> str:
        self._digest = self._digest or self.change.digest(self.files)
        return self._digest


def _is_any_under(path: str, files: list[PathDiff]) -> bool:
    return any(f"{file.path}/".startswith(f"{path}/") for file in files)


def checked_gates(gates: list[Gate]) -> list[Gate]:
    names = [gate.name.lower() for gate in gates]
    if len(gates) > _MAX_GATES:
        raise PolicyError(f"there are more than {_MAX_GATES} gates")
    for gate in gates:
        if names.count(gate.name.lower()) > 1:
            raise gate.error("shares its name with another; trailer keys ignore letter case")
    return gates


def _width(entries: Entries) -> int | None:
    if "policy.width" not in dict(entries):
        return None
    width = dict(entries)["policy.width"] or ""
    if not (width.isascii() and width.isdigit() and len(width) < 6 and int(width) >= _NARROWEST):
        raise PolicyError(f"width = {width} is not a number of columns, {_NARROWEST} or more")
    return int(width)


def parse_policy(repo: Repo, content: bytes) -> Policy:
    entries = parse_entries(repo, content)
    version = dict(entries).get("policy.version", VERSION)
    if version != VERSION:
        raise PolicyError(f"it has version {version}, and this gitverdict reads version {VERSION}; upgrade gitverdict")
    sections: dict[str, Entries] = {}
    for full_key, value in entries:
        section, _, rest = full_key.partition(".")
        name, dot, key = rest.rpartition(".")
        if section == "gate" and dot:
            sections.setdefault(name, []).append((key, value))
        elif full_key not in ("plans.dir", "decisions.tagprefix", "policy.version", "policy.width"):
            raise PolicyError(f"unknown key '{full_key}'; gates go under [gate \"name\"]")
    _check_what_git_drops(os.fsdecode(content).removeprefix("\ufeff"), sections)
    if not entries:
        raise PolicyError("it declares nothing; give it a gate, or delete it to switch review off")
    tag_prefix_in(entries)
    gates = checked_gates([Gate(name, keys) for name, keys in sections.items()])
    return Policy(gates, plans_folder_in(entries), _width(entries))


def _check_what_git_drops(text: str, sections: dict[str, Entries]) -> None:
    """Git lists no empty section, and silently ends `run = make; make test` at the semicolon."""
    for line in text.replace("\r\n", "\n").replace("\\\n", "").split("\n"):
        line = line.strip()
        if line.lower().startswith("[gate"):
            header = line.partition("]")[0]
            name = header.split('"')[1] if '"' in header else header[6:].lower()
            if name not in sections:
                raise PolicyError(f'gate "{name}" has no criteria: give it check, run, standard, doc or rule')
        key, _, value = line.partition("=")
        key = key.strip().lower()
        unquoted = "x".join(value.replace("\\\\", "x").replace('\\"', "x").split('"')[::2]).partition("#")[0]
        before, semicolon, after = unquoted.partition(";")
        if key in ("run", "rule") and semicolon and after.strip() and (key == "run" or before == before.rstrip()):
            raise PolicyError(f"git would drop all after ';' in: {line} (put the value in double quotes)")


def policy_at(repo: Repo, revision: str) -> Policy | None:
    name = f"{revision}:{POLICY_FILE}"
    found = GitObjects(repo).look_up([name])
    if name in found:
        return parse_policy(repo, found[name][2]).read_named_files(repo, revision)
    require_no_policy(repo, revision)
    return None


def require_no_policy(repo: Repo, revision: str) -> None:
    """Git calls a file missing both when there is none and when a partial clone lacks it."""
    if repo.git("ls-tree", revision, "--", POLICY_FILE):
        raise MissingObject(f"{POLICY_FILE} in {revision[:12]}")
