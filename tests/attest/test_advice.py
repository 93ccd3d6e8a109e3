"""Each `next:` is run as printed, and must do what was meant and no more. The server's are with its own tests."""

import pytest

from tests.support.fake_model import FakeModel
from tests.support.gate import (
    APP,
    CONFLICTED,
    MODEL,
    OFFLINE,
    SECRET,
    all_objects,
    attest,
    edited,
    follow,
    gate,
    hook,
    land,
    message,
    run_gate,
    statuses,
)
from tests.support.sandbox import Sandbox


def committed(sandbox):
    return sandbox.repo.fields("show", "--format=", "--name-only", "-z")


def staged(sandbox):
    return sandbox.git("diff", "--cached", "--name-only").split()


def refused_commit(sandbox, *options):
    return sandbox.run("git", "commit", "-m", "Change", *options, code=1)


@pytest.mark.parametrize("name", ["b.py", "it's *.py", "two\nlines.py", "-\x1b.py"])
def test_after_a_commit_of_some_paths_the_rest_stays_staged(sandbox, name):
    gate(sandbox, files={name: "b = 1\n"}).stage({"other.py": CONFLICTED})
    sandbox.write({name: "b = 2\n"} | edited(5))
    follow(sandbox, refused_commit(sandbox, "--", f":(literal){name}"))
    assert (committed(sandbox), staged(sandbox), statuses(sandbox)) == ([name], ["other.py"], ["verified"])


def test_a_blocked_part_is_still_a_part(sandbox):
    gate(sandbox, files={"lib/b.py": "b = 1\n"}).stage(edited(5))
    sandbox.write({"lib/b.py": CONFLICTED})
    below = Sandbox(sandbox.path / "lib")
    blocked = follow(below, refused_commit(below, "b.py"), code=1)
    assert below.agent_verdict("status", "--json").json()["state"] == "blocked"
    sandbox.stage({"lib/b.py": "b = 2\n"})
    below.run("sh", "-c", blocked.err.rpartition("then: ")[2])
    assert (committed(sandbox), staged(sandbox)) == (["lib/b.py"], ["app.py"])


def test_a_reword_that_leaves_the_index_out_still_does(sandbox):
    gate(sandbox).commit(edited(5), "Change\n\nReviewed-integrity: token=0")
    sandbox.stage({"other.py": "a = 1\n"})
    follow(sandbox, sandbox.run("git", "commit", "--amend", "--only", "--no-edit", code=1))
    assert (committed(sandbox), staged(sandbox), statuses(sandbox)) == (["app.py"], ["other.py"], ["verified"])


def test_after_include_and_patch_nothing_more_is_staged(sandbox):
    gate(sandbox, files={"b.py": "b = 1\n"}).write(edited(5, source=edited(30)["app.py"]) | {"b.py": "b = 2\n"})
    follow(sandbox, refused_commit(sandbox, "--include", "b.py"))
    assert committed(sandbox) == ["b.py"]
    follow(sandbox, sandbox.run("git", "commit", "-pm", "Change", stdin="y\nn\n", code=1))
    assert sandbox.run("git", "show", "HEAD:app.py").out == edited(5)["app.py"]


FORMATTERS = {
    "restages": "sed -i 's/  *=/ =/' app.py && git add app.py",
    "fails": "grep -q '  =' app.py || exit 0; sed -i 's/  *=/ =/' app.py; exit 1",
    "only rewrites": "sed -i 's/  *=/ =/' app.py",
}


@pytest.mark.parametrize("only", [[], ["--only", "app.py"]], ids=["all", "part"])
@pytest.mark.parametrize("formatter", FORMATTERS)
def test_a_formatter_runs_before_anything_is_paid_for(sandbox, tmp_path, formatter, only):
    model = FakeModel(tmp_path / "model").serve(gate(sandbox, MODEL))
    hook(sandbox, "pre-commit", FORMATTERS[formatter])
    result = attest(sandbox, {"app.py": APP + "a   = 1\n", "b.py": "b = 1\n"}, *only, "--commit", code=None)
    if formatter != "restages":
        follow(sandbox, result.expect(1))
    assert sandbox.git("show", "HEAD:app.py").endswith("\na = 1")
    assert (statuses(sandbox), len(model.requests("review"))) == (["verified"], 1)
    assert sandbox.git("status", "--porcelain") == "A  b.py" * bool(only)


