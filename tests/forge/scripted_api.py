"""A forge's REST API on loopback, for the forges that cannot be started here."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

TOKEN = "token-of-the-job"


class ScriptedApi:
    """`answers` maps a path, with or without the start of its query, to JSON or to an error's status."""

    def __init__(self):
        self.answers = {"user": {"username": "bot"}}
        self.writes = []
        api = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                known = TOKEN in (self.headers["PRIVATE-TOKEN"], str(self.headers["Authorization"]).split()[-1])
                answer = api._answer(self.command, self.path[1:], body) if known else 401
                self.send_response(answer if isinstance(answer, int) else 200)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

            do_GET = do_POST = do_PUT = do_PATCH = answer

            def log_message(self, *details):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def _answer(self, method, path, body):
        if method != "GET":
            self.writes.append((method, path, json.loads(body or "null")))
            return {}
        forms = (path, path.partition("&")[0], path.partition("?")[0])
        return next((self.answers[form] for form in forms if form in self.answers), [])

    def serving(self, monkeypatch):
        monkeypatch.setenv("GITVERDICT_FORGE_TOKEN", TOKEN)
        threading.Thread(target=self._server.serve_forever, args=[0.01]).start()
        yield self
        self._server.shutdown()
        self._server.server_close()
