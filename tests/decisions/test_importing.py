import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitverdict.decisions import health
from gitverdict.decisions.verdict_ai import read_json
from tests.support.decisions import show, statuses, verdict_ai_folder
from tests.support.sandbox import Sandbox

DIARY, HIVES, BORROW = "1" * 12, "2" * 12, "3" * 12


@pytest.fixture
def folder(tmp_path):
    return verdict_ai_folder(tmp_path / "old")


def test_everything_comes_in_once(sandbox, folder):
    ids = sandbox.verdict("import", folder, "--json").json()["imported"]
    diary, hives, borrow = (show(sandbox, ids[old]) for old in (DIARY, HIVES, BORROW))
    assert (diary["idea"], diary["timestamp"]) == ("Idea 1: abelhas", "2026-03-01T09:00:00.250000Z")
    assert [(task["number"], task["done"]) for task in diary["tasks"]] == [
        ("1.1", True),
        ("1.2", False),
        ("2.1", False),
    ]
    assert diary["plan"] | {"phases": diary["plan"]["phases"][1]} == {
        "mvp_boundary": "A diary of inspections; no scales.",
        "phases": {
            "name": "Warn",
            "goal": "Catch swarms",
            "tasks": ["Flag crowded hives"],
            "done_criteria": "Crowded hives are listed",
            "estimated_effort": "1 hour",
        },
        "success_metrics": ["No swarm is missed"],
        "total_estimated_effort": "2 evenings",
        "risks": [{"risk": "Sticky phone", "mitigation": "Dictate"}],
        "dependencies": ["A phone"],
    }
    assert (hives["plan"], hives["status"], hives["learning"]) == (None, "abandoned", "Nobody asked for hives")
    assert borrow["alternative"]["description"] == "Borrow an extractor"
    context = sandbox.verdict("context", "show", "--json").json()
    assert list(context.values()) == [["Harvest honey in Évora"], {"budget_eur": "150"}, {"stings": "no"}]
    assert "not-to-be-read" not in sandbox.git("cat-file", "--batch-all-objects", "--batch")
    assert health.problems(sandbox.repo) == [] and sandbox.git("status", "--porcelain") == ""

    sandbox.verdict("context", "set-constraint", "budget_eur", "900")
    sandbox.verdict("close", ids[HIVES], "--outcome", "open")
    before = sandbox.git("for-each-ref")
    assert sandbox.verdict("import", folder, "--json").json()["present"] == ids
    assert sandbox.git("for-each-ref") == before


def test_files_saved_on_windows_give_the_very_same_tags(sandbox, folder, tmp_path):
    sandbox.verdict("import", folder)
    for path in folder.rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    other = Sandbox.create(tmp_path / "other")
    other.verdict("import", folder)
    assert other.git("show-ref", "--tags") == sandbox.git("show-ref", "--tags")


@pytest.mark.parametrize(
    ("pattern", "content", "count"),
    [
        (f"*{DIARY}-decision.json", '{"reasoning": "a "quoted" word"}', 2),
        (f"*{DIARY}-decision.json", '{"decision": "maybe"}', 2),
        (f"*{DIARY}-state.json", '{"user_input": "a "quoted" idea"}', 3),
        (f"*{DIARY}-plan.md", "", 3),
        ("context.yaml", "goals: [unclosed", 3),
        ("context.yaml", "goals:\n- [a, list]", 3),
    ],
)
def test_a_damaged_file_is_named_the_rest_goes_in_and_mending_it_adds_no_double(
    sandbox, folder, pattern, content, count
):
    (path,) = folder.rglob(pattern)
    whole = path.read_text()
    path.write_text(content)
    assert path.name in sandbox.verdict("import", folder, code=2).err
    assert len(statuses(sandbox)) == count
    path.write_text(whole)
    sandbox.verdict("import", folder)
    assert sorted(statuses(sandbox).values()) == ["abandoned", "in_progress", "in_progress"]


def test_a_personal_import_leaves_the_project_alone(sandbox, folder):
    sandbox.verdict("import", folder, "--global")
    assert len(sandbox.verdict("list", "--global", "--json").json()) == 3
    assert sandbox.git("count-objects").startswith("0 objects")
    assert "not a verdict-ai folder" in sandbox.verdict("import", folder / "plans", code=2).err


@given(
    st.lists(st.sampled_from(['"', '",', "\\", "\\x", "\n", "\t", "é", "}", " word", '"reasoning": "'])).map("".join)
)
def test_texts_that_verdict_ai_wrote_unescaped_read_as_they_were_said(text):
    said = f'A "quoted" {text}.'
    fields = {"decision": "alternative", "verdict_summary": "@", "reasoning": "@", "confidence": 0.5}
    fields |= {
        "scope": {"included": ['a "b"']},
        "alternative": {"description": "@", "why_better": "@"},
        "timestamp": "t",
    }
    state = {"user_input": "@", "verdict": {"summary": "@", "confidence": 1}, "execution": {}, "status": "planned"}
    state["execution"] = {"total_estimated_effort": "@", "mvp_boundary": "@"}
    for document in (json.dumps(fields, indent=2), json.dumps(state, indent=2)):
        expected = json.loads(document.replace('"@"', json.dumps(said)))
        assert read_json(document.replace("@", said).encode()) == expected


def test_reasoning_with_quotes_comes_in(sandbox, folder):
    (path,) = folder.rglob(f"*{DIARY}-decision.json")
    path.write_text(path.read_text().replace("is slow", 'is "slow",\r\nsee C:\\logs'))
    ids = sandbox.verdict("import", folder, "--json").json()["imported"]
    assert 'is "slow",\nsee C:\\logs and' in show(sandbox, ids[DIARY])["reasoning"]
