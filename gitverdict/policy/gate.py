"""One gate: its definition, checked, and the hash of its criteria."""

from __future__ import annotations

import os

from gitverdict.change.hashing import hash_fields
from gitverdict.git.config import parse_boolean
from gitverdict.settings.project import PolicyError, inside_path
from gitverdict.system.folders import shipped_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitverdict.policy.own_rules import OwnRule

CHECK_GROUPS = ("tests", "stubs", "silencing", "conflicts", "secrets", "decisions", "rules")
EVIDENCE = ("inventory", "old-tests", "new-tests")

# For each kind of gate, the keys that are criteria and the keys that only adjust them.
_KINDS = {
    "check": (("check",), ("off", "lower")),
    "run": (("run",), ("link", "tests", "evidence", "report")),
    "model": (("standard", "doc", "rule"), ("model", "prompt", "disputes")),
}
_COMMON_KEYS = ("path", "advisory", "signer")
_KEYS = [*(key for keys in _KINDS.values() for group in keys for key in group), *_COMMON_KEYS]
_NAME_LISTS = ("check", "off", "lower", "standard", "signer", "evidence")
_PATHSPECS = ("path", "tests")
_SINGLE_KEYS = ("model", "prompt", "signer")


def is_plain_name(name: str) -> bool:
    return name.isascii() and name.replace(".", "a").replace("_", "a").replace("-", "a").isalnum()


def is_outside(path: str) -> bool:
    """Whether a rubric lies outside the repository. It is then read from disk, and counts by name."""
    return os.path.normpath(path).split("/")[0] in ("", "..", "~")


def standard_names() -> list[str]:
    return sorted(name[:-3] for name in os.listdir(shipped_folder("rubrics")) if name.endswith(".md"))


class Gate:
    def __init__(
        self,
        name: str,
        entries: list[tuple[str, str | None]],
        blobs: dict[str, str] | None = None,
        rules: tuple[OwnRule, ...] = (),
    ) -> None:
        self.name = name
        self.definition: dict[str, list[str]] = {}
        self.blobs = blobs or {}  # of each file in the repository that the gate names
        self._criteria = ""
        if not is_plain_name(name):
            raise self.error("may have only letters, digits, '.', '_' and '-' in its name")
        for key, value in entries:
            self._add(key, value)
        self.kind = self._find_kind()
        self.paths = self.values("path")
        self.advisory = "advisory" in self.definition
        self.disputes = "disputes" in self.definition
        self.signer = self.value("signer")
        self.rules = rules if "rules" in self.checks else ()
        self.files = [path for path in (*self.values("doc"), *self.values("prompt")) if not is_outside(path)]
        self._check_names("check", ["all", *CHECK_GROUPS])
        self._check_names("evidence", ["all", *EVIDENCE])
        if set(self.evidence) - {"inventory"} and "tests" not in self.definition:
            raise self.error("needs to know which files are tests: add a line such as tests = tests/")
        if "standard" in self.definition:
            self._check_names("standard", standard_names())
        if self.paths and set(self.paths) <= set(self.files):
            raise self.error("covers nothing but its own rubric")

    def with_blobs(self, blobs: dict[str, str]) -> Gate:
        entries: list[tuple[str, str | None]] = [(key, value) for key in self.definition for value in self.values(key)]
        return Gate(self.name, entries, blobs, self.rules) if blobs else self

    def for_secrets_alone(self) -> Gate:
        others = [(key, value) for key in self.definition if key != "check" for value in self.values(key)]
        own = {rule.name for rule in self.rules}
        others = [(key, value) for key, value in others if key not in ("off", "lower") or value not in own]
        return Gate(self.name, [("check", "secrets"), *others])

    def error(self, problem: str) -> PolicyError:
        return PolicyError(f'gate "{self.name}" {problem}')

    def values(self, key: str) -> tuple[str, ...]:
        return tuple(self.definition.get(key, ()))

    def value(self, key: str) -> str | None:
        return self.definition.get(key, [None])[-1]

    @property
    def checks(self) -> tuple[str, ...]:
        return CHECK_GROUPS if "all" in self.values("check") else self.values("check")

    @property
    def evidence(self) -> tuple[str, ...]:
        return EVIDENCE if "all" in self.values("evidence") else self.values("evidence")

    @property
    def criteria(self) -> str:
        if not self._criteria:
            definition = [f"{key}={value}" for key, values in sorted(self.definition.items()) for value in values]
            definition += [line for rule in self.rules for line in rule.definition]
            self._criteria = hash_fields(
                "gitverdict criteria 1", *definition, *(self.blobs[path] for path in self.files)
            )
        return self._criteria

    def _add(self, key: str, value: str | None) -> None:
        if key not in _KEYS:
            raise self.error(f"has the unknown key '{key}' (known: {', '.join(_KEYS)})")
        if key in ("advisory", "disputes"):
            is_on = parse_boolean(value)
            if is_on is None:
                raise self.error(f"has {key} = {value}, which is not true or false")
            self.definition.pop(key, None)
            self.definition |= {key: ["true"]} if is_on else {}
            return
        values = (value or "").lower().replace(",", " ").split() if key in _NAME_LISTS else [value or ""]
        if not "".join(values).strip():
            raise self.error(f"has no value for '{key}'")
        if key == "signer" and len({*values, *self.values(key)}) > 1:
            raise self.error("names more than one signer; give one signer several keys instead")
        if key in ("link", "report") or (key in ("doc", "prompt") and not is_outside(values[0])):
            values = [inside_path(key, values[0])]
        if key in _PATHSPECS and values[0].startswith(":(") and "attr:" in values[0].partition(")")[0]:
            raise self.error(f"has {key} = {value}; attributes differ between clones, so name the paths")
        if key in _PATHSPECS and values[0].split("/")[0] in ("", ".."):
            raise self.error(f"has {key} = {value}; write it from the top of the repository, with no leading slash")
        self.definition[key] = values if key in _SINGLE_KEYS else [*self.values(key), *values]

    def _find_kind(self) -> str:
        kinds = [kind for kind, (criteria, _) in _KINDS.items() if self.definition.keys() & criteria]
        if not kinds:
            raise self.error("has no criteria: give it check, run, standard, doc or rule")
        criteria, adjusting = _KINDS[kinds[0]]
        for key in self.definition:
            if key not in (*criteria, *adjusting, *_COMMON_KEYS):
                raise self.error(f"is a {kinds[0]} gate, so '{key}' belongs in a gate of its own")
        return kinds[0]

    def _check_names(self, key: str, known: list[str]) -> None:
        for name in self.values(key):
            if name not in known:
                raise self.error(f"has the unknown {key} '{name}' (known: {', '.join(known)})")
