"""Claude Code, headless."""

import json
import os
from pathlib import Path
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.models.exchange import CutOff, Declined
from gitverdict.models.interface import Usage
from gitverdict.models.programs.agent import Agent, Event, Launch, empty_folder, last, saved
from gitverdict.text import decode

_ISOLATION = [
    "--restricted",
    "--safe-mode",
    "--setting-sources=",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--permission-mode=dontAsk",
    "--no-session-persistence",
]
# The user's way to a model, which the options above would drop with the rest of their settings.
_ACCESS = ("env", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "model", "modelOverrides")
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in a diff attaches that file
    "CLAUDE_CODE_MAX_RETRIES": "0",
}
_MAX_TURNS = 60


class ClaudeCode(Agent):
    program = "claude"
    package = "@anthropic-ai/claude-code"
    log_in = "claude auth login"

    def launch(self, scratch: Path) -> Launch:
        access = _access_settings()
        access["env"] = access.get("env", {}) | _VARIABLES
        arguments = [
            *("-p", "--output-format", "stream-json", "--verbose"),
            *self.model_option(),
            *("--system-prompt-file", saved(scratch / "system.md", self.system)),
            *("--settings", saved(scratch / "settings.json", json.dumps(access))),
            *("--json-schema", json.dumps(self.schema)),
            *_ISOLATION,
            f"--tools={'Read,Grep,Glob' if self.request.folder else ''}",
            f"--max-turns={_MAX_TURNS}",
        ]
        return Launch(arguments, self.request.folder or empty_folder(), self.prompt, _VARIABLES)

    def read(self, events: list[Event]) -> str | None:
        result = last(events, "result")
        if result is None:
            return None
        used = result.get("usage") or {}
        cached = used.get("cache_read_input_tokens", 0)
        read = used.get("input_tokens", 0) + cached + used.get("cache_creation_input_tokens", 0)
        self.usage += Usage(read, used.get("output_tokens", 0), cached)
        said = result.get("result") or "; ".join(result.get("errors", []))
        if result.get("stop_reason") == "refusal":
            raise Declined(said)
        if result.get("is_error") or result.get("subtype", "success") != "success":
            status = result.get("api_error_status")
            cause = f"claude reported an error (HTTP {status})" if status else "claude reported an error"
            raise self.failure(cause, said or result["subtype"], logged_out=status in (401, 403))
        if result.get("stop_reason") == "max_tokens":
            raise CutOff("max_tokens")
        # The result names the model that was asked for; only a message names the one that answered.
        message = last(events, "assistant")
        self.served = message["message"]["model"] if message else next(iter(result.get("modelUsage", {})), self.served)
        structured = result.get("structured_output")
        return str(said) if structured is None else json.dumps(structured)


def _access_settings() -> dict[str, Any]:
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"), "settings.json")
    try:
        settings = json.loads(decode(path.read_bytes()).strip() or "{}")
        return {key: settings[key] for key in _ACCESS if key in settings}
    except FileNotFoundError:
        return {}
    except (TypeError, ValueError) as error:
        raise VerdictError(f"{path} is not a JSON object: {error}", "fix that file, then run this again") from None
