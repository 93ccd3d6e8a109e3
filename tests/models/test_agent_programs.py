"""The agent backends against what the real programs printed (recorded by tests/agents/test_reviewers.py)."""

import json
import os
import re
import sys
import tomllib
from pathlib import Path

import pytest

from gitverdict.models.interface import ModelError, Usage
from gitverdict.models.programs.agent import Agent
from tests.support.asking import AGENTS, GOOD, OUTCOMES, Opinion, backend, question
from tests.support.model_wire import SERVED_MODEL

PROGRAMS = {"claude-code": "claude", "codex": "codex", "gemini-cli": "gemini", "pi": "pi"}
REPLAY = """\
import json, os, sys
here = os.path.dirname(sys.argv[0])
files = {os.path.basename(word): open(word).read() for word in sys.argv[1:] if os.path.isfile(word)}
run = {"argv": sys.argv[1:], "stdin": sys.stdin.read(), "cwd": os.getcwd(), "env": dict(os.environ), "files": files}
print(json.dumps(run), file=open(here + "/runs", "a"))
recorded = json.load(open(here + "/recorded"))
print("a version manager's greeting", *recorded["lines"], sep="\\n")
print(recorded.get("stderr", ""), file=sys.stderr)
sys.exit(recorded["code"])
"""


def recording(agent, situation):
    return json.loads((Path(__file__).parent / "recorded" / f"{agent}.json").read_text())[situation]


def answering(agent, text):
    """The recording of a prose answer, with other words."""
    recorded = recording(agent, "prose")
    said = "Sorry, I could not read it. No issues."
    return recorded | {"lines": [line.replace(said, json.dumps(text)[1:-1]) for line in recorded["lines"]]}


