"""Decisions on the screen: panels and tables on a terminal, the same words as plain lines elsewhere."""

import os
import sys
from collections.abc import Sequence

from gitverdict.cli.decisions.options import advise, with_repo_flag
from gitverdict.cli.output import console, is_fancy, say, say_json, tell
from gitverdict.decisions.fields import Decision
from gitverdict.decisions.personal import is_personal
from gitverdict.decisions.proposals import Proposal
from gitverdict.decisions.state import Listed, Problem, State, TaskState
from gitverdict.git.repo import Repo
from gitverdict.text import counted, one_line, printable

Fields = list[tuple[str, str]]

_COLOURS = {"proceed": "green", "reject": "red", "alternative": "yellow"}
_TABLE_ROWS = 300  # rich takes seconds over thousands


def plan_file(repo: Repo, state: State) -> str:
    path = os.path.join(repo.root, state["plan_path"] or "")
    return path if is_personal(repo) else os.path.relpath(path)


def task_line(task: TaskState) -> str:
    return f"[{'x' if task['done'] else ' '}] {task['number']} {one_line(task['text'])}"


def _bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _verdict_fields(state: Decision, summary: str) -> Fields:
    scope, alternative, confidence = state["scope"], state["alternative"], state["confidence"]
    return [
        ("Verdict", state["decision"] + ("" if confidence is None else f", confidence {confidence:.0%}")),
        ("Summary", summary),
        ("Idea", state["idea"]),
        ("Context", state["context"]),
        ("Reasoning", state["reasoning"]),
        ("Cites", "\n".join(state["cites"])),
        ("Instead", f"{alternative['description']}\n{alternative['why_better']}" if alternative else ""),
        ("In scope", _bullets(scope["included"])),
        ("Excluded", _bullets(scope["excluded"])),
        ("Constraints", _bullets(scope["constraints"])),
        ("Forbids", "\n".join([*state["forbid"], *state["forbid_code"]])),
        ("Supersedes", ", ".join(state["supersedes"])),
    ]


def _frozen_fields(state: State) -> Fields:
    model = state["metadata"].get("model")
    made = f"{state['timestamp'][:16].replace('T', ' ')} UTC" + (f" by {state['author']}" if state["author"] else "")
    return [
        *_verdict_fields(state, state["summary"]),
        ("Status", state["status"] + (", in force" if state["in_force"] else ", no longer binds")),
        ("Replaced by", ", ".join(state["superseded_by"])),
        ("Outcome", state["outcome"] or ""),
        ("Learning", state["learning"] or ""),
        ("Frozen", made + (f", with {model}" if model else "")),
        ("Signature", with_repo_flag(f"check it with: git tag -v {state['tag']}") if state["signed"] else ""),
    ]


def _plan_fields(repo: Repo, state: State) -> Fields:
    plan = state["plan"]
    phases = {str(number): phase for number, phase in enumerate(plan["phases"] if plan else [], 1)}
    lines: dict[str, list[str]] = {}
    for task in state["tasks"]:
        lines.setdefault(task["number"].partition(".")[0], []).append(task_line(task))
    fields = [("Scope", plan["mvp_boundary"]), ("Effort", plan["total_estimated_effort"])] if plan else []
    for number, tasks in lines.items():
        name = phases[number]["name"] if number in phases else ""
        fields.append((f"Phase {number}", "\n".join([name, *tasks]).strip()))
    if plan:
        fields.append(("Success", _bullets(plan["success_metrics"])))
        fields.append(("Risks", _bullets([f"{risk['risk']}: {risk['mitigation']}" for risk in plan["risks"]])))
    return [*fields, ("File", plan_file(repo, state) if state["plan_path"] else "")]


def _panel(title: str, fields: Fields, colour: str) -> None:
    fields = [(label, printable(text)) for label, text in fields if text.strip()]
    if not fields:
        return
    if not is_fancy(sys.stdout):
        say(title)
        for label, text in fields:
            say(f"  {label:<13}" + text.replace("\n", "\n" + " " * 15))
        return
    from rich.panel import Panel
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True, min_width=11)
    grid.add_column(overflow="fold")
    for label, text in fields:
        grid.add_row(label, Text(text, {"Verdict": f"bold {colour}", "Summary": "bold"}.get(label, "")))
    console().print(Panel(grid, title=Text(title), title_align="left", border_style=colour))


def print_state(repo: Repo, state: State, as_json: bool) -> None:
    for problem in state["problems"]:
        problem["next"] = with_repo_flag(problem["next"])
    if as_json:
        say_json(state)
    else:
        _panel(f"Decision {state['id']}", _frozen_fields(state), _COLOURS.get(state["decision"], "red"))
        _panel(f"Plan: {state['tasks_done']} of {state['tasks_total']} done", _plan_fields(repo, state), "blue")
        commits = [(commit["commit"][:12], commit["subject"] or "(no subject)") for commit in state["commits"]]
        _panel(f"Served by {counted(len(commits), 'commit')}", commits, "blue")
    print_problems(state["problems"])


def print_proposal(proposal: Proposal, as_json: bool) -> None:
    decision = proposal.decision
    if as_json:
        say_json(proposal.to_json() | {"next": with_repo_flag(proposal.next_step)})
        return
    fields = _verdict_fields(decision, decision["verdict_summary"])
    _panel(f"Proposal {proposal.id}, which binds nobody yet", fields, _COLOURS[decision["decision"]])
    advise(f"next: {proposal.next_step}")


def print_problems(problems: Sequence[Problem]) -> None:
    for problem in problems:
        tell(f"problem: {problem['cause']}", "bad")
        tell(f"next: {problem['next']}")


def _cells(row: Listed) -> tuple[str, str, str, str, str]:
    status = row["status"] + (f" {row['tasks_done']}/{row['tasks_total']}" if row["tasks_total"] else "")
    return row["id"], row["timestamp"][:10], row["decision"], status, " ".join(row["summary"].split())


def print_rows(rows: Sequence[Listed], as_json: bool) -> None:
    if as_json:
        say_json(rows)
    elif rows and len(rows) <= _TABLE_ROWS and is_fancy(sys.stdout):
        _table(rows)
    elif rows:
        say("\n".join("{}  {:<10}  {:<11}  {:<16}  {}".format(*_cells(row)) for row in rows))
    for row in rows:
        if row["damaged"] and row["in_force"]:
            advise(f"problem: the tag of {row['id']} is damaged or missing; see git verdict show {row['id']}", "warn")


def _table(rows: Sequence[Listed]) -> None:
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in ("Id", "Date", "Verdict", "Status"):
        table.add_column(heading, no_wrap=True)
    table.add_column("Summary", overflow="fold")
    for row in rows:
        styles = ("cyan", "", _COLOURS.get(row["decision"], "red"), "", "")
        cells = (Text(printable(cell), style) for cell, style in zip(_cells(row), styles, strict=True))
        table.add_row(*cells, style="" if row["in_force"] else "dim")
    console().print(table)