def test_a_formatter_that_acts_after_the_review_is_followed_by_another(sandbox):
    attest(gate(sandbox), {"app.py": APP + "a   = 1\n"}, "--wait")
    hook(sandbox, "pre-commit", FORMATTERS["restages"])
    follow(sandbox, sandbox.agent_verdict("commit", code=2))
    assert (message(sandbox).split("\n")[0], statuses(sandbox)) == ("Change the app", ["verified"])


def test_a_refused_attest_remembers_what_it_was_told(sandbox):
    gate(sandbox).stage(edited(5))
    sandbox.write(edited(6))
    follow(sandbox, attest(sandbox, None, "--body", "Why.", "--commit", code=1))
    assert message(sandbox).startswith("Change the app\n\nWhy.\n")
    attest(sandbox, intent="Add b", code=2)
    sandbox.stage({"b.py": "b = 1\n"})
    follow(sandbox, sandbox.agent_verdict("status"))
    assert message(sandbox).startswith("Add b\n")


def test_it_is_not_remembered_for_other_work(sandbox):
    gate(sandbox).stage(edited(5))
    sandbox.write(edited(6))
    attest(sandbox, code=1)
    sandbox.git("reset", "--hard")
    sandbox.stage({"b.py": "b = 1\n"})
    assert "no intent" in sandbox.agent_verdict("attest", code=2).err


@pytest.mark.parametrize(
    ("commands", "last"),
    [
        ([["attest", "--intent", "Change"]], ["await"]),
        ([["attest", "--intent", "Change"], ["await"]], ["commit"]),
        ([["waive", "integrity", "--reason", "x"]], None),
        ([["reset", "x"]], None),
        ([["status"]], None),
        ([["commit"]], None),
    ],
)
def test_following_the_steps_ends_in_one_accepted_commit(sandbox, commands, last):
    gate(sandbox).stage(edited(5))
    for command in commands:
        result = sandbox.agent_verdict(*command, code=None)
    if last:
        assert result.err.endswith(f"next: git agent-verdict {last[0]}\n")
    for _ in range(3):
        result = follow(sandbox, result) if "next: " in result.text else result
    assert statuses(sandbox, "start..HEAD", "--allow-waivers") in (["verified"], ["waived"])


def test_an_ungated_change_and_a_staged_policy(sandbox):
    gate(sandbox, OFFLINE + "    path = *.py\n")
    follow(sandbox, attest(sandbox, {"README": "words\n"}, "--wait", code=2))
    follow(sandbox, attest(sandbox, edited(5) | {".gitverdict": OFFLINE}, code=1))
    sandbox.agent_verdict("attest", "--commit")
    assert statuses(sandbox) == ["exempt", "verified"]


@pytest.mark.parametrize(
    "command",
    [
        ["attest", "--intent", f"Log in with {SECRET}"],
        ["attest", "--intent", "Log in", "--body", f"Why.\n\nKey: {SECRET}"],
        ["reset", "leaked", SECRET],
        ["waive", "integrity", "--reason", f"{SECRET} is revoked"],
    ],
    ids=["intent", "body", "reset", "waiver"],
)
def test_a_typed_secret_is_refused_and_neither_shown_nor_stored(sandbox, command):
    gate(sandbox).stage(edited(5))
    refusal = sandbox.agent_verdict(*command, code=1)
    assert "a GitHub token" in refusal.err
    assert SECRET not in refusal.text + all_objects(sandbox)


def test_a_secret_in_a_plain_commit_or_an_old_subject_stays_out_of_the_records(sandbox):
    gate(sandbox).stage(edited(5))
    refusal = sandbox.run("git", "commit", "-m", f"Use {SECRET}", code=1)
    follow(sandbox, refusal)
    assert SECRET not in refusal.text + all_objects(sandbox)
    sandbox.commit(edited(6), f"Use {SECRET}")
    sandbox.agent_verdict("attest", "--amend", "--commit")
    assert SECRET not in sandbox.git("log", "-p", "refs/notes/agent-verdict")


@pytest.mark.parametrize("user", ["me:hunter2", "me:hunter@2", SECRET])
def test_no_message_shows_the_password_of_an_address(sandbox, user):
    said = gate(sandbox).agent_verdict("verify", f"https://{user}@localhost/a", code=2).text
    assert "***@localhost/a" in said
    assert "hunter" not in said
    assert SECRET not in said


