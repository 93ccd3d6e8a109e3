"""What `attest --branch` and `waive --branch` say to do next."""

from tests.support.branches import BY_BRANCH, attest_branch, start, topic
from tests.support.gate import CONFLICTED, OFFLINE, follow, run_gate


def test_a_branch_that_is_not_checked_out_cannot_borrow_from_the_work_tree(sandbox):
    sandbox.write({"tools/kit": ""})
    start(sandbox, BY_BRANCH + run_gate("true", "    link = tools\n"))
    topic(sandbox, 5)
    sandbox.git("switch", "main")
    refused = attest_branch(sandbox, "--tip", "topic", code=2)
    assert "topic is not checked out" in refused.err
    assert "PASSED" in follow(sandbox, refused).err


def test_a_waiver_of_the_only_gate_leaves_nothing_to_review(sandbox):
    start(sandbox, BY_BRANCH + OFFLINE)
    topic(sandbox)
    sandbox.commit({"app.py": CONFLICTED})
    attest_branch(sandbox, code=1)
    assert sandbox.agent_verdict("waive", "integrity", "--reason", "An example", "--json").json()["state"] == "passed"


def test_an_edit_of_the_policy_that_main_has_not_pushed_is_not_blamed_on_the_branch(sandbox, tmp_path):
    start(sandbox, BY_BRANCH + OFFLINE)
    clone = sandbox.clone(tmp_path / "clone")
    clone.commit({".gitverdict": BY_BRANCH + OFFLINE + "    lower = test-deleted\n"})
    topic(clone, 5)
    assert "next: a maintainer runs: git push origin main" in attest_branch(clone, code=1).err


def test_a_pass_of_the_commands_alone_leads_on_to_the_other_gates(sandbox):
    start(sandbox, BY_BRANCH + OFFLINE)
    topic(sandbox, 5)
    assert "for the other gates" in attest_branch(sandbox, "--commands-only").err
