"""A real Gitea on loopback, and its API."""

import base64
import json
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from tests.support.gate import wait_until

PASSWORD = "only-for-these-tests"
_SETTINGS = """\
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""
_opener = build_opener(ProxyHandler({}))


def send(method, url, body=None, headers=None):
    """The status and the answer."""
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json", **(headers or {})}, method=method)
    try:
        response = _opener.open(request, timeout=120)
    except HTTPError as error:
        response = error
    with response:
        text = response.read().decode()
    return response.status, json.loads(text) if text and "json" in response.headers["Content-Type"] else text


class Gitea:
    def __init__(self, programs, port):
        self.url = f"http://127.0.0.1:{port}"
        self._folder = Path(tempfile.mkdtemp(prefix="gitea-"))
        settings = self._folder / "app.ini"
        settings.write_text(_SETTINGS.format(folder=self._folder, port=port))
        self._program = [programs / "gitea", "--config", settings]
        self._options = {"cwd": self._folder, "env": {"HOME": self._folder, "PATH": f"{programs}:/usr/bin:/bin"}}
        if os.getuid() == 0:  # Gitea does not run as root
            nobody = pwd.getpwnam("nobody")
            self._options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            self._options["env"]["USER"] = nobody.pw_name
            for path in (self._folder, settings):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        self._run("migrate")
        for name in ("owner", "bot", "stranger"):
            details = ["--username", name, "--password", PASSWORD, "--email", f"{name}@example.com"]
            self._run("admin", "user", "create", *details, "--must-change-password=false")
        self._log = self._folder / "log"
        with self._log.open("w") as log:
            self._server = subprocess.Popen([*self._program, "web"], stdout=log, stderr=log, **self._options)
        wait_until(self._answers)

    def _run(self, *args):
        done = subprocess.run([*self._program, *args], capture_output=True, text=True, **self._options)
        assert done.returncode == 0, done.stdout + done.stderr

    def _answers(self):
        assert self._server.poll() is None, self._log.read_text()
        try:
            return self.attempt("GET", "version")[0] == 200
        except OSError:
            return False

    def attempt(self, method, path, body=None, user="owner"):
        login = base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()
        return send(method, f"{self.url}/api/v1/{path}", body, {"Authorization": f"Basic {login}"})

    def api(self, method, path, body=None, user="owner"):
        status, answer = self.attempt(method, path, body, user)
        assert status < 300, f"{method} {path}: {status} {answer}"
        return answer

    def address(self, project, user="owner"):
        return self.url.replace("//", f"//{user}:{PASSWORD}@") + f"/{project}.git"

    def stop(self):
        was_running, log = self._server.poll() is None, self._log.read_text()
        self._server.terminate()
        self._server.wait()
        shutil.rmtree(self._folder)
        assert was_running, f"Gitea ended by itself, with {self._server.returncode}:\n{log[-3000:]}"
