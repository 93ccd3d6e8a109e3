"""What `verify` says of a branch, in each way that it can land."""

import pytest

from tests.support.branches import (
    BY_BRANCH,
    POLICY,
    advance,
    edit,
    merge,
    rebase,
    reviewed_topic,
    squash,
    start,
    topic,
    vouch,
)
from tests.support.gate import APP, MODEL, OFFLINE, SECRET, edited, follow, land, statuses

LANDINGS = {
    squash: ["verified"],
    rebase: ["covered"] * 3,
    merge: ["covered"] * 3 + ["exempt"],
}


@pytest.fixture
def repo(sandbox):
    return start(sandbox)


def accepted(sandbox, revisions="start..HEAD", *options):
    return sandbox.agent_verdict("verify", revisions, *options, code=None).code == 0


def change_policy(sandbox, policy):
    sandbox.git("switch", "-q", "main")
    sandbox.commit({".gitverdict": policy}, "Change the policy")
    sandbox.git("tag", "-f", "start")


@pytest.mark.parametrize("landing", LANDINGS)
def test_a_branch_verifies_in_a_fresh_clone_after_main_moved_beside_it_and_it_was_deleted(repo, tmp_path, landing):
    reviewed_topic(repo, 5, 20, 30)
    advance(repo, 7)  # within the context lines of the first edit
    landing(repo)
    repo.git("branch", "-D", "topic", "other")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    clone = repo.clone(tmp_path / "clone")
    refused = clone.agent_verdict("verify", "start..HEAD", code=1)
    assert "--fetch" in refused.err
    follow(clone, refused)
    assert sorted(statuses(clone)) == sorted(["verified", *LANDINGS[landing]])


def test_a_branch_verifies_before_it_lands_but_half_of_it_does_not(repo):
    _, second, _ = reviewed_topic(repo, 5, 20, 30)
    assert statuses(repo, "main..topic") == ["covered"] * 3
    assert not accepted(repo, f"main..{second}")
    squash(repo, second)
    assert statuses(repo) == ["stale"]


@pytest.mark.parametrize(
    "also",
    [{"extra.py": "x = 1\n"}, {"empty": ""}, edited(9, source=edited(5)["app.py"]), edited(5, "changed ")],
    ids=["a file", "an empty file", "a line", "a space"],
)
def test_a_squash_with_anything_more_is_refused(repo, also):
    reviewed_topic(repo, 5)
    advance(repo, 30)
    also = {path: edited(30, source=text)["app.py"] if path == "app.py" else text for path, text in also.items()}
    squash(repo, also=also)
    assert statuses(repo)[1:] in (["missing"], ["stale"])


def test_a_changed_mode_is_something_more(repo):
    reviewed_topic(repo, 5)
    squash(repo)
    repo.git("update-index", "--chmod=+x", "app.py")
    repo.git("commit", "-q", "--amend", "--no-edit")
    assert statuses(repo) == ["stale"]


@pytest.mark.parametrize("landing", LANDINGS)
def test_a_commit_after_the_review_is_refused_until_the_advice_is_followed(sandbox, landing):
    start(sandbox, BY_BRANCH + OFFLINE)
    reviewed_topic(sandbox, 5, 20)
    edit(sandbox, 30)
    landing(sandbox)
    follow(sandbox, sandbox.agent_verdict("verify", "start..HEAD", code=1))
    assert accepted(sandbox)


def test_the_same_edit_in_a_look_alike_place_or_file_is_refused(sandbox):
    block = "".join(f"    step_{number}()\n" for number in range(8))
    twins = f"def first():\n{block}\n\ndef second():\n{block}"
    start(sandbox, files={"twins.py": twins, "copy.py": twins})
    sandbox.git("switch", "-q", "-c", "topic")
    sandbox.commit({"twins.py": twins.replace("step_4", "other", 1)})
    vouch(sandbox)
    later = "other".join(twins.rsplit("step_4", 1))
    for files in (
        {"twins.py": later},
        {"copy.py": twins.replace("step_4", "other", 1)},
    ):
        sandbox.git("switch", "-q", "-C", "main", "start")
        sandbox.commit(files)
        assert not accepted(sandbox)


def test_a_file_that_main_deleted_is_not_taken_for_its_look_alike(sandbox):
    start(sandbox, files={"copy.py": APP})
    reviewed_topic(sandbox, 5)
    sandbox.git("switch", "-q", "main")
    base = sandbox.commit({"app.py": None})
    edit(sandbox, 5, path="copy.py")
    assert not accepted(sandbox, f"{base}..HEAD")


