import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from gitverdict.decisions import health
from gitverdict.decisions.fields import Decision, Plan, schema_of
from gitverdict.decisions.validation import SCHEMAS, schema_faults
from tests.support.decisions import AWKWARD, PLAN, VERDICT, all_succeed, hook, record, show, start, statuses
from tests.support.sandbox import Sandbox


def test_a_plain_clone_reads_the_decision_and_describe_is_unchanged(sandbox, tmp_path):
    sandbox.commit({"a": "1"})
    sandbox.git("tag", "-a", "-m", "One", "v1.0")
    made = sandbox.verdict("record", "Use SQLite", "--reason", "One file", "--task", "Port it", "--json").json()
    clone = sandbox.clone(tmp_path / "clone")
    stored = json.loads(clone.git("show", f"{made['tag']}:decision.json"))
    assert (stored["verdict_summary"], stored["reasoning"], stored["version"]) == ("Use SQLite", "One file", 1)
    assert clone.git("rev-parse", made["tag"] + "^{tree}")[:12] == made["id"]
    assert clone.git("show", f"{made['tag']}:todo.md") == (clone.path / made["plan_path"]).read_text().strip()
    assert made["plan_path"] == f"plans/{made['id']}-use-sqlite/todo.md"
    assert clone.git("describe", "--tags").startswith("v1.0-1-")
    assert sandbox.run("git", "fsck", "--strict").text == ""


def test_everything_stored_fits_the_published_schemas(sandbox):
    old = record(sandbox, "Old")
    sandbox.verdict("plan", old, "--task", "Later")
    new = record(sandbox, "New", "--task", "Do it", "--supersedes", old, "--forbid", "x")
    sandbox.verdict("close", new, "--outcome", "completed")
    sandbox.verdict("context", "add-goal", "Ship")
    for name in ("decision", "plan"):
        assert schema_faults(json.loads(sandbox.git("show", f"verdict/{new}:{name}.json")), name) == []
    events = list(map(json.loads, sandbox.git("grep", "-h", "", "refs/notes/verdict").splitlines()))
    assert {event["event"] for event in events} == {"frozen", "planned", "superseded", "closed", "context"}
    assert [fault for event in events for fault in schema_faults(event, "event")] == []


@pytest.mark.parametrize(("name", "document"), [("decision", Decision), ("plan", Plan)])
def test_the_published_schemas_hold_the_declared_fields(name, document):
    """With GITVERDICT_TEST_REWRITE=1, this first writes the fields into the files."""
    path, declared = Path(SCHEMAS, f"{name}.schema.json"), schema_of(document)
    published = json.loads(path.read_text())
    wanted = declared | {"properties": {"version": published["properties"]["version"], **declared["properties"]}}
    if os.environ.get("GITVERDICT_TEST_REWRITE"):
        path.write_text(json.dumps(published | wanted, indent=2) + "\n")
    assert wanted.items() <= json.loads(path.read_text()).items()


@pytest.mark.parametrize("born", [True, False])
def test_the_plan_is_committed_alone_with_hooks_on(sandbox, born):
    if born:
        sandbox.commit({"a": "1"})
    sandbox.stage({"a": "staged", "b": "new"})
    sandbox.write({"a": "unstaged"})
    before = sandbox.git("status", "--porcelain"), sandbox.git("diff", "--cached")
    hook(sandbox.path / ".git", "pre-commit", "git diff --cached --name-only > .git/seen")
    path = sandbox.verdict("record", "Use SQLite", "--task", "Port it", "--json").json()["plan_path"]
    assert sandbox.git("show", "--name-only", "--format=") == path == (sandbox.path / ".git/seen").read_text().strip()
    assert (sandbox.git("status", "--porcelain"), sandbox.git("diff", "--cached")) == before


def test_no_tasks_no_plan_and_no_commit_leaves_the_file(sandbox):
    assert show(sandbox, record(sandbox))["plan_path"] is None
    assert not (sandbox.path / "plans").exists()
    record(sandbox, "Other", "--task", "Do it", "--no-commit")
    assert sandbox.git("status", "--porcelain") == "?? plans/"


def test_a_refused_commit_keeps_the_decision_and_plan_finishes(sandbox):
    sandbox.commit({"a": "1"})
    refusing = hook(sandbox.path / ".git", "commit-msg", "echo not today; exit 1")
    failed = sandbox.verdict("record", "Use SQLite", "--task", "Port it", "--json", code=2)
    made = failed.json()
    assert "not today" in failed.err and f"git verdict plan {made['id']}" in failed.err
    assert sandbox.git("diff", "--cached") == ""
    refusing.unlink()
    for _ in range(2):
        sandbox.verdict("plan", made["id"])
        assert sandbox.git("log", "--format=%s") == "Plan: Use SQLite\nChange files"


