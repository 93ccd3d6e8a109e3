"""Loopback servers that answer, refuse, throttle, stall or hang up, one port each."""

import ssl
import subprocess
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORTS = {"200": 8000, "401": 8001, "403": 8003, "404": 8004, "500": 8005, "429": 8029}
PORTS |= {"silent": 8010, "drops": 8011, "closed": 8012, "self-signed": 8443}
BODIES = {
    "200": ['{"status":"ok","errors":[],"failed":0}', '{"id":7,"timeout":30,"error":null}', '{"items":[{"id":1}]}'],
    "401": ['{"message":"Bad credentials"}', '{"error":"invalid_token"}', '{"message":"Unauthorized"}', "{}"],
    "403": ['{"message":"Invalid API key"}', '{"message":"Forbidden"}'],
    "404": ['{"message":"Not Found"}'],
    "500": ['{"message":"Internal Server Error"}'],
    "429": ['{"message":"API rate limit exceeded"}', '{"error":"slow down"}', '{"message":"Too many requests"}', "{}"],
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self) -> None:
        if self.server.kind == "silent":
            time.sleep(60)
        elif self.server.kind == "drops":
            self.request.recv(65536)
        elif self.request.recv(1, 2) == b"\x16":  # a peek: TLS, spoken to a plain port
            self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        else:
            super().handle()

    def do_GET(self) -> None:
        kind = self.server.kind
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = BODIES[kind][zlib.crc32(self.path.encode()) % len(BODIES[kind])].encode()
        body = b"x" * 400_000 if self.path == "/big" else body
        self.send_response(int(kind))
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if kind == "401":
            self.send_header("WWW-Authenticate", 'Basic realm="shop"')
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_POST = do_PUT = do_HEAD = do_OPTIONS = do_PROPFIND = do_GET

    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    kind = ""

    def handle_error(self, *_: object) -> None:
        """Clients are meant to give up half way."""


def serve() -> None:
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout /tmp/tls.key -out /tmp/tls.crt"
    subprocess.run(request.split(), check=True, capture_output=True)
    for kind in PORTS.keys() - {"closed"}:
        server = Server(("127.0.0.1", PORTS[kind]), Handler)
        server.kind = kind
        if kind == "self-signed":
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain("/tmp/tls.crt", "/tmp/tls.key")
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
