"""What `verdict` prints. Scripts cut values out of it, so the labels and their places are verdict-ai's."""

from pathlib import Path

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from gitverdict.cli.output import console, say
from gitverdict.decisions.state import State
from gitverdict.decisions.verdict_ai_home import NO_PLAN, Fields
from gitverdict.text import one_line, printable, without_passwords


def _safe(text: str) -> str:
    return printable(without_passwords(text))


def show_panel(title: str, *parts: str | Table, expand: bool = True) -> None:
    body: list[RenderableType] = [_safe(part) if isinstance(part, str) else part for part in parts]
    say()
    console().print(Panel(Group(*body), title=Text(title) if title else None, expand=expand))


def _filled(table: Table, *rows: tuple[str, ...]) -> Table:
    for row in rows:
        table.add_row(*map(_safe, row))
    for column in table.columns:
        column.overflow = "fold"
    return table


def show_decision(state: State) -> None:
    verdict = _filled(
        Table(show_header=False, box=None),
        ("Decision", state["decision"].upper()),
        ("Summary", state["summary"]),
        ("Confidence", f"{state['confidence'] or 0:.0%}"),
        ("Included", ", ".join(state["scope"]["included"])),
        ("Excluded", ", ".join(state["scope"]["excluded"]) or "None"),
    )
    show_panel("Verdict", verdict, expand=False)
    show_panel("Reasoning", state["reasoning"])
    plan = state["plan"] or NO_PLAN
    rows = (
        (f"{n:<3}", phase["name"], phase["goal"], phase["estimated_effort"])
        for n, phase in enumerate(plan["phases"], 1)
    )
    bounds = f"MVP Boundary:\n{plan['mvp_boundary']}\n\nTotal Effort: {plan['total_estimated_effort']}\n"
    show_panel("Execution Plan", bounds, _filled(Table("#", "Phase", "Goal", "Effort"), *rows))


def show_saved(decision_id: str, files: dict[str, Path]) -> None:
    say("\n✓ Artifacts generated\n✓ Saved to disk")
    show_panel(
        "✓ Complete",
        f"Decision ID: {decision_id}\n",
        _filled(Table("Type", "Path"), *((kind, str(path)) for kind, path in files.items())),
        f"\n• View your plan: cat {files['Plan']}\n• See it frozen: git verdict show {decision_id} --global",
    )


def show_context(context: Fields) -> None:
    sections = {"goals": context["goals"]}
    sections |= {name: [f"{k}: {v}" for k, v in context[name].items()] for name in ("constraints", "preferences")}
    parts = [
        "\n".join([f"{name.title()}:", *([f"  • {one_line(str(line))}" for line in lines] or [f"  No {name} set"]), ""])
        for name, lines in sections.items()
    ]
    show_panel("Your Context", *parts, f"Past Decisions: {len(context['past_decisions'])} decisions made")
