"""The address and key of OpenAI's API, or of a server that stands in for it."""

import os
import re
from functools import lru_cache
from urllib.parse import urlsplit

import openai

from gitverdict.errors import VerdictError
from gitverdict.git.config import GitConfig
from gitverdict.models.apis.conversation import Conversation
from gitverdict.models.apis.reply_limit import HOOKS
from gitverdict.models.keys import find_key
from gitverdict.settings.table import BASE_URL

_OPENAI = "https://api.openai.com/v1"
_URL = re.compile(r"https?://(?:\[[0-9a-f:]+\]|[^/\s\[\]]+)[^\s\[\]]*", re.IGNORECASE)


def base_url(settings: GitConfig) -> str:
    url = (BASE_URL.read(settings) or os.environ.get("OPENAI_BASE_URL") or _OPENAI).strip().rstrip("/")
    if not _URL.fullmatch(url):
        raise VerdictError(
            "agent-verdict.baseUrl or OPENAI_BASE_URL is not an address that starts with http:// or https://",
            "git config agent-verdict.baseUrl http://localhost:11434/v1",
        )
    return url.removesuffix("/chat/completions")


def is_openai_itself(settings: GitConfig) -> bool:
    return urlsplit(base_url(settings)).hostname == "api.openai.com"


def client_for(conversation: Conversation, seconds: float) -> openai.OpenAI:
    url = base_url(conversation.setup.settings)
    # A local server needs no key, but the SDK does.
    key = conversation.required_key() if url == _OPENAI else find_key("openai") or "none"
    return _client(url, key).with_options(timeout=seconds)


@lru_cache(maxsize=1)  # turns and gates share its connections
def _client(url: str, key: str) -> openai.OpenAI:
    http = openai.DefaultHttpxClient(event_hooks=HOOKS)
    return openai.OpenAI(api_key=key, base_url=url, max_retries=0, http_client=http)
