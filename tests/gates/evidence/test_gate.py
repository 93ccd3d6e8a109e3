"""A gate with evidence from start to finish, in a language that the checks do not read."""

import json

import pytest

from tests.support import branches
from tests.support.evidence import (
    CART,
    DEARER,
    DODGED,
    FEE_TEST,
    SHELL_FILES,
    SHELL_RUNNER,
    TWICE_TEST,
    UPDATED,
    evidence_gate,
    finding,
    review,
    rules,
    shown_by,
    steps,
)
from tests.support.fake_model import FakeModel
from tests.support.gate import MODEL, attest, edited, follow, gate, run_gate, statuses, wait_until

SKIPPED = {"tests/cart.sh": FEE_TEST.replace("{ [", "{ return 77; [") + TWICE_TEST}
FILTERED = {"run.sh": SHELL_RUNNER.replace("tests/*.sh); do", "tests/*.sh | grep -v fee); do")}


@pytest.fixture
def project(sandbox):
    return gate(sandbox, evidence_gate(), SHELL_FILES)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (SKIPPED, ["major test-lost"]),
        (FILTERED, ["major test-lost"]),
        (DEARER | SKIPPED, ["major test-evaded"]),
        (DODGED, ["major test-evaded"]),
        (UPDATED, ["minor test-updated"]),
        ({"tests/cart.sh": TWICE_TEST}, []),
        ({"tests/cart.sh": FEE_TEST.replace("test_fee", "test_surcharge") + TWICE_TEST}, []),
        ({"cart.sh": CART.partition("\n")[2], "tests/cart.sh": TWICE_TEST}, []),
        (
            DEARER | {"tests/cart.sh": 'test_dearer() { [ "$(fee 10)" = 13 ]; }\n' + TWICE_TEST},
            ["moderate test-evaded"],
        ),
    ],
)
def test_only_what_the_reports_prove_is_said(project, files, expected):
    assert rules(review(project, files)) == expected


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ("inventory", ["major test-lost"]),
        ("Old-Tests", ["major test-evaded"]),
        ("new-tests", ["moderate fix-untested"]),
    ],
)
def test_each_kind_of_evidence_stands_alone(sandbox, evidence, expected):
    assert rules(review(gate(sandbox, evidence_gate(evidence=evidence), SHELL_FILES), DEARER | SKIPPED)) == expected


def test_a_change_costs_one_run_and_at_most_three(project):
    assert steps(attest(project, edited(1))) == ["the change", "the base"]
    assert steps(attest(project, edited(2))) == ["the change"]
    more = {"tests/more.sh": "test_more() { true; }\n"}
    assert steps(attest(project, more)) == ["the change"]
    paid = attest(project, UPDATED, "--wait")
    assert steps(paid) == ["the change", "new code, old tests", "old code, new tests"]
    again = attest(project)
    assert steps(again) == [] and "test-updated" in again.out and "proved by: cart::test_fee" in again.out
    assert statuses(project) == ["verified"] * 4


def test_the_record_says_which_tests_prove_the_change(project, tmp_path):
    attest(project, UPDATED)
    assert "proved by: cart::test_fee" in project.agent_verdict("show").out
    assert '"proved_by": ["cart::test_fee"]' in project.agent_verdict("show", "--json").out
    project.verdict("report", "-o", tmp_path / "page.html")
    assert "Proved by <code>cart::test_fee</code>" in (tmp_path / "page.html").read_text()


def test_a_test_that_was_committed_ahead_of_its_fix_proves_it(project):
    project.commit({"tests/cart.sh": UPDATED["tests/cart.sh"]})
    reviewed = review(project, DEARER)
    assert (rules(reviewed), reviewed["proved_by"]) == ([], ["cart::test_fee"])


def test_status_says_which_run_it_is_in(sandbox, tmp_path):
    gate(sandbox, evidence_gate(f"until test -e {tmp_path}/go; do sleep 0.02; done; sh run.sh"), SHELL_FILES)
    attest(sandbox, edited(1), "--json")
    wait_until(lambda: sandbox.agent_verdict("status", "--json", code=None).json()["progress"])
    assert "tests: run 1: the change" in sandbox.agent_verdict("status", code=None).err
    (tmp_path / "go").touch()
    assert steps(sandbox.agent_verdict("await")) == ["the change", "the base"]


