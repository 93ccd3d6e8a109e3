"""What each agent reads, and where. A new agent starts here and in hook.py."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitverdict.integrations.agents.hook import SHELL_TOOLS
from gitverdict.integrations.judgment_tools import JUDGMENTS

NAME = "gitverdict"
PROGRAM = "git-verdict"

_HOOK_SECONDS = 60
_START_SECONDS = 120
_CALL_SECONDS = 3600
# Gemini CLI keeps secret-looking variables from a server unless it names them, and Codex nearly all of them.
_SECRETS = """ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY CODEX_API_KEY
    GOOGLE_API_KEY GEMINI_API_KEY SSH_AUTH_SOCK"""
_SURROUNDINGS = """ANTHROPIC_BASE_URL OPENAI_BASE_URL GOOGLE_GEMINI_BASE_URL HTTPS_PROXY NO_PROXY SSL_CERT_FILE
    CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME PI_CODING_AGENT_DIR GNUPGHOME GIT_CONFIG_GLOBAL GIT_AUTHOR_NAME
    GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL HF_HOME XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
    XDG_RUNTIME_DIR"""


@dataclass(frozen=True)
class Hook:
    file: Path
    event: str
    matcher: str
    entry: dict[str, Any]


@dataclass(frozen=True)
class Wiring:
    title: str
    server_file: Path
    server: dict[str, Any]
    skill: Path
    approvals: list[str]  # what is left for the person to do
    hook: Hook | None = None
    extension: Path | None = None
    reads_comments: bool = False  # in its JSON files
    reads_mark: bool = False  # a byte-order mark there


def wiring(agent: str, project: Path | None) -> Wiring:
    """For that project, or with None for the user. A project's files get committed, so they name no path."""
    return AGENTS[agent](project, PROGRAM if project else _installed_program())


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


def _hook(agent: str, file: Path, event: str, program: str, **fields: object) -> Hook:
    # Only exit 2 with words on stderr blocks in every agent, and neither a missing program nor a killed one gives that.
    failed = f"gitverdict could not check this command. If that lasts, a person must install it or run: {PROGRAM}"
    fallback = f'echo "{failed} integrate {agent}{" --user" * (program != PROGRAM)}" >&2; exit 2'
    command = f"{shlex.quote(program)} agent-hook {agent} || sh -c {shlex.quote(fallback)}"
    return Hook(file, event, "|".join(SHELL_TOOLS[agent]), {"type": "command", "command": command, **fields})


def _claude(project: Path | None, program: str) -> Wiring:
    folder = project / ".claude" if project else _home("CLAUDE_CONFIG_DIR", "~/.claude")
    approve = [f"start Claude Code here, trust the folder, and approve the MCP server {NAME} (/mcp)"]
    return Wiring(
        "Claude Code",
        project / ".mcp.json" if project else _home("CLAUDE_CONFIG_DIR", "~") / ".claude.json",
        {"type": "stdio", "command": program, "args": ["mcp"]},
        _skill(folder),
        approve if project else ["restart Claude Code"],
        _hook("claude", folder / "settings.json", "PreToolUse", program, timeout=_HOOK_SECONDS, onFailure="block"),
        reads_mark=True,
    )


def _codex(project: Path | None, program: str) -> Wiring:
    folder = project / ".codex" if project else _home("CODEX_HOME", "~/.codex")
    server = {
        "command": program,
        "args": ["mcp"],
        # Without this, the first turn starts before the tools are there.
        "required": True,
        "startup_timeout_sec": _START_SECONDS,
        "tool_timeout_sec": _CALL_SECONDS,
        "env_vars": f"{_SECRETS} {_SURROUNDINGS}".split(),
    }
    start = "start Codex here and trust the project" if project else "restart Codex"
    return Wiring(
        "Codex",
        folder / "config.toml",
        server,
        _shared_skill(project),
        [start, "approve the hook in Codex with /hooks; until then Codex skips it without a word"],
        _hook("codex", folder / "hooks.json", "PreToolUse", program, timeout=_HOOK_SECONDS),
    )


def _gemini(project: Path | None, program: str) -> Wiring:
    settings = (project or _home("GEMINI_CLI_HOME", "~")) / ".gemini" / "settings.json"
    env = {name: f"${name}" for name in _SECRETS.split()}
    return Wiring(
        "Gemini CLI",
        settings,
        {"command": program, "args": ["mcp"], "timeout": _CALL_SECONDS * 1000, "env": env},
        _shared_skill(project),
        ["restart Gemini CLI and trust the folder; in an untrusted one it runs no hook and no MCP server"],
        _hook("gemini", settings, "BeforeTool", program, name=NAME, timeout=_HOOK_SECONDS * 1000),
        reads_comments=True,
    )


def _pi(project: Path | None, program: str) -> Wiring:
    folder = project / ".pi" if project else _home("PI_CODING_AGENT_DIR", "~/.pi/agent")
    # The extension offers the judgments already.
    hidden = {name: "hidden" for name in JUDGMENTS if name != "shield"}
    return Wiring(
        "Pi",
        folder / "mcp.json",
        {"command": program, "args": ["mcp"], "exposure": "direct", "toolExposure": hidden},
        _shared_skill(project),
        ["start Pi here and trust the project (headless: pi --approve)" if project else "restart Pi, or type /reload"],
        extension=folder / "extensions" / NAME,
        reads_mark=True,
    )


AGENTS: dict[str, Callable[[Path | None, str], Wiring]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "pi": _pi,
}
