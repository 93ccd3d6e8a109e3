"""Our entries in an agent's settings: the hook and the MCP server. Nothing else in those files is touched."""

import re
from typing import Any

from gitverdict.integrations.agents import toml_text
from gitverdict.integrations.agents.drafts import Draft
from gitverdict.integrations.agents.json_text import JsonText, Keys
from gitverdict.integrations.agents.places import NAME, PROGRAM, Hook

_OUR_HOOK = re.compile(r"\bgit[- ]verdict'? agent-hook ")


def set_hook(draft: Draft, hook: Hook, *, wanted: bool) -> None:
    settings = JsonText(draft.text or "")
    event = ["hooks", hook.event]
    ours = _our_hooks(settings, event)
    # What the user changed beside the command, such as the timeout, stays.
    if wanted and [settings.get([*keys, "command"]) for keys in ours] == [hook.entry["command"]]:
        return
    if not (wanted or ours):
        return
    if wanted:
        settings.put([*event, len(settings.get(event) or [])], {"matcher": hook.matcher, "hooks": [hook.entry]})
    for keys in reversed(ours):
        alone = len(settings.get(keys[:-1])) == 1
        settings.delete(keys[:-2] if alone else keys)
    _keep(draft, settings, "the shield hook")


def _our_hooks(settings: JsonText, event: Keys) -> list[Keys]:
    groups = settings.get(event) or []
    if not isinstance(groups, list):
        raise ValueError(f"{'.'.join(map(str, event))} is not a list")
    return [
        [*event, number, "hooks", place]
        for number, group in enumerate(groups)
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for place, entry in enumerate(group["hooks"])
        if isinstance(entry, dict) and _OUR_HOOK.search(str(entry.get("command")))
    ]


def server_in(draft: Draft) -> Any:
    """The entry that has our name, or None."""
    if draft.path.suffix == ".toml":
        return toml_text.table(draft.text or "", "mcp_servers", NAME)
    return JsonText(draft.text or "").get(["mcpServers", NAME])


def is_our_server(entry: Any) -> bool:
    """Not one that the user starts in a way of their own."""
    is_ours = isinstance(entry, dict) and str(entry.get("command")).rpartition("/")[2] == PROGRAM
    return is_ours and isinstance(entry.get("args"), list) and entry["args"][:1] == ["mcp"]


def set_server(draft: Draft, server: dict[str, Any] | None) -> None:
    """With None, remove it. What the user added to the entry or changed in it stays, but for the program's path."""
    present = server_in(draft)
    entry = server and {**server, **(present or {}), "command": server["command"]}
    if entry == present:
        return
    if draft.path.suffix == ".toml":
        text = toml_text.with_table(draft.text or "", "mcp_servers", NAME, entry)
        draft.change(text if text or draft.path.is_symlink() else None, "the MCP server")
        return
    settings = JsonText(draft.text or "")
    if entry is None:
        settings.delete(["mcpServers", NAME])
    elif present is None:
        settings.put(["mcpServers", NAME], entry)
    else:
        for key in (key for key in entry if entry[key] != present.get(key)):
            settings.put(["mcpServers", NAME, key], entry[key])
    _keep(draft, settings, "the MCP server")


def _keep(draft: Draft, settings: JsonText, part: str) -> None:
    """A file that held nothing but our entries goes with them, unless it is a link into the user's dotfiles."""
    is_spent = not (settings.value or settings.has_comments or draft.path.is_symlink())
    draft.change(None if is_spent else settings.text, part)
