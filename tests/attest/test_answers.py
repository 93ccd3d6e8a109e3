"""Disputing and dismissing one finding of a commit. Neither may let anything else through."""

import pytest

from gitverdict.attest.proposal import propose
from gitverdict.change.source import staged
from gitverdict.checks.findings import Finding
from gitverdict.proof.results import GateResult
from tests.support.answers import DISPUTABLE, REAL, WRONG, dismiss, dispute, ids, on, reports, reviewed, rules
from tests.support.fake_model import FakeModel
from tests.support.gate import APP, MODEL, OFFLINE, SECRET, edited, follow, gate, message, run_gate, statuses

BOTH = edited(30, source=edited(5)["app.py"])


@pytest.fixture
def model(sandbox, tmp_path):
    return FakeModel(tmp_path / "model").serve(sandbox)


def test_a_withdrawn_finding_passes_and_both_sides_are_recorded(sandbox, model):
    gate(sandbox, DISPUTABLE).stage(edited(5))
    reports(model, on(WRONG))
    blocked = sandbox.agent_verdict("attest", "--intent", "Change the app", "--commit", code=1)
    (wrong,) = ids(sandbox.agent_verdict("status", "--json", code=None))
    assert f"(id {wrong})" in blocked.text and f"git agent-verdict dispute {wrong} --reason" in blocked.text

    model.answer("dispute", {"upheld": "no", "reason": "x"})
    dispute(sandbox, wrong, code=2)  # no ruling, and no use of the one dispute
    sandbox.agent_verdict("commit", code=2)
    rules(model, upheld=False)
    withdrawn = dispute(sandbox, wrong)
    assert all(text in model.requests("dispute")[-1]["prompt"] for text in ("+" + WRONG, "is wrong", "caller checks"))
    assert "disputed already" in dispute(sandbox, wrong, code=1).text
    follow(sandbox, withdrawn)

    assert "reviewer=command major=0" in message(sandbox) and message(sandbox).endswith(" disputes=1")
    assert statuses(sandbox) == ["verified"] and len(model.requests("review")) == 1
    shown = sandbox.agent_verdict("show").text
    assert "The caller checks it" in shown and "It cannot happen." in shown
    review, ruling = sandbox.agent_verdict("show", "--json").json()["transcripts"]
    assert review in shown and "It cannot happen." in (sandbox.path / ruling).read_text()
    (row,) = sandbox.agent_verdict("log", "--stats", "--json").json()["gates"]
    assert [row[name] for name in ("reviews", "findings", "blocks", "disputes", "withdrawn")] == [1] * 5

    sandbox.git("commit", "--amend", "--no-verify", "-m", message(sandbox).removesuffix(" disputes=1"))
    assert statuses(sandbox) == ["stale"]


def test_an_upheld_finding_is_heard_once_whatever_is_edited_or_reworded(sandbox, model):
    gate(sandbox, DISPUTABLE).stage(edited(5))
    reports(model, on(WRONG))
    rules(model, upheld=True)
    (first,) = reviewed(sandbox)
    assert f"a person, who can run: git agent-verdict dismiss {first}" in dispute(sandbox, first, code=1).text
    sandbox.stage({"app.py": "import os\n" + edited(5)["app.py"]})
    reports(model, on(WRONG, "Put another way."))
    rules(model, upheld=False)
    assert reviewed(sandbox) == [first]
    dispute(sandbox, first, code=1)
    assert len(model.requests("dispute")) == 1


def test_a_withdrawal_is_heard_again_if_the_finding_returns_after_an_edit(sandbox, model):
    gate(sandbox, DISPUTABLE).stage(edited(5))
    reports(model, on(WRONG))
    rules(model, upheld=False)
    dispute(sandbox, *reviewed(sandbox))
    sandbox.stage(BOTH)  # this could take away the check that the ruling rested on
    rules(model, upheld=True)
    assert len(reviewed(sandbox)) == 1
    assert "+" + REAL in model.requests("dispute")[1]["prompt"]


