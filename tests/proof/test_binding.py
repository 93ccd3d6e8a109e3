"""A verdict holds for its own change, and for no other."""

import os

import pytest

from tests.support.gate import APP, OFFLINE, computed_trailers, edited, gate, land, message, statuses

TWINS = "".join(
    f"def {name}():\n" + "".join(f"    step_{step}()\n" for step in range(9)) + "\n\n" for name in ("first", "second")
)


@pytest.fixture
def gated(sandbox):
    return gate(sandbox, files={"twins.py": TWINS, "logo.bin": b"\0one\n" * 20, "guarded.py": "if ok:\n    a()\n"})


def reuse_trailers(sandbox, revision):
    """Commit what is staged under another commit's message: the hook must refuse, and so must verify."""
    assert "another change" in sandbox.run("git", "commit", "-C", revision, code=1).err
    sandbox.git("commit", "-n", "-C", revision)
    assert statuses(sandbox, "HEAD") == ["stale"]


@pytest.mark.parametrize(
    ("reviewed", "instead"),
    [
        (edited(5), edited(6)),
        (edited(5), edited(5) | {"extra.py": "a = 1\n"}),
        (edited(5), edited(5, "changed ")),
        (edited(5), {"app.py": edited(5)["app.py"].replace("'changed'\n", "'changed'\r\n")}),
        (edited(39), {"app.py": edited(39)["app.py"].rstrip()}),
        ({"guarded.py": "if ok:\n    a()\n    b()\n"}, {"guarded.py": "if ok:\n    a()\nb()\n"}),
        ({"logo.bin": b"\0two\n"}, {"logo.bin": b"\0three\n"}),
        ({"new.py": "a = 1\n"}, {"other.py": "a = 1\n"}),
        ({"app.py": None, "moved.py": APP}, {"app.py": None, "moved.py": APP + "b = 1\n"}),
        ({"app.py": None, "moved.py": APP}, {"app.py": None, "moved.py": TWINS}),
        ({"twins.py": TWINS.replace("step_4", "jump", 1)}, {"twins.py": "jump".join(TWINS.rsplit("step_4", 1))}),
    ],
    ids=["line", "file", "space", "crlf", "newline", "dedent", "binary", "name", "move", "swap", "look-alike"],
)
def test_any_other_change_is_stale(gated, reviewed, instead):
    passed = land(gated, reviewed)
    gated.git("reset", "-q", "--hard", "start")
    gated.stage(instead)
    reuse_trailers(gated, passed)


def test_a_file_mode_counts(gated):
    passed = land(gated, edited(5))
    gated.git("reset", "-q", "--soft", "start")
    gated.git("update-index", "--chmod=+x", "app.py")
    reuse_trailers(gated, passed)


def test_a_submodule_pointer_counts_though_git_is_told_to_ignore_it(sandbox):
    modules = '[submodule "lib"]\n    path = lib\n    url = ./lib\n    ignore = all\n'
    sandbox.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    gate(sandbox, files={".gitmodules": modules})
    sandbox.git("config", "diff.ignoreSubmodules", "all")
    passed = land(sandbox, edited(5))
    sandbox.git("reset", "-q", "--soft", "start")
    sandbox.git("update-index", "--cacheinfo", f"160000,{'2' * 40},lib")
    reuse_trailers(sandbox, passed)


def test_a_token_is_spent_on_its_commit(gated):
    passed = land(gated, edited(5))
    gated.stage(edited(6, source=edited(5)["app.py"]))
    reuse_trailers(gated, passed)


def test_a_whitespace_only_amend_is_stale(gated):
    land(gated, edited(5))
    gated.stage({"app.py": edited(5)["app.py"].replace("value_5 =", "value_5  =")})
    gated.run("git", "commit", "--amend", "--no-edit", code=1)
    gated.git("commit", "--amend", "--no-edit", "-n")
    assert statuses(gated) == ["stale"]


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("moderate=0", "moderate=1", "stale"),
        ("minor=0", "minor=3", "stale"),
        ("reviewer=local", "reviewer=opus", "stale"),
        ("reviewer=local", "reviewer=waived", "stale"),
        ("major=0", "major=0 resets=1", "stale"),
        ("major=0", "major=0 major=0", "stale"),
        ("major=0", "major=0 extra=1", "stale"),
        ("major=0 ", "", "stale"),
        ("token=", "token=0", "stale"),
        ("major=0", "major=1", "blocked"),
        ("Reviewed-integrity", "Reviewed-other", "missing"),
        ("Reviewed-integrity", "    Reviewed-integrity", "missing"),
    ],
)
def test_an_edited_trailer_fails(gated, old, new, status):
    land(gated, edited(5))
    forged = message(gated).replace(old, new)
    gated.git("reset", "-q", "--soft", "start")
    gated.run("git", "commit", "-m", forged, code=1)
    gated.git("commit", "-n", "-m", forged)
    assert statuses(gated) == [status]


