"""git verdict subagent."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitverdict.errors import VerdictError
from gitverdict.triage.subagent import subagent

OVERLOADED = 'API Error: 529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}'


@pytest.mark.parametrize(
    ("status", "output", "error", "label", "retry"),
    [
        ("completed", "The bug is in parse(): it drops the last row.", "", "answered", False),
        ("COMPLETED", "No matches found.", "", "answered", False),
        ("", "42", "", "answered", False),
        ("ok", "[]", "", "answered", False),
        ("success", "The client ignores HTTP 429, so the rate limit error is lost.", "", "answered", False),
        ("success", "TimeoutError is raised by fetch() when the pool is full; see pool.py.", "", "answered", False),
        ("completed", "Fixed. Let me know if you want more tests.", "", "answered", False),
        ("completed", "Use this:\n```py\nx = 1\n```", "", "answered", False),
        ("completed", "Done.", "retrying after 429", "answered", False),
        ("completed", " \r\n", "", "empty", True),
        ("", "", "", "empty", True),
        ("completed", "(no output)", "", "empty", True),
        ("completed", OVERLOADED, "", "infrastructure", True),
        ("completed", "", "read ECONNRESET", "infrastructure", True),
        ("error", "", "429 Too Many Requests", "infrastructure", True),
        ("error", "", "Rate limit reached: max 4000 tokens per minute", "infrastructure", True),
        ("failed", "I looked at two files", "503 Service Unavailable", "infrastructure", True),
        ("timeout", "", "", "infrastructure", True),
        ("timed_out", "", "", "infrastructure", True),
        ("error", "", "401 invalid x-api-key", "infrastructure", False),
        ("error", "", "429 insufficient_quota", "infrastructure", False),
        ("error", "", "spawn codex ENOENT", "infrastructure", False),
        ("error_max_turns", "So far I found", "", "incomplete", False),
        ("max_tokens", "The three causes are", "", "incomplete", False),
        ("error", "", "prompt is too long: 250000 tokens", "incomplete", False),
        ("cancelled", "", "", "incomplete", False),
        ("in_progress", "", "", "incomplete", False),
        ("completed", "I found the module. Now let me check the tests.", "", "incomplete", True),
        ("completed", "The findings are:", "", "incomplete", True),
        ("completed", "Here:\n```py\nx = ", "", "incomplete", True),
        ("completed", "One, two [output truncated]", "", "incomplete", True),
        ("failed", "Some text.", "the moon is in the wrong phase", "unknown", False),
        ("failed", "", "", "unknown", False),
    ],
)
def test_labels(status, output, error, label, retry):
    answer = subagent(status, output, error)
    assert (answer["label"], answer["retry"]) == (label, retry), answer["reason"]


@given(st.text(), st.text())
def test_a_failed_run_is_never_answered(output, error):
    answer = subagent("failed", output, error)
    assert answer["label"] != "answered"
    assert "\n" not in answer["reason"]


def test_a_huge_output_is_judged_by_its_end():
    assert subagent("completed", "```a\n```\n" * 100_000 + "[" * 100_000 + "\nNext:")["label"] == "incomplete"


def test_a_wrong_type_is_named():
    with pytest.raises(VerdictError, match="'output' must be text"):
        subagent("completed", {"text": "hello"})


def test_the_command_takes_options_json_or_lines(sandbox):
    assert sandbox.verdict("subagent", "--output", "").out.startswith("empty: ")
    assert sandbox.verdict("subagent", "--json", stdin=json.dumps({"error": OVERLOADED})).json()["retry"] is True
    lines = sandbox.verdict("subagent", "--jsonl", stdin='{"output": "Yes."}\n{"status": "running", "error": null}\n')
    assert [json.loads(line)["label"] for line in lines.out.splitlines()] == ["answered", "incomplete"]


@pytest.mark.parametrize("padding", [0, 160])
def test_the_reason_shows_no_key(padding):
    secret = "q7Zk2mW9xR4t" * 8
    assert secret[:8] not in subagent("error", "", f"401 {'.' * padding} invalid key sk-ant-api03-{secret}")["reason"]