@pytest.mark.parametrize(("bad_runs", "expected"), [("2", []), ("3", []), ("4", []), ("3|5", ["major test-evaded"])])
def test_a_flaky_test_is_no_evidence(sandbox, tmp_path, bad_runs, expected):
    """The runs are: the change, the base, the old tests, and the last two again."""
    always = "3|5|" if bad_runs in ("2", "4") else ""
    flaky = f"test_flaky() {{ case $(($(wc -l < {tmp_path}/runs))) in {always}{bad_runs}) false ;; esac; }}\n"
    files = SHELL_FILES | {"tests/flaky.sh": flaky}
    gate(sandbox, evidence_gate(f"echo >> {tmp_path}/runs; sh run.sh", "old-tests"), files)
    assert rules(review(sandbox, {"tests/flaky.sh": None, "cart.sh": CART + "more=1\n"})) == expected


def test_a_kept_run_of_another_environment_blocks_nothing(sandbox, tmp_path):
    needy = {"tests/needy.sh": f"test_needy() {{ test -e {tmp_path}/tool || return 77; }}\n"}
    (tmp_path / "tool").touch()
    attest(gate(sandbox, evidence_gate(), SHELL_FILES | needy), edited(1))
    (tmp_path / "tool").unlink()
    assert steps(attest(sandbox, edited(2))) == ["the change", "the base, again", "the change, again"]
    for kept in (sandbox.path / ".git/gitverdict/test-runs").iterdir():
        kept.write_text('[[["damaged"]]]')
    assert steps(attest(sandbox, edited(3))) == ["the change", "the base"]


@pytest.mark.parametrize(
    ("runner", "cause"),
    [
        ("true", "wrote no report"),
        ('echo "<testsuite/>" > $GITVERDICT_REPORT', "names no test"),
        (": > $GITVERDICT_REPORT", "is broken"),
        ('echo "<testsuite><testcase" > $GITVERDICT_REPORT', "is broken"),
    ],
)
def test_without_a_report_nothing_is_reviewed(project, runner, cause):
    assert cause in attest(project, {"run.sh": runner}, code=2).err


def test_a_base_that_does_not_run_can_be_mended(project):
    project.commit({"run.sh": "exit 3"})
    reviewed = review(project, SHELL_FILES)
    assert rules(reviewed) == [] and "on the base, its command wrote no report" in reviewed["unchecked"][0]


def test_a_failing_suite_is_blocked_after_one_run(project):
    blocked = attest(project, DEARER, code=1)
    assert "command-failed" in blocked.out and steps(blocked) == ["the change"]


def test_reports_come_from_a_folder_and_never_from_the_change(sandbox):
    command = "mkdir -p out/a && GITVERDICT_REPORT=out/a/one.xml sh run.sh"
    gate(sandbox, evidence_gate(command) + "    report = **/out\n", SHELL_FILES)
    planted = {"out/old.xml": '<testsuite name="cart"><testcase name="test_fee"/></testsuite>'}
    assert rules(review(sandbox, FILTERED | planted)) == ["major test-lost"]


def test_the_reports_of_several_commands_add_up(sandbox, tmp_path, monkeypatch):
    (tmp_path / "a folder").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "a folder"))
    other = (
        """mkdir $GITVERDICT_REPORT && echo '<testsuite><testcase name="b"/></testsuite>' > $GITVERDICT_REPORT/b.xml"""
    )
    gate(sandbox, evidence_gate() + "    run = true\n    run = sh other.sh\n", SHELL_FILES | {"other.sh": other})
    assert rules(review(sandbox, DODGED)) == ["major test-evaded"]


def test_many_tests_make_few_findings(sandbox):
    many = "".join(f'test_{a}{b}() {{ [ "$(fee 1)" = 3 ]; }}\n' for a in "abcdef" for b in "abcdef")
    gate(sandbox, evidence_gate(), SHELL_FILES | {"tests/many.sh": many})
    reviewed = review(sandbox, UPDATED | {"tests/many.sh": many.replace("= 3", "= 4")})
    assert "and 16 more" in finding(reviewed)["problem"] and len(reviewed["proved_by"]) == 37
    assert (
        rules(review(sandbox, {"tests/many.sh": many.replace("{ [", "{ return 77; [")})).count("major test-evaded")
        == 11
    )


