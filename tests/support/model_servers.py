"""A loopback server that speaks every model API, streamed or not, with scripted replies.

    with ModelServer() as server:
        server.queue(call("Bash", {"command": "ls"}), say("done"))
        ...
        server.requests[1].text  # everything that the model was told

When the queue is empty, `server.otherwise(request)` gives the reply.
"""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.model_wire import APIS

FAKE_KEY = "-".join(["fake", "key", "for", "tests"])


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # (name, arguments, further fields of a Responses item)
    ending: str = "done"  # done, cut-off or refusal
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: str | None = None
    stall: str | None = None
    input_tokens: int = 100
    fingerprint: str | None = None
    thinking: str = ""


def say(answer, **details):
    """A final answer: a string as it is, anything else as JSON."""
    return Reply(answer if isinstance(answer, str) else json.dumps(answer), **details)


def call(name, arguments, text="", **item_fields):
    """A tool call. For the Responses API, arguments that are a string make it a custom tool's call."""
    return Reply(text, [(name, arguments, item_fields)])


def cut_off(answer):
    return say(answer, ending="cut-off")


def refuse(answer="I cannot help with that."):
    return say(answer, ending="refusal")


def error(status, message="it went wrong", headers=None):
    details = {"type": "api_error", "code": status, "message": message}
    return Reply(status=status, headers=headers or {}, body=json.dumps({"type": "error", "error": details}))


def raw(body):
    return Reply(body=body)


def hang():
    return Reply(stall="hang")


def drip():
    """A byte now and then, for ever."""
    return Reply(stall="drip")


def flood():
    """A reply without end, as fast as it is read."""
    return Reply(stall="flood")


def _strings(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []


@dataclass
class Seen:
    api: str  # anthropic, chat, responses or google
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return "\n".join(_strings(self.body))

    @property
    def model(self):
        return self.body.get("model") or self.path.partition("/models/")[2].partition(":")[0]

    @property
    def tools(self):
        """The names of the tools on offer."""
        offered = self.body.get("tools") or []
        flat = [inner for tool in offered for inner in tool.get("functionDeclarations") or tool.get("tools") or [tool]]
        return [tool.get("function", tool).get("name") or tool["type"] for tool in flat]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        route = self.path.partition("?")[0]
        api = next((name for name, api in APIS.items() if route.endswith(api.routes)), None)
        if api is None:
            return self._send(error(404, "no such route"))
        seen = Seen(api, self.path, {name.lower(): value for name, value in self.headers.items()}, json.loads(content))
        number, reply = self.server.owner._next(seen)
        try:
            if reply.stall:
                return self._stall(reply.stall)
            if reply.body is not None:
                return self._send(reply)
            whole = APIS[api].whole(reply, number)
            if not (seen.body.get("stream") or "alt=sse" in self.path):
                return self._send(raw(json.dumps(whole)))
            return self._send(raw("".join(APIS[api].stream(whole))), "text/event-stream")
        except ConnectionError:  # the client gave up first
            return None

    def _send(self, reply, kind="application/json"):
        content = reply.body.encode()
        self.send_response(reply.status)
        for name, value in {"content-type": kind, "content-length": len(content), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def _stall(self, how):
        if how != "hang":
            self.send_response(200)
            self.end_headers()
        while not self.server.owner._closed.wait(0 if how == "flood" else 0.05):
            self.wfile.write({"hang": b"", "drip": b" ", "flood": b" " * (1 << 16) + b"\n\n"}[how])


class ModelServer:
    def __init__(self, listener=None):
        """`listener` is a listening socket to serve on, such as one from another network namespace."""
        self.requests = []
        self.otherwise = lambda request: error(400, "the test scripted no reply to this request")
        self._replies = deque()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=listener is None)
        self._http.owner = self
        if listener:
            self._http.socket.close()
            self._http.socket = listener
        self.url = f"http://127.0.0.1:{self._http.socket.getsockname()[1]}"
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()

    def queue(self, *replies):
        """Each is a Reply, or a function from the request to one."""
        self._replies.extend(replies)

    def environment(self):
        """What points the three SDKs here."""
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            **dict.fromkeys(["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"], FAKE_KEY),
        }

    def _next(self, seen):
        with self._lock:
            self.requests.append(seen)
            reply = self._replies.popleft() if self._replies else self.otherwise
            return len(self.requests), reply(seen) if callable(reply) else reply

    def close(self):
        self._closed.set()
        self._http.shutdown()
        self._http.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.close()
