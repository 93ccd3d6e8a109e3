"""What each agent reads, and where. A new agent starts here and in events.py."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitverdict.integrations.agents.events import FILE_TOOLS, SHELL_TOOLS
from gitverdict.integrations.agents.lines import PROGRAM, hook_line
from gitverdict.integrations.judgment_tools import JUDGMENTS

NAME = "gitverdict"

_HOOK_SECONDS = 60
_START_SECONDS = 120
_CALL_SECONDS = 3600
# Gemini CLI keeps secret-looking variables from a server that does not name them, and Codex nearly all.
_SECRETS = """ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY CODEX_API_KEY
    GOOGLE_API_KEY GEMINI_API_KEY SSH_AUTH_SOCK"""
_SURROUNDINGS = """ANTHROPIC_BASE_URL OPENAI_BASE_URL GOOGLE_GEMINI_BASE_URL HTTPS_PROXY NO_PROXY SSL_CERT_FILE
    CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME PI_CODING_AGENT_DIR GNUPGHOME GIT_CONFIG_GLOBAL GIT_AUTHOR_NAME
    GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL HF_HOME XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
    XDG_RUNTIME_DIR"""


_EVENTS = ("SessionStart", "PreToolUse", "PostToolUse", "Stop")


@dataclass(frozen=True)
class Hook:
    event: str
    matcher: str  # empty for an event that is about no tool
    entry: dict[str, Any]


@dataclass(frozen=True)
class HookFile:
    path: Path
    hooks: list[Hook]
    is_flat: bool = False  # it has a version, and lists entries where the others list groups of them


@dataclass(frozen=True)
class Wiring:
    title: str
    program: str
    server_file: Path
    server: dict[str, Any]
    skill: Path
    approvals: list[str]  # what is left for the person to do
    hooks: HookFile | None = None
    extension: Path | None = None
    servers_key: str = "mcpServers"
    reads_comments: bool = False  # in its JSON files
    reads_mark: bool = False  # a byte-order mark there


def wiring(agent: str, project: Path | None, required: bool = False) -> Wiring:
    """For that project, or with None for the user. A project's files get committed, so they name no path."""
    return AGENTS[agent](project, PROGRAM if project else _installed_program(), required)


def _installed_program() -> str:
    """By its path, since an agent that a desktop starts has a short PATH."""
    search = os.pathsep.join([os.path.dirname(sys.argv[0]), os.path.dirname(sys.executable), os.environ["PATH"]])
    found = shutil.which(PROGRAM, path=search)
    return os.path.abspath(found) if found else PROGRAM


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _skill(folder: Path) -> Path:
    return folder / "skills" / NAME / "SKILL.md"


def _shared_skill(project: Path | None) -> Path:
    return _skill((project or Path.home()) / ".agents")


def _hooks(
    agent: str,
    program: str,
    required: bool,
    fields: dict[str, object],
    *,
    events: tuple[str, ...] = _EVENTS,
    guard: dict[str, object] | None = None,
    key: str = "command",
) -> list[Hook]:
    """`events` are its names for the start, before a tool, after one, and the stop. `guard` adds to the second."""
    files = FILE_TOOLS[agent]
    # Cursor reads Claude Code's settings, and has one more tool to guard.
    matchers = ((), SHELL_TOOLS[agent] + files + ("Delete",) * (agent == "claude"), files, ())
    hooks = []
    for event, tools in zip(events, matchers, strict=True):
        guards = event == events[1]
        line = hook_line(agent, program, guards=guards, required=required)
        entry = {"type": "command", key: line, **fields, **(guard if guard and guards else {})}
        hooks.append(Hook(event, "|".join(tools), entry))
    return hooks


def _claude(project: Path | None, program: str, required: bool) -> Wiring:
    folder = project / ".claude" if project else _home("CLAUDE_CONFIG_DIR", "~/.claude")
    approve = [f"start Claude Code here, trust the folder, and approve the MCP server {NAME} (/mcp)"]
    hooks = _hooks("claude", program, required, {"timeout": _HOOK_SECONDS}, guard={"onFailure": "block"})
    return Wiring(
        "Claude Code",
        program,
        project / ".mcp.json" if project else _home("CLAUDE_CONFIG_DIR", "~") / ".claude.json",
        {"type": "stdio", "command": program, "args": ["mcp"]},
        _skill(folder),
        approve if project else ["restart Claude Code"],
        HookFile(folder / "settings.json", hooks),
        reads_mark=True,
    )


