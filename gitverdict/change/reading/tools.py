"""How a model on an API looks around the tree. Every result is bounded, redacted and fenced."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from gitverdict.change.reading.fences import fenced
from gitverdict.change.reading.tree_view import TreeView
from gitverdict.change.shown_text import is_binary, shown_lines, shown_path
from gitverdict.models.interface import Tool

MAX_RESULT_CHARS = 20_000
MAX_CHARS_PER_CALL = 200_000
_LONGEST_LINE = 400
_TEXT = {"type": "string"}
_FOLDER = {"type": "string", "description": "From the repository's top; empty for everything"}


def reading_tools(view: TreeView) -> list[Tool]:
    """The tools for one request, which share one allowance."""
    left = MAX_CHARS_PER_CALL

    def tool(name: str, description: str, lines: Callable[..., Iterable[str]], **properties: Mapping[str, str]) -> Tool:
        def call(arguments: Mapping[str, Any]) -> str:
            nonlocal left
            if left <= 0:
                return "The allowance for looking around is spent. Answer from what you have read."
            text = _bounded(lines(view, *(str(arguments.get(key) or "") for key in properties)))
            left -= len(text)
            return fenced("repository-text", text)

        schema = {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}
        return Tool(name, description, schema, call)

    return [
        tool(
            "read_file",
            "Read a file of the snapshot, with line numbers.",
            _read,
            path=_TEXT,
            first_line={"type": "integer"},
        ),
        tool("search", "Find lines with this exact text, in any letter case.", _search, text=_TEXT, folder=_FOLDER),
        tool("list_folder", "List the files and folders directly in a folder.", _list, folder=_FOLDER),
    ]


def _bounded(lines: Iterable[str]) -> str:
    kept, used = [], 0
    for line in lines:
        used += len(line) + 1
        if used > MAX_RESULT_CHARS:
            kept.append("[There is more: ask for a later line, a narrower text or a deeper folder.]")
            break
        kept.append(line)
    return "\n".join(kept) or "[Nothing.]"


def _clipped(line: str, around: int = 0) -> str:
    if len(line) <= _LONGEST_LINE:
        return line
    start = max(around - _LONGEST_LINE // 2, 0)
    return f"{line[start : start + _LONGEST_LINE]} [from character {start + 1} of {len(line)}]"


def _from_top(path: str) -> str:
    return "/".join(name for name in path.split("/") if name not in ("", "."))


def _read(view: TreeView, path: str, first_line: str) -> Iterator[str]:
    content = view.read(_from_top(path))
    if content is None:
        yield "[The snapshot has no such file.]"
    elif is_binary(content):
        yield f"[Binary, {len(content):,} bytes.]"
    else:
        digits = first_line.partition(".")[0][:9]
        first = max(int(digits), 1) if digits.isdecimal() else 1
        for number, line in enumerate(shown_lines(content)[first - 1 :], first):
            yield f"{number}: {_clipped(line)}"


def _under(view: TreeView, folder: str) -> list[str]:
    prefix = f"{_from_top(folder)}/".removeprefix("/")
    return [path for path in view.files if f"{path}/".startswith(prefix)]


def _search(view: TreeView, text: str, folder: str) -> Iterator[str]:
    wanted = text.lower()
    for path, content in view.contents(_under(view, folder) if wanted else []):
        if wanted in content.decode(errors="replace").lower() and not is_binary(content):
            # Matched after redaction, or a secret could be guessed letter by letter.
            for number, line in enumerate(shown_lines(content), 1):
                if (place := line.lower().find(wanted)) >= 0:
                    yield f"{shown_path(path)}:{number}: {_clipped(line, place)}"


def _list(view: TreeView, folder: str) -> Iterable[str]:
    start = len(_from_top(folder))
    names = ("".join(path[start:].lstrip("/").partition("/")[:2]) for path in _under(view, folder))
    return map(shown_path, dict.fromkeys(filter(None, names)))
