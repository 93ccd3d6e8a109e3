import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from gitverdict.decisions import state
from gitverdict.decisions.freezing import freeze, log_frozen
from gitverdict.decisions.recording import new_decision, plan_of_tasks
from gitverdict.git.repo import Repo
from tests.support.decisions import record


def fill(sandbox, count):
    fields = {"decision": "proceed", "author": "Ada <ada@example.com>", "reasoning": "It is cheap."}
    drafts = [new_decision({**fields, "verdict_summary": f"Routine choice {number}"}) for number in range(count)]
    log_frozen(sandbox.repo, freeze(sandbox.repo, [(draft, plan_of_tasks(["Do it"])) for draft in drafts]))


def test_list_is_newest_first_and_filters(sandbox):
    assert sandbox.verdict("list", "--json").json() == [] and "git verdict record" in sandbox.verdict("list").err
    old = record(sandbox, "Old", "--reject")
    new = record(sandbox, "New", "--supersedes", old, "--task", "Do it")

    def listed(*options):
        rows = sandbox.verdict("list", "--json", *options).json()
        return [(row["id"], row["decision"], row["summary"], row["status"]) for row in rows]

    assert listed() == [(new, "proceed", "New", "planned"), (old, "reject", "Old", "superseded")]
    assert listed("--in-force") + listed("--status", "superseded") == listed()


@pytest.mark.parametrize("command", [["list"], ["context", "show"]])
def test_reading_imports_nothing_heavy(sandbox, command):
    record(sandbox, "Use SQLite", "--task", "Do it")
    sandbox.verdict("context", "add-goal", "Use SQLite")
    program = "import sys; from gitverdict.cli.main import verdict; verdict(); print(*sys.modules)"
    output = sandbox.run(sys.executable, "-c", program, *command).out
    assert "Use SQLite" in output and not {"pydantic", "pygit2", "rich", "jsonschema"} & set(output.split())


def test_the_number_of_git_calls_does_not_grow_with_the_decisions(sandbox, monkeypatch):
    calls, start = [], Repo.start
    monkeypatch.setattr(Repo, "start", lambda *args, **options: calls.append(args) or start(*args, **options))
    counts = []
    for added, total in ((2, 2), (40, 42)):
        fill(sandbox, added)
        calls.clear()
        assert len(state.all_states(sandbox.repo)) == len(state.list_decisions(sandbox.repo)) == total
        counts.append(len(calls))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("others", [3, 210])
def test_search_reads_the_reasoning_among_few_or_many(sandbox, others):
    wanted = record(sandbox, "Use SQLite", "--reason", 'Backups are "trivial" — 備份很簡單', "--forbid", "mongo/")
    fill(sandbox, others)
    for words in ("backup", 'ARE "TRIVIAL"', "備份", "mongo", "sqlite backups", wanted[:8]):
        assert sandbox.verdict("search", words, "--json").json()[0]["id"] == wanted, words
    assert len(sandbox.verdict("search", "routine", "-n", "2", "--json").json()) == 2
    assert sandbox.verdict("search", "zqxjv", "--json").json() == []


def test_context_changes(sandbox):
    def after(*words, **options):
        sandbox.verdict("context", *words, **options)
        return tuple(sandbox.verdict("context", "show", "--json").json().values())

    made = record(sandbox)
    for goal in ("Ship", 'Be "calm"', "Ship"):
        after("add-goal", goal)
    after("set-constraint", "time", "5 hours")
    after("set-preference", "risk", "low")
    assert after("set-constraint", "time", "1 hour") == (["Ship", 'Be "calm"'], {"time": "1 hour"}, {"risk": "low"})
    assert "time: 1 hour" in sandbox.verdict("context", "show").out
    assert after("remove-goal", "Ship")[0] == after("remove-goal", "Ship")[0] == ['Be "calm"']
    assert after("add-goal", "Ship")[0] == ['Be "calm"', "Ship"]
    assert after("remove-preference", "risk")[2] == {}
    assert after("clear", code=2)[0] and after("clear", stdin="n\n", code=2)[0]
    assert after("clear", "--yes") == ([], {}, {})
    assert made in sandbox.verdict("list").out


def test_export_writes_linked_records_in_which_text_stays_text(sandbox):
    hostile = (
        "# Title\n===\n<script>x</script> ![a](http://e) `c` *b* &amp;\n\n    code\n\n1. one\n- two\n> q\nsnake_case"
    )
    old = record(sandbox, "Old <b>", "--reason", hostile, "--task", "Do *it*")
    record(sandbox, "New", "--supersedes", old)
    first = sandbox.verdict("export", "--json").json()
    assert sandbox.verdict("export", "--json").json() == first and first["folder"] == "docs/decisions"
    older, newer = (sandbox.path / path for path in first["files"])
    assert f"]({newer.name})" in older.read_text() and f"]({Path(older).name})" in newer.read_text()
    page = MarkdownIt().render(older.read_text())
    reasoning = page.partition("<h2>Reasoning</h2>")[2].partition("<h2>")[0].replace("<p>", "").replace("</p>", "")
    assert reasoning.split() == hostile.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").split()
    assert "<h1>Old &lt;b&gt;</h1>" in page and "[ ] 1.1 Do *it*" in page
