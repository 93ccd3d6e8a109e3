"""Tools' settings over a whole change, keyed so that one may move between files and still be the same setting."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.checks.settings import tools
from gitverdict.checks.settings.formats import Setting, line_of

NOT_OWN_CODE = (
    r"generated|\bgen\b|migration|vendor|third.?party|node_modules|\bdist\b|\bbuild\b|\bout\b|venv|\.tox"
    r"|coverage|fixture"
    r"|snapshot|_pb2|proto|\bdocs?\b|example|\.d\.ts|\.git|cache|tmp|\.next|target|test.?data|stories|mock|script|bench"
)
TRUE, FALSE = ("true", "1", "yes", "on"), ("false", "0", "no", "off")
# Keys that each rule's section has for itself.
_OF_A_SECTION = ("enabled", "active")
_MAX_JUDGED = 300


class Key(NamedTuple):
    tool: str
    scope: str  # the folder, module or plugin that the setting is for
    name: str  # in lower case, without dashes and underscores; a lint rule's is `rule NAME`


@dataclass
class ConfigEntry:
    edit: Edit
    keys: tuple[str, ...]
    values: list[str]


def _key(path: str, keys: tuple[str, ...]) -> Key:
    file = paths.file_name(path).lower()
    found = re.search("|".join(tools.rows("tools")), f"{file} {'.'.join(keys[:2]).lower()}")
    tool = found[0] if found else file
    variant = file if file.startswith("tsconfig.") and file != "tsconfig.json" else ""
    parts = [key for key in keys[:-1] if re.match(r"for |mypy-|\.?/|.*\*|.*-plugin$|patch$|project$", key)]
    if keys[-1].lower() in _OF_A_SECTION:
        parts = list(keys[:-1])
    rule = next((keys[at + 1 :] for at, key in enumerate(keys) if key in ("rules", "lints")), ())
    if rule and tool in ("eslint", "xo", "biome", "cargo.toml"):
        name = "rule " + {"eslint": rule[0], "xo": rule[0], "biome": rule[-1]}.get(tool, "::".join(rule))
    else:
        name = re.sub(r"[-_]", "", keys[-1].rpartition(".")[2] if "gradle" in file else keys[-1]).lower()
        name = f"coverage {name}" if "coverage" in keys[:-1] and name in ("exclude", "include") else name
    return Key(tool, " ".join([path.rpartition("/")[0] + variant, *parts]).strip(), name)


class Settings:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.old: dict[Key, ConfigEntry] = {}
        self.new: dict[Key, ConfigEntry] = {}

    def add(self, edit: Edit, before: Iterable[Setting], after: Iterable[Setting]) -> None:
        for settings, entries in ((before, self.old), (after, self.new)):
            for keys, value in settings:
                if keys and not re.search(r"(?i)dependenc|^scripts$|^env$", keys[0]):
                    named = keys[:-1] if keys[-1] == "level" and len(keys) > 2 else keys
                    entries.setdefault(_key(edit.path, named), ConfigEntry(edit, named, [])).values.append(value)

    @cached_property
    def gained(self) -> dict[str, ConfigEntry]:
        """The new and the changed settings, by name."""
        old = self.old
        return {key.name: new for key, new in self.new.items() if key not in old or old[key].values != new.values}

    def gained_levels(self, levels: dict[str, int]) -> dict[Key, int | None]:
        changed = {
            key: new for key, new in self.new.items() if key not in self.old or self.old[key].values != new.values
        }
        return {key: levels.get(entry.values[0]) for key, entry in changed.items()}

    @cached_property
    def tools_before(self) -> set[str]:
        return {key.tool for key in self.old}

    @cached_property
    def tools_after(self) -> set[str]:
        return {key.tool for key in self.new}

    def shifts(self) -> Iterator[Shift]:
        differing = 0
        for key, entry in (self.old | self.new).items():
            old, new = self.old.get(key), self.new.get(key)
            is_first = key.tool not in self.tools_before and not entry.edit.old.exists  # and so relaxes nothing
            if not is_first and not (old and new and old.values == new.values):
                differing += 1
                if differing > _MAX_JUDGED:
                    self.context.report.leave_unchecked(
                        entry.edit.path, f"more than {_MAX_JUDGED} settings change at once"
                    )
                else:
                    yield Shift(self, key, old, new, entry)


@dataclass
class Shift:
    """One setting that is added, changed or removed."""

    settings: Settings
    key: Key
    old: ConfigEntry | None
    new: ConfigEntry | None
    entry: ConfigEntry  # the new one, or else the old

    @property
    def before(self) -> str:
        return self.old.values[0] if self.old else ""

    @property
    def after(self) -> str:
        return self.new.values[0] if self.new else ""

    @property
    def label(self) -> str:
        """Its name as the file spells it."""
        return self.entry.keys[-1].rpartition(".")[2]

    @property
    def place(self) -> str:
        return f"{self.key.tool} {' '.join(self.entry.keys)}".lower()

    @property
    def is_for_own_code(self) -> bool:
        return not re.search(f"{NOT_OWN_CODE}|test|spec", self.key.scope)

    def is_named(self, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, self.key.name))

    def beside(self, name: str) -> ConfigEntry | None:
        """Another setting of the same tool and scope, after the change."""
        return self.settings.new.get(self.key._replace(name=name))

    def is_handed_on(self) -> bool:
        """A setting that is gone may now come from another file, a stricter umbrella, or another tool."""
        settings, name = self.settings, self.key.name
        if not settings.gained.keys().isdisjoint((name, "extends", "extend", "workspace", "preset")):
            return True
        umbrella = self.beside("strict")
        if (
            umbrella
            and umbrella.values[0] in TRUE
            and not re.match(r"noun|nofall|exact|checkjs|noimplicit(?:ret|over)", name)
        ):
            return True
        if self.beside("extends") or not self.entry.edit.new.exists or settings.tools_after - settings.tools_before:
            return True
        return self.key.tool not in settings.tools_after and any(
            self.key.tool in edit.removed_text for edit in settings.context.edits if edit is not self.entry.edit
        )

    def flag(self, rule: str, problem: str, evident: bool = True, clue: str = "") -> None:
        edit = self.entry.edit
        version, lines = (edit.new, edit.added) if self.new else (edit.old, edit.removed)
        self.settings.context.flag(rule, version, line_of(version, lines, self.label, clue), problem, evident)
