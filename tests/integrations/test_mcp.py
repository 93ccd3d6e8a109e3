"""The MCP server, through the official client."""

import inspect
import json
import os
import select
import socket
import time

import anyio
import pytest
from mcp import Client, StdioServerParameters

from gitverdict.integrations.bridge import VERBS
from gitverdict.integrations.judgment_tools import JUDGMENTS
from gitverdict.integrations.mcp_server.serving import make_server
from tests.support.fake_model import FakeModel, finding
from tests.support.model_servers import FAKE_KEY

CHECKS = '[gate "integrity"]\ncheck = all\n'
JUDGED = '[gate "style"]\nrule = be clear\n'


@pytest.fixture
def model(sandbox, tmp_path, monkeypatch):
    sandbox.commit({".gitverdict": JUDGED})
    monkeypatch.chdir(sandbox.path)
    return FakeModel(tmp_path / "model").serve(sandbox)


async def answer(client, name, progress=None, **arguments):
    result = await client.call_tool(name, arguments, progress_callback=progress)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def error(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert result.is_error
    assert "\nnext: " in result.content[0].text
    return result.content[0].text


def connected(test):
    """Run `test(client)` against a server in this process."""

    async def run():
        async with Client(make_server()) as client:
            await test(client)

    anyio.run(run)


def test_record_attest_await_and_commit_over_stdio(sandbox, tmp_path):
    sandbox.commit({".gitverdict": CHECKS + JUDGED})
    sandbox.verdict("init")
    model, release, heard = FakeModel(tmp_path / "model").serve(sandbox), tmp_path / "release", []
    model.answer("review", until=release)
    arguments = ["verdict", "mcp", "--repo", str(sandbox.path)]
    strange = os.fsdecode(b"vendor/caf\xe9.py")

    async def run():
        async with Client(StdioServerParameters(command="git", args=arguments, env=dict(os.environ))) as client:

            async def progress(number, total, message):
                heard.append(message)
                release.touch()

            made = await answer(client, "record", summary="Own the code", tasks=["Add the app"], forbid=["vendor/"])
            sandbox.stage({strange: "x = 1\n"})
            blocked = await answer(client, "attest", intent="Add the app", commit=True)
            assert (blocked["state"], blocked["findings"][0]["rule"]) == ("blocked", "decision-forbidden-path")
            assert "blocks this change" in await error(client, "commit")

            sandbox.git("rm", "-qf", strange)
            sandbox.stage({"app.py": "x = 1\n"})
            started = await answer(client, "attest", intent="Add the app", decision=made["id"], tasks=["1.1"])
            assert started["gates"] == ["integrity", "style"]
            assert (await answer(client, "status"))["state"] == "running"
            assert (await answer(client, "await", progress))["state"] == "passed"
            assert (await answer(client, "commit"))["commit"] == sandbox.git("rev-parse", "HEAD")
            assert (await answer(client, "show", id=made["id"][:6]))["status"] == "completed"

    try:
        anyio.run(run)
    finally:
        release.touch()
    assert heard[0] == "Waiting for the review"
    assert sandbox.agent_verdict("verify", "HEAD~..HEAD", "--json").json()["commits"][0]["status"] == "verified"


def test_no_tool_overrules_a_review_or_picks_a_provider():
    @connected
    async def _(client):
        gate, decisions = (
            ["attest", "await", "status", "commit", "dispute"],
            ["decide", "record", "list", "show", "search", "todo"],
        )
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == [*gate, *decisions, *VERBS]
        writers = [tool.name for tool in tools if not tool.annotations.read_only_hint]
        assert writers == ["attest", "commit", "dispute", "decide", "record"]
        assert "no tool 'waive'" in await error(client, "waive", gate="style", reason="x")
        assert "provider" in await error(client, "decide", idea="x", provider="openai")


def test_a_configured_cloud_is_sent_nothing(sandbox):
    sandbox.verdict("engine", "config", "provider", "openrouter")
    asked = {"state": "Refund me", "questions": {"q": {"type": "noul", "instructions": "Is it about money?"}}}

    async def run(url):
        env = os.environ | {"OPENROUTER_BASE_URL": url, "OPENROUTER_API_KEY": FAKE_KEY}
        async with Client(
            StdioServerParameters(command="git-verdict", args=["mcp"], env=env, cwd=sandbox.path)
        ) as client:
            assert "'allow_cloud' was unexpected" in await error(client, "evaluate", allow_cloud=True, **asked)
            assert "--allow-cloud" in await error(client, "evaluate", **asked)

    with socket.create_server(("127.0.0.1", 0)) as cloud:
        anyio.run(run, f"http://127.0.0.1:{cloud.getsockname()[1]}")
        assert not select.select([cloud], [], [], 0)[0]
    sandbox.verdict("mcp", "--allow-cloud", code=2)


def test_judgments_take_and_give_what_the_functions_do():
    assert {name: list(tool.parameters["properties"]) for name, tool in JUDGMENTS.items()} == {
        name: list(inspect.signature(verb).parameters) for name, verb in VERBS.items()
    }
    requests = {
        "shield": {"command": "git push --force"},
        "triage": {"command": "make", "exit_code": 127, "stderr": "make: command not found"},
        "subagent": {"status": "completed", "output": ""},
        "where": {"n": 3},
    }

    @connected
    async def _(client):
        for name, request in requests.items():
            assert await answer(client, name, **request) == VERBS[name](**request)


def test_bad_arguments_change_nothing_and_the_next_call_is_served(model, sandbox, home):
    @connected
    async def _(client):
        assert "'forbidden' was unexpected" in await error(client, "record", summary="x", forbidden=["a"])
        assert "tasks: 'abc' is not of type 'array'" in await error(client, "record", summary="x", tasks="abc")
        assert "'summary' is a required" in await error(client, "record")
        assert "no git repository" in await error(client, "status", repo=str(home))
        assert "nothing is staged" in await error(client, "attest", intent="x", body=None)
        assert await answer(client, "list") == {"decisions": [], "total": 0}


def test_decisions_are_made_and_read_in_any_work_tree(model, sandbox, home, monkeypatch):
    scope = {"included": [], "excluded": [], "constraints": []}
    verdict = {"verdict_summary": "No GraphQL", "reasoning": "REST is enough", "confidence": 0.9, "scope": scope}
    model.answer("verdict", {"decision": "reject", "alternative": None, **verdict})
    monkeypatch.chdir(home)
    there = {"repo": str(sandbox.path)}

    @connected
    async def _(client):
        old = await answer(client, "decide", idea="Move to GraphQL", context="We are two", **there)
        assert old["decision"] == "reject"
        new = await answer(client, "record", summary="Use gRPC", tasks=["Write it"], supersedes=[old["id"]], **there)
        assert [row["id"] for row in (await answer(client, "list", in_force=True, **there))["decisions"]] == [new["id"]]
        page = await answer(client, "list", limit=1, **there)
        assert (len(page["decisions"]), page["total"]) == (1, 2)
        assert (await answer(client, "search", text="graphql", **there))["decisions"][0]["id"] == old["id"]
        assert (await answer(client, "todo", **there))["plans"][0]["tasks"][0]["text"] == "Write it"

    assert "We are two" in model.requests("verdict")[0]["prompt"]


def test_attest_commits_only_when_no_moderate_is_open(model, sandbox):
    model.answer("review", {"complete": True, "findings": [finding("x = 1", "moderate")]}, when="+x = 1")
    head = sandbox.git("rev-parse", "HEAD")

    @connected
    async def _(client):
        sandbox.stage({"app.py": "x = 1\n"})
        assert "commit" not in await answer(client, "attest", intent="Add the app", commit=True)
        assert sandbox.git("rev-parse", "HEAD") == head
        model.forget()
        sandbox.stage({"app.py": "count = 1\n"})
        assert (await answer(client, "attest", commit=True))["commit"] == sandbox.git("rev-parse", "HEAD") != head


def test_a_cancelled_attest_is_reviewed_but_not_committed(model, sandbox, tmp_path):
    model.answer("review", until=tmp_path / "release")
    sandbox.stage({"app.py": "x = 1\n"})
    head = sandbox.git("rev-parse", "HEAD")

    @connected
    async def _(client):
        with anyio.CancelScope() as scope:

            async def progress(number, total, message):
                scope.cancel()

            await answer(client, "attest", progress, intent="Add the app", commit=True)
        await answer(client, "where", n=2)
        (tmp_path / "release").touch()
        assert (await answer(client, "await"))["state"] == "passed"

    time.sleep(1)  # the abandoned thread wakes with the `await` above
    assert sandbox.git("rev-parse", "HEAD") == head


def test_a_call_leaves_no_git_running(sandbox):
    sandbox.commit({".gitverdict": CHECKS})
    sandbox.stage({"app.py": "x = 1\n"})

    async def run():
        async with Client(StdioServerParameters(command="git-verdict", args=["mcp"], env=dict(os.environ))) as client:
            for _ in range(3):
                await answer(client, "status", repo=str(sandbox.path))
            assert f"{sandbox.path} cat-file" not in sandbox.run("ps", "-Aww", "-o", "args=").out

    anyio.run(run)


def test_a_branch_is_attested_and_its_status_read(model, sandbox):
    sandbox.commit({".gitverdict": "[policy]\nversion = 2\nunit = branch\n" + JUDGED})
    sandbox.git("switch", "-q", "-c", "topic")
    sandbox.commit({"app.py": "x = 1\n"})

    async def test(client):
        assert "for a commit" in await error(client, "attest", branch=True, commit=True)
        assert (await answer(client, "status"))["state"] == "not reviewed"
        assert (await answer(client, "attest", branch=True))["state"] == "running"
        assert (await answer(client, "await"))["branch"]["name"] == "topic"
        assert (await answer(client, "status", branch=True))["state"] == "passed"

    connected(test)
    sandbox.agent_verdict("verify", "main..topic")


def test_a_decision_forbids_code_by_a_pattern_that_can_be_read(model, sandbox):
    async def test(client):
        assert "cannot forbid" in await error(client, "record", summary="No eval", forbid_code=["cobol:eval"])
        made = await answer(client, "record", summary="No eval", forbid_code=["python:eval($A)"])
        assert made["forbid_code"] == ["python:eval($A)"]

    connected(test)


def test_a_finding_can_be_disputed_and_never_dismissed(sandbox, model):
    sandbox.commit({".gitverdict": JUDGED + "disputes = true\n"})
    sandbox.stage({"app.py": "x = 1\n"})
    model.object_to("x = 1")
    model.answer("dispute", {"upheld": False, "reason": "It is clear."})

    async def test(client):
        assert "dismiss" not in [tool.name for tool in (await client.list_tools()).tools]
        (found,) = (await answer(client, "attest", intent="Add x", wait=True))["findings"]
        ruled = await answer(client, "dispute", id=found["id"], reason="x is the axis")
        assert (ruled["upheld"], ruled["state"]) == (False, "passed")

    connected(test)
