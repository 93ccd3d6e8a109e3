"""API keys: from the usual environment variables, else from a file that only the user can read."""

import os
import re
import shlex

from gitverdict.errors import VerdictError
from gitverdict.system.files import replace_file
from gitverdict.system.folders import config_folder
from gitverdict.text import decode

VARIABLES = {
    "anthropic": ("ANTHROPIC_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
}
PROVIDER_ALIASES = {"claude": "anthropic", "gemini": "google"}
_PREFIXES = {"sk-ant-": "anthropic", "sk-": "openai", "AI": "google"}
_ANY_SECRET = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_MODEL_SECRET = re.compile(r"(API_KEY|AUTH_TOKEN)$")
# Shorter values are placeholders such as `ollama`, and hiding them would garble messages.
_SHORTEST_SECRET = 8
_KEY = re.compile(r"(?![\"'])[!-~]{1,4096}")
_KEY_LIKE = re.compile(r"\b(?:sk-|AIza)[\w*-]{16,}|(?<=://)[^/\s:@]+:[^/\s@]+(?=@)")


def key_file(provider: str) -> str:
    return os.path.join(config_folder(), f"{provider}.key")


def key_source(provider: str) -> str | None:
    """The variable or file that the provider's key comes from."""
    variable = next((name for name in VARIABLES[provider] if os.environ.get(name, "").strip()), None)
    return variable or (key_file(provider) if os.path.isfile(key_file(provider)) else None)


def find_key(provider: str) -> str | None:
    source = key_source(provider)
    if source is None:
        return None
    if source in VARIABLES[provider]:
        return _checked(os.environ[source], source, provider)
    if os.stat(source).st_mode & 0o077:
        raise VerdictError(f"other users can reach the key in {source}", f"chmod 600 {shlex.quote(source)}")
    return _checked(_read(source), source, provider)


def how_to_set(provider: str) -> str:
    return f"git verdict config --provider {provider}, or set {VARIABLES[provider][0]}"


def owner_of(key: str, stated: str | None) -> str:
    """The provider that a key is for. A key is never stored where it would be sent to another company."""
    key = _checked(key, "what was given", stated or "anthropic")
    evident = next((provider for prefix, provider in _PREFIXES.items() if key.startswith(prefix)), None)
    # Servers that are compatible with OpenAI have keys of every form.
    owner = evident or ("openai" if stated == "openai" else None)
    if owner and stated in (None, owner):
        return owner
    forms = ", ".join(f"{provider} keys start with {prefix}" for prefix, provider in _PREFIXES.items())
    raise VerdictError(
        f"that is not a key for {stated or 'a known provider'}: {forms}",
        f"git verdict config --provider {evident}"
        if evident
        else f"check the key, then: {how_to_set(stated or 'openai')}",
    )


def store_key(provider: str, key: str) -> str:
    """Replace the provider's stored key in one step, and return the file's path."""
    key = _checked(key, "what was given", provider)
    os.makedirs(config_folder(), mode=0o700, exist_ok=True)
    replace_file(key_file(provider), f"{key}\n".encode(), 0o600)
    return key_file(provider)


def remove_key(provider: str) -> bool:
    """False if none was stored."""
    try:
        os.unlink(key_file(provider))
    except FileNotFoundError:
        return False
    return True


def without_keys(text: str) -> str:
    """For an error: servers and programs echo the key that they refused."""
    return _KEY_LIKE.sub("[key]", _masked(text, _ANY_SECRET))


def without_model_keys(answer: str) -> str:
    """For an answer, which is stored. It may quote anything else, such as a password that is also a plain word."""
    return _masked(answer, _MODEL_SECRET)


def _masked(text: str, names: re.Pattern[str]) -> str:
    secrets = [value for name, value in os.environ.items() if names.search(name)]
    secrets += [_read(path) for path in map(key_file, VARIABLES) if os.access(path, os.R_OK)]
    for secret in sorted(map(str.strip, secrets), key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[key]")
    return text


def _read(path: str) -> str:
    with open(path, "rb") as file:
        return decode(file.read())


def _checked(key: str, source: str, provider: str) -> str:
    key = key.strip()
    if not key:
        raise VerdictError(f"{source} is empty, where a key was expected", how_to_set(provider))
    if not _KEY.fullmatch(key):
        raise VerdictError(f"{source} is not a key, which is one word with no quotes or spaces", how_to_set(provider))
    return key