def test_one_gates_token_does_not_serve_another(sandbox):
    gate(sandbox, OFFLINE + OFFLINE.replace("integrity", "again"))
    sandbox.stage(edited(5))
    first = computed_trailers(sandbox).split("\n")[0]
    sandbox.git("commit", "-n", "-m", "Change", "-m", f"{first}\n{first.replace('integrity', 'again')}")
    assert statuses(sandbox) == ["stale"]


def test_fields_may_come_in_any_order(gated):
    gated.stage(edited(5))
    key, *fields = computed_trailers(gated).split()
    gated.git("commit", "-m", "Change", "-m", " ".join([key.lower(), *reversed(fields)]))
    assert statuses(gated) == ["verified"]


def test_a_reword_keeps_the_verdict(gated):
    land(gated, edited(5))
    gated.git("commit", "--amend", "-s", "-m", message(gated).replace("Change the app", "Say it better"))
    assert statuses(gated) == ["verified"]


@pytest.mark.parametrize("replay", [["rebase", "main"], ["cherry-pick", "topic"]])
@pytest.mark.parametrize("change", [edited(30), {"app.py": None, "lib/app.py": APP}], ids=["edit", "move"])
def test_a_verdict_survives_changes_elsewhere_in_the_same_file(gated, tmp_path, replay, change):
    gated.git("switch", "-qc", "topic")
    land(gated, change)
    gated.git("switch", "-q", "main")
    land(gated, {"app.py": "import os\nimport sys\n" + edited(10)["app.py"]})
    gated.git("switch", "-q", "topic" if replay[0] == "rebase" else "main")
    gated.git(*replay)
    assert statuses(gated.clone(tmp_path / "clone", "--bare")) == ["verified", "verified"]


def test_a_rebase_that_changes_the_context_is_stale(gated):
    gated.git("switch", "-qc", "topic")
    land(gated, edited(12))
    gated.git("switch", "-q", "main")
    land(gated, edited(10))
    gated.git("rebase", "main", "topic")
    assert statuses(gated) == ["verified", "stale"]


def test_settings_attributes_and_variables_do_not_enter_the_digest(gated, monkeypatch):
    gated.stage({"twins.py": TWINS.replace("step_8()\n\n\n", "step_8()\n\n\ndef third():\n    pass\n\n\n", 1)})
    land(gated, edited(5) | {"logo.bin": b"\0one\n" * 21, 'é "q".py': "a = 1\n"})
    settings = "algorithm=patience context=9 noprefix=true renames=copies suppressBlankEmpty=true external=false"
    for setting in [*settings.split(), "interHunkContext=30", "indentHeuristic=true", "x.textconv=false"]:
        gated.git("config", *f"diff.{setting}".split("="))
    for setting in ("color.ui=always", "core.quotePath=false", "core.bigFileThreshold=1", "core.abbrev=5"):
        gated.git("config", *setting.split("="))
    gated.write({".git/info/attributes": "app.py -diff\ntwins.py diff=x\n*.bin diff\n"})
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u0")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert statuses(gated) == ["verified"]


def test_a_replace_ref_cannot_stand_in_for_a_commit(gated):
    passed = land(gated, edited(5))
    gated.git("reset", "-q", "--hard", "start")
    gated.git("replace", gated.commit(edited(6)), passed)
    assert statuses(gated) == ["missing"]


def test_a_gate_is_bound_only_to_its_own_paths(sandbox):
    gate(sandbox, OFFLINE + "    path = *.py\n    path = :!vendor\n")
    land(sandbox, edited(5))
    sandbox.stage({"README.md": "words\n", "vendor/lib.py": "a = 1\n"})
    sandbox.git("commit", "--amend", "--no-edit")
    assert statuses(sandbox) == ["verified"]


def test_plan_files_are_outside_every_gate(gated):
    land(gated, edited(5))
    gated.stage({"plans/1-x/todo.md": "- [x] done\n"})
    gated.git("commit", "--amend", "--no-edit")
    gated.stage({"plans/1-x/todo.md": "- [x] done\n- [ ] more\n"})
    gated.git("commit", "-m", "Plan more")
    assert statuses(gated) == ["verified", "exempt"]


@pytest.mark.parametrize("path", ["plans/todo.md", "plans/a/b/todo.md", "plans/a/todo.py", "x/plans/a/todo.md"])
def test_look_alikes_of_plan_files_are_not(gated, path):
    gated.commit({path: "a = 1\n"})
    assert statuses(gated) == ["missing"]


def test_a_link_is_no_plan_file(gated):
    os.makedirs(gated.path / "plans/a")
    (gated.path / "plans/a/todo.md").symlink_to("/etc/passwd")
    gated.git("add", "plans")
    gated.run("git", "commit", "-m", "Plan", code=1)


def test_the_policy_can_move_the_plans(sandbox):
    gate(sandbox, OFFLINE + "[plans]\n    dir = docs/plans\n")
    sandbox.commit({"docs/plans/a/todo.md": "x\n"})
    sandbox.commit({"plans/a/todo.md": "x\n"})
    assert statuses(sandbox) == ["exempt", "missing"]
