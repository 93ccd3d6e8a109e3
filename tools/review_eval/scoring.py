"""The evaluation's figures."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

_Z_95 = 1.96
_RATES = {"caught": "Defects blocked", "false_blocks": "Clean changes blocked", "told_apart": "Pairs told apart"}


@dataclass
class Outcome:
    case: str
    standard: str
    defect: str | None
    seconds: float
    blocked: bool | None = None  # None: not reviewed
    reviewer: str = ""
    findings: list[dict[str, Any]] = field(default_factory=list)
    usage: dict[str, int] = field(default_factory=dict)
    error: str = ""
    commit: str = ""  # if it is from a clone


def rate(results: Sequence[bool | None]) -> dict[str, Any]:
    """How many hold, with Wilson's 95% interval."""
    count, total = results.count(True), len(results)
    middle = count + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(count * (total - count) / max(total, 1) + _Z_95**2 / 4)
    low, high = (round(end / (total + _Z_95**2), 3) for end in (middle - spread, middle + spread))
    return {"count": count, "of": total, "interval": [abs(low), high]}


def score(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    reviewed = [outcome for outcome in outcomes if outcome.blocked is not None]
    defective = {outcome.case: outcome.blocked for outcome in reviewed if outcome.defect}
    clean = {outcome.case: outcome.blocked for outcome in reviewed if not outcome.defect}
    return {
        "reviewers": sorted({outcome.reviewer for outcome in reviewed}),
        "caught": rate(list(defective.values())),
        "false_blocks": rate(list(clean.values())),
        "told_apart": rate([defective[case] and not clean[case] for case in defective.keys() & clean.keys()]),
        "not_reviewed": len(outcomes) - len(reviewed),
        "usage": {
            name: sum(outcome.usage.get(name, 0) for outcome in reviewed)
            for name in ("input_tokens", "cached_tokens", "output_tokens", "calls")
        },
        "median_seconds": round(statistics.median(outcome.seconds for outcome in reviewed), 2),
    }


def table(figures: dict[str, Any]) -> str:
    rows = {"Reviewer": ", ".join(figures["reviewers"])}
    for key, label in _RATES.items():
        count, total, (low, high) = figures[key].values()
        rows[label] = f"{count} of {total}, {count / total:.0%} ({low:.0%} to {high:.0%})" if total else "none reviewed"
    rows["Not reviewed"] = str(figures["not_reviewed"])
    rows["Usage"] = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in figures["usage"].items())
    rows["Median time"] = f"{figures['median_seconds']} s"
    return "\n".join(f"{label:<23}{value}" for label, value in rows.items())
