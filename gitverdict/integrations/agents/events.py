"""Each agent's request as one kind of event, and our answer in the form that this agent obeys."""

from __future__ import annotations

import json
import os

from gitverdict.errors import VerdictError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

START, BEFORE, AFTER, STOP = "start", "before", "after", "stop"
DENY, ASK = "deny", "ask"

# Each agent's tools that run a command line, and those that change a file.
SHELL_TOOLS = {
    "claude": ("Bash", "Monitor"),
    "codex": ("Bash",),
    "gemini": ("run_shell_command",),
    "pi": ("bash",),
    "cursor": ("Shell",),
    "copilot": ("Bash", "bash"),
    "opencode": ("bash",),
}
FILE_TOOLS = {
    "claude": ("Edit", "Write", "MultiEdit", "NotebookEdit"),
    "codex": ("apply_patch",),
    "gemini": ("replace", "write_file"),
    "pi": ("edit", "write"),
    "cursor": ("Write", "Delete"),
    "copilot": ("Edit", "Write", "edit", "create", "apply_patch", "str_replace_editor"),
    "opencode": ("edit", "write", "multiedit", "patch", "apply_patch"),
}
# Told to ask, Codex runs the command and a headless Gemini CLI waits for ever. Cursor's event and opencode cannot.
_CAN_ASK = ("claude", "pi", "copilot")
_KINDS = {
    "sessionstart": START,
    **dict.fromkeys(("pretooluse", "beforetool", "beforeshellexecution"), BEFORE),
    **dict.fromkeys(("posttooluse", "aftertool"), AFTER),
    **dict.fromkeys(("stop", "afteragent"), STOP),
}
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path")
_PATCH_KEYS = ("command", "patchText", "input", "patch")


class Event:
    """`host` is the agent that really asks: Cursor and Copilot also run the hooks in Claude Code's settings."""

    def __init__(self, agent: str, text: str) -> None:
        self.agent = self.host = agent
        self.kind: str | None = BEFORE  # None: an event that we have no part in
        self.folder = self.session = ""
        self.command: str | None = None
        self.paths: list[str] = []
        self.may_hold = True
        self.problem: VerdictError | None = None
        try:
            self._read(json.loads(text))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            self.problem = VerdictError(
                f"stdin is not a request of {agent}'s hooks ({type(error).__name__}: {error})",
                f"ask a person to upgrade gitverdict, or to run: git verdict integrate {agent} --remove",
            )

    def _read(self, request: dict[str, Any]) -> None:
        name, tool = request.get("hook_event_name") or "PreToolUse", request.get("tool_name") or request.get("toolName")
        self.kind = _KINDS.get(name.lower())
        if self.agent == "claude" and ("cursor_version" in request or tool == "Shell"):
            self.host = "cursor"
        elif self.agent == "claude" and "timestamp" in request:
            self.host = "copilot"
        self.folder = os.path.join(request.get("cwd") or (request.get("workspace_roots") or [""])[0])
        self.session = str(request.get("session_id") or request.get("conversation_id") or "")
        was_held = request.get("stop_hook_active") or request.get("loop_count")
        self.may_hold = not was_held and request.get("status", "completed") == "completed"
        if name == "beforeShellExecution":
            self._read_call("Shell", request)
        elif self.kind in (BEFORE, AFTER):
            arguments = request["toolArgs" if "toolArgs" in request else "tool_input"]
            if isinstance(arguments, str):
                arguments = json.loads(arguments) if arguments.startswith("{") else {"patch": arguments}
            self._read_call(tool or SHELL_TOOLS[self.host][0], arguments)

    def _read_call(self, tool: str, arguments: dict[str, Any]) -> None:
        # A Monitor can also watch a socket, with no command.
        if tool in SHELL_TOOLS[self.host] + SHELL_TOOLS[self.agent] and (tool != "Monitor" or "command" in arguments):
            if not isinstance(command := arguments["command"], str):
                raise TypeError("the command is not a string")
            self.command = command
            named = filter(None, map(arguments.get, ("dir_path", "workdir", "cwd", "working_directory")))
            self.folder = os.path.join(self.folder, next(named, ""))
        elif tool in FILE_TOOLS[self.host] + FILE_TOOLS[self.agent] and arguments.get("command") != "view":
            from gitverdict.shield.families.gate import patched_paths

            names = [arguments[key] for key in _PATH_KEYS if arguments.get(key)]
            names = names or [path for key in _PATCH_KEYS for path in patched_paths(arguments.get(key) or "")]
            if not names:
                raise ValueError("it names no file")
            names = [name.removeprefix("@") for name in names] if self.host == "pi" else names  # as Pi itself does
            self.paths = [os.path.join(os.getcwd(), self.folder, os.path.expanduser(name)) for name in names]

    @property
    def can_ask(self) -> bool:
        return self.host in _CAN_ASK

    def silence(self) -> dict[str, object] | None:
        """It never says "allow", which would skip the agent's own permissions."""
        return None if self.host in ("claude", "codex", "copilot") else {}

    def objection(self, decision: str, reason: str) -> dict[str, object]:
        if self.host == "cursor":
            return {"permission": decision, "user_message": reason, "agent_message": reason}
        if self.host in ("gemini", "pi", "opencode"):
            return {"decision": decision, "reason": reason}
        return self._specific("PreToolUse", {"permissionDecision": decision, "permissionDecisionReason": reason})

    def advice(self, text: str) -> dict[str, object]:
        if self.kind == STOP:
            return {"followup_message": text} if self.host == "cursor" else {"decision": "block", "reason": text}
        if self.host == "cursor":
            return {"additional_context": text}
        name = "SessionStart" if self.kind == START else "AfterTool" if self.host == "gemini" else "PostToolUse"
        return self._specific(name, {"additionalContext": text})

    def _specific(self, name: str, fields: dict[str, object]) -> dict[str, object]:
        # One key more than these, and Codex runs the command.
        nested: dict[str, object] = {"hookSpecificOutput": {"hookEventName": name, **fields}}
        if self.host != "copilot":
            return nested
        # Only a timestamp told Copilot from Claude Code, so the answer suits both.
        return fields if self.agent == "copilot" else fields | nested
