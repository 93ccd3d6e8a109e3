import pytest

from tests.support.gate import APP, CONFLICTED, OFFLINE, attest, edited, gate, land, message, statuses


def branches(sandbox, ours, **theirs):
    for name, files in theirs.items():
        sandbox.git("switch", "-qc", name, "start")
        land(sandbox, files)
    sandbox.git("switch", "-q", "main")
    land(sandbox, ours)


@pytest.fixture
def conflicted(sandbox):
    branches(gate(sandbox), edited(5, "ours"), topic=edited(5, "theirs"))
    sandbox.run("git", "merge", "topic", code=1)
    return sandbox


def test_a_clean_merge_is_exempt(sandbox, tmp_path):
    branches(gate(sandbox), edited(5), topic=edited(30))
    sandbox.git("merge", "--no-edit", "topic")
    assert statuses(sandbox.clone(tmp_path / "clone", "--bare")) == ["verified", "verified", "exempt"]


def test_what_a_merge_adds_needs_review(sandbox):
    branches(gate(sandbox), edited(5), topic=edited(30))
    sandbox.git("merge", "--no-commit", "topic")
    sandbox.stage({"smuggled.py": "a = 1\n"})
    sandbox.run("git", "commit", "--no-edit", code=1)
    sandbox.git("commit", "--no-edit", "-n")
    assert statuses(sandbox, "HEAD^..HEAD")[-1] == "missing"
    sandbox.agent_verdict("attest", "--amend", "--commit")
    assert statuses(sandbox)[-1] == "verified"
    assert len(sandbox.git("log", "-1", "--format=%P").split()) == 2


def test_a_merge_that_drops_the_other_side_needs_review(sandbox):
    branches(gate(sandbox), edited(5), topic=edited(30))
    sandbox.run("git", "merge", "--no-edit", "-s", "ours", "topic", code=1)


def test_a_conflict_counts_even_when_one_side_is_kept(conflicted):
    assert "not resolved" in attest(conflicted, code=2).err
    conflicted.stage(edited(5, "ours"))
    conflicted.run("git", "commit", "--no-edit", code=1)
    conflicted.agent_verdict("attest", "--commit")
    assert message(conflicted).startswith("Merge branch 'topic'\n\nReviewed-integrity:")
    assert statuses(conflicted)[-1] == "verified"


def test_a_resolution_is_bound_to_its_result_and_not_to_merge_settings(conflicted):
    land(conflicted, edited(5, "both"))
    for key, value in {"merge.conflictStyle": "zdiff3", "merge.renames": "false", "merge.default": "union"}.items():
        conflicted.git("config", key, value)
    conflicted.git("config", "merge.evil.driver", "touch ran")
    conflicted.write({".git/info/attributes": "* merge=evil conflict-marker-size=20\n"})
    assert statuses(conflicted)[-1] == "verified"
    assert not list(conflicted.path.glob("**/ran"))
    conflicted.stage(edited(5, "neither"))
    conflicted.git("commit", "--amend", "--no-edit", "-n")
    assert statuses(conflicted)[-1] == "stale"


def test_markers_left_in_a_merge_block_it(conflicted):
    conflicted.git("add", "app.py")
    assert "conflict-marker" in attest(conflicted, code=1).out


@pytest.mark.parametrize(("ours", "theirs"), [(b"\0ours", b"\0theirs"), (b"ours\n", None)], ids=["binary", "deleted"])
def test_a_conflict_with_no_markers_counts_within_a_gates_paths(sandbox, ours, theirs):
    gate(sandbox, OFFLINE + "    path = *.dat\n", {"a.dat": b"\0base"})
    branches(sandbox, {"a.dat": ours}, topic={"a.dat": theirs})
    sandbox.run("git", "merge", "topic", code=1)
    sandbox.git("add", "a.dat")
    sandbox.run("git", "commit", "--no-edit", code=1)
    land(sandbox)
    assert statuses(sandbox)[-1] == "verified"


def test_an_octopus_is_reviewed_against_its_first_parent(sandbox):
    branches(gate(sandbox), edited(5), one={"one.py": "a = 1\n"}, two={"two.py": CONFLICTED})
    sandbox.run("git", "merge", "--no-edit", "one", "two", code=1)
    assert "two.py" in attest(sandbox, code=1).out
    attest(sandbox, {"two.py": "a = 2\n"})
    assert statuses(sandbox)[-1] == "verified"


