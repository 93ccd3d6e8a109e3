"""What an agent is told at each point of its turn. Each event loads only what it needs."""

from __future__ import annotations

import os

from gitverdict.integrations.agents.events import AFTER, ASK, BEFORE, DENY, START, Event

_GATE_FOLDERS = {".git", ".githooks", ".husky", ".claude", ".codex", ".gemini", ".cursor", ".pi", ".opencode"}


def reply(event: Event) -> dict[str, object] | None:
    """What to print, or None for nothing."""
    if event.problem:
        raise event.problem
    # Settings, allowed paths and what would be lost all count from there.
    if is_there := os.path.isdir(event.folder or "."):
        os.chdir(event.folder or ".")
    if event.kind == BEFORE:
        objection = _against_command(event, is_there) if event.command else _against_edit(event)
        return event.objection(*objection) if objection else event.silence()
    advice = _advice(event) if event.kind else ""
    return event.advice(advice) if advice else event.silence()


def _advice(event: Event) -> str:
    if event.kind == START:
        from gitverdict.integrations.agents.brief import brief

        return brief(event)
    from gitverdict.integrations.agents import majors

    return majors.after_edit(event) if event.kind == AFTER else majors.at_stop(event)


def _against_edit(event: Event) -> tuple[str, str] | None:
    from gitverdict.integrations.agents.guarded import objection_to

    objections = [*filter(None, map(objection_to, event.paths))]
    decision, reason = max(objections, key=lambda each: each[0] == DENY, default=("", ""))
    return (decision if event.can_ask else DENY, reason) if decision else None


def _against_command(event: Event, is_there: bool) -> tuple[str, str] | None:
    from gitverdict.shield import shield

    command = event.command or ""
    if is_there and not _GATE_FOLDERS.isdisjoint(os.getcwd().split("/")):
        # There, a bare `commit-msg` or `config` names one of the gate's files.
        import shlex

        command = f"cd {shlex.quote(os.getcwd())}\n{command}"
    answer = shield(command, here=is_there)
    rule, safer = answer["rule"] or "", answer["safer"]
    if answer["destructive"]:
        problem = f"gitverdict ({rule}): this command {answer['reason']}."
    elif answer["parsed"] or _allows_unparsed():
        return None
    else:
        problem, safer = f"gitverdict ({rule}): {answer['reason']}.", "correct the line, or write out what it runs"
    if rule.startswith("gate."):
        return DENY, f"{problem} An agent may never do that, in any spelling.\nnext: {safer}"
    if safer:
        problem += f"\nsafer: {safer}"
    if event.can_ask:
        return ASK, f"{problem}\nIt runs only if a person approves it."
    allow = f"git config --add verdict.shieldAllow {rule}"
    return DENY, f"{problem}\nnext: if it must be this command, ask the person to run it, or to allow its kind: {allow}"


def _allows_unparsed() -> bool:
    from gitverdict.shield.allow import not_allowed
    from gitverdict.shield.calls import Hit

    return not not_allowed([Hit("unparsed")])
