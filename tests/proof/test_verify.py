import pytest

from tests.support.gate import CONFLICTED, MODEL, OFFLINE, edited, gate, land, signing_key, statuses

STRICTER = OFFLINE + MODEL


def verify(sandbox, *options, code):
    return sandbox.agent_verdict("verify", "start..HEAD", *options, code=code)


def test_the_result_names_every_commit_and_counts_them(sandbox):
    good = land(gate(sandbox), edited(5))
    bad = sandbox.commit(edited(6))
    result = verify(sandbox, "--json", code=1).json()
    assert result["ok"] is False
    assert [(each["commit"], each["status"], each["gates"]) for each in result["commits"]] == [
        (good, "verified", {"integrity": "verified"}),
        (bad, "missing", {"integrity": "missing"}),
    ]
    assert "2 commits checked: 1 not accepted" in verify(sandbox, code=1).out


def test_a_policy_change_passes_only_when_allowed_and_then_governs(sandbox):
    gate(sandbox).commit({".gitverdict": STRICTER + "    doc = style.md\n", "style.md": "Be plain.\n"})
    land(sandbox, edited(5))
    assert statuses(sandbox) == ["policy", "verified"]
    verify(sandbox, code=1)
    verify(sandbox, "--allow-policy-changes", code=0)
    sandbox.git("commit", "--amend", "-n", "-m", sandbox.git("log", "-1", "--format=%B").rpartition("\n")[0])
    assert statuses(sandbox, "start..HEAD", "--allow-policy-changes") == ["policy", "missing"]


def test_a_change_cannot_relax_its_own_review(sandbox):
    gate(sandbox).commit({".gitverdict": None})
    sandbox.commit(edited(5))
    assert statuses(sandbox) == ["policy", "missing"]
    assert statuses(sandbox, "start..HEAD", "--allow-policy-changes") == ["policy", "exempt"]


def test_code_cannot_ride_along_with_a_policy_change(sandbox):
    gate(sandbox, OFFLINE + "    path = *.py\n").commit({".gitverdict": STRICTER, "notes.txt": "x"})
    assert "commit them apart" in verify(sandbox, "--allow-policy-changes", code=1).out


def test_a_change_that_breaks_the_policy_is_not_accepted_but_its_mending_is(sandbox):
    gate(sandbox).commit({".gitverdict": "[gate"})
    assert "broken" in verify(sandbox, "--allow-policy-changes", code=1).out
    sandbox.commit({".gitverdict": OFFLINE})
    sandbox.agent_verdict("verify", "HEAD", "--allow-policy-changes")


@pytest.mark.parametrize(
    ("edit", "status"),
    [
        ({"style.md": "Be plainer.\n"}, "verified"),
        ({".gitverdict": MODEL + "    doc = style.md\n    path = *.py\n    rule = and short\n"}, "verified"),
        ({".gitverdict": MODEL + "    doc = style.md\n    path = *.py\n    path = *.txt\n"}, "stale"),
    ],
    ids=["rubric", "rule", "widened"],
)
def test_a_token_may_be_for_criteria_that_the_base_once_had(sandbox, edit, status):
    gate(sandbox, MODEL + "    doc = style.md\n    path = *.py\n", {"style.md": "Be plain.\n"})
    sandbox.git("switch", "-qc", "topic")
    land(sandbox, edited(5) | {"notes.txt": "unreviewed\n"})
    sandbox.git("switch", "-q", "main")
    sandbox.commit(edit)
    sandbox.git("rebase", "main", "topic")
    assert statuses(sandbox, "main..topic") == [status]


def test_a_token_for_criteria_that_the_base_never_had_is_stale(sandbox):
    gate(sandbox).git("switch", "-qc", "lax")
    sandbox.commit({".gitverdict": OFFLINE.replace("all", "conflicts")})
    passed = land(sandbox, edited(5))
    sandbox.git("switch", "-q", "main")
    sandbox.git("cherry-pick", passed)
    assert statuses(sandbox) == ["stale"]


def test_recheck_catches_a_computed_token(sandbox):
    land(gate(sandbox), {"b.py": CONFLICTED})
    assert statuses(sandbox) == ["verified"]
    assert statuses(sandbox, "start..HEAD", "--recheck") == ["blocked"]


def test_nothing_from_the_repository_runs(sandbox, tmp_path):
    land(gate(sandbox, f'[gate "tests"]\n    run = touch {tmp_path}/ran\n'), edited(5))
    assert statuses(sandbox, "start..HEAD", "--recheck") == ["verified"]
    assert not (tmp_path / "ran").exists()


def test_only_a_listed_key_with_a_reason_overrides(sandbox, tmp_path):
    maintainer, signers = signing_key(tmp_path, "maintainer")
    agent, _ = signing_key(tmp_path, "agent")
    gate(sandbox)
    cases = [(maintainer, "Override: outage"), (agent, "Override: outage"), ([], "Override: outage"), (maintainer, "x")]
    for number, (signing, trailer) in enumerate(cases):
        sandbox.stage(edited(number))
        sandbox.git(*signing, "commit", "-n", "-m", "Fix", "-m", trailer)
    assert statuses(sandbox) == ["missing"] * 4
    assert statuses(sandbox, "start..HEAD", "--maintainers", signers) == ["maintainer"] + ["missing"] * 3
    assert "no maintainers file" in verify(sandbox, "--maintainers", tmp_path / "none", code=2).err


