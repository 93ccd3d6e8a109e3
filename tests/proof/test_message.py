import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitverdict.git.trailers import read_trailers
from gitverdict.proof.message import Message, compose, split_message
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import parse_verdict, read_verdicts

PIECES = ["\n", "\n\n", "\r\n", "# ", " ", "Key: value", "words", "Reviewed-a: token=1", "Reset: x", ":", "é", "\x0c"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("message", "trailers"),
    [
        ("Key: value\n", []),
        ("Subject\nKey: value\n", []),
        ("#1 Subject\n\nKey: value\n", [("Key", "value")]),
        ("Subject\n\nKey: value\n\nMore words\n", []),
        ("Subject\r\n\r\nA: 1\r\n(cherry picked from commit 1)\r\n  B: 2\r\n\r\n# note\r\n", [("A", "1")]),
        ("Subject\n\nA: 1\n# ------------------------ >8 ------------------------\n\nB: 2\n", [("A", "1")]),
    ],
)
def test_trailers_are_the_last_paragraphs(message, trailers):
    assert read_trailers(message) == trailers


@settings(max_examples=300)
@given(
    body=TEXT,
    resets=st.lists(st.sampled_from(["why", "Key: value", "a long-winded reason " * 9 + "ends"]), max_size=2),
    width=st.sampled_from([None, 40, 72]),
    below=st.sampled_from(["", "\nThanks.\n", "\n---\n\nCo-authored-by: B <b@c>\n"]),
)
def test_whatever_the_body_a_message_carries_exactly_its_own_verdicts(body, resets, width, below):
    result = GateResult("a", "check", "criteria", "digest", "base", "tree", "local")
    given_message = split_message(f"Subject\n\n{body}")[0]
    text = compose(Message("Subject", given_message.body, given_message.trailers), resets, [result], width) + below
    assert [str(verdict) for verdict in read_verdicts(text)] == [str(result.verdict(len(resets)))]
    added = split_message(text)[1]
    assert added.resets[len(added.resets) - len(resets) :] == resets


FIELDS = ["reviewer=x", "major=0", "moderate=1", "minor=٣", "minor=2", "token=ab", "resets=1", "=", "x", "major=-1"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FIELDS), max_size=7))
def test_a_trailer_is_read_whole_or_is_malformed(fields):
    whole = {"reviewer=x", "major=0", "moderate=1", "minor=2", "token=ab"}
    is_whole = len(set(fields)) == len(fields) and set(fields) - {"resets=1"} == whole
    assert bool(parse_verdict("a", " ".join(fields)).token) == is_whole
    assert parse_verdict("a", " ".join([*whole, *fields])).token == ("ab" if fields in ([], ["resets=1"]) else "")


@pytest.mark.parametrize(("indented", "token"), [(" resets=1", "ab"), ("    a remark", "ab"), (" minor=1", "")])
def test_only_fields_continue_a_verdict(indented, token):
    (verdict,) = read_verdicts(f"Subject\n\nReviewed-a: reviewer=x major=0 moderate=0 minor=0 token=ab\n{indented}\n")
    assert (verdict.token, verdict.resets) == (token, int("resets" in indented))
