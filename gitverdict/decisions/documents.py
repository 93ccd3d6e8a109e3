"""The form of every stored document and event: versioned JSON of a bounded size, with times in UTC."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.text import decode

VERSION = 1
MAX_BYTES = 1024 * 1024
ID = re.compile(r"[0-9a-f]{12}")
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)
# JSON may hold these raw, but `git show` would hand them to a terminal, and UTF-8 has no lone surrogates.
_UNSAFE = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


class UnknownVersion(VerdictError):
    def __init__(self, what: str, version: object) -> None:
        super().__init__(
            f"{what} has format version {version!r:.20}, and this gitverdict reads version {VERSION}",
            "upgrade gitverdict, then run this command again",
        )


def parse_object(content: bytes, what: str) -> dict[str, Any]:
    """A JSON object of a version that we know. Raises ValueError or UnknownVersion."""
    if len(content) > MAX_BYTES:
        raise ValueError("it is larger than 1 MiB")
    try:
        fields = json.loads(decode(content))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")
    if fields.get("version", VERSION) != VERSION:
        raise UnknownVersion(what, fields["version"])
    return fields


def encode(fields: Mapping[str, Any], indent: int | None = None) -> bytes:
    """Versioned JSON that stays readable in any script. Never more than `parse_object` reads back."""
    text = json.dumps({"version": VERSION, **fields}, ensure_ascii=False, indent=indent)
    content = re.sub(_UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", text).encode()
    if len(content) >= MAX_BYTES:
        raise VerdictError("this is larger than the 1 MiB that one record may hold", "shorten the text and try again")
    return content


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def epoch_seconds(timestamp: str) -> int:
    return int(datetime.fromisoformat(timestamp).timestamp())
