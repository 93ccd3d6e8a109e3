"""Only the exact undoing of a verified commit goes without a model."""

import pytest

from tests.support.branches import (
    BY_BRANCH,
    attest_branch,
    edit,
    new_key,
    rebase,
    signed_policy,
    squash,
    start,
    topic,
    vouch,
)
from tests.support.fake_model import FakeModel
from tests.support.gate import MODEL, OFFLINE, SECRET, attest, edited, gate, land, message, statuses

TEST = {"test_app.py": "import app\n\n\ndef test_value():\n    assert app.value_9 == 9\n"}


@pytest.fixture
def model(sandbox, tmp_path):
    return FakeModel(tmp_path / "model").serve(sandbox)


def undo(sandbox, commit="HEAD"):
    sandbox.git("revert", "--no-commit", commit)
    sandbox.git("revert", "--quit")  # so that no message tells


def is_free(sandbox, *options):
    return not sandbox.agent_verdict("attest", "--dry-run", "--json", *options).json()["calls"]


def test_a_revert_needs_no_backend_and_its_deleted_test_is_no_finding(sandbox):
    feature = land(gate(sandbox, OFFLINE + MODEL), edited(5) | TEST)
    land(sandbox, edited(30, source=edited(5)["app.py"]))
    undo(sandbox, feature)
    assert f"undoes the verified commit {feature[:12]}" in attest(sandbox).text
    assert "reviewer=revert major=0" in message(sandbox)
    assert set(statuses(sandbox, "start..HEAD", "--recheck")) == {"verified"}


def test_more_or_less_than_the_revert_is_reviewed(sandbox, model):
    land(gate(sandbox, OFFLINE + MODEL), edited(5) | TEST)
    for files in ({"new.py": "x = 1\n"}, edited(30), edited(5), {"app.py": edited(0, "")["app.py"] + " "}):
        undo(sandbox)
        assert is_free(sandbox)
        sandbox.stage(files)
        assert not is_free(sandbox)
        sandbox.git("reset", "--hard")
    undo(sandbox)
    sandbox.git("update-index", "--chmod=+x", "app.py")
    (sandbox.path / "app.py").chmod(0o755)
    assert not is_free(sandbox)
    assert "test-deleted" in attest(sandbox, code=1).text


def test_the_same_lines_in_another_place_are_no_revert(sandbox):
    land(gate(sandbox, MODEL, {"a.py": "check()\nact()\n"}), {"a.py": "act()\n"})
    sandbox.stage({"a.py": "act()\ncheck()\n"})
    assert not is_free(sandbox)


def test_undoing_what_was_not_verified_is_reviewed(sandbox):
    gate(sandbox, MODEL).commit(edited(5))
    undo(sandbox)
    assert not is_free(sandbox)
    sandbox.git("reset", "--hard")
    sandbox.stage(edited(6))
    sandbox.agent_verdict("waive", "style", "--reason", "No time")
    attest(sandbox)
    undo(sandbox)
    assert not is_free(sandbox)


def test_a_revert_on_top_of_an_unreviewed_commit_is_reviewed_since_a_rebase_could_leave_it_alone(sandbox):
    topic(gate(sandbox, MODEL))
    land(sandbox, edited(5))
    undo(sandbox)
    assert is_free(sandbox)
    sandbox.git("reset", "--hard")
    sandbox.commit({"backdoor.py": "open_up()\n"})
    land(sandbox, {"backdoor.py": None})
    undo(sandbox)
    assert not is_free(sandbox)


def test_secrets_and_decisions_are_still_checked(sandbox, model):
    land(gate(sandbox, MODEL, {"keys.py": f"token = '{SECRET}'\n", "old.py": "x = 1\n"}), {"keys.py": None})
    undo(sandbox)
    assert "holds a secret" in attest(sandbox, code=2).text
    sandbox.git("reset", "--hard")
    land(sandbox, {"old.py": None})
    sandbox.verdict("record", "Drop the old module", "--forbid", "old.py")
    undo(sandbox)
    attest(sandbox)  # this policy has no offline check of decisions
    assert "Drop the old module" in model.requests("review")[0]["prompt"]


def test_a_branch_undoes_a_squash_and_a_signer_asks_for_its_own_signature_on_that(sandbox, tmp_path):
    key = new_key(tmp_path)
    start(sandbox, signed_policy(key, gates=MODEL)).git("config", "agent-verdict.signingKey", key)
    for number, signed_with in ((5, None), (30, key)):
        topic(sandbox, number)
        vouch(sandbox, key=signed_with)
        squash(sandbox)
        topic(sandbox)
        sandbox.git("revert", "--no-edit", "HEAD")
        assert is_free(sandbox, "--branch") == bool(signed_with)
    attest_branch(sandbox)
    assert statuses(sandbox, "main..HEAD") == ["verified"]


def test_what_a_branch_added_and_removed_unseen_cannot_come_back_as_a_revert(sandbox):
    start(sandbox, BY_BRANCH + MODEL)
    topic(sandbox)
    sandbox.commit({"backdoor.py": "open_up()\n"})
    removal = land(sandbox, {"backdoor.py": None})
    undo(sandbox)
    assert not is_free(sandbox)
    sandbox.git("reset", "--hard")
    edit(sandbox, 5)
    vouch(sandbox)
    rebase(sandbox)
    assert statuses(sandbox) == ["covered", "verified", "verified"]
    topic(sandbox)
    sandbox.git("revert", "--no-edit", removal)
    assert not is_free(sandbox, "--branch")
