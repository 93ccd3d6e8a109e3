"""Model gates through the real commands, with a program that sleeps in the model's place."""

import itertools
import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from tools.bench.timing import Row, command, medians, python_start

GATE_SECONDS = 2
BUG = "share = total / 0"
_MODEL = f"""\
import json, sys, time
request = json.load(sys.stdin)
with open(sys.argv[1], "a") as log:
    log.write(json.dumps(request) + "\\n")
if request["purpose"] == "intent":
    print(json.dumps({{"neutral": True, "reason": "plain"}}))
else:
    time.sleep(float(sys.argv[2]))
    bug = {{"severity": "major", "path": "app.py", "line": 250, "quote": "{BUG}", "problem": "It divides by zero."}}
    print(json.dumps({{"complete": True, "findings": [bug] * ("+{BUG}" in request["prompt"])}}))
"""


class Project:
    def __init__(self, folder: Path, gates: int, seconds: float) -> None:
        self.top = folder / "repo"
        self.top.mkdir(parents=True)
        self._log = folder / "requests"
        self._log.touch()
        (folder / "model.py").write_text(_MODEL)
        self.model = [sys.executable, "-S", folder / "model.py", self._log, seconds]
        self.git("init", "-q")
        self.git("config", "agent-verdict.runner", "command")
        self.git("config", "agent-verdict.command", shlex.join(map(str, self.model)))
        self.stage(".gitverdict", "".join(f'[gate "g{n}"]\nrule = rule number {n}\n' for n in range(gates)))
        self.git("commit", "-q", "-m", "Add the policy")

    def git(self, *args: str, code: int = 0) -> None:
        command("git", *args, cwd=self.top, code=code)()

    def stage(self, path: str, text: str) -> None:
        (self.top / path).write_text(text)
        self.git("add", path)

    def attest(self, intent: str = "Add the values", code: int = 0) -> None:
        self.git("agent-verdict", "attest", "--intent", intent, "--wait", code=code)

    def take_prompts(self) -> list[str]:
        """Of every call since the last time, the intent's included."""
        requests = [json.loads(line) for line in self._log.read_text().splitlines()]
        self._log.write_text("")
        return [request["prompt"] for request in requests]


def rows(scratch: Path) -> Iterator[Row]:
    project, numbers = Project(scratch / "three", 3, GATE_SECONDS), itertools.count()

    def three_gates() -> None:
        number = next(numbers)
        project.stage("app.py", f"value = {number}\n")
        project.attest(f"Set the value to {number}")
        if len(project.take_prompts()) != 4:
            raise RuntimeError("expected a call for the intent and one for each gate")

    def reviewer_alone() -> None:
        """The call for the intent, then one for a gate."""
        for purpose in ("intent", "review"):
            command(*project.model, stdin=json.dumps({"purpose": purpose, "prompt": ""}).encode())()
        project.take_prompts()

    taken, own, python = medians(three_gates, reviewer_alone, python_start, rounds=9)
    what = "`attest --wait`, three model gates of 2 s each"
    yield Row(what, "one gate's 2 s", taken / GATE_SECONDS, 3.25 / 2)
    yield Row(f"{what}, less the reviewer's own time", "`python -c pass`", (taken - own) / python, 35)

    project = Project(scratch / "one", 1, 0)
    lines = [BUG if number == 250 else f"value_{number} = {number}" for number in range(1, 501)]
    project.stage("app.py", "\n".join(lines) + "\n")
    project.attest(code=1)
    first = project.take_prompts()
    project.attest(code=1)
    yield Row("Model calls on asking again", "calls of the first round", len(project.take_prompts()) / len(first), 0)

    project.stage("app.py", "\n".join(lines).replace(BUG, "share = total / count") + "\n")
    project.attest()
    sent = sum(map(len, project.take_prompts()))
    yield Row("Prompt text after a one-line fix to 500 lines", "the first round's", sent / len(first[-1]), 0.25)
