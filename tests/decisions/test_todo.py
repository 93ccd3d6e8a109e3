import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitverdict.decisions import binding
from gitverdict.decisions.fields import as_plan
from gitverdict.decisions.refs import DECISION_NOTES
from gitverdict.decisions.tags import Headline, read_message, write_message
from gitverdict.decisions.todo import count_tasks, read_tasks, render_todo, with_mark
from gitverdict.git.notes import Notes
from gitverdict.text import one_line
from tests.support.decisions import record, show, statuses

EDITED = """\
- [ ] Before any heading

## Phase 1: Port

* [X] 1.1 Schema
+ [ ] **1.2** Queries
    - [x] an indented step
- [] added in a hurry
- [x](https://example.com) is a link
```sh
- [ ] in a code block
```
<!--
- [ ] commented out
-->
## PHASE 2
1. [ ] numbered list
- [ ] 1.1 a number used twice
"""
EXPECTED = [
    ("1.3", "Before any heading", False),
    ("1.1", "Schema", True),
    ("1.2", "Queries", False),
    ("1.4", "an indented step", True),
    ("1.5", "added in a hurry", False),
    ("2.1", "numbered list", False),
    ("2.2", "1.1 a number used twice", False),
]
PIECES = ["- [ ] ", "* [X] ", "- [] ", "1.1 ", "task", "\n", "\r\n", "\r", "```", "<!--", "-->", "# Phase 2", "é", "["]
PIECES += ["- [~] ", "- [", "]", "(", "✓"]
FILES = st.lists(st.sampled_from([*(piece.encode() for piece in PIECES), b"\xff"]), max_size=30).map(b"".join)
WORDS = st.one_of(st.text(), FILES.map(lambda data: data.decode(errors="surrogateescape"))).filter(str.strip)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_file_edited_by_hand(ending, start):
    content = (start + EDITED.replace("\n", ending)).encode()
    tasks = read_tasks(content)
    assert [task[:3] for task in tasks] == EXPECTED
    assert with_mark(content, tasks[2], True) == content.replace(b"+ [ ]", b"+ [x]")


@given(FILES)
def test_a_tick_changes_its_own_box_and_no_other(content):
    tasks = read_tasks(content)
    assert count_tasks(content) == (sum(task.done for task in tasks), len({task.number for task in tasks}))
    for task in tasks:
        expected = [(each.number, each.text, each.done != (each is task)) for each in tasks]
        assert [each[:3] for each in read_tasks(with_mark(content, task, not task.done))] == expected


MARKS = st.one_of(
    st.sampled_from([*"xX ~-/>?!*_\\✓✅х", "", "✔\ufe0f", "--", " x ", "  "]),
    st.characters(categories=["L", "P", "S"], exclude_characters="[]"),
)
NO_TASKS = ["[a](url)", "[1] Smith", "[12] Jones", "[^1] Note", "[a][ref]", "[a]: url", "[[x]] page", "[RFC] Title"]
LINES = st.tuples(st.sampled_from(["- ", "  * ", "3. ", "> + "]), MARKS, st.sampled_from(NO_TASKS))


@given(st.lists(LINES, min_size=1, max_size=5), st.sampled_from(["\n", "\r\n"]))
def test_a_box_with_any_mark_is_a_task_and_only_an_x_is_done(lines, ending):
    content = "".join(f"{bullet}[{mark}] Work{ending}{bullet}{other}{ending}" for bullet, mark, other in lines).encode()
    done = [mark.strip() in ("x", "X") for _, mark, _ in lines]
    assert [(task.text, task.done) for task in read_tasks(content)] == [("Work", each) for each in done]
    assert count_tasks(content) == (sum(done), len(done))
    for place in range(len(lines)):
        content = with_mark(content, read_tasks(content)[place], True)
    assert count_tasks(content) == (len(done), len(done))


@pytest.mark.parametrize("mark", ["~", "in progress", "50%"])
def test_a_task_with_another_mark_keeps_its_plan_open(sandbox, mark):
    made = record(sandbox, "Port", "--task", "Schema", "--task", "Queries")
    path = sandbox.path / show(sandbox, made)["plan_path"]
    edited = path.read_text().replace("[ ]", "[x]", 1).replace("[ ]", f"[{mark}]")
    for flags, box, status in [([], "[x]", "completed"), (["--undo"], "[ ]", "in_progress")]:
        path.write_text(edited)
        assert statuses(sandbox) == {made: "in_progress"}
        assert sandbox.verdict("done", made, "1.2", "--json", *flags).json()["status"] == status
        assert path.read_text() == edited.replace(f"[{mark}]", box)


