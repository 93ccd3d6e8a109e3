"""The trailers of a commit message, read the same way by the hook and by `verify`."""

from gitverdict.git.settings import Settings

_SCISSORS = " ------------------------ >8 ------------------------"


def comment_string(settings: Settings) -> str:
    comment = settings.get("core.commentString") or settings.get("core.commentChar")
    return "#" if comment in (None, "auto") else str(comment)


def kept_lines(message: str, comment: str = "#") -> list[str]:
    """The message as git stores it after an editor: no comments, nothing below the scissors."""
    lines = []
    for line in message.split("\n"):
        line = line.rstrip(" \t\r")
        if line == comment + _SCISSORS:
            break
        if not line.startswith(comment):
            lines.append(line)
    return lines


def read_trailers(message: str, comment: str = "#") -> list[tuple[str, str]]:
    """Key and value of each `Key: value` line in the last paragraph, which is never the subject's."""
    # A subject may start with the comment character when it was given with -m.
    subject, _, rest = message.lstrip("\r\n").partition("\n")
    _, parted, last = "\n".join([subject, *kept_lines(rest, comment)]).rstrip("\n").rpartition("\n\n")
    pairs = (line.partition(":") for line in last.split("\n")) if parted else ()
    return [(key, value.strip()) for key, colon, value in pairs if colon and key and key.split() == [key]]


def trailer_values(message: str, key: str) -> list[str]:
    return [value for name, value in read_trailers(message) if name.lower() == key.lower()]
