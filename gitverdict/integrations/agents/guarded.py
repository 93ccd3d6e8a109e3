"""The files that an agent's file tools may not change. This runs before every edit, on one git call as a rule."""

from __future__ import annotations

import json
import os
from fnmatch import fnmatchcase

from gitverdict import __version__
from gitverdict.decisions.refs import DECISION_NOTES, TAG_PATTERN, fetched_notes
from gitverdict.git.calls import GitError, outside_environment
from gitverdict.git.repo import Repo
from gitverdict.integrations.agents.events import ASK, DENY
from gitverdict.shield.families import gate
from gitverdict.shield.rules import RULES
from gitverdict.system.folders import own_file
from gitverdict.text import one_line

# These hold other things too, and are ours to guard only where they name us.
_SERVER_FILES = (".mcp.json", "mcp.json", "mcp-config.json", ".claude.json", "opencode.json", "opencode.jsonc")
_HOOK_MANAGERS = (".pre-commit-config.y*ml", "prek.toml", "*lefthook*.y*ml", "*lefthook*.toml")
_MOVED_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME")
_LAYOUT = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-path", "hooks")
# The policy and the decisions in force follow from these.
_STATE = (*(f"--glob={refs}" for refs in (TAG_PATTERN, f"{DECISION_NOTES}*", fetched_notes(DECISION_NOTES))), "HEAD")


def objection_to(path: str) -> tuple[str, str] | None:
    real = os.path.realpath(path)
    folder, name = os.path.split(real)
    for hit in gate.changed({path, real}):
        return _denial(hit.rule)
    is_moved = name in ("settings.json", "hooks.json", "config.toml") and any(
        folder == os.path.realpath(os.environ[home]) for home in _MOVED_HOMES if os.environ.get(home)
    )
    if is_moved or (name in _SERVER_FILES and _names_us(real)):
        return _denial("gate.agent-settings")
    objection = _in_repository(real)
    if not objection and name.endswith("ml") and any(fnmatchcase(name, each) for each in _HOOK_MANAGERS):
        reason = f"gitverdict (gate.edit-hook): {name} starts the commit gate, so only a person may approve an edit."
        return (ASK, f"{reason}\nnext: say what should change there") if _names_us(real) else None
    return objection


def _denial(rule: str) -> tuple[str, str]:
    reason, safer = RULES[rule]
    return DENY, f"gitverdict ({rule}): this edit {reason}. An agent may never do that, by any tool.\nnext: {safer}"


def _names_us(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        content = file.read()
    return b"git-verdict" in content or b"agent-verdict" in content or b"gitverdict" in content


def nearest_folder(path: str) -> str:
    while not os.path.isdir(path := os.path.dirname(path)):
        pass
    return path


def _in_repository(path: str) -> tuple[str, str] | None:
    repo = Repo(nearest_folder(path), outside_environment() | {"LC_ALL": "C"})
    try:
        state = repo.text("rev-parse", *_LAYOUT, "--revs-only", *_STATE)
    except GitError as error:
        if "not a git repository (or any" in error.said or "must be run in a work tree" in error.said:
            return None
        raise
    repo.root, git_dir, hooks = state.split("\n")[:3]
    folder, name = os.path.split(path)
    if folder == os.path.realpath(hooks) and "-" in name and "." not in name:
        return _denial("gate.edit-hook")
    inside = os.path.relpath(path, repo.root)
    files, decisions = _remembered(repo, own_file(git_dir, "guarded.json"), f"{__version__}\n{state}")
    if inside.lower() in files:
        return _denial("gate.policy")
    for decision, summary, *pathspecs in decisions:
        if any(_may_cover(pathspec, inside) for pathspec in pathspecs) and _covers(repo, pathspecs, inside):
            reason = f"gitverdict (decision-forbidden-path): decision {decision} forbids changes to {one_line(inside)}"
            return (
                DENY,
                f"{reason}: {summary}\nnext: leave that path as it is; to read why: git verdict show {decision}",
            )
    return None


def _remembered(repo: Repo, cache: str, key: str) -> tuple[list[str], list[list[str]]]:
    """The policy's files, and for each decision that forbids paths its id, summary and pathspecs."""
    try:
        with open(cache, "rb") as file:
            known, files, decisions = json.load(file)
        if known == key:
            return files, decisions
    except (OSError, ValueError, TypeError):
        pass
    from contextlib import suppress

    from gitverdict.decisions.binding import in_force
    from gitverdict.policy.judging import judging_policy
    from gitverdict.system.files import replace_file

    policy = judging_policy(repo, repo.resolve("HEAD"), hook_lines=True)
    files = sorted(path.lower() for path in policy.files) if policy else []
    decisions = [[each.id, one_line(each.summary)[:300], *each.forbid] for each in in_force(repo) if each.forbid]
    if policy or decisions:  # a repository that does not use us gets no file of ours
        with suppress(OSError):
            replace_file(cache, json.dumps([key, files, decisions]).encode())
    return files, decisions


def _may_cover(pathspec: str, path: str) -> bool:
    """Never a wrong no, and quicker than git: each plain run of the pattern must be in the path."""
    if pathspec.startswith(":") or "[" in pathspec or "\\" in pathspec or ".." in pathspec:
        return True
    runs = pathspec.replace("?", "/").replace("*", "/").split("/")
    return all(run in path for run in runs if run != ".")


def _covers(repo: Repo, pathspecs: list[str], path: str) -> bool:
    from gitverdict.git.diffs import changed_files
    from gitverdict.git.trees import empty_tree, with_files

    return bool(changed_files(repo, empty_tree(repo), with_files(repo, None, {path: b""}), tuple(pathspecs)))
