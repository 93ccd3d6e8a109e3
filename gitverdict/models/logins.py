"""Which backend this machine could use without more set-up. No program is run, and no login is read."""

import os
import shutil
from typing import NamedTuple

from gitverdict.git.config import GitConfig
from gitverdict.models.keys import VARIABLES, key_source
from gitverdict.settings.table import RUNNER

# The program, the variable that moves its folder, that folder, and where in it a login is kept.
_AGENTS = {
    "claude-code": ("claude", "CLAUDE_CONFIG_DIR", "~/.claude", ".credentials.json"),
    "codex": ("codex", "CODEX_HOME", "~/.codex", "auth.json"),
    "gemini-cli": ("gemini", "GEMINI_CLI_HOME", "~", ".gemini/oauth_creds.json"),
    "pi": ("pi", "PI_CODING_AGENT_DIR", "~/.pi/agent", "auth.json"),
}
_EMPTY_BYTES = len("{}\r\n")


class Usable(NamedTuple):
    backend: str
    sign: str  # what shows it


def usable_backend(settings: GitConfig) -> Usable | None:
    """A login comes before a key, which is billed for each call."""
    if runner := RUNNER.read(settings):
        return Usable(runner, f"{RUNNER.key} is {runner}")
    for backend, (program, variable, folder, login) in _AGENTS.items():
        path = os.path.join(os.environ.get(variable) or os.path.expanduser(folder), login)
        has_login = os.path.isfile(path) and os.path.getsize(path) > _EMPTY_BYTES
        if (has_login or (backend == "claude-code" and _claude_has_account())) and shutil.which(program):
            return Usable(backend, f"{program} is logged in")
    found = ((provider, key_source(provider)) for provider in VARIABLES)
    return next((Usable(provider, f"there is a key in {source}") for provider, source in found if source), None)


def _claude_has_account() -> bool:
    """On macOS the login is in the keychain, and only the account's name is in a file."""
    state = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")
    try:
        with open(state, "rb") as file:
            return b'"oauthAccount"' in file.read()
    except OSError:
        return bool(os.environ.get("CLAUDE_CODE_OAUTH_TOKEN"))
