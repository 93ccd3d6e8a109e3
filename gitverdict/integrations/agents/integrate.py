"""Wiring a coding agent to gitverdict, and undoing that."""

import importlib.util
import shlex
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.integrations.agents import entries, shipped
from gitverdict.integrations.agents.drafts import Draft, Drafts
from gitverdict.integrations.agents.json_text import JsonText
from gitverdict.integrations.agents.lines import PROGRAM, WARNED
from gitverdict.integrations.agents.places import AGENTS, NAME, Wiring, wiring
from gitverdict.integrations.hooks.health import hook_problem


@dataclass
class Integrated:
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    next: list[str] = field(default_factory=list)


def integrate(agent: str, repo: Repo | None, *, remove: bool = False, required: bool = False) -> Integrated:
    """For that repository, or with None for the user. Nothing is written unless every file can be edited."""
    if repo and not repo.has_work_tree:
        raise VerdictError(
            "this repository has no work tree", f"run this in a clone, or: git verdict integrate {agent} --user"
        )
    project = Path(repo.root) if repo else None
    wired, drafts, outcome = wiring(agent, project, required), Drafts(), Integrated()
    if wired.hooks:
        with drafts.editing(wired.hooks.path) as draft:
            entries.set_hooks(draft, wired.hooks, wanted=not remove)
            if not remove:
                _warn_if_unreadable(draft, wired, outcome)
    _set_server(drafts, wired, remove, outcome)
    files = {path: (text, "the extension") for path, text in shipped.extension_files(agent, wired, required).items()}
    if not (remove and _skill_serves_another(agent, wired, project)):
        files[wired.skill] = (shipped.skill_text(), "the skill")
    for path, (text, part) in files.items():
        with drafts.editing(path) as draft:
            _set_file(draft, None if remove else text, part, outcome)
    saved = drafts.save()
    if not (remove or required) and any(map(_required_the_program, saved)):
        outcome.warnings.append(f"{wired.title} no longer stops where gitverdict is absent; for that, add --require")
    outcome.warnings = list(dict.fromkeys(outcome.warnings))
    outcome.changes = [_told(draft, project, remove) for draft in saved]
    if remove:
        outcome.next += [f"restart {wired.title}"] if saved else []
    else:
        outcome.next += wired.approvals + (_project_steps(repo, saved) if repo else [])
    return outcome


def _required_the_program(draft: Draft) -> bool:
    text = draft.saved or ""
    is_strict_line = draft.path.suffix == ".json" and " agent-hook " in text and WARNED not in text
    return is_strict_line or "REQUIRED = true" in text


def _set_server(drafts: Drafts, wired: Wiring, remove: bool, outcome: Integrated) -> None:
    with drafts.editing(wired.server_file) as draft:
        present = entries.server_in(draft, wired)
        if present is not None and not entries.is_our_server(present):
            outcome.warnings.append(f"left your own MCP server named {NAME} in {draft.path}")
        elif remove:
            entries.set_server(draft, wired, wanted=False)
        elif importlib.util.find_spec("mcp"):
            entries.set_server(draft, wired, wanted=True)
            _warn_if_unreadable(draft, wired, outcome)
        else:
            outcome.warnings.append("left out the MCP server, which needs gitverdict's 'mcp' extra")
            outcome.next.append(f"{shlex.quote(sys.executable)} -m pip install mcp, then run this command again")


def _set_file(draft: Draft, text: str | None, part: str, outcome: Integrated) -> None:
    if draft.text is not None and not shipped.is_unedited(draft.text):
        outcome.warnings.append(f"left {draft.path}, which you wrote or edited; delete it if you no longer want it")
    elif text is None or text != (draft.text or "").replace("\r\n", "\n"):
        draft.change(text, part)


def _warn_if_unreadable(draft: Draft, wired: Wiring, outcome: Integrated) -> None:
    """The agent would ignore the whole file, and with it the shield."""
    if draft.path.suffix != ".json":
        return
    if not wired.reads_comments and JsonText(draft.text or "").has_comments:
        outcome.warnings.append(f"{wired.title} cannot read {draft.path} until you take out its comments")
    if draft.has_mark and not wired.reads_mark:
        outcome.warnings.append(f"{wired.title} cannot read {draft.path} until you save it without a byte-order mark")


def _skill_serves_another(agent: str, wired: Wiring, project: Path | None) -> bool:
    """Most agents read one folder of skills, and users link Claude Code's to it."""
    others = (wiring(other, project) for other in AGENTS if other != agent)
    return any(_is_wired(other) for other in others if other.skill.resolve() == wired.skill.resolve())


def _is_wired(wired: Wiring) -> bool:
    if wired.hooks:
        with suppress(VerdictError), Drafts().editing(wired.hooks.path) as draft:
            entries.set_hooks(draft, wired.hooks, wanted=False)
            return bool(draft.parts)
    return wired.extension is not None and wired.extension.exists()


def _told(draft: Draft, project: Path | None, remove: bool) -> str:
    where, parts = draft.path.relative_to(project) if project else draft.path, " and ".join(draft.parts)
    link = f" (a link to {draft.path.resolve()})" if draft.path.is_symlink() else ""
    if remove:
        return f"deleted {where}" if draft.text is None else f"took {parts} out of {where}{link}"
    return f"{'wrote' if draft.saved is None else 'updated'} {where}{link}: {parts}"


def _project_steps(repo: Repo, saved: list[Draft]) -> list[str]:
    steps = []
    if not shutil.which(PROGRAM):
        folder = shlex.quote(str(Path(sys.argv[0]).absolute().parent))
        steps.append(f"put {folder} on the agent's PATH, or the hooks cannot run")
    if problem := hook_problem(repo):
        steps.append(f"{problem.next_step}  ({problem.cause})")
    paths = (draft.path.parent if draft.path.parent.name == NAME else draft.path for draft in saved)
    if names := dict.fromkeys(str(path.relative_to(repo.root)) for path in paths):
        steps.append(f"to share the setup, commit {' '.join(names)}")
    return steps
