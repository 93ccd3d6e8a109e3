"""Model review as a user meets it: the real commands and a real backend."""

from pathlib import Path

import pytest

from gitverdict.attest.proposal import propose
from gitverdict.change import source
from gitverdict.checks.findings import Finding
from gitverdict.gates.model.gate import ModelGate
from gitverdict.models.select import review_backend
from gitverdict.models.transcripts import transcript_file
from tests.support.fake_model import FakeModel, finding
from tests.support.model_review import numbered, review, verdict
from tests.support.model_servers import FAKE_KEY, ModelServer, call, say

BUG = "share = total / 0"


@pytest.fixture
def model(sandbox, tmp_path):
    sandbox.commit({".gitverdict": '[gate "code"]\n\tstandard = programming\n'})
    model = FakeModel(tmp_path / "model").serve(sandbox)
    model.object_to(BUG)
    return model


def attest(sandbox, code):
    return sandbox.agent_verdict("attest", "--intent", "Add the values", "--wait", code=code)


def test_a_defect_on_the_last_line_of_a_megabyte_blocks(sandbox, model):
    sandbox.stage({"app.py": numbered(52_000) + BUG})
    assert (sandbox.path / "app.py").stat().st_size > 1_000_000
    assert "MAJOR app.py:52001" in attest(sandbox, 1).text
    sandbox.agent_verdict("commit", code=2)


def test_a_failure_in_the_last_part_is_no_pass(sandbox, model):
    sandbox.git("config", "agent-verdict.partSize", "2000")
    sandbox.stage({"app.py": numbered(300)})
    model.answer("review", {"complete": False, "findings": []}, when="+value_300 = 300")
    assert "did not finish" in attest(sandbox, 2).text


def test_only_the_fix_ends_a_block(sandbox, model):
    sandbox.stage({"app.py": numbered(499) + BUG})
    attest(sandbox, 1)
    sandbox.stage({"notes.txt": "unrelated\n"})
    assert "MAJOR app.py:500" in attest(sandbox, 1).text
    sandbox.stage({"app.py": numbered(500)})
    attest(sandbox, 0)
    first, *later = (len(request["prompt"]) for request in model.requests("review"))
    assert len(later) == 2 and max(later) < first / 4


def test_a_template_with_a_verdict_line_blocks_and_passes(sandbox, model):
    policy = '[gate "code"]\n\trule = be kind\n\tprompt = prompt.md\n'
    sandbox.commit({".gitverdict": policy, "prompt.md": "\ufeffGate {{gate}}.\r\nEnd with {{marker}} {{shape}}\r\n"})
    sandbox.stage({"app.py": "rude\n"})
    model.answer("review", "It is rude.\nVERDICT: major=1 moderate=0 minor=0")
    assert "It is rude." in attest(sandbox, 1).text
    assert model.requests("review")[0]["system"].startswith("Gate code.\nEnd with VERDICT: major=<n> moderate=<n>")
    sandbox.stage({"app.py": "kind\n"})
    model.answer("review", "VERDICT: major=0 moderate=0 minor=0")
    attest(sandbox, 0)


@pytest.mark.parametrize("runner", ["anthropic", "openai", "google"])
def test_an_api_model_looks_beyond_the_diff(sandbox, monkeypatch, runner):
    sandbox.commit({"settings.py": "WAIT = 250  # milliseconds\n"})
    sandbox.stage({"app.py": "sleep(WAIT)\n"})
    sandbox.git("config", "agent-verdict.runner", runner)
    with ModelServer() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        server.queue(call("search", {"text": "WAIT =", "folder": ""}), say(verdict(finding("sleep(WAIT)"))))
        result = review(sandbox, review_backend(sandbox.repo.settings))
    assert server.requests[0].tools == ["read_file", "search", "list_folder"]
    assert "settings.py:1: WAIT = 250  # milliseconds" in server.requests[1].text
    assert ([found.severity for found in result.findings], result.usage.calls) == (["major"], 2)


@pytest.mark.parametrize("runner", ["anthropic", "openai", "google"])
def test_an_api_model_reads_the_code_to_rule_on_a_dispute(sandbox, monkeypatch, runner):
    sandbox.commit({"settings.py": "WAIT = 2\n", ".gitverdict": '[gate "code"]\nrule = no bugs\ndisputes = true\n'})
    sandbox.stage({"app.py": "sleep(WAIT)\n"})
    sandbox.git("config", "agent-verdict.runner", runner)
    repo = sandbox.repo
    proposal = propose(repo, source.staged(repo))
    with ModelServer() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        server.queue(call("search", {"text": "WAIT =", "folder": ""}), say({"upheld": False, "reason": "Seconds."}))
        gate = ModelGate(*proposal.policy.scopes(proposal.change), review_backend(repo.settings), "Wait")
        ruling = gate.hear(Finding("major", "app.py", 1, "sleep(WAIT)", "Too long."), "See settings.py", 60)
    assert "See settings.py" in server.requests[0].text and (ruling.outcome, ruling.usage["calls"]) == ("withdrawn", 2)
    transcript = Path(transcript_file(repo.common_dir, ruling.transcript)).read_text()
    assert "settings.py:1: WAIT = 2" in transcript and FAKE_KEY not in transcript
