"""OpenAI's own API speaks Responses; the servers that are compatible with it speak Chat Completions."""

from typing import Any

from gitverdict.models.exchange import Exchange, Setup
from gitverdict.models.interface import Request
from gitverdict.settings.table import OPENAI_API
from gitverdict.system.extras import require_extra


def start(setup: Setup, request: Request[Any], model: str | None) -> Exchange:
    require_extra("openai")
    from gitverdict.models.apis.openai_chat import Chat
    from gitverdict.models.apis.openai_client import is_openai_itself
    from gitverdict.models.apis.openai_responses import Responses

    api = OPENAI_API.read(setup.settings, "responses" if is_openai_itself(setup.settings) else "chat")
    return (Chat if api == "chat" else Responses)(setup, request, model)