@pytest.mark.parametrize("operation", ["merge", "cherry-pick", "rebase"])
def test_an_operation_in_progress_is_left_alone(sandbox, operation):
    sandbox.commit({"a": "1"})
    sandbox.git("switch", "-qc", "side")
    sandbox.commit({"a": "2"})
    sandbox.git("switch", "-q", "main")
    sandbox.commit({"a": "3"})
    sandbox.git(operation, "side", code=1)
    before = sandbox.git("ls-files", "--stage"), sandbox.git("rev-parse", "HEAD")
    failed = sandbox.verdict("record", "Use SQLite", "--task", "Port it", code=2)
    assert f"is frozen, but its plan is not committed: a {operation} is in progress" in failed.err
    assert (sandbox.git("ls-files", "--stage"), sandbox.git("rev-parse", "HEAD")) == before
    assert list(statuses(sandbox).values()) == ["planned"]


def test_the_plans_folder_may_be_moved_ignored_or_outside_a_sparse_checkout(sandbox):
    sandbox.commit({".gitverdict": "[plans]\ndir = docs/[plans]\n", "src/a": "1"})
    sandbox.git("sparse-checkout", "set", "src")
    first = record(sandbox, "First", "--task", "Do it")
    assert sandbox.git("show", "--name-only", "--format=") == f"docs/[plans]/{first}-first/todo.md"
    sandbox.git("sparse-checkout", "reapply")
    assert show(sandbox, first)["plan_path"] and not (sandbox.path / "docs").exists()
    head = sandbox.commit({".gitignore": "docs\n"})
    assert (sandbox.path / show(sandbox, record(sandbox, "Second", "--task", "Do it"))["plan_path"]).exists()
    assert sandbox.git("rev-parse", "HEAD") == head


def test_a_plan_is_never_written_through_a_link(sandbox, tmp_path):
    (tmp_path / "outside").mkdir()
    (sandbox.path / "plans").symlink_to(tmp_path / "outside")
    assert "symbolic link" in sandbox.verdict("record", "Use SQLite", "--task", "Port it", code=2).err
    assert list((tmp_path / "outside").iterdir()) == []


def test_eight_records_and_eight_context_changes_at_once_lose_nothing(sandbox):
    sandbox.stage({"a": "staged"})
    records = [start(sandbox, "record", f"Choice {number}", "--task", "Do it") for number in range(8)]
    all_succeed(records + [start(sandbox, "context", "add-goal", f"Goal {number}") for number in range(8)])
    assert list(statuses(sandbox).values()) == ["planned"] * 8
    assert len(sandbox.verdict("context", "show", "--json").json()["goals"]) == 8
    assert sandbox.git("rev-list", "--count", "HEAD") == "8"
    assert sandbox.git("status", "--porcelain") == "A  a"


def test_a_kill_before_any_step_that_writes_leaves_a_whole_decision_or_none(sandbox, tmp_path):
    sandbox.commit({"a": "1"})
    sandbox.stage({"a": "staged"})
    wrapper = hook(
        tmp_path,
        "git",
        f"""case "$3" in update-ref|commit-tree|add|commit)
              echo >> {tmp_path}/steps
              [ "$(wc -l < {tmp_path}/steps)" -eq "$KILL_AT" ] && kill -9 $PPID && exit 1
            esac
            exec {shutil.which("git")} "$@" """,
    )
    counts = []
    for step in range(1, 7):
        (tmp_path / "steps").write_text("")
        env = {"PATH": f"{wrapper.parent}:{os.environ['PATH']}", "KILL_AT": str(step)}
        code = 0 if step == 6 else -signal.SIGKILL
        sandbox.run("git-verdict", "record", f"Choice {step}", "--task", "Do it", env=env, code=code)
        held = list(statuses(sandbox))
        counts.append(len(held))
        for decision_id in held[:1]:
            assert sandbox.verdict("plan", decision_id, "--json").json()["tasks_total"] == 1
        assert sandbox.git("status", "--porcelain") == "M  a"
    assert counts == [0, 1, 2, 3, 4, 5]
    assert health.problems(sandbox.repo) == []


def test_awkward_text_survives_storage_and_is_shown_as_text(sandbox):
    made = record(sandbox, AWKWARD, "--reason", AWKWARD + "\udc80", "--task", AWKWARD, "--exclude", AWKWARD)
    stored = sandbox.git("show", f"verdict/{made}:decision.json")
    assert "日本語" in stored
    assert json.loads(stored)["reasoning"] == AWKWARD + "\udc80"
    assert sandbox.verdict("list", "--json").json()[0]["summary"] == AWKWARD
    assert [task["done"] for task in show(sandbox, made)["tasks"]] == [False]
    outputs = [sandbox.verdict(*words).out for words in (["list"], ["show", made], ["todo"], ["search", "日本語"])]
    for output in [*outputs, stored, sandbox.git("log"), sandbox.git("show", f"verdict/{made}")]:
        assert "[bold red]" in output or "markup" in output or "heading" in output
        assert not set(output) & set("\x1b\x07\x9b\u202e")


