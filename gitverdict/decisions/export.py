"""Decisions as Markdown decision records, for people who read a docs folder."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import TypedDict

from gitverdict.decisions.personal import is_personal
from gitverdict.decisions.plan_files import slug
from gitverdict.decisions.state import State, all_states
from gitverdict.git.repo import Repo
from gitverdict.system.files import replace_file
from gitverdict.text import one_line, printable

_MARKUP = re.compile(r"[\\`*<\[|~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|^[#>+=-]|(?<=\s)#(?=#*$)", re.MULTILINE)
_NUMBERED = re.compile(r"^(\d+)(?=[.)](?:\s|$))", re.MULTILINE)


class Exported(TypedDict):
    folder: str
    files: list[str]
    damaged: list[str]  # ids; one that cannot be read at all has no file


def _text(text: str) -> str:
    """Words that stay words when rendered: no heading, list, link, image or HTML."""
    lines = "\n".join(line.strip() for line in printable(text).split("\n"))
    return _NUMBERED.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", lines))


def _line(text: str) -> str:
    return _text(one_line(text))


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {_line(item)}" for item in items)


def _record(state: State, names: Mapping[str, str]) -> str:
    def links(ids: Iterable[str]) -> str:
        return ", ".join(f"[{each}]({names[each]})" if each in names else _line(each) for each in ids)

    confidence, alternative, scope = state["confidence"], state["alternative"], state["scope"]
    facts = {
        "Status": state["status"].replace("_", " ") + (", in force" if state["in_force"] else ""),
        "Verdict": state["decision"] + ("" if confidence is None else f", confidence {confidence:.0%}"),
        "Date": state["timestamp"][:10],
        "Author": _line(state["author"]),
        "Model": _line(str(state["metadata"].get("model", ""))),
        "Supersedes": links(state["supersedes"]),
        "Superseded by": links(state["superseded_by"]),
        "Frozen in": f"`{state['tag']}`",
    }
    instead = [alternative["description"], alternative["why_better"]] if alternative else []
    tasks = (f"- [{'x' if task['done'] else ' '}] {task['number']} {_line(task['text'])}" for task in state["tasks"])
    sections = {
        "Context": _text(f"{state['idea']}\n\n{state['context']}"),
        "Decision": _text("\n\n".join([state["summary"], *instead])),
        "Reasoning": _text(state["reasoning"]),
        "In scope": _list(scope["included"]),
        "Excluded": _list(scope["excluded"]),
        "Constraints": _list(scope["constraints"]),
        "Forbidden paths": _list(state["forbid"]),
        "Forbidden code": _list(state["forbid_code"]),
        "Plan": _text(state["plan"]["mvp_boundary"] if state["plan"] else "") + "\n\n" + "\n".join(tasks),
        "Commits": _list(f"{commit['commit'][:12]} {commit['subject']}" for commit in state["commits"]),
        "Outcome": _text(f"{state['outcome'] or ''}\n\n{state['learning'] or ''}"),
    }
    blocks = [f"# {_line(state['summary'])}", "\n".join(f"- {name}: {fact}" for name, fact in facts.items() if fact)]
    blocks += [f"## {title}\n\n{body.strip()}" for title, body in sections.items() if body.strip()]
    return "\n\n".join(blocks) + "\n"


def export_records(repo: Repo, folder: str | None = None) -> Exported:
    """One file each, named by date and id: a running number would shift whenever two clones merge."""
    top = repo.root if repo.has_work_tree and not is_personal(repo) else "."
    folder = folder or os.path.relpath(os.path.join(top, "docs", "decisions"))
    every = all_states(repo)
    states = [state for state in reversed(every) if state["timestamp"]]
    names = {state["id"]: f"{state['timestamp'][:10]}-{state['id']}-{slug(state['summary'])}.md" for state in states}
    files = [os.path.join(folder, name) for name in names.values()]
    for state, path in zip(states, files, strict=True):
        replace_file(path, _record(state, names).encode())
    damaged = [state["id"] for state in every if state["damaged"] and state["in_force"]]
    return {"folder": folder, "files": files, "damaged": damaged}
