"""What goes with a label: the lines that show it, whether to retry, and whether output is missing."""

from gitverdict.triage.labels import HARMLESS
from gitverdict.triage.outcome import Outcome

_SHOWN = 6


def evidence(outcome: Outcome, label: str) -> list[str]:
    """In the order of the output. The first real error is always among them."""
    if label in HARMLESS:
        return [line.text for line in (outcome.lines[:_SHOWN] if label == "differences" else outcome.lines[-1:])]
    lines = outcome.reports or outcome.lines
    attesting = sorted(
        (line for line in lines if line.phrases.get(label, 0) > 1), key=lambda line: -line.phrases[label]
    )
    alarming = [line for line in lines if "alarm" in line.phrases]
    first_error = [line for line in alarming if line.strength > 1][:1]
    chosen = first_error + (attesting or alarming or lines[-_SHOWN:])
    texts = list(dict.fromkeys(line.text for line in chosen))[:_SHOWN]
    return list(dict.fromkeys(line.text for line in lines if line.text in texts))


def retry_can_help(outcome: Outcome, label: str) -> bool:
    """Whether the same command, with nothing changed, may work later."""
    if label in ("network", "rate_limit", "timeout"):
        return "lasting" not in outcome.strengths
    return label in ("conflict", "runtime_error", "resource") and "transient" in outcome.strengths


def is_truncated(outcome: Outcome) -> bool:
    limit = outcome.command.line_limit
    # A compiler's warning may end in "truncated" too.
    marked = any(line.phrases.get("cut", 0) > bool(line.aside) for line in outcome.lines)
    return marked or bool(limit and outcome.stdout.line_count >= limit)