def test_a_dismissal_outlasts_other_edits_and_an_amend_and_closes_nothing_else(sandbox, model):
    gate(sandbox, MODEL).stage(BOTH)
    reports(model, on(WRONG), on(REAL))
    wrong, real = reviewed(sandbox)
    assert "no `disputes = true`" in dispute(sandbox, wrong, code=2).text
    dismiss(sandbox, "0" * 8, code=2)
    sandbox.agent_verdict("dismiss", wrong, "--reason", SECRET, code=1)
    assert ids(dismiss(sandbox, wrong, "--json")) == [real]
    sandbox.agent_verdict("commit", code=2)

    sandbox.stage({"app.py": "import os\n" + edited(5)["app.py"]})
    reports(model, on(WRONG, "Put another way."), fixed=[1])
    sandbox.agent_verdict("attest", "--commit")
    assert f"Waiver: style: finding {wrong}: It is meant" in message(sandbox)
    assert "reviewer=waived major=1" in message(sandbox) and statuses(sandbox) == ["waived"]

    sandbox.stage({"other.py": "x = 1\n"})
    reports(model, on(WRONG))
    sandbox.agent_verdict("attest", "--amend", "--commit")
    assert statuses(sandbox) == ["waived"]
    (row,) = sandbox.agent_verdict("log", "--stats", "--json").json()["gates"]
    assert (row["dismissals"], row["waivers"]) == (1, 0)


def test_a_dismissal_covers_no_twin_line_and_no_graver_finding(sandbox, model):
    gate(sandbox, MODEL).stage({"app.py": APP + "risky()\n"})
    reports(model, on("risky()", severity="moderate"))
    dismiss(sandbox, *reviewed(sandbox, code=0))
    sandbox.stage({"app.py": APP + "risky()\nmore = 1\n"})
    reports(model, on("risky()"))
    dismiss(sandbox, *reviewed(sandbox))
    sandbox.stage({"app.py": "risky()\n" + APP + "risky()\nmore = 1\n"})
    reports(model, on("risky()", "Nothing is set up yet.", line=1))
    assert len(reviewed(sandbox)) == 1


def test_an_id_tells_apart_what_a_person_would(sandbox):
    gate(sandbox, MODEL)

    def named(text, *findings):
        sandbox.stage({"app.py": text})
        proposal = propose(sandbox.repo, staged(sandbox.repo))
        (scope,) = proposal.policy.scopes(proposal.change)
        return [each.id for each in GateResult.of(scope, "model", list(findings)).findings]

    def at(line, problem="One fault", quote="risky(", **details):
        return Finding("major", "app.py", line, quote, problem, **details)

    (alone,) = named("risky(a)\n", at(1))
    assert named("import os\n  risky(a)\r\n", at(2, "Other words", "risky(a)")) == [alone]
    others = [
        *named("risky(b)\n", at(1)),
        *named("risky(a)\nrisky(a)\n", at(1), at(2)),
        *named("risky(a)\n", at(1), at(1, "Another fault")),
        *named("risky(a)\n", at(0, quote=""), at(0, "Another fault", quote="")),
        *(named(f"-----BEGIN\n{key}\n-----END\n", at(1, quote="[a private key]", rule="secret"))[0] for key in "ab"),
    ]
    assert len({alone, *others}) == 10
    assert named("risky(a)\n", at(1, id="$(reboot)")) == [alone]


def test_a_dismissed_secret_lets_no_other_through(sandbox, model):
    gate(sandbox, OFFLINE + MODEL).stage({"keys.py": f"token = '{SECRET}'\n"})
    dismissed = dismiss(sandbox, *reviewed(sandbox))
    assert "integrity: waived" in dismissed.text
    sandbox.stage({"keys.py": f"token = '{SECRET[:-2]}zz'\n"})
    assert len(reviewed(sandbox)) == 1 and not model.requests()
    sandbox.stage({"keys.py": f"token = '{SECRET}'\n"})
    follow(sandbox, dismissed)
    assert statuses(sandbox) == ["waived"] and SECRET not in str(model.requests())


def test_a_dismissed_failure_of_a_command_lets_no_further_failure_through(sandbox):
    failures = "".join(f"FAILED test_{name}\n" for name in "abcdefghijkl")
    gate(sandbox, run_gate("cat output; echo took $$ ms; exit 1")).stage({"output": failures})
    dismiss(sandbox, *reviewed(sandbox))
    sandbox.stage(edited(5))
    reviewed(sandbox, code=0)
    sandbox.stage({"output": failures.replace("test_j", "test_new")})
    (other,) = reviewed(sandbox)
    dismiss(sandbox, other)
    sandbox.agent_verdict("reset", "Start again")
    reviewed(sandbox)
