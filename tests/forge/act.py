"""Workflows run by `act` on the host, in a network namespace from which only the test's Gitea can be reached."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.support.agents import _KEEPER


@dataclass
class Job:
    result: str = "skipped"
    log: str = ""
    outputs: dict = field(default_factory=dict)
    commands: list = field(default_factory=list)  # the lines of its log that the runner obeyed


def _copy(source, target):
    try:
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        pass


class Act:
    """`port` leads from inside the namespace to the same port outside."""

    def __init__(self, programs, folder):
        self._program, self._folder = programs / "act", folder
        self._channel, theirs = socket.socketpair()
        with theirs:
            keeper = ["unshare", "--map-root-user", "--net", sys.executable, "-c", _KEEPER, str(theirs.fileno())]
            self._keeper = subprocess.Popen(keeper, pass_fds=[theirs.fileno()])
        descriptors = socket.recv_fds(self._channel, 1, 1)[1]
        assert descriptors, "these tests need Linux with user and network namespaces"
        self._listener = socket.socket(fileno=descriptors[0])
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            try:
                inside = self._listener.accept()[0]
            except OSError:
                return
            threading.Thread(target=self._relay, args=[inside], daemon=True).start()

    def _relay(self, inside):
        with inside, socket.create_connection(("127.0.0.1", self.port)) as outside:
            back = threading.Thread(target=_copy, args=[outside, inside], daemon=True)
            back.start()
            _copy(inside, outside)
            back.join()

    def run(self, workflow, context, secrets, variables, git_config, installs=False):
        """Each job by name. Unless it `installs`, the step that does is left out, and the tests' own copy is used."""
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        (folder / "work").mkdir()
        (folder / ".gitconfig").write_text(git_config)
        (folder / "event.json").write_text(json.dumps(context["event"]))
        workflow["on"] = workflow.pop(True, workflow.get("on"))  # YAML 1.1 reads that key as true
        env = {"HOME": str(folder), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        if installs:
            (folder / "python").mkdir()
            (folder / "python/python3").symlink_to(os.path.realpath(sys.executable))
            env["PATH"] = f"{folder}/python:{env['PATH']}"
            # With no registry in reach, the wheel's dependencies are those of the tests.
            env |= {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_IGNORE_INSTALLED": "1"}
            env["PYTHONPATH"] = sysconfig.get_path("purelib")
        else:
            env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
            for job in workflow["jobs"].values():
                job["steps"] = [step for step in job["steps"] if step.get("name") != "Install gitverdict"]
        (folder / "workflow.yml").write_text(yaml.safe_dump(workflow, sort_keys=False))
        given = {
            "--secret": secrets,
            "--var": variables,
            "--env": {f"GITHUB_{key.upper()}": context[key] for key in ("server_url", "api_url", "repository")},
        }
        argv = [
            *(shutil.which("nsenter"), f"--target={self._keeper.pid}", "--user", "--net", "--preserve-credentials"),
            *(self._program, context["event_name"], "--json", "--no-cache-server", "--container-daemon-socket=-"),
            *("--platform=ubuntu-latest=-self-hosted", "--workflows=../workflow.yml", "--eventpath=../event.json"),
            *(f"{option}={name}={value}" for option, values in given.items() for name, value in values.items()),
        ]
        env |= {"ACT_DISABLE_VERSION_CHECK": "1", "DOCKER_HOST": f"unix://{folder}/no-docker"}
        done = subprocess.run(argv, cwd=folder / "work", env=env, capture_output=True, text=True, timeout=600)
        entries = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        jobs = {name: _job([each for each in entries if each.get("jobID") == name]) for name in workflow["jobs"]}
        assert done.returncode == 0 or any(job.result == "failure" for job in jobs.values()), done.stdout + done.stderr
        return jobs

    def stop(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self._channel.close()
        self._keeper.wait()


def _job(entries):
    job = Job()
    for entry in entries:
        job.log += entry["msg"].rstrip("\n") + "\n"
        job.result = entry.get("jobResult", job.result)
        if entry.get("command") == "set-output":
            job.outputs[f"${{{{ steps.{entry['stepID'][0]}.outputs.{entry['name']} }}}}"] = entry["arg"]
        elif "command" in entry:
            job.commands.append(entry)
    return job
