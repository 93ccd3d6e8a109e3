"""Codex, headless."""

import glob
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.models.interface import Usage
from gitverdict.models.names import SIZES
from gitverdict.models.programs.agent import Agent, Event, Launch, empty_folder, last, saved
from gitverdict.text import decode

_ISOLATION = ["--sandbox=read-only", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules", "--ephemeral"]
_OFF = (
    "hooks",
    "plugins",
    "apps",
    "multi_agent",
    "goals",
    "image_generation",
    "view_image",
    "shell_snapshot",
    "unbounded_connection_retries",
)
_SETTINGS = {
    "approval_policy": "never",
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "shell_environment_policy.ignore_default_excludes": False,  # keeps keys from the model's shell
    "web_search": "disabled",
}
# The user's way to a model, which --ignore-user-config drops along with their MCP servers.
_ACCESS = (
    "model_provider",
    "model_reasoning_effort",
    "openai_base_url",
    "chatgpt_base_url",
    "cli_auth_credentials_store",
)
_REROUTED = re.compile(r"model rerouted: \S+ -> (\S+)")


class Codex(Agent):
    program = "codex"
    package = "@openai/codex"
    log_in = "codex login"

    def launch(self, scratch: Path) -> Launch:
        user = _user_config()
        access = {key: user[key] for key in _ACCESS if key in user}
        name, secrets = user.get("model_provider"), dict[str, str]()
        if provider := user.get("model_providers", {}).get(name):
            access["model_providers"] = {name: _without_secrets(provider, secrets)}
        sizes = SIZES["codex"]
        if user.get("model_provider", "openai") != "openai" and self.model in sizes and "model" in user:
            self.model = None  # another provider may not have OpenAI's sizes
        # Codex does not say which model answered, so it is never left to choose.
        self.served = self.model = self.model or user.get("model") or sizes.large or ""
        settings = {
            **access,
            **_SETTINGS,
            **{f"features.{name}": False for name in _OFF},
            "skills.config": [{"path": path, "enabled": False} for path in _user_skills()],
            "features.shell_tool": bool(self.request.folder),
            "model_instructions_file": saved(scratch / "system.md", self.system + self.where_to_look()),
        }
        arguments = [
            *("exec", "--json", *self.model_option(), *_ISOLATION),
            *(f"--config={key}={_toml(value)}" for key, value in settings.items()),
            *("--output-schema", saved(scratch / "schema.json", json.dumps(self.schema))),
            "-",
        ]
        # Inside the snapshot, `$name` in a diff would load the repository's skill of that name.
        return Launch(arguments, empty_folder(), self.prompt, secrets)

    def read(self, events: list[Event]) -> str | None:
        if failed := last(events, "turn.failed"):
            raise self.failure("codex reported an error", failed["error"]["message"])
        completed = last(events, "turn.completed")
        if completed is None:
            return None
        used = completed["usage"]
        self.usage += Usage(used["input_tokens"], used["output_tokens"], used.get("cached_input_tokens", 0))
        items = [event["item"] for event in events if event.get("type") == "item.completed"]
        for item in items:
            if item["type"] == "error" and (rerouted := _REROUTED.search(item["message"])):
                self.served = rerouted[1]
        # The schema also shapes what the model says before a command, so only its very last word is the answer.
        acts = [item for item in items if item["type"] not in ("reasoning", "error")]
        return str(acts[-1]["text"]) if acts and acts[-1]["type"] == "agent_message" else ""


def _without_secrets(provider: dict[str, Any], variables: dict[str, str]) -> dict[str, Any]:
    """Every user of the machine can read arguments, so a token and the headers' values move into `variables`."""

    def moved(value: object) -> str:
        name = f"GITVERDICT_CODEX_TOKEN_{len(variables)}"  # Codex keeps a name with TOKEN in it from the model's shell
        variables[name] = str(value)
        return name

    provider = dict(provider)
    if (token := provider.pop("experimental_bearer_token", None)) and "env_key" not in provider:
        provider["env_key"] = moved(token)
    if headers := provider.pop("http_headers", None):
        named = provider.get("env_http_headers", {})
        is_set = {header: variable for header, variable in named.items() if os.environ.get(variable)}
        provider["env_http_headers"] = {header: moved(value) for header, value in headers.items()} | is_set
    return provider


def _codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")).absolute()


def _user_skills() -> list[str]:
    """`$name` in a diff loads any skill of that name, and these can only be switched off one by one."""
    roots = (Path.home() / ".agents/skills", _codex_home() / "skills", Path("/etc/codex/skills"))
    found = (root / path for root in roots for path in glob.glob("**/SKILL.md", root_dir=root, recursive=True))
    return sorted({os.path.realpath(path) for path in found})


def _user_config() -> dict[str, Any]:
    path = _codex_home() / "config.toml"
    try:
        return tomllib.loads(decode(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except tomllib.TOMLDecodeError as error:
        raise VerdictError(f"{path} is not TOML: {error}", "fix that file, then run this again") from None


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
