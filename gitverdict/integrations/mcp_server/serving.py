"""The tools over MCP on stdio."""

import asyncio
import gc
import itertools
import json
import logging
from collections.abc import Callable
from typing import Any

import anyio
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from gitverdict import __version__
from gitverdict.errors import VerdictError
from gitverdict.integrations.bridge import VERBS
from gitverdict.integrations.judgment_tools import JUDGMENTS
from gitverdict.integrations.mcp_server import decision_tools, gate_tools
from gitverdict.integrations.mcp_server.tools import McpCall, McpTool
from gitverdict.local.engine.shared import serving
from gitverdict.models.keys import without_keys

_INSTRUCTIONS = """\
Commits here pass a review gate, and decisions are recorded in git. Before choosing an approach, call search. To \
commit: git add the files, then call attest with an intent and commit: true; fix what it finds and call it again. \
Never skip git's hooks. Where `next` names `git agent-verdict X` or `git verdict X`, call the tool X if there is one."""
_FIRST_PROGRESS_SECONDS, _PROGRESS_SECONDS = 0.5, 5


def _judgment(name: str) -> McpTool:
    return McpTool(name, *JUDGMENTS[name], lambda _call, **request: VERBS[name](**request), read_only=True)


TOOLS = {tool.name: tool for tool in [*gate_tools.TOOLS, *decision_tools.TOOLS, *map(_judgment, JUDGMENTS)]}


def serve() -> None:
    """Until stdin ends."""

    async def run() -> None:
        server = make_server()
        async with stdio_server() as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())

    gc.freeze()  # so that the collection after each call is quick
    with serving(allow_cloud=False):
        anyio.run(run)


def make_server() -> Server[Any]:
    handlers: dict[str, Any] = {"on_list_tools": _list_tools, "on_call_tool": _call_tool}
    return Server("gitverdict", version=__version__, instructions=_INSTRUCTIONS, **handlers)


async def _list_tools(_context: ServerRequestContext, _params: object) -> types.ListToolsResult:
    def listed(tool: McpTool) -> types.Tool:
        hints = types.ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=not tool.read_only)
        return types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters, annotations=hints)

    return types.ListToolsResult(tools=[listed(tool) for tool in TOOLS.values()])


async def _call_tool(context: ServerRequestContext, params: types.CallToolRequestParams) -> types.CallToolResult:
    try:
        tool, arguments = _checked(params.name, params.arguments or {})
        call = McpCall(arguments.pop("repo", None), f"Running {tool.name}")
        answer = await _with_progress(context, call, lambda: tool.run(call, **arguments))
    except Exception as error:  # one call's fault must not end the others
        return types.CallToolResult(content=[types.TextContent(text=_sendable(_explained(error)))], is_error=True)
    finally:
        gc.collect()  # a repository keeps a git process until it is collected
    text = _sendable(json.dumps(answer, ensure_ascii=False))
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=json.loads(text))


def _checked(name: str, given: dict[str, Any]) -> tuple[McpTool, dict[str, Any]]:
    """An unknown argument is refused: dropped in silence, a misspelt `forbid` would be missing from a frozen record."""
    if name not in TOOLS:
        raise VerdictError(f"there is no tool '{name}'", f"use one of {', '.join(TOOLS)}")
    tool = TOOLS[name]
    # Models send null for what they leave out.
    arguments = {key: value for key, value in given.items() if value is not None}
    if fault := best_match(Draft202012Validator(tool.parameters).iter_errors(arguments)):
        where = "".join(f"{key}: " for key in fault.absolute_path)
        raise VerdictError(where + fault.message[-300:], f"{name} takes {', '.join(tool.parameters['properties'])}")
    return tool, arguments


async def _with_progress(context: ServerRequestContext, call: McpCall, work: Callable[[], object]) -> object:
    """Do the work in a thread. Progress also keeps a client from giving up on a long review."""

    async def report() -> None:
        await anyio.sleep(_FIRST_PROGRESS_SECONDS)
        for number in itertools.count(1):
            await context.session.report_progress(number, None, _sendable(call.doing))
            await anyio.sleep(_PROGRESS_SECONDS)

    reporting = asyncio.create_task(report())
    try:
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
    finally:
        call.cancelled = True
        reporting.cancel()


def _explained(error: Exception) -> str:
    if isinstance(error, OSError):
        error = VerdictError(str(error), "fix that path, its permissions or the free disk space, then call this again")
    elif not isinstance(error, VerdictError):
        logging.getLogger(__name__).error("a tool failed", exc_info=error)
        error = VerdictError(repr(error), "tell the person: this is a bug in gitverdict")
    return without_keys(str(error))


def _sendable(text: str) -> str:
    """A file name that is not UTF-8 would otherwise end the connection."""
    return text.encode("utf-8", "replace").decode()
