"""Verdicts that have read the code, and verdicts that wait to be accepted."""

import json
import sys

import pytest

from tests.support.decisions import PLAN, VERDICT, record, statuses
from tests.support.gate import SECRET, follow
from tests.support.model_servers import ModelServer, call, say

FILES = {"src/cache.py": f'TOKEN = "{SECRET}"\nclass PriceCache: ...\n', "logo.png": b"\0\1\2" * 9}


@pytest.mark.parametrize("provider", ["claude", "openai", "gemini"])
def test_a_verdict_reads_head_without_its_secrets_and_cites_real_files(sandbox, monkeypatch, provider):
    head = sandbox.commit(FILES)
    sandbox.stage({"src/cache.py": "uncommitted\n"})
    cites = ["./src/cache.py:2", "src/cache.py:90", "src/invented.py:1"]
    with ModelServer() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        server.queue(call("read_file", {"path": "src/cache.py", "first_line": 1}), say(VERDICT | {"cites": cites}))
        server.queue(say(PLAN))
        state = sandbox.verdict("decide", "Cache prices", "-p", provider, "--json").json()
    read = server.requests[1].text
    assert "2: class PriceCache" in read and SECRET not in read and "uncommitted" not in read
    assert (state["cites"], state["metadata"]["commit"]) == (["src/cache.py:2", "src/cache.py"], head)
    assert "Cites        src/cache.py:2" in sandbox.verdict("show", state["id"]).out


def test_a_program_gets_a_folder_with_the_secrets_masked(sandbox, tmp_path):
    sandbox.commit(FILES)
    said = "open('src/cache.py').read() + str(os.listdir())"
    verdict = VERDICT | {"decision": "reject"}
    (tmp_path / "m.py").write_text(f"import json, os\nprint(json.dumps({verdict!r} | {{'reasoning': ({said})[::-1]}}))")
    sandbox.git("config", "agent-verdict.runner", "command")
    sandbox.git("config", "agent-verdict.command", f"{sys.executable} -S {tmp_path / 'm.py'}")
    seen = sandbox.verdict("decide", "Cache prices", "--json").json()["reasoning"][::-1]
    assert seen == 'TOKEN = "ghp_[redacted]"\nclass PriceCache: ...\n' + "['src']"


def test_a_proposal_binds_nobody_until_exactly_it_is_accepted(sandbox, model):
    sandbox.commit(FILES)
    proposed = sandbox.verdict(
        "decide", "Cache prices", "--propose", "--forbid", "vendor/", "-m", "mine", "--json"
    ).json()
    assert statuses(sandbox) == {} and sandbox.git("tag") == "" and not model.requests("plan")
    assert proposed["id"] in sandbox.verdict("accept", code=2).err

    model.answer("verdict", VERDICT | {"decision": "reject"})
    sandbox.git("gc", "-q", "--prune=now")
    state = sandbox.verdict("accept", proposed["id"][:6], "--json").json()
    same = ("decision", "summary", "reasoning", "scope", "forbid", "idea", "timestamp")
    assert [state[key] for key in same] == [proposed[key] for key in same] and state["plan"] == PLAN
    assert [(each["purpose"], each["model"]) for each in model.requests()] == [("verdict", "mine"), ("plan", "mine")]
    assert sandbox.verdict("accept", proposed["id"], "--json").json()["id"] == state["id"]
    assert len(statuses(sandbox)) == 1 and "none waits" in sandbox.verdict("accept", "zz", code=2).err


def test_a_proposal_survives_a_failed_plan_and_cannot_replace_what_is_already_replaced(sandbox, model):
    old = record(sandbox)
    late = json.loads(sandbox.verdict("decide", "Use files", "--propose", "--supersedes", old, "--json").out)["id"]
    printed = sandbox.verdict("decide", "Cache prices", "--propose", "--supersedes", old)
    model.answer("plan", code=1)
    assert "is frozen, but it has no plan" in follow(sandbox, printed, code=2).err
    assert "already superseded" in sandbox.verdict("accept", late, code=2).err
    assert len(statuses(sandbox)) == 2
