"""Calls to a forge's REST API."""

import json
import os
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from gitverdict.errors import VerdictError
from gitverdict.git.calls import FORGE_TOKEN_VARIABLE

_SECONDS = 60


class ApiError(VerdictError):
    def __init__(self, cause: str, status: int = 0) -> None:
        super().__init__(
            cause, f"check --api, --project and the rights of {FORGE_TOKEN_VARIABLE}, then run the job again"
        )
        self.status = status


class Api:
    """`project` is the path of the project's own resources."""

    def __init__(self, forge: str, address: str, project: str) -> None:
        self.forge = forge
        self.address = address.rstrip("/")
        self.project = f"projects/{quote(project, safe='')}" if forge == "gitlab" else f"repos/{quote(project)}"

    def call(self, method: str, path: str, body: object = None) -> Any:
        url = f"{self.address}/{path}"
        token = os.environ.get(FORGE_TOKEN_VARIABLE, "").strip()
        if not (token and token.isascii() and token.isprintable()):
            raise ApiError(f"{FORGE_TOKEN_VARIABLE} holds no token")
        if not url.startswith(("https://", "http://")):
            raise ApiError(f"{self.address} is not the address of an API")
        headers = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "gitverdict"}
        request = Request(url, None if body is None else json.dumps(body).encode(), headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {token}")
        try:
            with urlopen(request, timeout=_SECONDS) as response:
                if method != "GET" and response.url != url:  # urllib follows with a GET, which writes nothing
                    raise ApiError(f"{url} has moved to {response.url}")
                return json.load(response)
        except HTTPError as error:
            raise ApiError(f"{method} {url} was answered with {error.code} {error.reason}", error.code) from None
        except (OSError, HTTPException, ValueError) as error:
            raise ApiError(f"{method} {url} failed: {error}") from None
