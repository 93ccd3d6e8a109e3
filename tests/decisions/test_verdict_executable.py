"""`verdict`, as verdict-ai's scripts use it."""

import hashlib
import json
import os
import re
import stat

import pytest
import yaml

from gitverdict.cli.verdict_ai.commands import main
from tests.support.decisions import AWKWARD, PLAN, VERDICT, verdict_ai_folder
from tests.support.model_servers import ModelServer, error, say

KEY = "-".join(["sk", "ant", "fake" * 8])


@pytest.fixture
def verdict(sandbox):
    def run(*args, code=0, stdin=""):
        try:
            return sandbox._call(main, args, stdin).expect(code)
        finally:
            os.environ.pop("ANTHROPIC_API_KEY", None)  # as the end of its process would

    return run


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        yield server


def only(home, pattern):
    [file] = (home / ".verdict").glob(pattern)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    return file.read_text()


def test_a_script_gets_the_labels_and_files_that_it_expects(verdict, server, sandbox, home):
    assert "API key saved" in verdict("config", "--api-key", KEY).out
    assert yaml.safe_load(only(home, "config.yaml")) == {"anthropic_api_key": KEY}
    verdict("context", "add-goal", "Sell honey")
    server.queue(say(VERDICT | {"reasoning": AWKWARD}), say(PLAN))
    out = verdict("decide", 'Cache "prices"', "-c", "It is slow", "-p", "CLAUDE", "-m", "claude-x").out
    assert re.search(r"│  Decision +PROCEED .*│  Confidence +80% .*│ Total Effort: 2 days", out, re.DOTALL)
    assert "\x1b" not in out and "[bold red]markup[/]" in out
    asked = server.requests[0]
    assert asked.model == "claude-x" and KEY in str(asked.headers)
    assert "Sell honey" in asked.text and "It is slow" in asked.text

    [decision_id] = re.findall(r"│ Decision ID: ([0-9a-f]{12}) ", out)
    decision = json.loads(only(home, f"decisions/????????-??????-{decision_id}-decision.json"))
    assert list(decision) == [*list(VERDICT)[:-1], "timestamp", "metadata"]
    assert (decision["scope"], decision["metadata"]["provider"]) == (VERDICT["scope"], "claude")
    state = json.loads(only(home, "state/*-state.json"))
    assert (state["user_input"], state["status"], state["execution"]["phases_count"]) == (
        'Cache "prices"',
        "planned",
        2,
    )
    assert only(home, "plans/*-plan.md").count("\n- [ ] ") == 3
    assert "Past Decisions: 1 decisions made" in verdict("context", "show").out
    assert sandbox.git("tag") == ""  # the repository that it ran in is left alone

    server.queue(say(VERDICT | {"decision": "reject"}))
    assert "REJECT" in verdict("decide", "Rewrite it all").out
    assert len(list(home.glob(".verdict/*/*"))) == 6
    assert sandbox.verdict("import", home / ".verdict", "--global", "--json").json()["imported"] == {}
    imported = sandbox.verdict("import", home / ".verdict", "--json").json()["imported"]
    assert sandbox.verdict("show", imported[decision_id], "--json").json()["plan"] == PLAN


def test_failures_exit_1_and_wrong_usage_2(verdict, server, home, monkeypatch):
    assert verdict("--version").out == "verdict, version 0.2.4\n"
    assert "Verdict v0.2.4" in verdict("version").out
    for wrong in ([], ["list"], ["context"], ["decide"], ["decide", "An idea", "-p", "codex"], ["version", KEY]):
        assert KEY not in verdict(*wrong, code=2).text
    assert "5 characters" in verdict("decide", "tiny", code=1).out
    assert "API key not found" in verdict("decide", "An idea", code=1).out
    assert "next: verdict config" in verdict("config", "-p", "gemini", "--api-key", KEY, code=1).out
    verdict("context", "add-goal", "Use ghp_" + hashlib.sha256(b"made up").hexdigest()[:36], code=1)

    verdict("config", "--api-key", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-the-environment")
    server.queue(say(VERDICT), error(400))
    assert re.search(r"Error: .* is frozen.*git verdict plan --global", verdict("decide", "An idea", code=1).out, re.S)
    assert "from-the-environment" in str(server.requests[0].headers)
    assert list(home.glob(".verdict/*/*")) == []


def test_the_context_is_the_file_that_verdict_ai_left(verdict, home):
    file = verdict_ai_folder(home / ".verdict") / "context.yaml"
    file.write_bytes(b"\xef\xbb\xbf" + (file.read_text() + "mine: kept\n").replace("\n", "\r\n").encode())
    assert "• Harvest honey in Évora" in verdict("context", "show").out
    said = {
        ("add-goal", "[b]ee"): "✓ Goal added: [b]ee",
        ("remove-goal", "Harvest honey in Évora"): "✓ Goal removed: Harvest honey in Évora",
        ("remove-goal", "Fly"): "! Goal not found: Fly",
        ("set-constraint", "time", "5"): "✓ Constraint set: time = 5",
        ("set-preference", "stings", "no"): "✓ Preference set: stings = no",
    }
    assert [verdict("context", *args).out.strip() for args in said] == list(said.values())
    verdict("context", "add-goal", "[b]ee")
    verdict("context", "clear", stdin="n\n", code=1)
    held = yaml.safe_load(file.read_text())
    assert (held["goals"], held["preferences"], held["mine"]) == (["[b]ee"], {"stings": "no"}, "kept")
    assert (held["constraints"], len(held["past_decisions"])) == ({"budget_eur": "150", "time": "5"}, 1)

    for damage in ("goals: [", "goals: one", "- a list"):
        file.write_text(damage)
        assert "context.yaml is damaged" in verdict("context", "add-goal", "More", code=1).out
        assert file.read_text() == damage
    verdict("context", "clear", "--yes")
    assert "No goals set" in verdict("context", "show").out
