"""An outcome as the named features that the classifier weighs. Rebuild the model after a change."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gitverdict.triage.lines import Line
from gitverdict.triage.outcome import Outcome
from gitverdict.triage.rules import likely_label

_WORDED_LINES = 8
_WORDS_PER_LINE = 40
_SHAPES = re.compile(
    r"""
    (?P<location> ^\S+?[:(]\d+[:,]\s?\d+ | ^\s+\d+:\d+\s ) | (?P<line_number> ^\S+\.\w+:\d+ )
    | (?P<hunk> ^@@\ | ^\d+(?:,\d+)?[acd]\d+ ) | (?P<change> ^[-+<>]\ ?\w ) | (?P<caret> ^[\s|]*[\^~]+\s*$ )
    | (?P<nothing> ^\s*(?:\[\s*\]|\{\}|null|0)$ ) | (?P<data> ^\s*[\[{] ) | (?P<bare_path> ^[\w./-]+\.\w+$ )
    """,
    re.VERBOSE,
)


def _amount(count: int) -> str:
    return str(count) if count < 3 else "few" if count < 10 else "many"


def _telling_lines(outcome: Outcome) -> list[Line]:
    """Errors first, then whatever opens and closes the output."""
    lines = outcome.reports
    ends = {id(line) for line in lines[:1] + lines[-2:]}

    def weight(line: Line) -> float:
        return line.strength + ("alarm" in line.phrases) + 1.5 * (id(line) in ends) + 0.5 * line.on_stderr

    return sorted(lines, key=weight, reverse=True)[:_WORDED_LINES]


def _facts(outcome: Outcome) -> Iterator[str]:
    command, likely = outcome.command, likely_label(outcome)
    purpose = command.main.purpose
    size = f"out {_amount(len(outcome.stdout.lines))} err {bool(outcome.stderr.lines)}"
    yield from ("any", f"likely {likely}", f"likely {likely} for {purpose}", f"for {purpose}", size)
    yield from (f"for {purpose} {size}", f"ends with {command.last.purpose} {size}", f"exit {outcome.exit_code}")
    yield f"exit {outcome.exit_code} for {purpose} err {bool(outcome.stderr.lines)}"
    yield f"ends well {outcome.ends_well}"
    yield f"likely {likely} at {outcome.strengths.get(likely, 0)}"
    yield f"likely {likely} alarm {'alarm' in outcome.strengths} gave up {'gave_up' in outcome.strengths}"
    yield from (f"says {kind} {least}" for kind, best in outcome.strengths.items() for least in range(1, best + 1))
    causes = [line.cause for line in outcome.reports if line.strength > 1]
    yield from (
        f"{place} cause {cause}" for place, cause in zip(("first", "last"), causes[:1] + causes[-1:], strict=False)
    )
    for line in outcome.reports:
        yield from (f"also {kind}" for kind, strength in line.phrases.items() if strength > 2 and kind != line.cause)
    if command.is_quiet:
        yield f"told to be quiet for {purpose} {size}"
    if re.search(r"select|filter|--(?:grep|author|list)| -S| '/| (?:list|ls|show|get|keys)\b", command.main.text, re.I):
        yield f"asks for a selection {size}"
    for line in outcome.reports[-1:]:
        yield from (f"closes with {kind}" for kind, strength in line.phrases.items() if strength > 1)
    for line in outcome.lines:
        if line.aside:
            yield f"has {line.aside}"
            for kind in (kind for kind, strength in line.phrases.items() if strength > 2):
                yield from (f"{line.aside} says {kind}", f"{line.aside} says {kind} but likely {likely}")
        if shape := _SHAPES.match(line.text):
            yield from (f"shape {shape.lastgroup}", f"shape {shape.lastgroup} for {purpose}")


def features(outcome: Outcome) -> list[str]:
    """Facts start with `=`, and come both alone and with the exit code's standing. The rest are words."""
    facts = set(_facts(outcome))
    found = {f"={fact}" for fact in facts} | {f"={outcome.standing}: {fact}" for fact in facts}
    # After an honest exit 0, a word does not mean what it means in an error message.
    mark = "ok: " if outcome.standing == "clean" else ""
    for line in _telling_lines(outcome):
        words = line.words.split()[:_WORDS_PER_LINE]
        found.update(mark + word for word in (*words, *map(" ".join, pairwise(words))))
    found.update(f"run {word}" for word in re.findall(r"[a-z]{2,}", outcome.command.main.text[:60])[:4])
    return sorted(found)
