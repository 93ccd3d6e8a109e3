"""A scripted model behind the real `command` backend."""

import json
import shlex
import sys
from pathlib import Path

# Its first matching rule answers. With none, an intent is neutral and a review is clean.
PROGRAM = """\
import json, os, sys, time
folder = os.path.dirname(__file__)
request = json.load(sys.stdin)
with open(os.path.join(folder, "requests"), "a") as log:
    log.write(json.dumps({**request, "cwd": os.getcwd(), "env": dict(os.environ)}) + "\\n")
answer = {"intent": {"neutral": True, "reason": "plain"}}.get(request["purpose"], {"complete": True, "findings": []})
for rule in json.load(open(os.path.join(folder, "rules"))):
    if rule["purpose"] == request["purpose"] and rule["when"] in request["system"] + request["prompt"]:
        while rule["until"] and not os.path.exists(rule["until"]):
            time.sleep(0.02)
        if rule["code"]:
            sys.exit(rule["code"])
        answer = answer if rule["answer"] is None else rule["answer"]
        break
print(answer if isinstance(answer, str) else json.dumps(answer))
"""


def finding(quote, severity="major", path="app.py", line=1, problem="This is wrong."):
    return {"severity": severity, "path": path, "line": line, "quote": quote, "problem": problem}


class FakeModel:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "model.py").write_text(PROGRAM)
        self.command = shlex.join([sys.executable, "-S", str(self.folder / "model.py")])
        self.forget()

    def serve(self, sandbox):
        sandbox.git("config", "agent-verdict.runner", "command")
        sandbox.git("config", "agent-verdict.command", self.command)
        return self

    def forget(self):
        (self.folder / "rules").write_text("[]")

    def answer(self, purpose, answer=None, *, when="", code=0, until=None):
        """Answer (JSON, or a string as it is) when the request holds `when`. The newest rule comes first.

        `code` exits with that code instead; `until` waits for that file to exist.
        """
        rule = {"purpose": purpose, "answer": answer, "when": when, "code": code, "until": until and str(until)}
        rules = self.folder / "rules"
        rules.write_text(json.dumps([rule, *json.loads(rules.read_text())]))

    def object_to(self, quote, **details):
        """Report a finding whenever a review shows `quote` as an added line."""
        self.answer("review", {"complete": True, "findings": [finding(quote, **details)]}, when="+" + quote)

    def requests(self, purpose=None):
        log = self.folder / "requests"
        seen = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
        return [request for request in seen if purpose in (None, request["purpose"])]
