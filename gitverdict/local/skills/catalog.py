"""Reading a catalogue of skills: a JSON list, or folders that hold a SKILL.md."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.text import decode

MOST_SKILLS = 50_000
_MOST_BYTES = 64 << 20
_FRONT_MATTER_BYTES = 64 << 10
_MOST_FOLDERS = 100_000
_PROJECT_FOLDERS = (".claude/skills", ".agents/skills", ".codex/skills", ".gemini/skills", ".pi/skills")
_NEVER_SKILLS = {".git", "node_modules", "__pycache__", ".venv"}
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^(name|description)[ \t]*:[ \t]*(.*(?:\n[ \t]+.*)*)", re.MULTILINE | re.IGNORECASE)
_HINT = 'give a JSON list of {"name", "description"}, or a folder of skills'


class Skill(NamedTuple):
    name: str
    description: str
    path: str | None = None


class Catalog:
    """Of two skills with one name, the first counts. Compared by identity, so that a kept one is found at no cost."""

    def __init__(self, found: Sequence[Skill | str]) -> None:
        """A string in place of a skill says why one was skipped."""
        if len(found) > MOST_SKILLS:
            raise VerdictError(f"the catalogue has more than {MOST_SKILLS:,} skills", "give a smaller catalogue")
        self.notes = [f"skipped {entry}" for entry in found if isinstance(entry, str)]
        by_name: dict[str, Skill] = {}
        for entry in found:
            if isinstance(entry, Skill):
                by_name.setdefault(entry.name, entry)
        self.skills = list(by_name.values())


_catalog_of = lru_cache(maxsize=8)(Catalog)


def read_catalog(source: str | Sequence[object]) -> Catalog:
    if not isinstance(source, str):
        return _catalog_of(tuple(_listed(source)))
    if os.path.isdir(source):
        return read_folders([source])
    if os.path.basename(source).lower() == "skill.md":
        return read_folders([os.path.dirname(source)])
    try:
        stamp = _stamp(source)
        return _json_catalog(source, stamp) if stamp else _json_catalog.__wrapped__(source, ())
    except (OSError, ValueError, RecursionError) as error:
        raise VerdictError(f"the catalogue {source} cannot be read: {error}", _HINT) from None


def installed_folders(start: str) -> list[str]:
    """Where coding agents look for skills: from `start` up to its repository's top, then the user's own."""
    above = [Path(start), *Path(start).parents]
    top = next((depth for depth, folder in enumerate(above) if (folder / ".git").exists()), 0)
    homes = [
        os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude",
        "~/.agents",
        os.environ.get("CODEX_HOME") or "~/.codex",
        os.path.join(os.environ.get("GEMINI_CLI_HOME") or "~", ".gemini"),
        os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent",
    ]
    project = [str(folder / name) for folder in above[: top + 1] for name in _PROJECT_FOLDERS]
    return project + [os.path.join(os.path.expanduser(home), "skills") for home in homes]


def read_folders(folders: Sequence[str]) -> Catalog:
    seen: set[tuple[int, int]] = set()
    return _catalog_of(tuple(_read_skill(path) for folder in folders for path in _skill_files(folder, seen)))


def _stamp(path: str) -> tuple[int, ...]:
    """Changes with a file's content. A pipe has none to be known by."""
    about = os.stat(path)
    return (about.st_mtime_ns, about.st_ctime_ns, about.st_size) if os.path.isfile(path) else ()


@lru_cache(maxsize=8)
def _json_catalog(path: str, stamp: tuple[int, ...]) -> Catalog:
    with open(path, "rb") as file:
        data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise ValueError(f"it is larger than {_MOST_BYTES >> 20} MiB")
    entries = json.loads(data)
    if not isinstance(entries, list):
        raise ValueError("it is JSON, but not a list")
    return Catalog(list(_listed(entries)))


def _listed(entries: Sequence[object]) -> Iterator[Skill | str]:
    for number, entry in enumerate(entries, 1):
        fields = entry if isinstance(entry, Mapping) else {"name": entry}
        if "name" not in fields or "description" not in fields:
            fields = {str(key).strip().lower(): value for key, value in fields.items()}
        name, description = fields.get("name"), fields.get("description") or ""
        if isinstance(name, str) and name.strip() and isinstance(description, str):
            yield Skill(name.strip(), description.strip())
        else:
            yield f"entry {number} of the catalogue: its name or description is not text"


def _skill_files(top: str, seen: set[tuple[int, int]]) -> Iterator[str]:
    """Skills are often linked in from elsewhere, so links are followed, each folder once."""
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        try:
            about = os.stat(folder)
            if (about.st_dev, about.st_ino) in seen:
                continue
            seen.add((about.st_dev, about.st_ino))
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name, reverse=True)
        except OSError:
            continue
        if len(seen) > _MOST_FOLDERS:
            raise VerdictError(
                f"{top} holds more than {_MOST_FOLDERS:,} folders", "name the folder of the skills itself"
            )
        yield from (entry.path for entry in entries if entry.name.lower() == "skill.md")
        waiting += (entry.path for entry in entries if entry.name not in _NEVER_SKILLS and os.path.isdir(entry))


def _read_skill(path: str) -> Skill | str:
    try:
        return _parse_skill(path, stamp) if (stamp := _stamp(path)) else f"{path}: it is not a file"
    except OSError as error:
        return f"{path}: {error.strerror}"


@lru_cache(maxsize=MOST_SKILLS)
def _parse_skill(path: str, stamp: tuple[int, ...]) -> Skill | str:
    with open(path, "rb") as file:
        front = _FRONT_MATTER.match("\n".join(decode(file.read(_FRONT_MATTER_BYTES)).splitlines()))
    if not front:
        return f"{path}: it does not start with front matter between two lines of ---"
    fields = _fields(front[1])
    if not fields.get("description"):
        return f"{path}: its front matter has no description that can be read"
    return Skill(fields.get("name") or os.path.basename(os.path.dirname(path)), fields["description"], path)


def _fields(front_matter: str) -> dict[str, str]:
    import yaml

    try:
        fields = yaml.load(front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        # Agents accept a plain description with a colon in it, which YAML does not.
        fields = {key: value for key, value in _FIELD.findall(front_matter) if not value.startswith(tuple("[{\"'|>"))}
    if not isinstance(fields, dict):
        return {}
    return {key.lower(): " ".join(value.split()) for key, value in fields.items() if isinstance(value, str)}
