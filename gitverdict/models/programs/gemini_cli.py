"""Gemini CLI, headless."""

import json
import re
from pathlib import Path

from gitverdict.models.interface import Usage
from gitverdict.models.programs.agent import Agent, Event, Launch, empty_folder, last, saved
from gitverdict.models.schema import with_schema

# Plan mode is no substitute: a model can leave it.
_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 998\n'
_READING = (
    '[[rule]]\ntoolName = ["read_file", "grep_search", "glob", "list_directory"]\ndecision = "allow"\npriority = 999\n'
)
_ISOLATION = ["--skip-trust", "--extensions=none", "--allowed-mcp-server-names=none", "--approval-mode=default"]
# `@path` attaches a file and no option stops it. A backslash does, but reaches the model.
_ESCAPE_NOTE = (
    "\n\nOne backslash was added before every @ in the user's message. "
    "Those backslashes are not in the real text: read it, and quote it, without them."
)
_ESCAPED_IN_JSON = re.compile(r"\\\\?@")


class GeminiCli(Agent):
    program = "gemini"
    package = "@google/gemini-cli"
    log_in = "gemini"
    logged_out_codes = (41, 401 % 256, 403 % 256)  # it exits with the HTTP status

    def launch(self, scratch: Path) -> Launch:
        folder = self.request.folder
        system = with_schema(self.system + self.where_to_look() + _ESCAPE_NOTE, self.schema)
        arguments = [
            *("--output-format=stream-json", *self.model_option(), *_ISOLATION),
            f"--policy={saved(scratch / 'policy.toml', _POLICY + _READING if folder else _POLICY)}",
            *([f"--include-directories={folder}"] if folder else []),
        ]
        variables = {"GEMINI_SYSTEM_MD": saved(scratch / "system.md", system), "NO_BROWSER": "true"}
        prompt = self.prompt.replace("@", "\\@")
        # It looks for .env in every folder above the one that it starts in.
        return Launch(arguments, empty_folder(), prompt, variables)

    def read(self, events: list[Event]) -> str | None:
        result = last(events, "result")
        if result is None:
            return None
        stats = result.get("stats") or {}
        self.usage += Usage(stats.get("input_tokens", 0), stats.get("output_tokens", 0), stats.get("cached", 0))
        if result["status"] != "success":
            error = result.get("error") or last(events, "error") or {}
            raise self.failure("gemini reported an error", error.get("message") or json.dumps(result))
        if models := stats.get("models"):
            self.served = max(models, key=lambda name: models[name]["total_tokens"])
        text = ""
        for event in events:
            if event.get("type") == "tool_use":
                text = ""
            elif event.get("type") == "message" and event["role"] == "assistant":
                text += event["content"]
        return self.closing_block(_ESCAPED_IN_JSON.sub("@", text))
