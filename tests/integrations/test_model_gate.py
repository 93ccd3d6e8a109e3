"""`init` offers a model gate where the machine has a model."""

import os

from tests.support.model_servers import FAKE_KEY


def test_init_offers_a_model_gate_and_writes_it_only_when_asked(sandbox, home, monkeypatch):
    policy = sandbox.path / ".gitverdict"
    assert "agent-verdict.runner" in sandbox.verdict("init", "--model-gate", code=2).text
    assert not policy.exists() and "disputes" not in sandbox.verdict("init").text

    monkeypatch.setenv("ANTHROPIC_API_KEY", FAKE_KEY)
    offered = sandbox.verdict("init").text
    assert "disputes = true" in offered and FAKE_KEY not in offered and "disputes" not in policy.read_text()

    for name, text in {"bin/codex": "#!/bin/sh\nexit 1\n", ".codex/auth.json": '{"tokens": {}}'}.items():
        (home / name).parent.mkdir()
        (home / name).write_text(text)
        (home / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    assert "codex is logged in" in sandbox.verdict("init", "--model-gate").text
    assert sandbox.git("config", "--file", policy, "gate.review.disputes") == "true"
    assert sandbox.git("config", "agent-verdict.runner") == "codex"
    assert sandbox.verdict("init", "--model-gate").out == "nothing to change\n"
