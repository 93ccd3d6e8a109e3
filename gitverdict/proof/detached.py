"""A detached verdict: one gate's pass of one change, kept apart from any commit."""

import json
import re
from typing import Any, NamedTuple

from gitverdict.change.hashing import hash_fields
from gitverdict.git.diffs import PathDiff
from gitverdict.proof.verdicts import WAIVED, Verdict

VERSIONS = (1, 2)  # 2 adds `disputes`, and is written only for a verdict that has any
MAX_BYTES = 8 << 20  # some 40,000 changed files

_ID = "(?:[0-9a-f]{40}|[0-9a-f]{64})"
_MODE = "(?:000000|100644|100755|120000|160000)"
_SIDES = re.compile(f"{_MODE} {_MODE} {_ID} {_ID}")
_FORK = re.compile(f"{_ID}?")
_TEXTS = ("gate", "criteria", "reviewer", "waiver", "digest", "fork", "tree", "time", "result")


class NewerFormat(ValueError):
    pass


class Detached(NamedTuple):
    gate: str
    criteria: str
    reviewer: str
    counts: tuple[int, int, int]
    resets: int
    waiver: str
    digest: str
    fork: str  # the commit that the change was reviewed on
    tree: str  # and what it made of it
    time: str
    result: str  # a hash of the last round, in the record that is filed under the token
    files: dict[str, str]  # by path: old mode, new mode, old id and new id. None for what a merge commit adds
    signature: str = ""
    disputes: int = 0

    @property
    def stored(self) -> dict[str, Any]:
        fields = {name: value for name, value in self._asdict().items() if value or name != "disputes"}
        return {"version": VERSIONS[bool(self.disputes)], **fields}

    @property
    def signed_bytes(self) -> bytes:
        fields = self.stored
        del fields["signature"]
        return json.dumps(fields, sort_keys=True, separators=(",", ":")).encode()

    @property
    def token(self) -> str:
        return hash_fields("gitverdict verdict 1", self.signed_bytes)[:32]

    @property
    def diffs(self) -> list[PathDiff]:
        return [PathDiff(path, *sides.split()) for path, sides in self.files.items()]

    @property
    def is_waiver(self) -> bool:
        return self.reviewer == WAIVED

    def summary(self) -> Verdict:
        return Verdict(self.gate, self.reviewer, self.counts, self.resets, self.token, self.disputes)

    def encode(self) -> bytes:
        return json.dumps(self.stored).encode()


def sides_of(files: list[PathDiff]) -> dict[str, str]:
    return {file.path: f"{file.old_mode} {file.new_mode} {file.old_id} {file.new_id}" for file in files}


def decode(line: bytes) -> Detached:
    """Raises ValueError. Anyone who can push may have written it."""
    try:
        data = json.loads(line)
        if (version := data.pop("version")) not in VERSIONS:
            raise NewerFormat(version) if isinstance(version, int) else ValueError
        verdict = Detached(**data | {"counts": tuple(data["counts"])})
        if _is_sound(verdict, data) and version == verdict.stored["version"]:
            return verdict
    except (TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise ValueError("not a verdict")


def _is_sound(verdict: Detached, data: dict[str, Any]) -> bool:
    return (
        all(isinstance(data[name], str) for name in (*_TEXTS, "signature"))
        and [type(number) for number in (*verdict.counts, verdict.resets, verdict.disputes)] == [int] * 5
        and bool(_FORK.fullmatch(verdict.fork))
        and all(_is_path(path) and _SIDES.fullmatch(sides) for path, sides in verdict.files.items())
    )


def _is_path(path: str) -> bool:
    # Raises for a surrogate that stands for no byte.
    return b"\0" not in path.encode(errors="surrogateescape") and {"", ".", ".."}.isdisjoint(path.split("/"))