def test_tests_that_match_no_file_are_an_error(sandbox):
    gate(sandbox, evidence_gate().replace("tests/", "test/"), SHELL_FILES)
    assert "tests = test/, which matches no tracked file" in attest(sandbox, DODGED, code=2).err


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("evidence = everything\ntests = tests/", "unknown evidence 'everything'"),
        ("evidence = old-tests", "tests = tests/"),
        ("evidence = all\ntests = /tests", "no leading slash"),
        ("evidence = inventory\nreport = ../out", "not a path inside"),
    ],
)
def test_a_policy_file_with_a_slip_is_named(project, tmp_path, keys, said):
    (tmp_path / "trial").write_text(run_gate("sh run.sh", keys))
    refusal = project.agent_verdict("review", "--policy-file", tmp_path / "trial", code=2).err
    assert said in refusal and "trial: " in refusal


def test_a_policy_file_is_tried_on_the_index_and_on_past_commits(sandbox):
    sandbox.commit(SHELL_FILES)
    sandbox.commit(DODGED)
    sandbox.commit(UPDATED)
    sandbox.write({"my policy": "\ufeff" + evidence_gate().replace("\n", "\r\n")})
    refs = sandbox.git("for-each-ref")
    past = sandbox.agent_verdict("review", "--run", "--policy-file", "my policy", "--json", "HEAD~2..HEAD", code=1)
    dodged, mended = map(json.loads, past.out.splitlines())
    assert (rules(dodged), rules(mended)) == (["major test-evaded"], [])
    assert "failed: cart::test_fee\n  | test_fee went wrong" in shown_by(sandbox, finding(dodged)).out
    lost = finding(review(sandbox, FILTERED, "--policy-file", "my policy"))
    assert "no test of that name was collected" in shown_by(sandbox, lost).out
    assert sandbox.git("for-each-ref") == refs


def test_a_branch_is_judged_as_one_change(sandbox):
    branches.start(sandbox, branches.BY_BRANCH + evidence_gate(), SHELL_FILES).git("switch", "-qc", "topic")
    sandbox.commit({"tests/cart.sh": TWICE_TEST}, "Delete a test that passes")
    sandbox.commit(DEARER, "Break what it tested")
    sandbox.git("switch", "-q", "main")
    asked = ("attest", "--branch", "--onto", "main", "--tip", "topic", "--wait", "--json")
    found = finding(sandbox.agent_verdict(*asked, code=1).json())
    assert found["rule"] == "test-evaded" and "failed: cart::test_fee" in shown_by(sandbox, found).out
    sandbox.git("switch", "-q", "topic")
    sandbox.commit(UPDATED, "Expect the new fee")
    assert sandbox.agent_verdict(*asked).json()["gates"][0]["proved_by"] == ["cart::test_fee"]
    branches.squash(sandbox)
    assert "proved by: cart::test_fee" in sandbox.agent_verdict("show").out


def test_a_model_gate_is_told_which_expectations_changed(sandbox, tmp_path):
    model = FakeModel(tmp_path / "model").serve(sandbox)
    gate(sandbox, evidence_gate() + MODEL + "    path = cart.sh\n", SHELL_FILES)
    attest(sandbox, UPDATED)
    assert "[test-updated]" in (prompt := model.requests("review")[-1]["prompt"]) and "cart::test_fee" in prompt


def test_rerun_says_what_it_needs(sandbox):
    gate(sandbox, evidence_gate() + evidence_gate().replace('"tests"', '"more"'), SHELL_FILES)
    assert "2 passed" in follow(sandbox, sandbox.agent_verdict("rerun", code=2)).out
    assert "names no commit" in sandbox.agent_verdict("rerun", "--gate", "more", "--code", "nope", code=2).err
    sandbox.stage(UPDATED)
    ran = sandbox.agent_verdict("rerun", "--gate", "more", "--code", "HEAD", "--json", code=1).json()
    assert [each["outcome"] for each in ran["tests"]] == ["failed", "passed"]
