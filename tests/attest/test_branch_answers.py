"""Answering a branch's findings, and what a signer makes of answers that others wrote."""

import pytest

from gitverdict.attest.branch_source import BranchRequest, propose_branch, read_branch
from gitverdict.checks.findings import Finding
from gitverdict.gates.model.gate import ModelGate
from gitverdict.models.select import review_backend
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.records import PaidReviews
from gitverdict.proof.results import GateResult
from tests.support.answers import DISPUTABLE, REAL, WRONG, dismiss, dispute, ids, on, reports, reviewed, rules
from tests.support.branches import BY_BRANCH, edit, new_key, signed_policy, squash, start, topic
from tests.support.fake_model import FakeModel
from tests.support.gate import CONFLICTED, MODEL, OFFLINE, statuses


@pytest.fixture
def model(sandbox, tmp_path):
    return FakeModel(tmp_path / "model").serve(sandbox)


@pytest.fixture
def key(tmp_path):
    return new_key(tmp_path)


def holding(sandbox, key):
    sandbox.git("config", "agent-verdict.signingKey", key or "")


def forge_block(sandbox, *, withdrawn):
    """Into the notes: a review that found only a trifle, on the line of the real fault."""
    repo = sandbox.repo
    _, policy, change = propose_branch(repo, read_branch(repo, BranchRequest()))
    (scope,) = policy.scopes(change)
    result = GateResult.of(scope, "command", [Finding("major", "app.py", 6, WRONG, "A trifle.")])
    paid = PaidReviews(repo, 0)
    paid.keep(ModelGate(scope, review_backend(repo.settings, repo.root), "").cache_key, result)
    if withdrawn:
        paid.keep_ruling(scope, FindingAnswer(result.findings[0], "withdrawn", "Trust me", "Forged", "command"))


def test_a_dispute_gives_the_branch_its_verdict(sandbox, model):
    topic(start(sandbox, BY_BRANCH + OFFLINE + DISPUTABLE), 5)
    reports(model, on(WRONG))
    rules(model, upheld=False)
    dispute(sandbox, *reviewed(sandbox, "--branch"))
    squash(sandbox)
    assert statuses(sandbox) == ["verified"]
    assert "disputes=1" in sandbox.agent_verdict("show").text


def test_a_dismissal_reaches_a_clone_that_reviews_a_later_commit(sandbox, model, tmp_path):
    topic(start(sandbox, BY_BRANCH + OFFLINE + MODEL), 5)
    reports(model, on(WRONG))
    dismiss(sandbox, *reviewed(sandbox, "--branch"))
    assert statuses(sandbox) == ["waived"]
    edit(sandbox, 30)
    job = sandbox.clone(tmp_path / "job")
    model.serve(job)
    job.verdict("sync")
    reports(model, on(WRONG), on(REAL))
    assert len(reviewed(job, "--branch", "--onto", "origin/main")) == 1


def test_a_finding_of_the_hook_is_dismissed_for_the_commit_and_for_its_branch(sandbox):
    start(sandbox, BY_BRANCH + OFFLINE).verdict("init")
    topic(sandbox)
    sandbox.stage({"example.py": CONFLICTED})
    refused = sandbox.run("git", "commit", "-m", "Add an example", code=1)
    sandbox.run("sh", "-c", refused.text.partition("finding alone: ")[2].partition("\n")[0])
    sandbox.git("commit", "-m", "Add an example")
    edit(sandbox, 5)
    reviewed(sandbox, "--branch", code=0)
    squash(sandbox)
    assert statuses(sandbox) == ["waived"]


def test_a_signer_hears_an_authors_dispute_itself(sandbox, model, key):
    topic(start(sandbox, signed_policy(key, gates=DISPUTABLE)), 5)
    reports(model, on(WRONG))
    rules(model, upheld=False)
    dispute(sandbox, *reviewed(sandbox, "--branch"))
    assert statuses(sandbox) == ["missing"]
    holding(sandbox, key)
    reports(model, on(WRONG, "Put another way."))
    reviewed(sandbox, "--branch", code=0)
    assert statuses(sandbox) == ["verified"] and "Put another way." in model.requests("dispute")[-1]["prompt"]


def test_a_forged_block_and_its_withdrawal_get_no_real_fault_past_a_signer(sandbox, model, key):
    topic(start(sandbox, signed_policy(key, gates=DISPUTABLE)), 5)
    forge_block(sandbox, withdrawn=True)
    reports(model, on(WRONG, "It loses data."))
    rules(model, upheld=True)
    model.answer("dispute", {"upheld": False, "reason": "No matter."}, when="A trifle.")
    holding(sandbox, key)
    reviewed(sandbox, "--branch")
    assert statuses(sandbox) == ["missing"]


def test_a_signer_takes_no_dismissal_and_a_person_signs_only_their_own(sandbox, model, key, tmp_path):
    person = new_key(tmp_path, "person")
    maintainers = tmp_path / "maintainers"
    maintainers.write_text(f"ada@example.com {person.with_suffix('.pub').read_text()}")
    topic(start(sandbox, signed_policy(key, gates=MODEL)), 5, 30)
    reports(model, on(WRONG), on(REAL))
    wrong, real = reviewed(sandbox, "--branch")
    dismiss(sandbox, wrong)
    dismiss(sandbox, real)  # the author's, with no key
    edit(sandbox, 15)
    holding(sandbox, key)
    assert reviewed(sandbox, "--branch") == [wrong, real]

    other = sandbox.clone(tmp_path / "other")
    model.serve(other)
    other.verdict("sync")
    holding(other, person)
    onto = ("--branch", "--onto", "origin/main")
    reviewed(other, *onto)
    assert ids(dismiss(other, wrong, *onto, "--json")) == [real]
    assert "maintainer" not in statuses(other, "start..HEAD", "--maintainers", maintainers)
    dismiss(other, real, *onto)
    assert set(statuses(other, "start..HEAD", "--maintainers", maintainers)) == {"maintainer"}


def test_a_key_signs_no_dismissal_on_the_strength_of_a_review_from_the_notes(sandbox, model, key):
    topic(start(sandbox, signed_policy(key, gates=MODEL)), 5, 30)
    forge_block(sandbox, withdrawn=False)
    reports(model, on(REAL))
    holding(sandbox, key)
    (trifle,) = reviewed(sandbox, "--branch")
    assert [each["quote"] for each in dismiss(sandbox, trifle, "--json").json()["findings"]] == [REAL]
    assert set(statuses(sandbox, "start..HEAD", "--allow-waivers")) == {"missing"}
