"""The policy: the gates that a commit declares, and the files that no ordinary commit may touch."""

from __future__ import annotations

import os

from gitverdict.git.diffs import ABSENT, PathDiff, entries_at, is_regular
from gitverdict.git.pathspecs import is_literal
from gitverdict.policy.gate import Gate
from gitverdict.settings.project import (
    DEFAULT_PLANS_FOLDER,
    POLICY_FILE,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gitverdict.change.change import Change
    from gitverdict.policy.signers import Signers

SHARED_HOOKS = ".githooks"


class Policy:
    """It never changes once made."""

    def __init__(
        self,
        gates: list[Gate],
        plans_folder: str = DEFAULT_PLANS_FOLDER,
        width: int | None = None,
        *,
        hook_files: Collection[str] = (),
        unmatched: Collection[str] = (),
        by_branch: bool = False,
        signers: Signers | None = None,
    ) -> None:
        self.by_branch = by_branch
        self.signers = signers or {}
        self.gates = gates
        self.plans_folder = plans_folder
        self.width = width  # of the lines that we add to a message
        self.hook_files = hook_files  # for gates declared as lines of a hook: that hook, and their rubrics
        self.files = {POLICY_FILE, f"{SHARED_HOOKS}/commit-msg", *hook_files}.union(*(gate.files for gate in gates))
        named = ((gate, os.path.normpath(path)) for gate in gates for path in gate.paths if is_literal(path))
        self._literals = [(gate, path) for gate, path in named if path != "."]
        self.literal_paths = {path for _, path in self._literals}
        self.unmatched = self.literal_paths.intersection(unmatched)  # those that match no tracked file

    @property
    def from_hook_lines(self) -> bool:
        return bool(self.hook_files)

    @property
    def takes_detached_verdicts(self) -> bool:
        return self.by_branch or any(gate.signer for gate in self.gates)

    def keys_for(self, gate: Gate) -> frozenset[str]:
        return self.signers.get(gate.signer or "", frozenset())

    def changed(self, gates: list[Gate], unmatched: Collection[str], hook_files: Collection[str] = ()) -> Policy:
        return Policy(
            gates,
            self.plans_folder,
            self.width,
            hook_files=hook_files or self.hook_files,
            unmatched=unmatched,
            by_branch=self.by_branch,
            signers=self.signers,
        )

    def with_signers(self, signers: Signers) -> Policy:
        from copy import copy

        policy = copy(self)
        policy.signers = self.signers | signers
        return policy

    def after(self, change: Change) -> Policy:
        """A change that empties a literal path leaves that slip to the commits after it, and one may fill it."""
        gone = [file for file in change.files if file.new_mode == ABSENT]
        doubtful = self.unmatched | {path for path in self.literal_paths if _is_any_under(path, gone)}
        unmatched = doubtful.difference(entries_at(change.repo, change.tree, doubtful))
        return self if unmatched == self.unmatched else self.changed(self.gates, unmatched)

    def check_paths(self, files: list[PathDiff]) -> None:
        """A literal path that matches nothing, even with these files added, is a slip that switches its gate off."""
        for gate, path in self._literals:
            if path in self.unmatched and not _is_any_under(path, files):
                raise gate.error(f"has path = {path}, which matches no tracked file")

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
        if self.unmatched and self.without_plans(change.files):
            self.check_paths(change.files)
        change.match_ahead(gate.paths for gate in self.gates)
        return [Scope(self, gate, change, files) for gate in self.gates if (files := self.covered(gate, change))]

    def secrets_scopes(self, change: Change) -> list[Scope]:
        """For a commit inside a branch, of which nothing else is asked."""
        guards = (gate.for_secrets_alone() for gate in self.gates if "secrets" in gate.checks)
        return [Scope(self, gate, change, files) for gate in guards if (files := self.covered(gate, change))]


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


def offline_checks() -> Policy:
    """What reviews where there is no policy."""
    return Policy([Gate("integrity", [("check", "all")])])
