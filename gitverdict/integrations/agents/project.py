"""The repository that an agent works in, and what is off limits there. As a rule that takes one git call."""

from __future__ import annotations

import json
import os

from gitverdict import __version__
from gitverdict.decisions.refs import DECISION_NOTES, TAG_PATTERN, fetched_notes
from gitverdict.git.calls import GitError, outside_environment
from gitverdict.git.repo import Repo
from gitverdict.settings.project import POLICY_FILE
from gitverdict.system.folders import cache_folder
from gitverdict.text import one_line

_LAYOUT = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-path", "hooks", "--git-path", "objects")
# The policy and the decisions in force follow from these.
_STATE = (*(f"--glob={refs}" for refs in (TAG_PATTERN, f"{DECISION_NOTES}*", fetched_notes(DECISION_NOTES))), "HEAD")


class Project:
    def __init__(self, repo: Repo, state: str) -> None:
        repo.root, self.git_dir, self.hooks_dir, self.objects_dir = state.split("\n")[:4]
        self.repo = repo
        self.policy_files: list[str]  # in lower case
        self.bans: list[list[str]]  # a decision's id and summary, then the pathspecs that it forbids
        self.bans_code: bool
        self.policy_files, self.bans, self.bans_code = self._remembered(f"{__version__}\n{state}")

    @classmethod
    def around(cls, path: str) -> Project | None:
        """For a real path, which need not exist yet."""
        while not os.path.isdir(path):
            path = os.path.dirname(path)
        repo = Repo(path, outside_environment() | {"LC_ALL": "C"})
        try:
            state = repo.text("rev-parse", *_LAYOUT, "--revs-only", *_STATE)
        except GitError as error:
            if "not a git repository (or any" in error.said or "must be run in a work tree" in error.said:
                return None
            raise
        return cls(repo, state)

    @property
    def has_gate(self) -> bool:
        """Also between `init` and its commit."""
        return bool(self.policy_files) or os.path.isfile(os.path.join(self.repo.root, POLICY_FILE))

    def bans_near(self, path: str) -> list[list[str]]:
        """Every ban that covers the path, and perhaps others."""
        return [ban for ban in self.bans if any(_may_cover(pathspec, path) for pathspec in ban[2:])]

    def _remembered(self, key: str) -> tuple[list[str], list[list[str]], bool]:
        cache = os.path.join(cache_folder(), "off-limits", ascii(self.git_dir).replace("/", "%")[1:-1][-200:])
        try:
            with open(cache, "rb") as file:
                known, files, bans, bans_code = json.load(file)
            if known == key:
                return files, bans, bans_code
        except (OSError, ValueError, TypeError):
            pass
        from contextlib import suppress

        from gitverdict.decisions.binding import in_force
        from gitverdict.policy.judging import judging_policy
        from gitverdict.system.files import replace_file

        policy, decisions = judging_policy(self.repo, self.repo.resolve("HEAD"), hook_lines=True), in_force(self.repo)
        facts = (
            sorted(path.lower() for path in policy.files) if policy else [],
            [[each.id, one_line(each.summary)[:300], *each.forbid] for each in decisions if each.forbid],
            any(each.forbid_code for each in decisions),
        )
        with suppress(OSError):
            replace_file(cache, json.dumps([key, *facts]).encode())
        return facts


def _may_cover(pathspec: str, path: str) -> bool:
    """Never a wrong no, and quicker than git: each plain run of the pattern must be in the path."""
    if pathspec.startswith(":") or "[" in pathspec or "\\" in pathspec or ".." in pathspec:
        return True
    runs = pathspec.replace("?", "/").replace("*", "/").split("/")
    return all(run in path for run in runs if run != ".")