def test_an_octopus_cannot_drop_work_unseen(sandbox):
    branches(gate(sandbox), edited(5), one={"one.py": "a = 1\n"})
    back_to_start = sandbox.git("commit-tree", "start^{tree}", "-p", "start", "-p", "main", "-p", "one", "-m", "Merge")
    assert statuses(sandbox, f"main..{back_to_start}")[-1] == "missing"


def test_merging_in_an_accepted_policy_change_is_exempt(sandbox):
    gate(sandbox).git("switch", "-qc", "topic")
    land(sandbox, edited(5))
    sandbox.git("switch", "-q", "main")
    sandbox.commit({".gitverdict": OFFLINE + "    lower = test-deleted\n"})
    sandbox.git("switch", "-q", "topic")
    sandbox.git("merge", "--no-edit", "main")
    land(sandbox, edited(6))
    assert statuses(sandbox, "main..topic") == ["verified", "exempt", "verified"]


def test_a_squash_counts_only_when_its_content_matches(sandbox):
    gate(sandbox).git("switch", "-qc", "topic")
    first = land(sandbox, edited(5))
    land(sandbox, {"b.py": "b = 1\n"})
    for squashed, status in ((first, "verified"), ("topic", "stale")):
        commit = sandbox.git("commit-tree", f"{squashed}^{{tree}}", "-p", "start", "-m", message(sandbox, squashed))
        assert statuses(sandbox, commit) == [status]


@pytest.mark.parametrize(
    ("paths", "source", "status"),
    [
        ("", "plans/a/todo.md", "missing"),
        ("    path = src\n", "scratch.py", "missing"),
        ("    path = sr[c]/*\n", "scratch.py", "missing"),
        ("    path = src\n", "src/old.py", "exempt"),
    ],
)
@pytest.mark.parametrize("into", ["main", "topic"])
def test_a_rename_cannot_carry_an_unreviewed_edit_into_a_gate(sandbox, paths, source, status, into):
    gate(sandbox, OFFLINE + paths, {source: APP, "src/keep.py": "a = 1\n", "README": "words\n"})
    branches(sandbox, {source: None, "src/new.py": APP, "README": None}, topic={source: APP + CONFLICTED})
    sandbox.git("switch", "-q", into)
    sandbox.run("git", "merge", "--no-edit", "topic" if into == "main" else "main", code=int(status == "missing"))
    if status == "missing":
        assert "src/new.py:41 [conflict-marker]" in attest(sandbox, code=1).out
        sandbox.git("commit", "-n", "--no-edit")
    assert statuses(sandbox)[-1] == status


def test_a_conflicted_merge_of_an_annotated_tag(sandbox):
    branches(gate(sandbox), edited(5, "ours"), topic=edited(5, "theirs"))
    sandbox.git("tag", "-m", "Release", "v1", "topic")
    sandbox.git("config", "core.commentChar", ";")
    attest(sandbox, edited(5, "stashed"), "--wait", intent="Other work")
    sandbox.git("stash")
    sandbox.run("git", "merge", "v1", code=1)
    sandbox.stage(edited(5, "both"))
    sandbox.agent_verdict("attest", "--commit")
    assert message(sandbox).startswith("Merge tag 'v1'\n\nRelease\n\nReviewed-")
    assert statuses(sandbox)[-1] == "verified"


def test_the_printed_repair_never_drops_a_merges_own_edits_in_silence(sandbox):
    gate(sandbox).git("switch", "-qc", "topic")
    sandbox.commit(edited(30))
    sandbox.git("switch", "-q", "main")
    sandbox.git("merge", "--no-ff", "--no-commit", "topic")
    land(sandbox, {"fix.txt": "made in the merge\n"})
    step = sandbox.agent_verdict("verify", "start..HEAD", code=1).err.rpartition("next: ")[2]
    assert "fix.txt" in sandbox.run("sh", "-c", step, code=1).out


def test_a_conflict_in_a_rebase_is_attested_under_its_author(sandbox):
    branches(gate(sandbox), edited(5, "ours"), topic=edited(5, "theirs"))
    sandbox.git("switch", "-q", "topic")
    sandbox.git("commit", "--amend", "-n", "--author", "Bo <bo@example.com>", "-m", "#12 Their work")
    sandbox.run("git", "rebase", "main", code=1)
    sandbox.stage(edited(5, "both"))
    sandbox.agent_verdict("attest", "--commit")
    sandbox.git("rebase", "--continue")
    assert sandbox.git("log", "-1", "--format=%an %s") == "Bo #12 Their work"
    assert statuses(sandbox) == ["verified", "verified"]