def test_a_verdict_follows_a_file_that_main_renamed(repo):
    reviewed_topic(repo, 5, 20)
    repo.git("switch", "-q", "main")
    base = repo.commit({"app.py": None, "moved.py": edited(30)["app.py"]})
    squash(repo)
    assert statuses(repo, f"{base}..HEAD") == ["verified"]


def test_a_branch_that_moves_a_file_which_main_edits(repo):
    repo.git("switch", "-q", "-c", "topic")
    repo.commit({"app.py": None, "lib/app.py": edited(5)["app.py"]})
    vouch(repo)
    advance(repo, 30)
    squash(repo)
    assert statuses(repo) == ["verified"] * 2


def test_every_kind_of_file_survives_a_moved_base(repo):
    repo.commit({"gone": "x\n", "was-a-file": "y\n", "script": "z\n"})
    repo.git("tag", "-f", "start")
    repo.git("switch", "-q", "-c", "topic")
    edit(repo, 5)
    repo.write(
        {"gone": None, "was-a-file": None, "was-a-file/in": b"\0\1\n\n", 'odd "\\\n\u00e9': "", "caf\udce9": "n"}
    )
    (repo.path / "link").symlink_to("app.py")
    (repo.path / "script").chmod(0o755)
    repo.git("add", "-A")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    repo.git("commit", "-q", "-m", "All sorts")
    vouch(repo)
    advance(repo, 30)
    squash(repo)
    assert statuses(repo) == ["verified"] * 2


@pytest.mark.parametrize("landing", LANDINGS)
def test_a_part_that_main_made_by_itself_is_not_paid_for_again(repo, landing):
    reviewed_topic(repo, 5, 20, 30)
    advance(repo, 20)
    landing(repo)
    assert accepted(repo)


def test_a_conflict_that_is_left_as_git_left_it_is_not_covered(sandbox):
    start(sandbox, files={"old.py": "x = 1\n"})
    topic(sandbox, 5)
    sandbox.commit({"old.py": None})
    vouch(sandbox)
    sandbox.git("switch", "-q", "main")
    sandbox.commit({"old.py": "x = 2\n"})
    edit(sandbox, 5)
    assert statuses(sandbox, "HEAD") == ["stale"]


def test_a_conflict_that_a_hand_resolved_is_not_covered(repo):
    reviewed_topic(repo, 5, 30)
    repo.git("switch", "-q", "main")
    base = edit(repo, 5, "otherwise")
    repo.git("merge", "--squash", "-X", "theirs", "topic")
    repo.git("commit", "-q", "-m", "Take the branch's side")
    assert statuses(repo, f"{base}..HEAD") == ["stale"]


@pytest.mark.parametrize("landing", [squash, merge, "fast-forward"])
@pytest.mark.parametrize("reviewed", ["before", "after"])
def test_a_branch_that_was_updated_by_merging_main(repo, landing, reviewed):
    topic(repo, 5, 20)
    if reviewed == "before":
        vouch(repo)
    advance(repo, 7)
    merge(repo, "main", into="topic")
    if reviewed == "after":
        edit(repo, 30)
        vouch(repo)
    assert accepted(repo, "main..topic")
    if landing == "fast-forward":
        repo.git("switch", "-q", "-C", "main", "topic")
    else:
        landing(repo)
    advance(repo, 35)
    assert accepted(repo)


@pytest.mark.parametrize("landing", LANDINGS)
def test_a_queue_of_branches_from_one_fork(repo, landing):
    for number in (3, 13, 23):
        reviewed_topic(repo, number, number + 4, name=f"topic-{number}")
    for number in (23, 3, 13):
        landing(repo, f"topic-{number}")
    assert accepted(repo)


@pytest.mark.parametrize("landing", LANDINGS)
def test_stacked_branches(repo, landing):
    reviewed_topic(repo, 5, 10, name="lower")
    reviewed_topic(repo, 20, 30, name="upper", on="lower")
    assert statuses(repo, "main..upper") == ["covered"] * 4
    landing(repo, "lower")
    landing(repo, "upper")
    assert accepted(repo)


