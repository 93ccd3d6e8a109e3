"""The two questions to a model: a verdict, for which it may read the code, and a plan."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from typing import Any

from gitverdict.change.reading.snapshot import folder_for
from gitverdict.change.reading.tools import reading_tools
from gitverdict.change.reading.tree_view import TreeView
from gitverdict.decisions.answers import PlanAnswer, VerdictAnswer
from gitverdict.decisions.context import personal_context, read_context
from gitverdict.decisions.documents import encode
from gitverdict.decisions.fields import Decision, Plan, as_plan
from gitverdict.decisions.personal import is_personal
from gitverdict.decisions.prompts import PLAN_SYSTEM, VERDICT_SYSTEM, plan_prompt, verdict_prompt
from gitverdict.decisions.recording import new_decision
from gitverdict.decisions.secrets import with_texts
from gitverdict.git.repo import Repo
from gitverdict.models.interface import Backend, Request
from gitverdict.secrets import redact

# Anything shorter, such as "low", turns up in an answer by chance.
_SHORTEST_PRIVATE = 12
_MOST_CITED = 30
_LINES = re.compile(r":(\d{1,9})(?:-\d+)?$")


def ask_verdict(repo: Repo, backend: Backend, model: str | None, question: dict[str, Any]) -> Decision:
    """The model reads HEAD, so that nothing uncommitted leaves the machine."""
    private = _private_phrases(repo, question)
    head = None if is_personal(repo) else repo.resolve("HEAD")
    view = TreeView(repo, repo.text("rev-parse", f"{head}^{{tree}}")) if head else None
    request = Request("verdict", VERDICT_SYSTEM, verdict_prompt(repo, question), VerdictAnswer, model)
    with folder_for(backend, view, masked=True) if view else nullcontext() as folder:
        answer = backend.ask(replace(request, folder=folder, tools=reading_tools(view) if view else ()))
    verdict = with_texts(lambda text: _without(private, redact(text)), answer.value.model_dump())
    cited = (_real_place(view, each.removeprefix(f"{folder}/")) for each in verdict["cites"][:_MOST_CITED] if view)
    verdict["cites"] = list(dict.fromkeys(filter(None, cited)))
    metadata = {"provider": backend.name, "model": answer.model, "usage": asdict(answer.usage)}
    return new_decision(verdict | question, source="model", **metadata, **({"commit": head} if head else {}))


def _real_place(view: TreeView, citation: str) -> str | None:
    """A file that is not there is no citation, and a line past its end is left off."""
    place = _LINES.search(citation := citation.strip().removeprefix("./"))
    path, line = (citation[: place.start()], int(place[1])) if place else (citation, 0)
    if (content := view.read(path)) is None:
        return None
    return f"{path}:{line}" if 0 < line <= len(content.splitlines()) else path


def _private_phrases(repo: Repo, question: dict[str, Any]) -> list[str]:
    """The personal entries that nothing shared says already, longest first."""
    personal, shared = (
        [*context["goals"], *context["constraints"].values(), *context["preferences"].values()]
        for context in (personal_context(repo), read_context(repo))
    )
    public = "\n".join([*shared, question["idea"], question["context"]]).casefold()
    private = [redact(text) for text in personal if len(text) >= _SHORTEST_PRIVATE and text.casefold() not in public]
    return sorted(private, key=len, reverse=True)


def _without(phrases: Sequence[str], text: str) -> str:
    """The model is told not to quote personal context. This is for when it does."""
    return re.sub("|".join(map(re.escape, phrases)), "[personal]", text, flags=re.IGNORECASE) if phrases else text


def ask_plan(repo: Repo, backend: Backend, model: str | None, decision: Decision) -> Plan:
    answer = backend.ask(Request("plan", PLAN_SYSTEM, plan_prompt(repo, decision), PlanAnswer, model))
    plan = as_plan(with_texts(redact, answer.value.model_dump()))
    encode(plan, indent=2)  # a plan too large to store must fail here, where the verdict survives it
    return plan
