"""Labels an outcome that no exact rule covers."""

from gitverdict.system_one.triage.outcome import Outcome
from gitverdict.system_one.triage.rules import likely_label


def classify(outcome: Outcome) -> tuple[str, float]:
    return "success" if outcome.standing == "clean" else likely_label(outcome), 0.5
