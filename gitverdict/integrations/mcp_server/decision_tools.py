"""Reading and making decisions. Which model is asked is the machine's choice, so no tool takes one."""

from collections.abc import Sequence
from typing import Any

from gitverdict.decisions import progress, recording, state
from gitverdict.decisions.search import search
from gitverdict.gates.forbidden import checked_patterns
from gitverdict.integrations.judgment_tools import texts, typed
from gitverdict.integrations.mcp_server.tools import McpCall, repo_tool

_LIMIT = 20
_TODO_KEYS = ("id", "summary", "status", "plan_path", "tasks")
_ID = typed("string", "The decision's id, or any unique prefix.")
_MOST = typed("integer", f"The most to list. Default: {_LIMIT}.", minimum=1)
_FORBID = texts("Git pathspecs, from the top of the repository, that no commit may change from now on.")
_FORBID_CODE = texts("Code that no commit may add from now on, each as LANGUAGE:PATTERN, such as python:eval($A).")
_SUPERSEDES = texts("Ids of decisions that this one ends. Only on the person's word.")


@repo_tool(
    "decide",
    "Get one verdict on an idea (proceed, reject or alternative) and a plan from a model, and freeze them in git "
    "for good. The plan's todo.md is committed alone. Search first: it may be decided already.",
    "idea",
    idea=typed("string", "What might be done."),
    context=typed("string", "More that the verdict should weigh."),
    forbid=_FORBID,
    forbid_code=_FORBID_CODE,
    supersedes=_SUPERSEDES,
    propose=typed("boolean", "Only give the verdict, and freeze nothing: the person can then run its `next` command."),
)
def _decide(
    call: McpCall,
    idea: str,
    context: str = "",
    forbid: Sequence[str] = (),
    forbid_code: Sequence[str] = (),
    supersedes: Sequence[str] = (),
    propose: bool = False,
) -> state.State | dict[str, Any]:
    from gitverdict.decisions import deciding

    options = recording.FreezeOptions(forbid, supersedes, forbid_code=checked_patterns(forbid_code))
    if propose:
        return deciding.propose(
            call.open_repo(), idea, context=context, options=options, waiting=call.waiting
        ).to_json()
    return deciding.decide(call.open_repo(), idea, context=context, options=options, waiting=call.waiting)


@repo_tool(
    "record",
    "Freeze in git, for good, a decision that the person has made. No model is asked. With tasks it gets a plan, "
    "whose todo.md is committed alone.",
    "summary",
    summary=typed("string", "What was decided."),
    reason=typed("string", "Why."),
    tasks=texts("The tasks of its plan, in order."),
    excluded=texts("Work that reviews must block from now on."),
    reject=typed("boolean", "The decision is not to do something."),
    forbid=_FORBID,
    forbid_code=_FORBID_CODE,
    supersedes=_SUPERSEDES,
)
def _record(
    call: McpCall,
    summary: str,
    forbid: Sequence[str] = (),
    forbid_code: Sequence[str] = (),
    supersedes: Sequence[str] = (),
    **said: Any,
) -> state.State:
    return recording.record(
        call.open_repo(),
        summary,
        options=recording.FreezeOptions(forbid, supersedes, forbid_code=checked_patterns(forbid_code)),
        **said,
    )


@repo_tool(
    "list",
    "List the decisions, newest first.",
    read_only=True,
    in_force=typed("boolean", "Leave out the superseded and the abandoned."),
    limit=_MOST,
)
def _list(call: McpCall, in_force: bool = False, limit: int = _LIMIT) -> dict[str, Any]:
    rows = [row for row in state.list_decisions(call.open_repo()) if row["in_force"] or not in_force]
    return {"decisions": rows[: int(limit)], "total": len(rows)}


@repo_tool(
    "show",
    "Show one decision: its reasons, scope and plan, and the commits that served it.",
    "id",
    read_only=True,
    id=_ID,
)
def _show(call: McpCall, id: str) -> state.State:
    return state.show(call.open_repo(), id)


@repo_tool(
    "search",
    "Find the decisions on a topic, best first. Do this before choosing an approach or a dependency.",
    "text",
    read_only=True,
    text=typed("string", "Words to look for."),
    limit=_MOST,
)
def _search(call: McpCall, text: str, limit: int = _LIMIT) -> dict[str, Any]:
    return {"decisions": search(call.open_repo(), text, int(limit))}


@repo_tool("todo", "List the plans under way, with their tasks.", read_only=True, limit=_MOST)
def _todo(call: McpCall, limit: int = _LIMIT) -> dict[str, Any]:
    plans = progress.under_way(call.open_repo())
    shown = [{key: value for key, value in plan.items() if key in _TODO_KEYS} for plan in plans[: int(limit)]]
    return {"plans": shown, "total": len(plans)}


TOOLS = [_decide, _record, _list, _show, _search, _todo]