def _codex(project: Path | None, program: str, required: bool) -> Wiring:
    folder = project / ".codex" if project else _home("CODEX_HOME", "~/.codex")
    server = {
        "command": program,
        "args": ["mcp"],
        # With this the first turn waits for the tools, but Codex does not start without them.
        "required": required,
        "startup_timeout_sec": _START_SECONDS,
        "tool_timeout_sec": _CALL_SECONDS,
        "env_vars": f"{_SECRETS} {_SURROUNDINGS}".split(),
    }
    start = "start Codex here and trust the project" if project else "restart Codex"
    return Wiring(
        "Codex",
        program,
        folder / "config.toml",
        server,
        _shared_skill(project),
        [start, "approve the hooks in Codex with /hooks; until then Codex skips them without a word"],
        HookFile(folder / "hooks.json", _hooks("codex", program, required, {"timeout": _HOOK_SECONDS})),
        servers_key="mcp_servers",
    )


def _gemini(project: Path | None, program: str, required: bool) -> Wiring:
    settings = (project or _home("GEMINI_CLI_HOME", "~")) / ".gemini" / "settings.json"
    env = {name: f"${name}" for name in _SECRETS.split()}
    events = ("SessionStart", "BeforeTool", "AfterTool", "AfterAgent")
    hooks = _hooks("gemini", program, required, {"name": NAME, "timeout": _HOOK_SECONDS * 1000}, events=events)
    return Wiring(
        "Gemini CLI",
        program,
        settings,
        {"command": program, "args": ["mcp"], "timeout": _CALL_SECONDS * 1000, "env": env},
        _shared_skill(project),
        ["restart Gemini CLI and trust the folder; in an untrusted one it runs no hook and no MCP server"],
        HookFile(settings, hooks),
        reads_comments=True,
    )


def _pi(project: Path | None, program: str, required: bool) -> Wiring:
    folder = project / ".pi" if project else _home("PI_CODING_AGENT_DIR", "~/.pi/agent")
    # The extension offers the judgments already.
    hidden = {name: "hidden" for name in JUDGMENTS if name != "shield"}
    return Wiring(
        "Pi",
        program,
        folder / "mcp.json",
        {"command": program, "args": ["mcp"], "exposure": "direct", "toolExposure": hidden},
        _shared_skill(project),
        ["start Pi here and trust the project (headless: pi --approve)" if project else "restart Pi, or type /reload"],
        extension=folder / "extensions" / NAME,
        reads_mark=True,
    )


def _cursor(project: Path | None, program: str, required: bool) -> Wiring:
    folder = (project or Path.home()) / ".cursor"
    events = ("sessionStart", "preToolUse", "postToolUse", "stop")
    hooks = _hooks("cursor", program, required, {"timeout": _HOOK_SECONDS}, events=events, guard={"failClosed": True})
    return Wiring(
        "Cursor",
        program,
        folder / "mcp.json",
        {"type": "stdio", "command": program, "args": ["mcp"]},
        _shared_skill(project),
        [f"restart Cursor, trust the workspace, and enable the MCP server {NAME}"],
        HookFile(folder / "hooks.json", hooks, is_flat=True),
        reads_comments=True,
    )


def _copilot(project: Path | None, program: str, required: bool) -> Wiring:
    folder = project / ".github" if project else _home("COPILOT_HOME", "~/.copilot")
    # Under these names of the events, and not under Copilot's own, a request says which event it is.
    hooks = _hooks("copilot", program, required, {"timeoutSec": _HOOK_SECONDS}, key="bash")
    start = "start Copilot CLI here and trust the folder (headless: --trust-folder)"
    keys = "Copilot hides ANTHROPIC_API_KEY and OPENAI_API_KEY; if a model gate needs one, store it: git verdict config"
    return Wiring(
        "Copilot CLI",
        program,
        folder / ("mcp.json" if project else "mcp-config.json"),
        {"command": program, "args": ["mcp"], "tools": ["*"], "timeout": _CALL_SECONDS * 1000},
        _shared_skill(project),
        [start if project else "restart Copilot CLI", keys],
        HookFile(folder / "hooks" / f"{NAME}.json", hooks, is_flat=True),
    )


def _opencode(project: Path | None, program: str, required: bool) -> Wiring:
    folder = project / ".opencode" if project else _home("XDG_CONFIG_HOME", "~/.config") / "opencode"
    commented = (project or folder) / "opencode.jsonc"
    return Wiring(
        "opencode",
        program,
        commented if commented.exists() else commented.with_suffix(".json"),
        {"type": "local", "command": [program, "mcp"], "timeout": _CALL_SECONDS * 1000},
        _shared_skill(project),
        ["restart opencode, which loads the plugin without asking whether you trust it"],
        extension=folder / "plugins" / NAME,
        servers_key="mcp",
        reads_comments=True,
    )


AGENTS: dict[str, Callable[[Path | None, str, bool], Wiring]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "pi": _pi,
    "cursor": _cursor,
    "copilot": _copilot,
    "opencode": _opencode,
}
