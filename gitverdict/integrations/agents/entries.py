"""Our entries in an agent's settings: the hooks and the MCP server. Nothing else in those files is touched."""

import re
from typing import Any

from gitverdict.integrations.agents import toml_text
from gitverdict.integrations.agents.drafts import Draft
from gitverdict.integrations.agents.json_text import JsonText, Keys
from gitverdict.integrations.agents.lines import PROGRAM
from gitverdict.integrations.agents.places import NAME, Hook, HookFile, Wiring

_OUR_HOOK = re.compile(r"\bgit[- ]verdict'? agent-hook ")
_LINE_KEYS = ("command", "bash")


def set_hooks(draft: Draft, file: HookFile, *, wanted: bool) -> None:
    settings = JsonText(draft.text or "")
    before = settings.text
    if wanted and file.is_flat and settings.get(["version"]) is None:
        settings.put(["version"], 1)
    for hook in file.hooks:
        _set_hook(settings, hook, file.is_flat, wanted)
    if settings.text != before:
        if file.is_flat and list(settings.value) == ["version"]:
            settings.delete(["version"])
        _keep(draft, settings, "the hooks")


def _set_hook(settings: JsonText, hook: Hook, is_flat: bool, wanted: bool) -> None:
    event = ["hooks", hook.event]
    ours = _our_hooks(settings, event)
    matcher = {"matcher": hook.matcher} if hook.matcher else {}
    line = {key: hook.entry[key] for key in _LINE_KEYS if key in hook.entry}
    # What the user changed beside the line, such as the timeout, stays.
    entry = {**hook.entry, **(settings.get(ours[0]) if ours else {}), **line}
    if wanted:
        is_current = len(ours) == 1 and settings.get(ours[0]) == entry
        tools = is_current and settings.get([*ours[0][:3], "matcher"])
        if is_current and (not tools or set(str(tools).split("|")) >= set(hook.matcher.split("|"))):
            return
        item = entry | matcher if is_flat else matcher | {"hooks": [entry]}
        settings.put([*event, len(settings.get(event) or [])], item)
    for keys in reversed(ours):
        settings.delete(keys[:3] if len(keys) == 3 or len(settings.get(keys[:-1])) == 1 else keys)


def _our_hooks(settings: JsonText, event: Keys) -> list[Keys]:
    items = settings.get(event) or []
    if not isinstance(items, list):
        raise ValueError(f"{'.'.join(map(str, event))} is not a list")
    found: list[tuple[Keys, object]] = []
    for number, item in enumerate(items):
        found.append(([*event, number], item))
        if isinstance(item, dict) and isinstance(item.get("hooks"), list):
            found += [([*event, number, "hooks", place], entry) for place, entry in enumerate(item["hooks"])]
    lines = ((keys, entry.get("command") or entry.get("bash")) for keys, entry in found if isinstance(entry, dict))
    return [keys for keys, line in lines if _OUR_HOOK.search(str(line))]


def server_in(draft: Draft, wired: Wiring) -> Any:
    """The entry that has our name, or None."""
    if draft.path.suffix == ".toml":
        return toml_text.table(draft.text or "", wired.servers_key, NAME)
    return JsonText(draft.text or "").get([wired.servers_key, NAME])


def is_our_server(entry: Any) -> bool:
    """Not one that the user starts in a way of their own."""
    if not isinstance(entry, dict) or not isinstance(args := entry.get("args", []), list):
        return False
    argv = command if isinstance(command := entry.get("command"), list) else [command, *args]
    return argv[1:2] == ["mcp"] and str(argv[0]).rpartition("/")[2] == PROGRAM


def set_server(draft: Draft, wired: Wiring, *, wanted: bool) -> None:
    """What the user added to the entry or changed in it stays, but for the program's path and `required`."""
    present, place = server_in(draft, wired), [wired.servers_key, NAME]
    ours = {key: wired.server[key] for key in ("command", "required") if key in wired.server}
    if present and isinstance(present["command"], list):
        ours["command"] = [wired.program, *present["command"][1:]]
    entry = {**wired.server, **(present or {}), **ours} if wanted else None
    if entry == present:
        return
    if draft.path.suffix == ".toml":
        text = toml_text.with_table(draft.text or "", wired.servers_key, NAME, entry)
        draft.change(text if text or draft.path.is_symlink() else None, "the MCP server")
        return
    settings = JsonText(draft.text or "")
    if entry is None:
        settings.delete(place)
    elif present is None:
        settings.put(place, entry)
    else:
        for key in (key for key in entry if entry[key] != present.get(key)):
            settings.put([*place, key], entry[key])
    _keep(draft, settings, "the MCP server")


def _keep(draft: Draft, settings: JsonText, part: str) -> None:
    """A file that held nothing but our entries goes with them, unless it is a link into the user's dotfiles."""
    is_spent = not (settings.value or settings.has_comments or draft.path.is_symlink())
    draft.change(None if is_spent else settings.text, part)
