"""OpenAI's own API speaks Responses; the servers that are compatible with it speak Chat Completions."""

from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.models.exchange import Exchange, Setup
from gitverdict.models.interface import Request
from gitverdict.system.extras import require_extra


def start(setup: Setup, request: Request[Any], model: str | None) -> Exchange:
    require_extra("openai")
    from gitverdict.models.apis.openai_chat import Chat
    from gitverdict.models.apis.openai_client import is_openai_itself
    from gitverdict.models.apis.openai_responses import Responses

    usual = "responses" if is_openai_itself(setup.settings) else "chat"
    api = (setup.settings.get("agent-verdict.openaiApi") or usual).lower()
    if api not in ("chat", "responses"):
        raise VerdictError(
            f"agent-verdict.openaiApi is '{api}', not chat or responses", f"git config agent-verdict.openaiApi {usual}"
        )
    return (Chat if api == "chat" else Responses)(setup, request, model)
