"""What goes with a label: the lines that show it, whether to retry, and whether output is missing."""

from gitverdict.triage.labels import HARMLESS
from gitverdict.triage.lines import Line
from gitverdict.triage.outcome import Outcome
from gitverdict.triage.traces import FRAME

_SHOWN = 6
_Placed = tuple[bool, int, str]  # on stderr, line number, text


def evidence(outcome: Outcome, label: str) -> list[str]:
    """In the order of the output. The first real error is always among them, and what explains a stack trace."""
    if label in HARMLESS:
        return [line.text for line in (outcome.lines[:_SHOWN] if label == "differences" else outcome.lines[-1:])]
    lines = [line for line in outcome.reports if not FRAME.match(line.text)] or outcome.lines
    attesting = sorted(
        (line for line in lines if line.phrases.get(label, 0) > 1), key=lambda line: -line.phrases[label]
    )
    alarming = [line for line in lines if "alarm" in line.phrases]
    first_error = [line for line in alarming if line.strength > 1][:1]
    chief: list[_Placed] = []
    further: list[_Placed] = []
    for on_stderr, stream in ((True, outcome.stderr), (False, outcome.stdout)):
        if on_stderr or not outcome.command.only_relays:
            chief += [(on_stderr, *cause) for cause in stream.causes.chief]
            further += [(on_stderr, *cause) for cause in stream.causes.further]
    rest = attesting or (alarming[-1:] if chief else alarming or lines[-_SHOWN:])
    chosen: dict[str, _Placed] = {}
    for placed in (*_placed(first_error + attesting[:1]), *chief, *further, *_placed(rest)):
        chosen.setdefault(placed[2].rstrip(), placed)
    return sorted(list(chosen)[:_SHOWN], key=chosen.__getitem__)


def _placed(lines: list[Line]) -> list[_Placed]:
    return [(line.on_stderr, line.number, line.text) for line in lines]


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
