"""The files that an agent's file tools may not change."""

import os

from gitverdict.git.repo import Repo
from gitverdict.integrations.agents.events import ASK, DENY
from gitverdict.integrations.agents.project import Project
from gitverdict.shield.families import gate
from gitverdict.shield.rules import RULES
from gitverdict.text import one_line

# These hold other things too, and are ours to guard only where they name us.
_SERVER_FILES = (".mcp.json", "mcp.json", "mcp-config.json", ".claude.json", "opencode.json", "opencode.jsonc")
_HOOK_MANAGERS = (".pre-commit-config.", "prek.toml", "lefthook.", ".lefthook.", "lefthook-local.")
_MOVED_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME")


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
    if not objection and name.startswith(_HOOK_MANAGERS):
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


def _in_repository(path: str) -> tuple[str, str] | None:
    if not (project := Project.around(path)):
        return None
    folder, name = os.path.split(path)
    if folder == os.path.realpath(project.hooks_dir) and "-" in name and "." not in name:
        return _denial("gate.edit-hook")
    inside = os.path.relpath(path, project.repo.root)
    if inside.lower() in project.policy_files:
        return _denial("gate.policy")
    for decision, summary, *pathspecs in project.bans_near(inside):
        if _covers(project.repo, pathspecs, inside):
            reason = f"gitverdict (decision-forbidden-path): decision {decision} forbids changes to {one_line(inside)}"
            return DENY, f"{reason}: {summary}\nnext: leave it as it is; to read why: git verdict show {decision}"
    return None


def _covers(repo: Repo, pathspecs: list[str], path: str) -> bool:
    from gitverdict.git.diffs import changed_files
    from gitverdict.git.trees import empty_tree, with_files

    return bool(changed_files(repo, empty_tree(repo), with_files(repo, None, {path: b""}), tuple(pathspecs)))