@pytest.mark.parametrize("merges_main", [False, True])
def test_a_stacked_branch_cannot_undo_the_lower_one_unseen(repo, merges_main):
    """Reviewed from main, its change shows neither the lower branch's edit nor the undoing."""
    reviewed_topic(repo, 5, name="lower")
    repo.git("switch", "-q", "-c", "upper")
    repo.commit({"app.py": APP})
    edit(repo, 30)
    if merges_main:
        advance(repo, 12)
        merge(repo, "main", into="upper")
    vouch(repo)
    merge(repo, "lower")
    advance(repo, 20)
    repo.git("tag", "lower-landed")
    merge(repo, "upper")
    assert "value_5 = 5" in (repo.path / "app.py").read_text()
    assert statuses(repo, "lower-landed..HEAD").count("missing") == 1
    assert not accepted(repo)


def test_a_force_push_keeps_the_verdict_if_the_commits_add_up_to_the_same(repo):
    reviewed_topic(repo, 5, 20)
    topic(repo, 20)
    repo.commit({"scratch.py": "x = 1\n"})
    edit(repo, 5)
    assert not accepted(repo, "main..topic")
    repo.commit({"scratch.py": None})
    assert statuses(repo, "main..topic") == ["covered"] * 4


def test_recheck_finds_a_secret_in_a_run_that_adds_up_to_the_reviewed_change(repo):
    reviewed_topic(repo, 5)
    topic(repo)
    repo.commit({"keys.py": f"token = '{SECRET}'\n", **edited(5)})
    repo.commit({"keys.py": None})
    assert statuses(repo) == ["covered"] * 2
    assert statuses(repo, "start..HEAD", "--recheck") == ["blocked", "covered"]
    refused = repo.agent_verdict("verify", "start..HEAD", "--recheck", code=1)
    assert SECRET not in refused.text and "git rebase -i" in refused.err


def test_recheck_holds_the_run_to_the_checks_and_its_commits_only_to_secrets(repo):
    test = "def test_one():\n    assert 1 + 1 == 2\n"
    skipped = "import pytest\n\n\n@pytest.mark.skip\n" + test
    base = repo.commit({"test_app.py": test})
    topic(repo)
    repo.commit({"test_app.py": skipped})
    edit(repo, 5)
    vouch(repo)
    assert statuses(repo, f"{base}..HEAD", "--recheck")[0] == "blocked"
    repo.commit({"test_app.py": test})
    vouch(repo)
    assert statuses(repo, f"{base}..HEAD", "--recheck") == ["covered", "verified", "covered"]


def test_a_squash_is_cherry_picked_to_a_release_branch(repo):
    advance(repo, 7)
    reviewed_topic(repo, 5, 20)
    squash(repo)
    repo.git("switch", "-q", "-c", "release-1", "start")
    repo.git("cherry-pick", "-x", "main")
    assert statuses(repo) == ["verified"]


def test_a_gate_added_to_main_is_the_only_one_asked_for(repo):
    reviewed_topic(repo, 5, 20)
    change_policy(repo, POLICY + '[gate "new"]\n    rule = is it needed\n')
    result = repo.agent_verdict("verify", "main..topic", "--json", code=1).json()
    assert result["commits"][0]["gates"] == {"integrity": "covered", "style": "covered", "new": "missing"}
    vouch(repo, tip="topic", gates=["new"])
    assert accepted(repo, "main..topic")


def test_an_edited_rubric_voids_nothing_but_a_widened_gate_never_saw_its_new_paths(sandbox):
    narrow = BY_BRANCH + MODEL + "    path = app.py\n"
    start(sandbox, narrow)
    reviewed_topic(sandbox, 5, name="inside")
    topic(sandbox, 20, name="wider")
    sandbox.commit({"more.py": "x = 1\n"})
    vouch(sandbox)
    change_policy(sandbox, BY_BRANCH + MODEL + "    rule = and short\n")
    assert accepted(sandbox, "main..inside")
    assert not accepted(sandbox, "main..wider")


def test_changes_outside_a_gates_paths_keep_its_verdict(sandbox):
    start(sandbox, BY_BRANCH + MODEL + "    path = *.py\n")
    reviewed_topic(sandbox, 5, 20)
    sandbox.commit({"README.md": "Words\n"})
    squash(sandbox)
    assert statuses(sandbox) == ["verified"]


def test_no_verdict_covers_a_change_of_the_policy_even_one_that_is_taken_back(repo):
    reviewed_topic(repo, 5)
    topic(repo)
    repo.commit({".gitverdict": BY_BRANCH + OFFLINE, **edited(5)})
    repo.commit({".gitverdict": POLICY})
    assert not accepted(repo)


def test_a_commit_with_trailers_is_verified_and_a_version_1_policy_takes_nothing_else(repo):
    reviewed_topic(repo, 5)
    repo.git("switch", "-q", "main")
    land(repo, edited(30))
    assert statuses(repo) == ["verified"]
    change_policy(repo, OFFLINE + MODEL)
    squash(repo)
    assert statuses(repo) == ["missing"]


