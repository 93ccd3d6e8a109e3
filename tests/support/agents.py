"""Real agent programs, installed under .tools/ and run sealed: a throw-away home, a fake key, loopback alone.

    with Seal(tmp_path, "codex") as seal:
        seal.server.queue(say("hello"))
        seal.run(["codex", "exec", "-"], cwd=sandbox.path, stdin="hi")

Whatever `seal.run` starts finds that program on PATH, set up to talk to `seal.server`.
"""

import json
import os
import pwd
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from gitverdict.system.locks import locked
from gitverdict.system.processes import run_with_deadline
from tests.support.model_servers import FAKE_KEY, ModelServer
from tests.support.sandbox import Result

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
PACKAGES = {
    "claude-code": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.3",
    "gemini-cli": "@google/gemini-cli@0.72.0",
    "pi": "@earendil-works/pi-coding-agent@1.10.0",
    "copilot": "@github/copilot@1.0.102",
    "opencode": "opencode-ai@1.19.5",
}
# Taken before the tests replace it: installers need the machine's way to its registries.
_INSTALL_ENVIRONMENT = dict(os.environ, HOME=os.environ.get("HOME") or pwd.getpwuid(os.getuid()).pw_dir)
# Runs in the new namespace: hands out one listening socket, then keeps the namespace alive.
_KEEPER = """\
import fcntl, socket, struct, sys
channel = socket.socket(fileno=int(sys.argv[1]))
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", IFF_UP))
listener = socket.create_server(("127.0.0.1", 0))
socket.send_fds(channel, [b"."], [listener.fileno()])
channel.recv(1)
"""


def installed(name, *commands, path=()):
    """The folder .tools/NAME, after `commands` have once run for it without error."""
    folder = TOOLS / name
    recipe = json.dumps(commands, default=str)
    stamp = folder / "installed.json"
    with locked(f"{folder}.lock"):
        if not stamp.exists() or stamp.read_text() != recipe:
            search = os.pathsep.join([*map(str, path), _INSTALL_ENVIRONMENT["PATH"]])
            for command in commands:
                subprocess.run(command, env=_INSTALL_ENVIRONMENT | {"PATH": search}, check=True, timeout=1800)
            stamp.write_text(recipe)
    return folder


def from_conda_forge(name, package):
    """The bin folder of a conda-forge package."""
    assert shutil.which("micromamba"), "these tests install programs with micromamba: put it on PATH"
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", TOOLS / name, "--channel", "conda-forge"]
    return installed(name, [*create, package]) / "bin"


def install(agent):
    """The PATH entries that give this agent program."""
    node = from_conda_forge("node", "nodejs=22")
    npm = ["npm", "install", "--no-audit", "--no-fund", "--no-package-lock", "--prefix", TOOLS / "agents" / agent]
    return [installed(f"agents/{agent}", [*npm, PACKAGES[agent]], path=[node]) / "node_modules" / ".bin", node]


def _claude_code(url):
    return {}, {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": FAKE_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def _codex(url):
    # This model calls plain functions, where later ones write JavaScript.
    config = f"""\
model = "gpt-5.5"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "CODEX_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""
    return {".codex/config.toml": config}, {"CODEX_API_KEY": FAKE_KEY}


def _gemini_cli(url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"maxAttempts": 1},
        "privacy": {"usageStatisticsEnabled": False},
    }
    return {".gemini/settings.json": json.dumps(settings)}, {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": FAKE_KEY}


def _pi(url):
    provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": FAKE_KEY, "models": [{"id": "m1"}]}
    settings = {"defaultProvider": "mock", "defaultModel": "m1", "retry": {"enabled": False}}
    return {
        ".pi/agent/models.json": json.dumps({"providers": {"mock": provider}}),
        ".pi/agent/settings.json": json.dumps(settings),
    }, {"PI_OFFLINE": "1"}


def _copilot(url):
    return {}, {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": url,
        "COPILOT_PROVIDER_API_KEY": FAKE_KEY,
        "COPILOT_MODEL": "m1",
    }


def _opencode(url):
    provider = {
        "npm": "@ai-sdk/anthropic",
        "options": {"baseURL": f"{url}/v1", "apiKey": FAKE_KEY},
        "models": {"m1": {}},
    }
    config = {"provider": {"mock": provider}, "model": "mock/m1", "autoupdate": False, "snapshot": False}
    # It installs a package for plugins as it starts, and would keep trying for a minute.
    offline = {"OPENCODE_DISABLE_MODELS_FETCH": "true", "npm_config_offline": "true"}
    return {}, {"OPENCODE_CONFIG_CONTENT": json.dumps(config), **offline}


_SET_UP = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini-cli": _gemini_cli,
    "pi": _pi,
    "copilot": _copilot,
    "opencode": _opencode,
}


class Seal:
    """A network namespace with a model server in it. `home` and `env` are the test's to add to."""

    def __init__(self, folder, agent=None):
        programs = install(agent) if agent else []
        self.home = Path(folder) / "sealed-home"
        self.home.mkdir(parents=True)
        self._channel, theirs = socket.socketpair()
        with theirs:
            keeper = ["unshare", "--map-root-user", "--net", sys.executable, "-c", _KEEPER, str(theirs.fileno())]
            self._keeper = subprocess.Popen(keeper, pass_fds=[theirs.fileno()])
        descriptors = socket.recv_fds(self._channel, 1, 1)[1]
        assert descriptors, "these tests need Linux with user and network namespaces"
        self.server = ModelServer(socket.socket(fileno=descriptors[0]))
        files, variables = _SET_UP[agent](self.server.url) if agent else ({}, {})
        self.write_home({".gitconfig": "[user]\nname = Ada Tester\nemail = ada@example.com\n", **files})
        self.env = {
            "HOME": str(self.home),
            # Never the machine's own PATH, which may lead to a program that is really logged in.
            "PATH": os.pathsep.join(map(str, [*programs, Path(sys.executable).parent, "/usr/bin", "/bin"])),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            **variables,
        }

    def write_home(self, files):
        for name, content in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(content)

    def inside(self, argv):
        """`argv` as a command that runs in the namespace."""
        enter = [shutil.which("nsenter"), f"--target={self._keeper.pid}", "--user", "--net", "--preserve-credentials"]
        return [*enter, *map(str, argv)]

    def run(self, argv, *, cwd, stdin="", env=None, code=0, seconds=300):
        done = run_with_deadline(
            self.inside(argv), seconds=seconds, cwd=str(cwd), env=self.env | (env or {}), stdin=stdin.encode()
        )
        return Result(done.code, os.fsdecode(done.out), os.fsdecode(done.err)).expect(code)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.server.close()
        self._channel.close()
        self._keeper.wait()