@pytest.fixture
def clone(sandbox, tmp_path):
    """Of a project whose main has moved on since its branch `release` and its branch `topic` forked."""
    gate(sandbox)
    for name in ("release", "topic", "main"):
        sandbox.git("switch", "-qC", name, "start")
        land(sandbox, {f"{name}.py": "a = 1\n"})
    clone = sandbox.clone(tmp_path / "clone")
    clone.verdict("init")
    return clone


def verify(sandbox, *span):
    return sandbox.agent_verdict("verify", *span, code=1)


@pytest.mark.parametrize("name", ["main", "release"])
def test_a_published_commit_stays(sandbox, clone, tmp_path, name):
    sandbox.git("switch", "-q", name)
    published = sandbox.commit(edited(5))
    clone.git("switch", "-q", name)
    clone.git("pull", "-q")
    for place in (clone, sandbox.clone(tmp_path / "bare", "--bare")):
        refusal = verify(place, f"start..{name}")
        assert "rebase" not in refusal.text
        assert "1 commit reviewed" in follow(place, refusal).out
    clone.commit({"b.py": "b = 1\n"})
    land(clone, {"c.py": "c = 1\n"})
    follow(clone, verify(clone, "start..HEAD"))
    assert clone.git("rev-parse", "HEAD~2") == published
    assert statuses(clone, f"{published}..HEAD") == ["verified"] * 2


def test_a_release_branch_is_not_moved_onto_main(clone):
    clone.git("switch", "-q", "release")
    clone.commit(edited(5))
    land(clone, {"b.py": "b = 1\n"})
    follow(clone, verify(clone, "main..release"))
    assert clone.git("rev-parse", "release~2") == clone.git("rev-parse", "origin/release")
    assert statuses(clone, "main..release") == ["verified"] * 3


def test_a_published_proposal_is_copied(sandbox, clone):
    sandbox.git("switch", "-q", "topic")
    published = sandbox.commit(edited(5))
    clone.git("fetch", "-q")
    clone.git("switch", "-q", "topic")
    follow(clone, verify(clone, "main..topic"))
    assert clone.git("rev-parse", "topic") == published
    assert statuses(clone, "main..HEAD") == ["verified"] * 2


def test_what_was_merged_in_is_not_rewritten(sandbox, clone):
    sandbox.commit(edited(30), "Got in before the gate was required")
    clone.git("pull", "-q")
    clone.git("switch", "-q", "topic")
    clone.commit(edited(5))
    clone.git("merge", "--no-edit", "main")
    land(clone, {"b.py": "b = 1\n"})
    follow(clone, verify(clone, "main..topic"))
    assert statuses(clone, "main..topic") == ["verified", "verified", "exempt", "verified"]
    for published in ("origin/main", "origin/topic"):
        clone.git("merge-base", "--is-ancestor", published, "topic")


def test_one_old_commit_is_repaired_on_the_branch_that_holds_it(sandbox):
    old = gate(sandbox).commit(edited(5))
    land(sandbox, {"b.py": "b = 1\n"})
    follow(sandbox, verify(sandbox, old))
    assert statuses(sandbox, "start..main") == ["verified"] * 2


@pytest.mark.parametrize(("name", "moves"), [("mine", True), ("release-1", False)])
def test_a_gate_that_main_gained_moves_only_a_topic(sandbox, name, moves):
    gate(sandbox).commit({".gitverdict": OFFLINE + OFFLINE.replace("integrity", "newer")})
    sandbox.git("switch", "-qc", name, "start")
    land(sandbox, edited(5))
    follow(sandbox, verify(sandbox, f"main..{name}"))
    assert statuses(sandbox, f"main..{name}") == ["verified" if moves else "missing"]


def test_the_password_of_an_address_is_kept_out_of_intents_and_findings(sandbox):
    gate(sandbox, run_gate("echo error: cannot log in to https://me:hunter$((1 + 1))@db.acme.org/a; false"))
    assert "a password in a URL" in attest(sandbox, edited(5), intent="Use ftp://me:tulips@acme.org", code=1).err
    blocked = attest(sandbox, None, "--wait", "--json", intent="Parse ftp://user:password@acme.org", code=None)
    assert "me:***@db.acme.org" in blocked.out
    assert "hunter2" not in blocked.text + all_objects(sandbox)


def test_a_repair_never_takes_in_what_is_staged(sandbox):
    gate(sandbox).commit(edited(5))
    sandbox.stage({"other.py": "a = 1\n"})
    follow(sandbox, verify(sandbox, "start..HEAD"), code=1)
    assert (committed(sandbox), staged(sandbox)) == (["app.py"], ["other.py"])
