import pytest

from gitverdict.git.notes import Notes
from gitverdict.proof.records import REVIEW_NOTES
from gitverdict.proof.verdicts import read_verdicts
from tests.support.gate import edited, gate, land, message, statuses


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (b'{"version": 2}', "upgrade gitverdict"),
        (b'{"token": "cut', "damaged"),
        (b'{"version": 1, "rounds": 3}', "damaged"),
    ],
)
def test_an_unreadable_record_is_named_and_the_commit_still_verifies(sandbox, line, said):
    land(gate(sandbox), edited(5))
    assert "git verdict sync" in sandbox.agent_verdict("show").err
    token = read_verdicts(message(sandbox))[0].token
    Notes(sandbox.repo, REVIEW_NOTES).append({f"records/{token[:2]}/{token[2:]}.json": [line]}, "Damage")
    assert said in sandbox.agent_verdict("show").err
    assert said in sandbox.verdict("doctor", code=1).out
    assert statuses(sandbox) == ["verified"]
