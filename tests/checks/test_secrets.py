"""Credentials are found, and never shown. All of these are fake, and put together as the test runs."""

import hashlib
import string
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitverdict.secrets import redact
from tests.support.checks import TEST, blocking, check, noise

GITHUB = "gh" + "p_" + noise(36)
TOKENS = [
    GITHUB,
    "AK" + "IA" + noise(16, string.ascii_uppercase + "234567"),
    "github" + "_pat_" + noise(82),
    "gl" + "pat-" + noise(20),
    "sk-" + "ant-api03-" + noise(93),
    "sk-" + "proj-" + noise(64),
    "AI" + "za" + noise(35),
    "xo" + "xb-2048-" + noise(24),
    "sk_" + "live_" + noise(24),
    "np" + "m_" + noise(36),
    "h" + "f_" + noise(34),
    "postgres://app:" + noise(20) + "@db.acme.io",
    "aws_secret_" + "access_key=" + noise(40),
]
KEY_LINES = [noise(64 + extra) for extra in range(3)]
KEY = "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *KEY_LINES, "-----END RSA PRIVATE" + " KEY-----", ""])


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:6])
def test_a_token_blocks_and_is_not_shown(token):
    report = check({"a.env": "A=1\n"}, {"a.env": f"A=1\nB='{token}'\n"})
    assert blocking(report) == [("secret", "a.env", 2)]
    assert token not in repr(report) + redact(token)


@pytest.mark.parametrize("text", [KEY, '{"key": "' + KEY.replace("\n", "\\n") + '"}', KEY.replace("\n", "\r\n+")])
def test_a_private_key_blocks_and_is_not_shown(text):
    report = check({}, {"deploy/key": text})
    assert blocking(report) == [("secret", "deploy/key", 1)]
    assert not [line for line in KEY_LINES if line[8:24] in repr(report) + redact(text)]
    assert redact(text).count("\n") == text.count("\n")


def test_a_key_replaced_under_its_old_header_blocks():
    assert blocking(check({"key": KEY}, {"key": KEY.replace(KEY_LINES[0], noise(70))})) == [("secret", "key", 1)]


def test_a_throw_away_key_for_tests_is_moderate_but_a_token_there_blocks():
    assert [finding.severity for finding in check({}, {"tests/certs/key.pem": KEY}).findings] == ["moderate"]
    assert blocking(check({}, {"tests/keys.txt": GITHUB})) == [("secret", "tests/keys.txt", 1)]


def test_a_literal_password_is_moderate_and_hidden():
    line = f'db_password = "{noise(18)}"'
    (finding,) = check({}, {"a.py": line}).findings
    assert (finding.rule, finding.severity, finding.quote) == (
        "secret-assignment",
        "moderate",
        'db_password = "[redacted]"',
    )


@pytest.mark.parametrize(
    "line",
    [
        "AK" + "IAIOSFODNN7EXAMPLE",
        "gh" + "p_" + "x" * 36,
        'PATTERN = "ghp_[A-Za-z0-9]{36}"',
        'HEADER = "-----BEGIN PRIVATE' + ' KEY-----"',
        'password = os.environ["DB_PASSWORD"]',
        "url: postgres://app:${PASSWORD}@db.acme.io",
        "task-" + noise(40),
    ],
)
def test_placeholders_and_mentions_pass_unchanged(line):
    assert check({}, {"a.cfg": line}).findings == []
    assert redact(line) == line


def test_a_secret_that_was_there_does_not_block_its_removal_or_an_edit_beside_it():
    assert check({"a.cfg": f"a={GITHUB}\n"}, {"a.cfg": f"b = {GITHUB}\n"}).findings == []
    assert check({"a.cfg": f"a={GITHUB}\n"}, {"a.cfg": "a=\n"}).findings == []


@pytest.mark.parametrize("padding", [0, 150, 170])
def test_no_other_rule_quotes_a_secret(padding):
    skipped = f'@pytest.mark.skip("{" " * padding}{GITHUB}")\n{TEST}'
    (finding,) = check({"test_a.py": TEST}, {"test_a.py": skipped}, ["tests"]).findings
    assert GITHUB[:8] not in finding.quote


@given(st.text(), st.text(), st.sampled_from(TOKENS))
def test_redacting_keeps_every_line_and_drops_the_token(before, after, token):
    text = f"{before} {token} {after}"
    assert token not in redact(text)
    assert redact(text).count("\n") == text.count("\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_token_is_found_in_utf_16(encoding):
    content = f'# deploy\r\n$token = "{GITHUB}"\r\n'.encode(encoding)
    assert blocking(check({}, {"deploy.ps1": content})) == [("secret", "deploy.ps1", 2)]


@pytest.mark.parametrize(
    "form",
    [
        "password = {}",
        "  db_pass: {}",
        "<password>{}</password>",
        '<add key="SmtpPassword" value="{}"/>',
        "Server=db;User Id=app;Pwd={};Encrypt=true",
        "machine db.acme.io login app password {}",
    ],
)
def test_a_password_is_found_in_the_usual_forms_of_settings(form):
    password = "k7*V" + "q2mZ9x*Lr4Tw"
    (finding,) = check({}, {"app.conf": form.format(password)}).findings
    assert (finding.rule, finding.quote) == ("secret-assignment", form.format("[redacted]").strip())


def test_a_token_is_found_once_in_a_file_too_large_to_hold(sandbox):
    rows = "insert into t values (1);\n" * 330_000
    sandbox.commit({"a.md": "a\n"})
    sandbox.commit({"dump.sql": f"{rows}-- {GITHUB}\n"})
    (finding,) = sandbox.agent_verdict("review", "HEAD", "--json", code=1).json()["findings"]
    assert (finding["rule"], finding["line"]) == ("secret", 330_001) and GITHUB not in repr(finding)


def test_a_token_is_found_behind_git_lfs_where_the_content_is_at_hand(sandbox):
    content = f"a=1\nb={GITHUB}\n".encode()
    name = hashlib.sha256(content).hexdigest()
    sandbox.commit({"a.md": "a\n"})
    sandbox.commit({"a.env": f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize {len(content)}\n"})
    unchecked = sandbox.agent_verdict("review", "HEAD", "--json").json()["unchecked"]
    assert unchecked == ["a.env: in Git LFS, and its content is not at hand"]
    stored = Path(sandbox.repo.common_dir, "lfs", "objects", name[:2], name[2:4], name)
    stored.parent.mkdir(parents=True)
    stored.write_bytes(content)
    (finding,) = sandbox.agent_verdict("review", "HEAD", "--json", code=1).json()["findings"]
    assert (finding["rule"], finding["path"], finding["line"]) == ("secret", "a.env", 2)