def test_newlines_in_the_names_of_plans_forbidden_paths_and_notes(sandbox):
    sandbox.commit({".gitverdict": '[plans]\n\tdir = "our\\nplans"\n'})
    made = record(sandbox, "Port", "--task", "Schema", "--task", "Queries", "--forbid", "a\nb/")
    Notes(sandbox.repo, DECISION_NOTES).append({f"x\n\tfrozen/aa/{'a' * 12}.jsonl": [b"{}"]}, "An odd name")
    binding.stage_tick(sandbox.repo, made, "1.1")
    sandbox.git("commit", "-qm", "Tick")
    state = show(sandbox, made)
    assert state["forbid"] == ["a\nb/"] and state["plan_path"].startswith("our\nplans/")
    sandbox.write({state["plan_path"]: None})
    assert statuses(sandbox) == {made: "in_progress"}


@given(WORDS, st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=3))
def test_no_text_of_a_plan_adds_hides_or_ticks_a_task(text, phases):
    plan = {"mvp_boundary": text, "phases": [{"name": text, "goal": text, "tasks": tasks} for tasks in phases]}
    assert [task[:3] for task in read_tasks(render_todo(text, as_plan(plan)))] == [
        (f"{number}.{place}", one_line(task), False)
        for number, tasks in enumerate(phases, 1)
        for place, task in enumerate(tasks, 1)
    ]


@given(WORDS, st.integers(0, 999), st.sampled_from(["", "a" * 12]))
def test_a_tag_message_gives_back_its_headline(summary, tasks, supersedes):
    headline = Headline("reject", summary, "2026-01-02T03:04:05.000006Z", tasks, supersedes)
    assert read_message(write_message(headline).encode().decode()) == headline


def test_done_moves_the_status_and_leaves_the_index_alone(sandbox):
    made = record(sandbox, "Port", "--task", "Write schema", "--task", "Write queries")
    assert "could be any of 1.1, 1.2" in sandbox.verdict("done", made, "write", code=2).err
    assert "git verdict todo" in sandbox.verdict("done", made, "1.1", "4.4", code=2).err
    assert statuses(sandbox) == {made: "planned"}
    sandbox.verdict("done", made, "schema")
    assert statuses(sandbox) == {made: "in_progress"}
    assert sandbox.verdict("todo").out == f"{made}  1/2  Port\n  [ ] 1.2 Write queries\n"
    sandbox.verdict("done", made, "2")
    assert statuses(sandbox) == {made: "completed"} and sandbox.verdict("todo", "--json").json() == []
    sandbox.verdict("done", made, "1.1", "1.2", "--undo")
    assert sandbox.git("status", "--porcelain") == ""


def test_an_added_task_counts_and_the_frozen_copy_stays(sandbox):
    made = record(sandbox, "Port", "--task", "Schema")
    path = sandbox.path / show(sandbox, made)["plan_path"]
    path.write_text(path.read_text().replace("- [ ]", "* [X]") + "- [ ] One more\n")
    assert statuses(sandbox) == {made: "in_progress"}
    assert sandbox.verdict("done", made, "1.2", "--json").json()["status"] == "completed"
    assert "- [ ] 1.1 Schema" in sandbox.git("show", f"verdict/{made}:todo.md")


@pytest.mark.parametrize(
    ("content", "complaint"), [("- [ ] a".encode("utf-16"), "UTF-8"), (b"a" * 2**21, "1 MiB")], ids="ab"
)
def test_a_file_that_cannot_be_read_is_named_and_kept(sandbox, content, complaint):
    made = record(sandbox, "Port", "--task", "Schema")
    path = sandbox.path / show(sandbox, made)["plan_path"]
    path.write_bytes(content)
    assert complaint in sandbox.verdict("done", made, "1.1", code=2).err
    assert complaint in sandbox.verdict("todo", code=1).err
    assert path.read_bytes() == content


def test_ticks_on_two_branches_merge(sandbox):
    made = record(sandbox, "Port", "--task", "Schema", "--task", "Queries")
    sandbox.git("branch", "side")
    for branch, task in (("side", "1.1"), ("main", "1.2")):
        sandbox.git("switch", "-q", branch)
        sandbox.verdict("done", made, task)
        sandbox.git("commit", "-qam", f"Tick {task}")
    sandbox.git("merge", "--no-edit", "side")
    assert statuses(sandbox) == {made: "completed"}


def test_trailers_link_commits_and_stand_in_for_a_deleted_plan(sandbox, tmp_path):
    made = record(sandbox, "Port", "--task", "Schema", "--task", "Queries")
    sandbox.commit({"a": "0"}, f"Only mention it\n\nDecision: {made}\n\nand go on")
    assert statuses(sandbox) == {made: "planned"}
    first = sandbox.commit({"a": "1"}, f"Add the schema\n\nDecision: {made}\nTask: 1.1")
    assert statuses(sandbox) == statuses(sandbox.clone(tmp_path / "bare", "--bare")) == {made: "in_progress"}
    second = sandbox.commit({show(sandbox, made)["plan_path"]: None}, f"Finish\n\ndecision: {made}\nTask: 1.2")
    state = show(sandbox, made)
    assert [(each["commit"], each["tasks"]) for each in state["commits"]] == [(second, ["1.2"]), (first, ["1.1"])]
    assert state["status"] == statuses(sandbox)[made] == "completed"
