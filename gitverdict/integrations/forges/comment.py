"""The one comment that the job keeps on a pull request."""

import re
from collections.abc import Iterator
from typing import Any

from gitverdict.integrations.forges.api import Api, ApiError
from gitverdict.text import counted

_MARK = "<!-- gitverdict -->"
_MOST_BYTES = 50_000  # GitHub takes 65,536 characters
_LONGEST_LINE = 1000
_PAGE_SIZE, _MOST_PAGES = 100, 100


def comment_text(headline: str, lines: list[str]) -> str:
    """`lines` are untrusted. In a code block they cannot link, mention, embed or give a quick action."""
    shown, room = [], _MOST_BYTES
    for line in lines:
        room -= len(line[:_LONGEST_LINE].encode()) + 2
        if room < 0:
            break
        # The space keeps a line from being a quick action even where the block is not recognised.
        shown.append(" " + line[:_LONGEST_LINE])
    text = "\n".join(shown)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    parts = [f"{_MARK}\n{headline}", f"{fence}text\n{text}\n{fence}" if shown else ""]
    if len(shown) < len(lines):
        parts.append(f"The job's log has {counted(len(lines) - len(shown), 'more line')}.")
    return "\n\n".join(filter(None, parts))


def _own_name(api: Api) -> str:
    try:
        return _name(api.call("GET", "user"))
    except ApiError as error:
        if api.forge == "github" and error.status == 403:  # a workflow's token may not ask
            return "github-actions[bot]"
        raise


def _name(user: Any) -> str:
    return str(user.get("login") or user.get("username")) if user else ""


def _comments(api: Api, path: str) -> Iterator[Any]:
    for page in range(1, _MOST_PAGES + 1):
        comments = api.call("GET", f"{path}?per_page={_PAGE_SIZE}&page={page}")
        yield from comments
        if len(comments) < _PAGE_SIZE or api.forge == "gitea":  # which sends them all at once
            return


def keep_comment(api: Api, pull: int, text: str) -> None:
    """Update our comment, or write the first. Anyone can copy the mark, so its author counts too."""
    if api.forge == "gitlab":
        listed = edited = f"{api.project}/merge_requests/{pull}/notes"
    else:
        listed, edited = f"{api.project}/issues/{pull}/comments", f"{api.project}/issues/comments"
    own_name = _own_name(api)
    for comment in _comments(api, listed):
        if (comment["body"] or "").startswith(_MARK) and _name(comment.get("user", comment.get("author"))) == own_name:
            if comment["body"] != text:
                api.call("PUT" if api.forge == "gitlab" else "PATCH", f"{edited}/{comment['id']}", {"body": text})
            return
    api.call("POST", listed, {"body": text})