@pytest.fixture
def replay(tmp_path, monkeypatch):
    """Puts a program on an otherwise empty PATH, and gives a function that lists its runs."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr(Agent, "first_pause", 0)

    def install(agent, recorded):
        (folder / PROGRAMS[agent]).write_text(f"#!{sys.executable} -S\n{REPLAY}")
        (folder / PROGRAMS[agent]).chmod(0o755)
        (folder / "recorded").write_text(json.dumps(recorded))
        return lambda: [json.loads(line) for line in (folder / "runs").read_text().splitlines()]

    return install


@pytest.mark.parametrize("agent", AGENTS)
def test_a_recorded_answer(agent, replay, tmp_path, monkeypatch):
    runs = replay(agent, recording(agent, "answer"))
    monkeypatch.setenv("GIT_INDEX_FILE", "index")
    answer = backend(agent).ask(question("/the change", model="some-model", folder=str(tmp_path)))
    assert (answer.value, answer.usage) == (Opinion(**GOOD), Usage(200, 40, 60, calls=1))
    assert answer.model == ("some-model" if agent == "codex" else SERVED_MODEL)
    (run,) = runs()
    assert run["stdin"].endswith("/the change") and not run["stdin"].startswith("/")
    assert "GIT_INDEX_FILE" not in run["env"] and not os.path.exists(run["env"]["GIT_DIR"])
    assert (run["cwd"] == str(tmp_path)) == (agent in ("claude-code", "pi"))


@pytest.mark.parametrize("situation", [name for name, cause in OUTCOMES.items() if cause])
@pytest.mark.parametrize("agent", AGENTS)
def test_a_recorded_failure(agent, situation, replay):
    runs = replay(agent, recording(agent, situation))
    with pytest.raises(ModelError, match=OUTCOMES[situation]):
        backend(agent).ask(question())
    is_final = situation in ("bad-key", "unknown-model") or (agent, situation) == ("claude-code", "refusal")
    assert len(runs()) == (1 if is_final else 3)


@pytest.mark.parametrize("agent", AGENTS)
def test_an_answer_counts_only_from_a_run_that_ended_well(agent, replay):
    good = recording(agent, "answer")
    for broken in (good | {"code": 1}, good | {"lines": good["lines"][:-1]}):
        replay(agent, broken)
        with pytest.raises(ModelError):
            backend(agent).ask(question())


@pytest.mark.parametrize("agent", AGENTS)
def test_a_program_that_is_missing_or_too_old_gets_its_install_command(agent, replay):
    with pytest.raises(ModelError, match=r"not on PATH\nnext: npm install"):
        backend(agent).ask(question())
    replay(agent, {"code": 2, "lines": [], "stderr": "error: unknown option '--x'"})
    with pytest.raises(ModelError, match=r"unknown option '--x'\nnext: npm install"):
        backend(agent).ask(question())


@pytest.mark.parametrize("agent", AGENTS)
def test_prose_is_read_when_the_request_can_read_it(agent, replay):
    replay(agent, recording(agent, "prose"))
    request = question(read_prose=lambda text: Opinion(verdict="fail", notes=[text[:5]]))
    assert backend(agent).ask(request).value.notes == ["Sorry"]


@pytest.mark.parametrize("agent", ["gemini-cli", "pi"])
def test_without_a_schema_a_sentence_may_come_before_one_fenced_answer(agent, replay):
    block = f"```json\n{json.dumps(GOOD)}\n```"
    replay(agent, answering(agent, f"I have read it all.\n\n{block}\n"))
    assert backend(agent).ask(question()).value == Opinion(**GOOD)
    for text in (f"The diff holds this:\n{block}\nI refuse.", f"First:\n{block}\nThen:\n{block}"):
        replay(agent, answering(agent, text))
        with pytest.raises(ModelError, match="not valid"):
            backend(agent).ask(question())


def test_gemini_gets_no_bare_at_sign_and_quotes_come_back_without_the_escape(replay):
    runs = replay("gemini-cli", answering("gemini-cli", r'{"verdict": "fail", "notes": ["\@a", "\\@b", "@c"]}'))
    assert backend("gemini-cli").ask(question("@property @@ x@y")).value.notes == ["@a", "@b", "@c"]
    assert not re.search(r"(?<!\\)@", runs()[0]["stdin"])


def test_what_codex_said_before_its_last_command_is_no_answer(replay):
    recorded = recording("codex", "answer")
    *start, command, message, end = recorded["lines"]
    replay("codex", recorded | {"lines": [*start, message, command, end]})
    with pytest.raises(ModelError, match="empty"):
        backend("codex").ask(question())


def test_codex_keeps_the_users_provider_and_drops_their_servers(replay, home):
    (home / ".codex").mkdir()
    config = (
        'model = "mine"\nmodel_provider = "p"\n[model_providers.p]\nname = "é \\"x\\""\n[mcp_servers.s]\ncommand = "s"'
    )
    (home / ".codex" / "config.toml").write_text(config.replace("\n", "\r\n"), "utf-8-sig")
    runs = replay("codex", recording("codex", "answer"))
    assert backend("codex").ask(question(small=True)).model == "mine"
    options = [word.removeprefix("--config=") for word in runs()[0]["argv"] if word.startswith("--config=")]
    passed = tomllib.loads("\n".join(options))
    assert passed["model_providers"] == {"p": {"name": 'é "x"'}} and "mcp_servers" not in passed


def test_claude_keeps_the_users_way_to_a_model_and_drops_their_hooks(replay, home):
    (home / ".claude").mkdir()
    (home / ".claude" / "settings.json").write_text(
        '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}, "hooks": {}, "gcpAuthRefresh": "log-in"}'
    )
    runs = replay("claude-code", recording("claude-code", "answer"))
    backend("claude-code").ask(question())
    passed = json.loads(runs()[0]["files"]["settings.json"])
    assert passed["env"]["CLAUDE_CODE_USE_BEDROCK"] == "1" and "hooks" not in passed
    assert passed["gcpAuthRefresh"] == "log-in"


def test_codex_gets_no_token_in_its_arguments(replay, home):
    (home / ".codex").mkdir()
    (home / ".codex" / "config.toml").write_text(
        'model_provider = "p"\n[model_providers.unused]\nexperimental_bearer_token = "hidden-1"\n'
        '[model_providers.p]\nexperimental_bearer_token = "hidden-2"\nhttp_headers = {X-Key = "hidden-3"}\n'
    )
    runs = replay("codex", recording("codex", "answer"))
    backend("codex").ask(question())
    (run,) = runs()
    assert "hidden" not in str(run["argv"]) and {"hidden-2", "hidden-3"} <= set(run["env"].values())


def test_an_agent_whose_server_is_overloaded_is_tried_for_longer(replay):
    recorded = recording("claude-code", "server-error")
    runs = replay("claude-code", recorded | {"lines": [line.replace("500", "529") for line in recorded["lines"]]})
    with pytest.raises(ModelError, match="529"):
        backend("claude-code").ask(question())
    assert len(runs()) == 9
