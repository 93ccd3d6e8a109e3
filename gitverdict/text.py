"""Text from users, repositories and models, made safe for where it goes."""

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0)]
_REORDERING = [0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CONTROLS + _REORDERING if chr(code) not in "\n\t"}


def decode(data: bytes) -> str:
    """A saved file or a program's output as text, without a byte-order mark."""
    return data.decode("utf-8-sig", "replace")


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey, and bytes that were not UTF-8."""
    return text.replace("\r\n", "\n").translate(_ESCAPES).encode("utf-8", "backslashreplace").decode()


def one_line(text: str) -> str:
    """Text that cannot start a line of its own in a message, a trailer or a list."""
    return printable(" ".join(text.split()))


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def without_passwords(text: str) -> str:
    """Addresses with their password hidden, or their user's name where that is long enough to be a token."""
    if "://" not in text or "@" not in text:
        return text
    import re

    text = re.sub(r"(://[^\s/:]{0,256}:)(?![^\s/]{0,4}\[redacted\]@)[^\s/\"]{1,1024}@", r"\1***@", text)
    return re.sub(r"(https?://)[\w-]{32,1024}(?=(?::\*\*\*)?@)", r"\1***", text)
