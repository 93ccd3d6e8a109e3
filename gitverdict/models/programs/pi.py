"""Pi, headless."""

from pathlib import Path

from gitverdict.models.exchange import CutOff
from gitverdict.models.interface import Usage
from gitverdict.models.programs.agent import Agent, Event, Launch, empty_folder, saved
from gitverdict.models.schema import with_schema

_ISOLATION = [
    "--no-approve",
    "--no-context-files",
    "--no-extensions",
    *("--extension", "builtin:llama.cpp"),  # a way to a model, which the option above drops with the rest
    "--no-mcp",
    "--no-skills",
    "--no-prompt-templates",
    "--no-themes",
    "--no-session",
]


class Pi(Agent):
    program = "pi"
    package = "@earendil-works/pi-coding-agent"
    log_in = "pi, then /login"

    def launch(self, scratch: Path) -> Launch:
        arguments = [
            *("-p", "--mode", "json", *_ISOLATION),
            *(("--model", self.model) if self.model else ()),
            *("--system-prompt", saved(scratch / "system.md", with_schema(self.system, self.schema))),
            *(("--tools", "read,grep,find,ls") if self.request.folder else ("--no-tools",)),
        ]
        return Launch(arguments, self.request.folder or empty_folder(), self.prompt, {})

    def read(self, events: list[Event]) -> str | None:
        ended = (event["message"] for event in events if event.get("type") == "message_end")
        messages = [message for message in ended if message["role"] == "assistant"]
        if not messages:
            return None
        for used in (message["usage"] for message in messages):
            self.usage += Usage(
                used["input"] + used["cacheRead"] + used["cacheWrite"], used["output"], used["cacheRead"]
            )
        final = messages[-1]
        # Pi exits 0 after either of these.
        if final["stopReason"] == "error":
            raise self.failure("pi reported an error", final.get("errorMessage", ""))
        if final["stopReason"] != "stop":
            raise CutOff(final["stopReason"])
        self.served = final.get("responseModel") or final["model"]
        text = "".join(part["text"] for part in final["content"] if part["type"] == "text")
        return self.closing_block(text)