def test_a_branch_from_before_the_upgrade_is_covered_when_it_is_merged_after_it(sandbox):
    start(sandbox, OFFLINE + MODEL)
    topic(sandbox, 5, 20)
    sandbox.git("switch", "-q", "main")
    sandbox.commit({".gitverdict": POLICY}, "Review branches")
    vouch(sandbox, tip="topic")
    merge(sandbox)
    assert sorted(statuses(sandbox, "start..HEAD", "--allow-policy-changes")) == [
        "covered",
        "covered",
        "exempt",
        "policy",
    ]


def test_a_long_rebased_branch_is_found_among_others(repo):
    reviewed_topic(repo, *range(2, 32, 2))
    advance(repo, 38)
    rebase(repo)
    reviewed_topic(repo, 34, 36)
    rebase(repo)
    assert statuses(repo) == ["verified"] + ["covered"] * 17


@pytest.mark.parametrize("options", [["--bare"], ["--filter=blob:none"], ["--depth=2"]], ids=str)
def test_other_kinds_of_clone(repo, tmp_path, options):
    reviewed_topic(repo, 5, 20)
    advance(repo, 7)
    squash(repo)
    repo.git("branch", "-D", "topic")
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    assert statuses(repo.clone(tmp_path / "clone", *options), "HEAD", "--fetch") == ["verified"]


def test_sha256(tmp_path):
    from tests.support.sandbox import Sandbox

    repo = start(Sandbox.create(tmp_path / "repo", "--object-format=sha256"))
    reviewed_topic(repo, 5, 20)
    advance(repo, 7)
    rebase(repo)
    assert accepted(repo)


def test_log_show_why_and_the_report_see_a_run_from_inside_it(repo):
    reviewed_topic(repo, 5, 20, 30)
    advance(repo, 7)
    rebase(repo)
    assert [each["status"] for each in repo.agent_verdict("log", "-n", "2", "--json").json()] == ["covered"] * 2
    shown = repo.agent_verdict("show", "HEAD~1", "--json").json()
    assert shown["run"] == "..".join(repo.git("rev-parse", "HEAD~3", "HEAD").split())
    assert [(each["gate"], each["detached"], bool(each["record"])) for each in shown["gates"]] == [
        ("integrity", True, True),
        ("style", True, True),
    ]
    assert "reviewed together with" in repo.verdict("why", "app.py:6").out
    repo.verdict("report", "-o", "page.html")
    assert (repo.path / "page.html").read_text().count('data-status="covered"') == 3


def test_unreviewed_commits_that_undo_each_other_do_not_pass(repo):
    advance(repo, 30)
    topic(repo, 5)
    repo.git("revert", "--no-edit", "HEAD")
    assert "undo each other" in repo.agent_verdict("verify", "main..topic", code=1).err


def test_rebased_branches_of_which_main_made_a_part_are_found_in_a_wider_range(repo):
    reviewed_topic(repo, 3, 9, 15, name="one")
    reviewed_topic(repo, 21, 27, 33, name="two")
    reviewed_topic(repo, 3, 21, 38, name="parts")
    squash(repo, "parts")
    rebase(repo, "one")
    rebase(repo, "two")
    assert accepted(repo)


def test_a_rename_is_followed_from_a_fork_that_was_squashed_away_and_back_onto_a_release_branch(repo):
    reviewed_topic(repo, 5, name="lower")
    reviewed_topic(repo, 20, name="upper", on="lower")
    squash(repo, "lower")
    topic(repo, name="rename")
    repo.commit({"app.py": None, "moved.py": edited(5)["app.py"]})
    vouch(repo)
    squash(repo, "rename")
    repo.git("cherry-pick", "upper")
    assert accepted(repo)
    topic(repo)
    edit(repo, 30, path="moved.py")
    vouch(repo)
    repo.git("switch", "-q", "-c", "release-1", "start")
    repo.git("cherry-pick", "topic")
    assert accepted(repo)


def test_a_fork_of_the_authors_own_cannot_pass_one_file_off_as_another(repo):
    topic(repo, name="staged")
    repo.commit({"app.py": None, "harmless.py": APP})
    topic(repo, on="staged")
    edit(repo, 5, path="harmless.py")
    vouch(repo, "staged")
    repo.git("switch", "-q", "main")
    repo.git("cherry-pick", "topic")
    assert not accepted(repo)
