"""Finding credentials in text, and keeping them out of whatever is shown or stored."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from gitverdict.errors import Refusal

# What it is, words of which one must be in the text (far quicker than the pattern), and the pattern.
_TOKENS = (
    ("an AWS access key", ("AKIA", "ASIA"), r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9+/])"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("a GitHub token", ("github_pat_",), r"github_pat_\w{50,}"),
    ("a GitLab token", ("glpat-", "glrt-", "gldt-"), r"gl(?:pat|rt|dt)-[\w.-]{20,}"),
    ("an Anthropic key", ("sk-ant-",), r"sk-ant-[\w-]{24,}"),
    ("an OpenAI or OpenRouter key", ("sk-",), r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|[A-Za-z0-9]{32,})"),
    ("a Google API key", ("AIza",), r"AIza[\w-]{35}(?![\w+/-])"),
    ("a Google OAuth secret", ("GOCSPX-", "ya29."), r"(?:GOCSPX-[\w-]{24,}|ya29\.[\w-]{50,})"),
    ("a Slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{20,}"),
    ("a Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}"),
    ("a Discord webhook", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{50,}"),
    ("a Stripe key", ("k_live_", "whsec_"), r"(?:[sr]k_live_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9]{32,})"),
    ("an npm token", ("npm_",), r"npm_[A-Za-z0-9]{36,}"),
    ("a PyPI token", ("pypi-Ag",), r"pypi-Ag[\w-]{50,}"),
    ("a Hugging Face token", ("hf_",), r"hf_[A-Za-z0-9]{34,}"),
    ("a SendGrid key", ("SG.",), r"SG\.[\w-]{22}\.[\w-]{40,}"),
    ("a Groq or xAI key", ("gsk_", "xai-"), r"(?:gsk_|xai-)[A-Za-z0-9]{48,}"),
    ("a DigitalOcean token", ("_v1_",), r"do[opr]_v1_[a-f0-9]{64}"),
    ("a Shopify token", ("shpat_", "shpss_"), r"shp(?:at|ss)_[a-fA-F0-9]{32}"),
    ("a Docker Hub token", ("dckr_pat_",), r"dckr_pat_[\w-]{24,}"),
    ("a Vault token", ("hvs.",), r"hvs\.[\w-]{60,}"),
    ("an age key", ("AGE-SECRET-KEY-1",), r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    ("an Azure storage key", ("AccountKey=",), r"AccountKey=(?!Eby8vdM0)[A-Za-z0-9+/]{86}=="),  # not the emulator's
)
_AWS_SECRET = r"""(?i)secret_?access_?key["']?\s{0,9}[:=]\s{0,9}["']?([A-Za-z0-9+/]{40})(?![\w+/])"""
_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Key material follows its header directly, or inside a string literal or a diff.
_KEY_BODY = r"""(?:(?:[\s"'`+,#>*-]|\\[nr]){0,80}+(?:[A-Z][\w-]{2,12}: [^\n\\]{0,80}+|[A-Za-z0-9+/=]{16,}+))++"""
_URL_PASSWORD = r"://[^\s/:@'\"]{0,64}:([^\s/@'\"]{6,128})@([\w.-]+)"
_NAME = (
    r"(?:password|passwd|passphrase|(?<![a-z])(?:pwd|pass|_auth)|secret|token"
    r"|(?:api|access|private|secret|signing)[_-]?key)"
)
_QUOTED = r"""["']([^\s"']{8,}+)["']"""
_BARE = r"""([\w+/=!@#%*^&~?$-]{10,}+)(?![^\s;"'])"""
# After the name: an assignment, a line of settings or a connection string, an XML element, an XML attribute.
_VALUES = (
    rf"""["']?(?:: ?\w{{1,9}})?[ \t]{{0,9}}(?::=|=>|[:=])[ \t]{{0,9}}{_QUOTED}""",
    rf"""["']?[ \t]{{0,9}}(?::=|[:=])[ \t]{{0,9}}{_BARE}""",
    r">([^\s<]{8,}+)</",
    rf"""["'][ \t]{{1,9}}value={_QUOTED}""",
)
_NETRC = rf"(?:^[ \t]{{0,9}}|login \S{{1,64}} )(?:password|requirepass)[ \t]{{1,9}}{_BARE}"
_ASSIGNMENT = f"(?im){_NAME}(?:{'|'.join(_VALUES)})|{_NETRC}"
_ASSIGNMENT_HINTS = ("pass", "pwd", "secret", "token", "key", "_auth")
_JWT = r"(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}"
_PLACEHOLDER = (
    r"(?i)example|sample|placeholder|redacted|dummy|fake|change_?-?(?:me|this)|your[_-]|not[_-]?a?[_-]?real"
    r"|xxxxx|00000000|\*\*\*|\.\.\.|…|\$[{(]|^\$|\{\{|^[<{%]"
)
_LOCAL_HOST = r"localhost|127\.0\.0\.1|^[\w-]+$|example|\.(?:test|local|invalid|internal)$"


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    evident: bool  # its form proves what it is


_compiled = cache(re.compile)


def _is_placeholder(value: str) -> bool:
    return len(set(value[-20:])) < 5 or bool(_compiled(_PLACEHOLDER).search(value))


def _looks_random(value: str) -> bool:
    """Letters and digits mixed, as in a generated value and unlike a name or a phrase."""
    return len(_compiled(r"[A-Za-z]\d|\d[A-Za-z]").findall(value)) >= 2 and not _is_placeholder(value)


def find_secrets(text: str) -> Iterator[Secret]:
    for kind, hints, pattern in _TOKENS:
        if any(hint in text for hint in hints):
            for match in _compiled(r"(?:(?<![A-Za-z0-9])|(?<=\\n))" + pattern).finditer(text):
                if not _is_placeholder(match[0]):
                    yield Secret(*match.span(), kind, True)
    if "PRIVATE KEY" in text:
        for match in _compiled(f"{_KEY_HEADER}({_KEY_BODY})").finditer(text):
            if len(set(match[1])) > 12:
                yield Secret(*match.span(1), "a private key", True)
    if "eyJ" in text:
        yield from (Secret(*match.span(), "a signed web token", False) for match in _compiled(_JWT).finditer(text))
    if "@" in text and "://" in text:
        for match in _compiled(_URL_PASSWORD).finditer(text):
            if _looks_random(match[1]):
                remote = not _compiled(_LOCAL_HOST).search(match[2])
                yield Secret(*match.span(1), "a password in a URL", remote and len(match[1]) >= 12)
    lower = text.lower()
    if "access_key" in lower or "accesskey" in lower:
        for match in _compiled(_AWS_SECRET).finditer(text):
            if not _is_placeholder(match[1]):
                yield Secret(*match.span(1), "an AWS secret key", True)
    if any(hint in lower for hint in _ASSIGNMENT_HINTS):
        for match in _compiled(_ASSIGNMENT).finditer(text):
            group = match.lastindex or 0
            if _looks_random(match[group]):
                yield Secret(*match.span(group), "a password or key", False)


def _masked(value: str) -> str:
    return value[: 4 if len(value) >= 20 else 0].strip() + "[redacted]"


def redact(text: str) -> str:
    """The text with each secret cut down to at most its first four characters. Line numbers stay as they are."""
    parts, position = [], 0
    for secret in sorted(find_secrets(text), key=lambda found: (found.start, -found.end)):
        if secret.end <= position:
            continue
        start = max(secret.start, position)
        value = text[start : secret.end]
        if secret.kind == "a private key":
            hidden = _compiled(r"(?!(?<=\\)[nr])[A-Za-z0-9/][A-Za-z0-9+/=]{15,}").sub("[redacted]", value)
        else:
            hidden = _masked(value if start == secret.start else "")
        parts += [text[position:start], hidden]
        position = secret.end
    return "".join(parts) + text[position:]


def refuse_secrets(what: str, text: str) -> None:
    """For text that someone typed and that we would store. Unlike code, it can always be put in other words."""
    addresses = _compiled(_URL_PASSWORD).finditer(text) if "://" in text else ()
    weak = (
        Secret(*match.span(1), "a password in a URL", False)
        for match in addresses
        if not (_is_placeholder(match[1]) or "passw" in match[1].lower() or _compiled(_LOCAL_HOST).search(match[2]))
    )
    for secret in (*find_secrets(text), *weak):
        value = text[secret.start : secret.end]
        raise Refusal(
            f"{what} holds {secret.kind} ({_masked(value)}), which every clone could read; nothing was stored",
            "run the command again without it: say where the secret is kept, not what it is",
        )
