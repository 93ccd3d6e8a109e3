"""Text on its way to a reviewer: without secrets, and with nothing invisible."""

import re

from gitverdict.secrets import redact
from gitverdict.text import printable

# Unicode's tag characters spell out text that a model reads and a person does not see.
_TAG_CHARACTER = re.compile("[\U000e0000-\U000e007f]")
_CONTROL_BYTES = bytes(code for code in range(0x20) if code not in b"\t\n\f\r\x1b")
_SAMPLE_BYTES = 1 << 20
BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def shown(text: str) -> str:
    return _TAG_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], printable(redact(text)))


def is_binary(content: bytes) -> bool:
    """Git's test is a single NUL, with which a source file could hide. Here a tenth must be unreadable too."""
    if b"\0" not in content:
        return False
    sample = content[:_SAMPLE_BYTES]
    readable = sample.decode(errors="ignore").encode().translate(None, _CONTROL_BYTES)
    return len(readable) < 0.9 * len(sample)


def shown_lines(content: bytes) -> list[str]:
    """One string for each line that git counts."""
    if not content:
        return []
    text = content.removeprefix(BYTE_ORDER_MARK).decode(errors="backslashreplace")
    # As a whole, since a private key spans lines.
    return shown(text).removesuffix("\n").split("\n")


def shown_path(path: str) -> str:
    return shown(path).replace("\n", "\\n").replace("\t", "\\t")
