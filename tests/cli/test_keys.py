import os
import pty
import subprocess
from pathlib import Path

import pytest

from gitverdict.errors import VerdictError
from gitverdict.models.keys import find_key, key_file

CLAUDE, OPENAI, GOOGLE = (prefix + "fake0123" for prefix in ("sk-" + "ant-", "sk-", "AI"))


@pytest.mark.parametrize(
    ("name", "provider", "key"),
    [("claude", "anthropic", CLAUDE), ("OpenAI", "openai", OPENAI), ("gemini", "google", GOOGLE)],
)
def test_a_key_is_stored_for_the_user_alone_and_never_shown(sandbox, name, provider, key):
    result = sandbox.verdict("config", "-p", name, "--api-key", key)
    assert find_key(provider) == key
    assert os.stat(key_file(provider)).st_mode & 0o777 == 0o600
    assert key not in result.text + sandbox.verdict("config", "--list").text


def test_a_piped_key_finds_its_provider_and_leaves_the_others(sandbox):
    for key in (CLAUDE, OPENAI):
        sandbox.verdict("config", stdin=f"\ufeff {key}\r\n")
    listed = sandbox.verdict("config", "--list", "--json").json()
    assert listed == {"keys": {"anthropic": key_file("anthropic"), "openai": key_file("openai"), "google": None}}
    assert find_key("anthropic") == CLAUDE


def test_the_prompt_does_not_echo():
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        ["git-verdict", "config"], stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ):
        screen = b""
        while b"API key" not in screen:
            screen += os.read(ours, 1000)
        os.write(ours, f"{CLAUDE}\n".encode())
        while b"next:" not in screen:
            screen += os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert CLAUDE.encode() not in screen
    assert find_key("anthropic") == CLAUDE


@pytest.mark.parametrize("key", ["", OPENAI, "nonsense-key", f"{CLAUDE} two", f'"{CLAUDE}"'])
def test_a_wrong_key_is_refused_unshown_and_the_old_one_stays(sandbox, key):
    sandbox.verdict("config", "--api-key", CLAUDE)
    result = sandbox.verdict("config", "-p", "claude", "--api-key", key, code=2)
    assert "next: " in result.err and "fake0123" not in result.text and "nonsense" not in result.text
    assert find_key("anthropic") == CLAUDE


def test_a_compatible_servers_key_may_have_any_form_but_another_providers(sandbox):
    sandbox.verdict("config", "-p", "openai", "--api-key", "gsk_fake")
    sandbox.verdict("config", "-p", "openai", "--api-key", CLAUDE, code=2)
    assert find_key("openai") == "gsk_fake"


def test_the_environment_comes_first_and_the_user_is_told(sandbox, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "from-environment\n")
    assert "GEMINI_API_KEY is set" in sandbox.verdict("config", "--api-key", GOOGLE).err
    assert find_key("google") == "from-environment"


def test_a_key_that_others_can_read_is_not_used(sandbox):
    sandbox.verdict("config", "--api-key", CLAUDE)
    Path(key_file("anthropic")).chmod(0o644)
    with pytest.raises(VerdictError, match="chmod 600"):
        find_key("anthropic")


def test_a_key_can_be_removed(sandbox):
    sandbox.verdict("config", "--api-key", CLAUDE)
    sandbox.verdict("config", "--remove", code=2)
    sandbox.verdict("config", "--remove", "-p", "claude")
    assert find_key("anthropic") is None


def test_a_key_typed_as_an_argument_is_not_echoed(sandbox):
    assert CLAUDE not in sandbox.verdict("config", CLAUDE, code=2).text
