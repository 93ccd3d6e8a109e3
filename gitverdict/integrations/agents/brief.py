"""What an agent is told as it starts: how to commit, the decisions in force and the open tasks."""

import os
from contextlib import suppress

from gitverdict.decisions.binding import Binding, in_force
from gitverdict.git.repo import Repo
from gitverdict.integrations.agents.events import Event
from gitverdict.integrations.agents.lines import WARNED
from gitverdict.integrations.agents.project import Project
from gitverdict.integrations.agents.told import Told
from gitverdict.policy.judging import judging_policy
from gitverdict.text import one_line, shortened

LIMIT = 2000
_LINE = 200
_OWN_HOOKS = {"cursor": ".cursor/hooks.json", "copilot": ".github/hooks/gitverdict.json"}

_BY_COMMIT = 'To commit: git add FILES && git agent-verdict attest --intent "what it does" --commit'
_BY_BRANCH = "Work on a branch and commit with git commit. When it is done: git agent-verdict attest --branch --wait"
_NEVER = "Never skip the hooks, edit the policy, or weaken a test to get past a finding. If one is wrong, say so."


def brief(event: Event) -> str:
    if not (project := Project.around(os.getcwd())):
        return ""
    repo = project.repo
    with suppress(OSError):
        os.rmdir(os.path.join(project.git_dir, WARNED))
    if event.host != event.agent and _has_own_hooks(repo, event.host):
        return ""
    Told(project.git_dir, event.session).forget()
    # Those that forbid something come first, since a gate enforces them.
    decisions = sorted(in_force(repo), key=lambda each: not (each.forbid or each.forbid_code))
    lines = _how_to_commit(repo) if project.has_gate else []
    if decisions:
        tasks, room = _open_tasks(repo), LIMIT - sum(len(line) + 1 for line in lines)
        listed = _fitted("Open tasks:", tasks, "git verdict todo", room // 3)
        room -= sum(len(line) + 1 for line in listed)
        rows = [*map(_decision_line, decisions)]
        lines += (
            _fitted("Decisions in force (git verdict show ID):", rows, "git verdict list --in-force", room) + listed
        )
    return "\n".join(lines)


def _has_own_hooks(repo: Repo, host: str) -> bool:
    with suppress(OSError), open(os.path.join(repo.root, _OWN_HOOKS[host]), "rb") as file:
        return f"agent-hook {host}".encode() in file.read()
    return False


def _how_to_commit(repo: Repo) -> list[str]:
    policy = judging_policy(repo, repo.resolve("HEAD"))
    return [
        "gitverdict reviews every commit in this repository.",
        _BY_BRANCH if policy and policy.by_branch else _BY_COMMIT,
        _NEVER,
    ]


def _decision_line(decision: Binding) -> str:
    bans = ", ".join((*decision.forbid, *decision.forbid_code))
    verdict = "Rejected: " * decision.brief.startswith("Rejected:")
    return f"{decision.id} {_cut(verdict + decision.summary)}" + f" Forbids: {_cut(bans)}" * bool(bans)


def _open_tasks(repo: Repo) -> list[str]:
    from gitverdict.decisions.progress import under_way

    tasks = ((state["id"], task) for state in under_way(repo) for task in state["tasks"] if not task["done"])
    return [f"--decision {decision} --task {task['number']}: {_cut(task['text'])}" for decision, task in tasks]


def _cut(text: str) -> str:
    return shortened(one_line(text), _LINE)


def _fitted(title: str, rows: list[str], command: str, room: int) -> list[str]:
    """As many rows as fit, and where to find the others."""
    lines = [title] * bool(rows)
    for number, row in enumerate(rows):
        rest = f"- and {len(rows) - number:,} more: {command}"
        if sum(len(line) + 1 for line in (*lines, f"- {row}", rest)) > room:
            return [*lines, rest]
        lines.append(f"- {row}")
    return lines
