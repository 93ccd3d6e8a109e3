"""The trailers of a commit message, read the same way by the hook and by `verify`."""

from gitverdict.git.settings import Settings

VERDICT_KEY = "Reviewed-"
_VERDICT_FIELDS = ("reviewer=", "major=", "moderate=", "minor=", "token=", "resets=")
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


def _paragraphs(message: str, comment: str) -> list[str]:
    """All but the subject's."""
    # A subject may start with the comment character when it was given with -m.
    subject, _, rest = message.lstrip("\r\n").partition("\n")
    return "\n".join([subject, *kept_lines(rest, comment)]).rstrip("\n").split("\n\n")[1:]


def _continues_a_verdict(line: str) -> bool:
    return line.startswith((" ", "\t")) and all(word.startswith(_VERDICT_FIELDS) for word in line.split())


def unfolded(paragraph: str) -> list[str]:
    """Its lines, with a folded verdict on one. Other indented text is no part of the verdict above it."""
    lines: list[str] = []
    for line in paragraph.split("\n"):
        if lines and lines[-1].lower().startswith(VERDICT_KEY.lower()) and _continues_a_verdict(line):
            lines[-1] += " " + line.strip()
        else:
            lines.append(line)
    return lines


def _trailers_in(paragraph: str) -> list[tuple[str, str]]:
    pairs = (line.partition(":") for line in unfolded(paragraph))
    return [(key, value.strip()) for key, colon, value in pairs if colon and key and key.split() == [key]]


def is_verdict(key: str, value: str) -> bool:
    """Tells ours from a person's `Reviewed-by:` and Gerrit's `Reviewed-on:`."""
    return key.lower().startswith(VERDICT_KEY.lower()) and ("token=" in value or "reviewer=" in value)


def holds_verdict(paragraph: str) -> bool:
    return any(is_verdict(*trailer) for trailer in _trailers_in(paragraph))


def read_trailers(message: str, comment: str = "#") -> list[tuple[str, str]]:
    """Key and value of each `Key: value` line in the last paragraph, as git reads them."""
    return [trailer for last in _paragraphs(message, comment)[-1:] for trailer in _trailers_in(last)]


def our_trailers(message: str, comment: str = "#") -> list[tuple[str, str]]:
    """Also those of the last paragraph that holds a verdict, since forges and people add text below it."""
    *earlier, last = _paragraphs(message, comment) or [""]
    buried = "" if holds_verdict(last) else next(filter(holds_verdict, reversed(earlier)), "")
    return _trailers_in(buried) + _trailers_in(last)


def trailer_values(message: str, key: str) -> list[str]:
    return [value for name, value in our_trailers(message) if name.lower() == key.lower()]


def without_verdicts(text: str) -> str:
    return "\n".join(line for line in unfolded(text) if not is_verdict(*line.strip().partition(":")[::2]))
