import sys

import pytest

from gitverdict.errors import VerdictError
from gitverdict.models.interface import ModelError
from gitverdict.models.keys import store_key
from gitverdict.models.names import ModelNames
from gitverdict.models.select import NoBackend, decision_backend, review_backend
from tests.support.asking import backend, settings

RUNNER = "agent-verdict.runner"


def test_claude_is_the_program_as_a_runner_and_the_api_as_a_provider():
    chosen = settings({RUNNER: "Claude"})
    assert review_backend(chosen).name == decision_backend(chosen, None).name == "claude-code"
    assert [decision_backend(chosen, name).name for name in ("claude", "gemini")] == ["anthropic", "google"]


def test_decisions_take_the_flag_then_the_provider_then_the_runner_then_a_key():
    store_key("anthropic", "some-key")
    both = settings({RUNNER: "pi", "verdict.provider": "openai"})
    assert decision_backend(both, "codex").name == "codex"
    assert decision_backend(both, None).name == "openai"
    assert decision_backend(settings({RUNNER: "pi"}), None).name == "pi"
    assert decision_backend(settings({}), None).name == "anthropic"


def test_with_nothing_configured_the_ways_are_listed(monkeypatch):
    with pytest.raises(NoBackend, match=r"claude-code.*git verdict config.*agent-verdict\.command"):
        decision_backend(settings({}), None)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "some-key")
    with pytest.raises(NoBackend):
        review_backend(settings({}))
    with pytest.raises(NoBackend, match=r"git config agent-verdict\.command"):
        backend("command")


def test_a_misspelt_backend_is_not_taken_for_none():
    with pytest.raises(VerdictError, match=r"(?s)'codx'.*codex") as caught:
        backend("codx")
    assert not isinstance(caught.value, NoBackend)


def test_a_model_setting_stays_with_its_backend():
    chosen = settings({RUNNER: "openai", "agent-verdict.model": "qwen3"})
    assert decision_backend(chosen, None).model_for(None) == "qwen3"
    assert decision_backend(chosen, "claude").model_for(None) == "claude-sonnet-5-6"
    chosen = settings({"verdict.provider": "google", "verdict.model": "gemini-x"})
    assert decision_backend(chosen, "gemini").model_for(None) == "gemini-x"
    assert decision_backend(chosen, "openai").model_for(None) == "gpt-6.2-sol"


@pytest.mark.parametrize(
    ("name", "usual", "small", "expected"),
    [
        ("anthropic", None, None, ("claude-sonnet-5-6", "claude-haiku-5-5", "claude-opus-5-6")),
        ("anthropic", "Fable", None, ("claude-fable-5-2", "claude-haiku-5-5", "claude-opus-5-6")),
        ("openai", None, None, ("gpt-6.2-sol", "gpt-6-luna", "gpt-6.3-astra")),
        ("openai", "qwen3", None, ("qwen3", "qwen3", "qwen3")),
        ("openai", "qwen3", "tiny", ("qwen3", "tiny", "qwen3")),
        ("claude-code", None, None, (None, "haiku", "opus")),
        ("command", None, None, (None, None, "opus")),
    ],
)
def test_the_usual_model_the_small_one_and_opus(name, usual, small, expected):
    models = ModelNames(name, usual, small)
    assert (models.usual, models.small, models.resolve("opus")) == expected


def test_a_models_name_cannot_be_an_option():
    with pytest.raises(ModelError, match="not a model's name"):
        backend("pi").model_for("--approve")


def test_choosing_imports_no_sdk(sandbox):
    script = (
        "import sys; from gitverdict.git.repo import Repo; from gitverdict.models.select import *;"
        "[decision_backend(Repo().settings, name).model_for('opus') for name in ('anthropic', 'openai', 'google')];"
        "print({'anthropic', 'openai', 'google.genai'} & set(sys.modules))"
    )
    assert sandbox.run(sys.executable, "-c", script).out == "set()\n"
