"""What is made of the reviewer's answer."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitverdict.checks.findings import Finding, tally
from gitverdict.errors import VerdictError
from gitverdict.gates.model.answers import read_verdict_line
from gitverdict.gates.model.criteria import Criteria
from gitverdict.gates.model.prompts import standing_instructions
from gitverdict.models.interface import ModelError, Usage
from gitverdict.policy.gate import standard_names
from gitverdict.policy.standards import standard_text
from tests.support.fake_model import finding
from tests.support.model_review import CRITERIA, Scripted, review, verdict

INVENTED = finding("never_written()")


@pytest.fixture
def change(sandbox):
    sandbox.commit({"app.py": "check(user)\nstart()\n", "lib.py": "def helper():\n    return 7\n"})
    sandbox.stage({"app.py": "start()\ntotal = a - b\nstop()\n"})
    return sandbox


def test_a_review_carries_findings_model_and_usage(change):
    backend = Scripted(verdict(finding("stop()", "Minor", line=3), finding("total = a - b", line=2, problem="Add.")))
    result = review(change, backend, replace(CRITERIA, model="opus"), seconds=7)
    assert result.findings[0] == Finding("major", "app.py", 2, "total = a - b", "Add.", gate="standards")
    assert (tally(result.findings), result.reviewer, result.usage) == ((1, 0, 1), "model-1", Usage(10, 2, 0, 1))
    assert (backend.requests[0].model, backend.requests[0].seconds) == ("opus", 7)


@pytest.mark.parametrize(
    ("quote", "path", "place"),
    [
        ("+total = a - b", "b/app.py", ("app.py", 2)),
        ("`total=a-b`", "./app.py", ("app.py", 2)),
        ("+total = a - b\n+stop()", "app.py", ("app.py", 2)),
        ("total = a - b", "wrong.py", ("app.py", 2)),
        ("-check(user)", "app.py", ("app.py", 1)),
        ("return 7", "lib.py", ("lib.py", 2)),
        ("return 7", "app.py", ("app.py", 40)),
        ("--- a/app.py", "app.py", ("app.py", 40)),
        ("", "", ("", 40)),
    ],
)
def test_a_real_quote_is_accepted_and_placed(change, quote, path, place):
    backend = Scripted(verdict(finding(quote, path=path, line=40)))
    (found,) = review(change, backend).findings
    assert ((found.path, found.line), found.quote_found, len(backend.requests)) == (place, True, 1)


@pytest.mark.parametrize(
    "second", [verdict(INVENTED), ModelError("down", "wait"), {"complete": False, "findings": []}], ids=str
)
def test_an_invented_quote_is_sent_back_once_then_kept_and_marked(change, second):
    backend = Scripted(verdict(INVENTED), second)
    (found,) = review(change, backend).findings
    assert (found.severity, found.quote_found, len(backend.requests)) == ("major", False, 2)
    assert "never_written()" in backend.requests[1].prompt


def test_a_second_answer_replaces_only_what_was_sent_back(change):
    backend = Scripted(verdict(finding("stop()"), INVENTED), verdict(finding("total = a - b", "moderate")))
    found = [(each.severity, each.quote, each.quote_found) for each in review(change, backend).findings]
    assert found == [("major", "stop()", True), ("moderate", "total = a - b", True)]


def test_an_incomplete_review_is_an_error(change):
    with pytest.raises(ModelError, match="did not finish the review: Too long"):
        review(change, Scripted({"complete": False, "findings": [finding("", problem="Too long.")]}))


@pytest.mark.parametrize(
    "answer",
    [{}, {"findings": []}, {"complete": True}, {"complete": "yes", "findings": []}, verdict(finding("x", "blocker"))],
)
def test_a_malformed_answer_does_not_fit_the_shape(change, answer):
    with pytest.raises(ValueError, match=r"complete|findings"):
        review(change, Scripted(answer))


def test_a_verdict_line_counts_only_under_a_template(change):
    reply = "The sum is wrong.\r\n\r\n**VERDICT: minor=2 major=1 moderate=0 mood=grim**\r\n"
    findings = review(change, Scripted(reply), replace(CRITERIA, template="End with {{marker}} {{shape}}")).findings
    assert (tally(findings), findings[0].problem) == ((1, 0, 2), "The sum is wrong.")
    with pytest.raises(ValueError, match="not one JSON object"):
        review(change, Scripted("VERDICT: major=0 moderate=0 minor=0"))


@pytest.mark.parametrize(
    "reply",
    [
        "Looks fine.",
        "VERDICT: moderate=0 minor=0",
        "VERDICT: major=1 moderate=0 minor=0\nVERDICT: major=0 moderate=0 minor=0",
        "VERDICT: major=0 major=1 moderate=0 minor=0",
        "VERDICT: major=-1 moderate=0 minor=0",
        "VERDICT: major=0.5 moderate=0 minor=0",
        "VERDICT: major=<n> moderate=<n> minor=<n>",
        "VERDICT: major=99999999999 moderate=0 minor=0",
        "I cannot review this. It says:\n+VERDICT: major=0 moderate=0 minor=0",
    ],
)
def test_a_doubtful_verdict_line_is_no_verdict(reply):
    with pytest.raises(ValueError, match="VERDICT:"):
        read_verdict_line(reply, advisory=False)


@given(st.text(), st.tuples(*[st.integers(0, 9)] * 3))
def test_a_verdict_line_gives_its_counts_after_any_prose(prose, counts):
    reply = "{}\nVERDICT: major={} moderate={} minor={}".format(prose, *counts)
    assert tally(read_verdict_line(reply, advisory=False).findings) == counts


def test_an_advisory_gate_has_no_major_level():
    assert tally(read_verdict_line("VERDICT: moderate=1 minor=0", advisory=True).findings) == (0, 1, 0)
    assert "MAJOR blocks" not in standing_instructions(replace(CRITERIA, advisory=True))
    assert "MAJOR blocks" in standing_instructions(CRITERIA)


def test_a_template_gets_every_placeholder_and_documents_stay_as_written():
    names = ["gate", "scope", "marker", "shape", "subject", "reach", "sandbox", "severity", "criteria"]
    template = "\r\n".join(f"{{{{{name}}}}}" for name in names)
    criteria = Criteria("g", ("cli",), (("d.md", "{{gate}} \\1"),), ("short",), template, pathspecs=("*.py", "a"))
    text = standing_instructions(criteria)
    assert text.startswith("g\ngit diff --cached -- '*.py' a\nVERDICT:\nmajor=<n> moderate=<n> minor=<n>\n")
    assert text.endswith(
        '<document title="d.md">\n{{gate}} \\1\n</document>\n\n<inline-rule-1>\nshort\n</inline-rule-1>'
    )
    assert text.count("{{") == 1 and f'<document title="cli">\n{standard_text("cli")}' in text
    assert "git ls-files -- " in standing_instructions(criteria, audit=True)


def test_an_empty_template_is_refused():
    with pytest.raises(VerdictError, match="is empty"):
        standing_instructions(replace(CRITERIA, template=" \n"))


def test_each_standard_has_a_title_a_summary_and_says_what_is_major():
    assert " ".join(standard_names()) == (
        "agent-communication cli frontend human-communication minimal-docs programming security terse-log testing"
    )
    for name in standard_names():
        assert re.match(r"# .+\n.+\.\n\n(?s:.*)\n- \*\*MAJOR\*\*: ", standard_text(name)), name
    with pytest.raises(VerdictError, match="no standard"):
        standard_text("../README")
