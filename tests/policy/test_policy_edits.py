"""A branch that edits the policy is judged by the base's policy with that edit applied."""

import pytest

from tests.support.gate import MODEL, OFFLINE, edited, gate, land, statuses

TESTS = '[gate "tests"]\n    run = true\n'
PYTHON, TEXT = "    path = *.py\n", "    path = *.txt\n"


@pytest.mark.parametrize(
    ("fork", "main", "branch", "status"),
    [
        (OFFLINE, OFFLINE + MODEL, "# A remark\n" + OFFLINE, "missing"),
        (OFFLINE, OFFLINE + MODEL, OFFLINE + TESTS, "missing"),
        (OFFLINE, OFFLINE + MODEL, None, "missing"),
        (OFFLINE + PYTHON, OFFLINE, OFFLINE + PYTHON + TESTS, "stale"),
        (OFFLINE + PYTHON, OFFLINE + PYTHON + TEXT, OFFLINE + PYTHON + "    path = *.md\n", "stale"),
        (OFFLINE + TESTS, OFFLINE + TESTS.replace("true", "make"), OFFLINE, "missing"),
        (OFFLINE, OFFLINE + "    off = stub\n", OFFLINE + TESTS, "verified"),
        (OFFLINE, OFFLINE + "    off = stub\n", OFFLINE + PYTHON, "verified"),
        (OFFLINE, OFFLINE + "    off = stub\n", OFFLINE + "    off = secret\n", "verified"),
        (OFFLINE, OFFLINE + TESTS, OFFLINE + TESTS, "verified"),
        (OFFLINE + TESTS, OFFLINE, OFFLINE + TESTS + MODEL, "verified"),
        (OFFLINE + TESTS, "# A remark\n" + OFFLINE + TESTS, OFFLINE, "verified"),
    ],
    ids=[
        "remark", "both add", "branch deletes all", "main widens", "both widen", "main edits what the branch deletes",
        "main tunes", "branch narrows", "both tune", "same edit", "main deletes", "branch deletes",
    ],
)  # fmt: skip
def test_the_edit_is_applied_to_the_base(sandbox, fork, main, branch, status):
    gate(sandbox, fork).commit({".gitverdict": main})
    sandbox.git("switch", "-qc", "old", "start")
    sandbox.commit({".gitverdict": branch}, "Edit the policy")
    (land if branch else type(sandbox).commit)(sandbox, edited(5) | {"notes.txt": "words\n"})
    assert statuses(sandbox, "main..old", "--allow-policy-changes") == ["policy", status]


def test_the_branchs_own_new_gate_binds_it_too(sandbox):
    gate(sandbox).commit({".gitverdict": "# A remark\n" + OFFLINE})
    sandbox.git("switch", "-qc", "old", "start")
    under_the_old_policy = land(sandbox, edited(5))
    sandbox.git("reset", "-q", "--hard", "start")
    sandbox.commit({".gitverdict": OFFLINE + TESTS})
    sandbox.git("cherry-pick", under_the_old_policy)
    assert statuses(sandbox, "main..old", "--allow-policy-changes") == ["policy", "missing"]


def test_a_merge_of_two_old_branches_keeps_the_newer_gate(sandbox):
    gate(sandbox).commit({".gitverdict": OFFLINE + MODEL})
    sandbox.git("switch", "-qc", "edit", "start")
    sandbox.commit({".gitverdict": "# A remark\n" + OFFLINE})
    sandbox.git("switch", "-qc", "old", "start")
    sandbox.git("merge", "--no-ff", "--no-edit", "edit")
    land(sandbox, edited(5))
    assert statuses(sandbox, "main..old", "--allow-policy-changes") == ["policy", "exempt", "missing"]
