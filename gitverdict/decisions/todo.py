"""todo.md: written from a plan once, then edited by people and read as they left it."""

import re
from collections.abc import Collection
from typing import NamedTuple

from gitverdict.decisions.fields import Plan
from gitverdict.errors import VerdictError
from gitverdict.secrets import redact
from gitverdict.text import one_line

# One line's start. A code block or a comment is matched whole, so that the boxes in it are not tasks.
_ITEM = re.compile(
    r"""\n[ \t\xa0>\ufeff]*+(?=[-*+#`~<0-9])(?:
        (?:[-*+]|\d{1,9}[.)])[ \t\xa0]++\[[ \t\xa0]*+(?P<mark>
            [xX]?
          | (?:[^\W\d]|[^\w\s\[\]]{1,8})(?![ ]*+\][\[:])  # one letter, or signs: unless it starts a link
          | [^\n\[\]]{1,30}?(?=[ ]*+\][ \t\xa0]++[*_]*+\d{1,4}\.\d)  # anything, before a task's number
        )[ \t\xa0]*+\](?!\()(?P<text>[^\n]*)
      | \#++[ \t\xa0]++(?i:phase)[ \t\xa0]++(?P<phase>\d{1,4})
      | (?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:\n[ \t>]*+(?P=fence)|\Z)
      | <!--.*?(?:-->|\Z)
    )""",
    re.VERBOSE | re.DOTALL,
)
_NUMBERED = r"[*_]*(\d{1,4})\.(\d{1,6})[.:)]?[*_]*(?:\s+(.*)|$)"  # not compiled here, as `list` does not need it


class Task(NamedTuple):
    number: str
    text: str
    done: bool
    box: tuple[int, int]  # where the inside of its brackets is


def render_todo(summary: str, plan: Plan, ticked: Collection[str] = ()) -> bytes:
    """Blank lines part the tasks, so that ticks made on two branches merge."""

    def labelled(label: str, text: str) -> list[str]:
        return [f"**{label}:** {one_line(text)}"] if text.strip() else []

    blocks = [f"# {one_line(summary)}"]
    blocks += labelled("Scope", plan["mvp_boundary"]) + labelled("Effort", plan["total_estimated_effort"])
    for number, phase in enumerate(plan["phases"], 1):
        blocks += [f"## Phase {number}: {one_line(phase['name'])}".rstrip(": "), *labelled("Goal", phase["goal"])]
        for place, task in enumerate(phase["tasks"], 1):
            blocks.append(f"- [{'x' if f'{number}.{place}' in ticked else ' '}] {number}.{place} {one_line(task)}")
        blocks += labelled("Done when", phase["done_criteria"]) + labelled("Effort", phase["estimated_effort"])
    notes = [line for metric in plan["success_metrics"] for line in labelled("Success", metric)]
    for risk in plan["risks"]:
        notes += labelled("Risk", risk["risk"]) + labelled("Mitigation", risk["mitigation"])
    notes += [line for dependency in plan["dependencies"] for line in labelled("Depends on", dependency)]
    if notes:
        blocks += ["## Notes", *notes]
    return ("\n\n".join(blocks) + "\n").encode()


def _text(content: bytes) -> str:
    """What `_ITEM` reads: every character is one place later than in the file."""
    return "\n" + content.decode(errors="surrogateescape").replace("\r", "\n")


def count_tasks(content: bytes) -> tuple[int, int]:
    """How many are done, and how many there are."""
    marks = [mark for mark, text, _, _ in _ITEM.findall(_text(content)) if text.strip()]
    return marks.count("x") + marks.count("X"), len(marks)


def read_tasks(content: bytes) -> list[Task]:
    """A task keeps the number written on it. One added without a number gets the next free one of its phase."""
    found: list[tuple[int, int | None, str, re.Match[str]]] = []
    taken: set[tuple[int, int]] = set()
    last: dict[int, int] = {}
    phase = 1
    for match in _ITEM.finditer(_text(content)):
        if match["phase"]:
            phase = int(match["phase"])
        elif text := (match["text"] or "").strip():
            place = None
            if (label := re.match(_NUMBERED, text)) and (number := (int(label[1]), int(label[2]))) not in taken:
                (phase, place), text = number, label[3] or ""
                taken.add(number)
                last[phase] = max(last.get(phase, 0), place)
            found.append((phase, place, text, match))
    tasks = []
    for phase, place, text, match in found:
        if place is None:
            place = last[phase] = last.get(phase, 0) + 1
        box = (match.string.rindex("[", 0, match.start("mark")), match.start("text") - 2)
        tasks.append(Task(f"{phase}.{place}", text, match["mark"] in ("x", "X"), box))
    return tasks


def find_task(tasks: list[Task], wanted: str, decision_id: str) -> Task:
    """By number (1.2), by place in the file (3), or by words that only one task holds."""
    words = wanted.strip().casefold()
    if re.fullmatch(r"\d+\.\d+", words):
        matches = [task for task in tasks if task.number == words]
    elif words.isdecimal():
        matches = [task for place, task in enumerate(tasks, 1) if str(place) == words]
    else:
        matches = [task for task in tasks if words and words in task.text.casefold()]
        matches = [task for task in matches if task.text.casefold() == words] or matches
    if len(matches) != 1:
        problem = (
            f"could be any of {', '.join(task.number for task in matches[:10])}" if matches else "is not in the plan"
        )
        raise VerdictError(f"task '{redact(wanted)}' {problem}", f"see the numbers: git verdict todo {decision_id}")
    return matches[0]


def with_mark(content: bytes, task: Task, done: bool) -> bytes:
    """The same file with one box changed."""
    text = content.decode(errors="surrogateescape")
    if task.done if done else not text[slice(*task.box)].strip():
        return content
    return (text[: task.box[0]] + ("x" if done else " ") + text[task.box[1] :]).encode(errors="surrogateescape")
