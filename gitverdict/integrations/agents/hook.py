"""The shield's answer to an agent that is about to run a shell command, in the form that this agent obeys."""

from __future__ import annotations

import json
import os

from gitverdict.errors import VerdictError
from gitverdict.shield import shield

DENY, ASK = "deny", "ask"
# Each agent's tools that run a command line.
SHELL_TOOLS = {
    "claude": ("Bash", "Monitor"),
    "codex": ("Bash",),
    "gemini": ("run_shell_command",),
    "pi": ("bash",),
}
# Told to ask, Codex runs the command, and a headless Gemini CLI waits for ever.
_CAN_ASK = ("claude", "pi")
_GATE_FOLDERS = {".git", ".githooks", ".husky"}


def reply(agent: str, request: str) -> dict[str, object] | None:
    """What to print, or None for nothing. It never says "allow", which would skip the agent's own permissions."""
    command = _enter(agent, request)
    objection = None if command is None else _objection(command, can_ask=agent in _CAN_ASK)
    if agent in ("gemini", "pi"):
        return {"decision": objection[0], "reason": objection[1]} if objection else {}
    if not objection:
        return None
    # One key more than these, and Codex runs the command.
    fields = {
        "hookEventName": "PreToolUse",
        "permissionDecision": objection[0],
        "permissionDecisionReason": objection[1],
    }
    return {"hookSpecificOutput": fields}


def _enter(agent: str, text: str) -> str | None:
    """Move to where the command would run, since settings and allowed paths count from there, and return it."""
    try:
        request = json.loads(text)
        tool, arguments = request.get("tool_name", SHELL_TOOLS[agent][0]), request["tool_input"]
        # A Monitor can also watch a socket, with no command.
        if tool not in SHELL_TOOLS[agent] or (tool == "Monitor" and "command" not in arguments):
            return None
        if not isinstance(command := arguments["command"], str):
            raise TypeError("the command is not a string")
        folder = os.path.join(request.get("cwd") or "", arguments.get("dir_path") or "")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise VerdictError(
            f"stdin is not {agent}'s request to run a command ({type(error).__name__}: {error})",
            f"ask a person to upgrade gitverdict, or to run: git verdict integrate {agent} --remove",
        ) from None
    if os.path.isdir(folder):
        os.chdir(folder)
    if not _GATE_FOLDERS.isdisjoint(os.path.normpath(folder).split("/")):
        # There, a bare `commit-msg` or `config` names one of the gate's files.
        import shlex

        return f"cd {shlex.quote(folder)}\n{command}"
    return command


def _objection(command: str, *, can_ask: bool) -> tuple[str, str] | None:
    answer = shield(command)
    rule, safer = answer["rule"] or "", answer["safer"]
    if answer["destructive"]:
        problem = f"gitverdict ({rule}): this command {answer['reason']}."
    elif answer["parsed"] or _allows_unparsed():
        return None
    else:
        problem, safer = f"gitverdict ({rule}): {answer['reason']}.", "correct the line, or write out what it runs"
    if rule.startswith("gate."):
        return DENY, f"{problem} An agent may never do that, in any spelling.\nnext: {safer}"
    if safer:
        problem += f"\nsafer: {safer}"
    if can_ask:
        return ASK, f"{problem}\nIt runs only if a person approves it."
    allow = f"git config --add verdict.shieldAllow {rule}"
    return DENY, f"{problem}\nnext: if it must be this command, ask the person to run it, or to allow its kind: {allow}"


def _allows_unparsed() -> bool:
    from gitverdict.shield.allow import not_allowed
    from gitverdict.shield.calls import Hit

    return not not_allowed([Hit("unparsed")])
