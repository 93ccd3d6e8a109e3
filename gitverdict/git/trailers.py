"""The trailers of a commit message."""

from gitverdict.git.config import GitConfig

SCISSORS = " ------------------------ >8 ------------------------"


def comment_string(settings: GitConfig) -> str:
    comment = settings.get("core.commentString") or settings.get("core.commentChar")
    return "#" if comment in (None, "auto") else str(comment)


def kept_lines(message: str, comment: str = "#") -> list[str]:
    """The message as git stores it after an editor: no comments, nothing below the scissors."""
    lines = []
    for line in message.split("\n"):
        line = line.rstrip(" \t\r")
        if line == comment + SCISSORS:
            break
        if not line.startswith(comment):
            lines.append(line)
    return lines


def paragraphs(message: str, comment: str) -> list[str]:
    """All but the subject's."""
    # A subject may start with the comment character when it was given with -m.
    subject, _, rest = message.lstrip("\r\n").partition("\n")
    return "\n".join([subject, *kept_lines(rest, comment)]).rstrip("\n").split("\n\n")[1:]


def trailers_in(lines: list[str]) -> list[tuple[str, str]]:
    pairs = (line.partition(":") for line in lines)
    return [(key, value.strip()) for key, colon, value in pairs if colon and key and key.split() == [key]]


def read_trailers(message: str, comment: str = "#") -> list[tuple[str, str]]:
    """Key and value of each `Key: value` line in the last paragraph, as git reads them."""
    return [trailer for last in paragraphs(message, comment)[-1:] for trailer in trailers_in(last.split("\n"))]
