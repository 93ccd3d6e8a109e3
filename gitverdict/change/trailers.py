"""Where a message holds verdicts and the trailers beside them, for the hook, `verify` and decisions alike."""

from gitverdict.git.trailers import paragraphs, trailers_in

VERDICT_KEY = "Reviewed-"

_VERDICT_FIELDS = ("reviewer=", "major=", "moderate=", "minor=", "token=", "resets=", "disputes=")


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


def is_verdict(key: str, value: str) -> bool:
    """Tells ours from a person's `Reviewed-by:` and Gerrit's `Reviewed-on:`."""
    return key.lower().startswith(VERDICT_KEY.lower()) and ("token=" in value or "reviewer=" in value)


def holds_verdict(paragraph: str) -> bool:
    return any(is_verdict(*trailer) for trailer in trailers_in(unfolded(paragraph)))


def our_trailers(message: str, comment: str = "#") -> list[tuple[str, str]]:
    """Also those of the last paragraph that holds a verdict, since forges and people add text below it."""
    *earlier, last = paragraphs(message, comment) or [""]
    buried = "" if holds_verdict(last) else next(filter(holds_verdict, reversed(earlier)), "")
    return trailers_in(unfolded(buried) + unfolded(last))


def trailer_values(message: str, key: str) -> list[str]:
    return [value for name, value in our_trailers(message) if name.lower() == key.lower()]


def without_verdicts(text: str) -> str:
    return "\n".join(line for line in unfolded(text) if not is_verdict(*line.strip().partition(":")[::2]))