def test_no_policy_at_the_base_cannot_be_judged(sandbox):
    first = sandbox.commit({"a": "a"})
    gate(sandbox)
    assert "git verdict init" in sandbox.agent_verdict("verify", f"{first}..HEAD", code=2).err
    assert "names no commit" in sandbox.agent_verdict("verify", "nowhere..HEAD", code=2).err
    assert "names no commit" in sandbox.agent_verdict("verify", "--", "--all", code=2).err


def test_the_default_range_is_what_is_new_or_else_everything(sandbox, tmp_path):
    gate(sandbox).commit(edited(5))
    clone = sandbox.clone(tmp_path / "clone")
    assert "1 commit checked: 1 not" in clone.agent_verdict("verify", code=1).out
    land(clone, {"b.py": "b = 1\n"})
    assert "1 commit checked: all" in clone.agent_verdict("verify").out


def test_a_shallow_clone_does_not_pass_what_it_cannot_see(sandbox, tmp_path):
    gate(sandbox).commit(edited(5))
    land(sandbox, {"b.py": "b = 1\n"})
    land(sandbox, {"c.py": "c = 1\n"})
    clone = sandbox.clone(tmp_path / "clone", "--depth=2", "--no-tags")
    assert statuses(clone, "HEAD") == ["verified"]
    assert "--unshallow" in clone.agent_verdict("verify", "HEAD~3..HEAD", code=2).err
    clone.git("fetch", "--depth=1", "origin", "tag", "start")
    assert "history incomplete" in verify(clone, code=2).err
    clone.git("fetch", "--unshallow")
    assert statuses(clone) == ["missing", "verified", "verified"]


def test_a_partial_clone_fetches_blobs_or_says_they_are_missing(sandbox, tmp_path):
    gate(sandbox).git("config", "uploadpack.allowFilter", "true")
    sandbox.git("switch", "-qc", "topic")
    land(sandbox, edited(30))
    sandbox.git("switch", "-q", "main")
    land(sandbox, edited(5))
    sandbox.git("merge", "--no-edit", "topic")
    online, offline = (sandbox.clone(tmp_path / name, "--filter=blob:none", "--bare") for name in ("on", "off"))
    assert statuses(online) == ["verified", "verified", "exempt"]
    sandbox.path.rename(tmp_path / "gone")
    assert "lacks objects" in verify(offline, code=2).err
    assert "lacks objects" in offline.agent_verdict("verify", "topic", code=2).err


def test_a_subject_cannot_drive_the_terminal(sandbox):
    gate(sandbox).commit(edited(5), "Fix \x1b[2J\x1b[32mverified")
    assert "\x1b" not in verify(sandbox, code=1).text + sandbox.agent_verdict("log").text


def test_log_judges_each_commit_by_the_policy_of_its_time(sandbox):
    sandbox.commit({"old.py": "a = 1\n"})
    gate(sandbox).commit(edited(5))
    sandbox.commit({".gitverdict": "[gate"})
    sandbox.commit(edited(6))
    sandbox.commit({".gitverdict": OFFLINE})
    land(sandbox, edited(7))
    logged = [commit["status"] for commit in sandbox.agent_verdict("log", "--json").json()]
    assert logged[::-1] == ["exempt", "policy", "missing", "policy", "unknown", "policy", "verified"]


def test_moving_a_literal_path_does_not_switch_its_gate_off(sandbox):
    gate(sandbox, OFFLINE + "    path = app.py\n").git("mv", "app.py", "moved.py")
    land(sandbox)
    verify(sandbox, code=0)
    sandbox.commit({"moved.py": "a = 1\n"})
    assert "matches no tracked file" in verify(sandbox, code=2).err


def test_a_verdict_from_when_the_gate_was_advisory_does_not_bind(sandbox):
    passed = land(gate(sandbox, OFFLINE + "    advisory = true\n"), edited(5))
    sandbox.git("reset", "-q", "--hard", "start")
    sandbox.commit({".gitverdict": OFFLINE})
    sandbox.git("cherry-pick", passed)
    assert statuses(sandbox, "HEAD") == ["stale"]


def test_the_printed_repair_acts_on_the_branch_that_failed_even_past_a_submodule(sandbox):
    gate(sandbox).git("switch", "-qc", "topic")
    library = type(sandbox).create(sandbox.path / "lib")
    for number in range(2):
        library.commit({"a": str(number)})
        sandbox.git("add", "lib")
        sandbox.git("commit", "-nm", "Move the library")
    sandbox.git("switch", "-q", "main")
    sandbox.run("sh", "-c", sandbox.agent_verdict("verify", "main..topic", code=1).err.rpartition("next: ")[2])
    assert statuses(sandbox, "main..topic") == ["verified", "verified"]
