"""The real Pi puts the question about a cloud to the person, here through its RPC mode."""

import json
import subprocess

import pytest

from tests.support.agents import Seal
from tests.support.model_servers import FAKE_KEY, call, say

pytestmark = pytest.mark.agents


def test_pi_asks_before_a_cloud_is_called(sandbox, tmp_path):
    asked = call("decision_evaluate", {"state": "Refund me", "questions": {"q": {"type": "noul", "instructions": "?"}}})
    answers, titles, results = [False, True], [], []
    with Seal(tmp_path, "pi") as seal:
        seal.run(["git", "verdict", "integrate", "pi"], cwd=sandbox.path)
        seal.run(["git", "verdict", "engine", "config", "provider", "openrouter"], cwd=sandbox.path)
        seal.server.queue(asked, asked, asked, say("done"))
        env = seal.env | {"OPENROUTER_BASE_URL": seal.server.url, "OPENROUTER_API_KEY": FAKE_KEY}
        argv = seal.inside(["timeout", "300", "pi", "--mode", "rpc", "--approve"])
        with subprocess.Popen(argv, cwd=sandbox.path, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as pi:

            def send(**message):
                pi.stdin.write(json.dumps(message).encode() + b"\n")
                pi.stdin.flush()

            send(type="prompt", message="Do the work.")
            for event in map(json.loads, pi.stdout):
                if event.get("method") == "confirm":
                    titles.append(event["title"])
                    send(type="extension_ui_response", id=event["id"], confirmed=answers.pop(0))
                elif event["type"] == "tool_execution_end":
                    results.append(json.dumps(event["result"]))
                elif event["type"] == "agent_end":
                    pi.stdin.close()
    assert titles == ["Allow openrouter?"] * 2
    assert "said no" in results[0]
    # The model server has no Decisions API, so its refusal shows that a call went out.
    assert ["answered with HTTP 404" in result for result in results] == [False, True, True]