def test_a_terminal_gets_panels_with_markup_left_as_it_is(sandbox, monkeypatch):
    made = record(sandbox, "[bold red]markup[/] \x1b[2J", "--task", "[link=x]task")
    monkeypatch.setattr("gitverdict.cli.decisions.view.is_fancy", lambda stream: True)
    monkeypatch.setenv("COLUMNS", "120")
    panels, table = sandbox.verdict("show", made).out, sandbox.verdict("list").out
    assert "╭─ Decision " + made in panels and "[ ] 1.1 [link=x]task" in panels
    assert all("[bold red]markup[/] \\x1b[2J" in output for output in (panels, table))


def test_record_from_takes_a_saved_file_and_adds_the_options(sandbox):
    document = json.dumps({**VERDICT, "plan": PLAN, "forbid": ["a"]}, indent=1)
    sandbox.write({"d.json": "\ufeff" + document.replace("\n", "\r\n")})
    state = sandbox.verdict("record", "--from", "d.json", "--task", "Tell the team", "--forbid", "b", "--json").json()
    assert (state["summary"], state["scope"], state["forbid"]) == (
        VERDICT["verdict_summary"],
        VERDICT["scope"],
        ["a", "b"],
    )
    assert [task["number"] for task in state["tasks"]] == ["1.1", "1.2", "2.1", "3.1"]
    stored = sandbox.git("show", f"{state['tag']}:decision.json")
    assert sandbox.verdict("record", "Again", "--from", "-", "--json", stdin=stored).json()["summary"] == "Again"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (json.dumps({**VERDICT, "decision": "maybe"}), "$.decision"),
        (json.dumps({**VERDICT, "confidence": 80}), "$.confidence"),
        (json.dumps({**VERDICT, "confidence": float("nan")}), "$.confidence"),
        (json.dumps({**VERDICT, "forbids": ["a"]}), "'forbids'"),
        (json.dumps({**VERDICT, "decision": "alternative"}), "$.alternative"),
        (json.dumps({**VERDICT, "plan": {"phases": []}}), "$.plan.phases"),
        (json.dumps({**VERDICT, "version": 2}), "upgrade gitverdict"),
        ('{"decision": ', "line 1"),
        ("[]", "not a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(" " * 2_000_000, "larger than 1 MiB", id="large"),
    ],
)
def test_record_from_names_the_fault_and_stores_nothing(sandbox, content, complaint):
    assert complaint in sandbox.verdict("record", "--from", "-", stdin=content, code=2).err
    assert sandbox.git("for-each-ref") == ""


@pytest.mark.parametrize(
    "args",
    [
        [" "],
        ["x" * 1001],
        ["Fine", "--task", " "],
        ["Fine", "--reject", "--task", "Do it"],
        ["Fine", "--supersedes", "abc"],
        *(["Fine", "--forbid", spec] for spec in ("", "../up", "/elsewhere", ":(nonsense)a", ":(attr:x)a", ":!")),
    ],
)
def test_bad_arguments_store_nothing(sandbox, args):
    assert "next:" in sandbox.verdict("record", *args, code=2).err
    assert sandbox.git("for-each-ref") == ""


def test_forbidden_paths_start_from_the_current_folder(sandbox):
    sandbox.write({"src/a": ""})
    specs = ["old/", "../docs", ":(glob)**/*.c", ":/top", sandbox.path / "src/a"]
    made = record(Sandbox(sandbox.path / "src"), "Freeze", *(word for spec in specs for word in ("--forbid", spec)))
    assert show(sandbox, made)["forbid"] == ["src/old/", "docs", ":(glob)src/**/*.c", ":/top", "src/a"]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_a_signed_decision_verifies_with_git(sandbox, home):
    sandbox.git("config", "gpg.format", "ssh")
    assert "could not sign" in sandbox.verdict("record", "Use SQLite", "--sign", code=2).err
    assert statuses(sandbox) == {}
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key"], check=True)
    (home / "signers").write_text("ada@example.com " + (home / "key.pub").read_text())
    sandbox.git("config", "user.signingKey", home / "key")
    sandbox.git("config", "gpg.ssh.allowedSignersFile", home / "signers")
    made = record(sandbox, "# Use\nSQLite", "--sign")
    sandbox.git("tag", "-v", f"verdict/{made}")
    assert show(sandbox, made)["signed"]


def test_personal_decisions_need_no_repository_and_no_git_identity(home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    anywhere = Sandbox(home)
    assert "--global" in anywhere.verdict("record", "Learn Rust", code=2).err
    made = record(anywhere, "Learn Rust", "--task", "Read the book", "--global")
    anywhere.verdict("done", made, "1.1", "--global")
    assert anywhere.verdict("list", "--global", "--json").json()[0]["status"] == "completed"
    assert Sandbox(home / ".local/share/gitverdict/personal").git("status", "--porcelain") == ""
