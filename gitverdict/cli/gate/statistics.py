"""`log --stats`."""

from typing import Any

from gitverdict.cli.output import say, say_json, tell
from gitverdict.proof.history import Reviewed
from gitverdict.proof.statistics import statistics
from gitverdict.text import counted, one_line


def show_statistics(commits: list[Reviewed], as_json: bool) -> None:
    figures = statistics(commits)
    if as_json:
        say_json(figures)
        return
    say(f"{counted(figures['commits'], 'commit')} read")
    if tokens := figures["intent_tokens"]:
        say(f"Judging their intents took {counted(tokens, 'model token')}")
    for rows in filter(None, (figures["gates"], figures["rules"])):
        say()
        _table(rows)
    if missing := figures["missing_records"]:
        tell(f"{counted(missing, 'record')} not in this clone, and not counted; to fetch records: git verdict sync")


def _table(rows: list[dict[str, Any]]) -> None:
    def cell(name: str, value: Any) -> str:
        if isinstance(value, str):
            return one_line(value) or "(model)"
        return f"{value:,.1f}" if name == "seconds" else f"{value:,}"

    lines = [list(rows[0]), *([cell(*each) for each in row.items()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligns = ["<" if isinstance(value, str) else ">" for value in rows[0].values()]
    for line in lines:
        text = "  ".join(f"{text:{align}{width}}" for text, align, width in zip(line, aligns, widths, strict=True))
        say(text, "dim" if line is lines[0] else "")
