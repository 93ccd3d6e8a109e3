"""The `[rule]` sections of a policy: patterns of code that a change may not add."""

import os

from gitverdict.checks.findings import SEVERITIES
from gitverdict.settings.project import Entries, PolicyError

_KEYS = ("language", "pattern", "message", "severity", "path")
_MAX_RULES = 200


class OwnRule:
    def __init__(self, name: str, entries: Entries, lines: list[tuple[int, str]]) -> None:
        """`lines` are those of its section, with their numbers."""
        self.name = name
        self.definition = [f"rule.{name}.{key}={value}" for key, value in sorted(entries, key=lambda entry: entry[0])]
        self._lines = lines
        for key, value in entries:
            if key not in _KEYS:
                raise self.error(f"has the unknown key '{key}' (known: {', '.join(_KEYS)})", key)
            if not (value or "").strip():
                raise self.error(f"has no value for '{key}'", key)
        given = {key: [value or "" for each, value in entries if each == key] for key in _KEYS}
        for key in ("language", "pattern"):
            if not given[key]:
                raise self.error(f"has no {key}")
        self.language, self.patterns, self.paths = given["language"][-1], given["pattern"], tuple(given["path"])
        self.message = "".join(given["message"][-1:])
        severity = "".join(given["severity"][-1:]).lower() or "major"
        if severity not in SEVERITIES:
            raise self.error(f"has severity = {severity} (known: {', '.join(SEVERITIES)})", "severity")
        self.severity = severity
        for at, path in enumerate(self.paths):
            if path.split("/")[0] in ("", "..") or "attr:" in path.partition(")")[0]:
                raise self.error(f"has path = {path}; name it from the top of the repository", "path", at)

    def error(self, problem: str, key: str = "", occurrence: int = 0) -> PolicyError:
        """It names the line of that key, or of the section."""
        numbers = [number for number, line in self._lines if key and line.partition("=")[0].strip().lower() == key]
        line = (numbers[occurrence:] or [number for number, _ in self._lines] or [1])[0]
        return PolicyError(f'line {line}: rule "{self.name}" {problem}')


def read_rules(sections: dict[str, Entries], content: bytes) -> tuple[OwnRule, ...]:
    lines: dict[str, list[tuple[int, str]]] = {}
    section: list[tuple[int, str]] = []
    for number, line in enumerate(os.fsdecode(content).removeprefix("\ufeff").split("\n"), 1):
        header = line.strip().partition("]")[0]
        if header.lower().startswith("[rule"):
            section = lines.setdefault(header.split('"')[1] if '"' in header else header[6:].lower(), [])
        elif header.startswith("["):
            section = []
        section.append((number, line))
    if len(lines) > _MAX_RULES:
        raise PolicyError(f"there are more than {_MAX_RULES} rules")
    return tuple(OwnRule(name, sections.get(name, []), lines.get(name, [])) for name in {**sections, **lines})
