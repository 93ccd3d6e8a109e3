import json

import pytest

import gitverdict
from gitverdict.local.encoders.encoder import Encoder
from gitverdict.local.ranking import rank
from gitverdict.local.skills.shortlist import forget_indexes

SKILLS = {
    "pdf": "Read, merge and fill PDF files",
    "k8s-deploy": "Deploy services to Kubernetes clusters",
    "git-rescue": "Recover lost commits and branches",
    "spreadsheets": "Edit Excel workbooks, formulas and pivot tables",
}
CATALOG = [{"name": name, "description": description} for name, description in SKILLS.items()]


def names(answer):
    return [skill["name"] for skill in answer["shortlist"]]


def skill_file(name):
    return f"---\nname: {name}\ndescription: {SKILLS[name]}\n---\nThe body.\n"


def test_meaning_finds_a_skill_that_shares_no_word():
    assert names(gitverdict.skills("combine two documents into one", CATALOG))[0] == "pdf"


@pytest.mark.parametrize("mention", ["use git-rescue to", "$Git-Rescue", "with the spreadsheets skill,"])
def test_a_named_skill_comes_first(mention):
    first = names(gitverdict.skills(f"{mention} deploy services to Kubernetes clusters", CATALOG))[0]
    assert first in mention.lower()


def test_a_file_ending_does_not_name_a_skill():
    assert names(gitverdict.skills("recover the lost commits that added a.pdf", CATALOG))[0] == "git-rescue"


@pytest.mark.parametrize("task", ["bake a sourdough loaf", "xlsq kubz pdfq"])
def test_nothing_fits(task):
    assert names(gitverdict.skills(task, CATALOG)) == []


def test_the_end_of_a_long_task_counts():
    task = "The committee met on a rainy day and talked for hours. " * 40 + "Then combine two documents into one."
    assert names(gitverdict.skills(task, CATALOG))[0] == "pdf"


def test_only_edited_skills_are_read_again(monkeypatch):
    forget_indexes()
    gitverdict.skills("merge files", CATALOG)
    forget_indexes()
    read, original = [], Encoder.read
    monkeypatch.setattr(Encoder, "read", lambda self, text, *_, **__: read.append(text) or original(self, text))
    gitverdict.skills("merge files", [*CATALOG[1:], {"name": "pdf", "description": "Split PDF files"}])
    assert sorted(read) == ["Split PDF files", "merge files", "pdf"]


def test_a_damaged_cache_is_only_slower(sandbox, home):
    sandbox.write({"skills.json": json.dumps(CATALOG)})
    command = ("git", "verdict", "skills", "merge files", "--catalog", "skills.json", "--json")
    first = sandbox.run(*command).json()
    cached = [path for path in (home / ".cache/gitverdict").rglob("*") if path.is_file()]
    assert {path.parent.name for path in cached} == {"gitverdict", "optimised", "checked"}
    for path in cached:
        path.write_bytes(b"damaged" * 1000)
    assert sandbox.run(*command).json() == first


def test_installed_skills_are_found_and_a_bad_one_is_named(sandbox, home):
    sandbox.write(
        {
            ".claude/skills/pdf/SKILL.md": skill_file("pdf"),
            ".agents/skills/pdf/SKILL.md": skill_file("pdf"),
            ".gemini/skills/k8s/SKILL.md": skill_file("k8s-deploy"),
            ".pi/skills/bad/SKILL.md": "no front matter",
            home / ".codex/skills/team/git/SKILL.md": skill_file("git-rescue"),
        }
    )
    (sandbox.path / ".claude/skills/loop").symlink_to("..")
    result = sandbox.verdict("skills", "merge PDF files, deploy services, recover commits", "--json")
    assert sorted(names(result.json())) == ["git-rescue", "k8s-deploy", "pdf"]
    assert "bad/SKILL.md" in result.err


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff---\r\nname: pdf\r\ndescription: Use when: merging files\r\n---\r\n",
        "\n--- \nName: pdf\nDescription: >\n  Use when:\n  merging files\n---",
        '---\ndescription: "Use when: merging files"\n---\n',
    ],
)
def test_front_matter_as_people_save_it(sandbox, text):
    sandbox.write({"skills/pdf/SKILL.md": text})
    [skill] = gitverdict.skills("merge files", sandbox.path / "skills")["shortlist"]
    assert (skill["name"], skill["description"]) == ("pdf", "Use when: merging files")


@pytest.mark.parametrize("content", [None, "{", '{"a": 1}', "[" * 100_000])
def test_a_bad_catalogue_is_an_error(sandbox, content):
    sandbox.write({"c.json": content} if content else {})
    assert "c.json cannot be read" in sandbox.verdict("skills", "merge", "--catalog", "c.json", code=2).err


def test_without_a_model_words_decide_and_it_says_so(sandbox, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    sandbox.write({"c.json": json.dumps(CATALOG)})
    result = sandbox.verdict("skills", "--catalog", "c.json", "--json", stdin='{"task": "recovering a commit"}')
    assert (names(result.json()), result.json()["model"]) == (["git-rescue"], "bm25")
    assert "BM25" in result.err
    assert [index for index, _ in rank("recovering a commit", list(SKILLS.values()), 3)] == [2]
    assert not (tmp_path / "empty").exists()


def test_jsonl_keeps_order_past_a_bad_line(sandbox):
    sandbox.write({"c.json": json.dumps(CATALOG)})
    lines = '{"task": "merge PDFs \\ud800"}\n{"task": 3}\n{"task": "lost branch"}\n'
    result = sandbox.verdict("skills", "--catalog", "c.json", "--limit", "1", "--jsonl", stdin=lines, code=2)
    first, bad, last = map(json.loads, result.out.splitlines())
    assert (names(first), names(last), list(bad)) == (["pdf"], ["git-rescue"], ["error"])


def test_rank_gives_only_texts_that_fit():
    texts = ["Keep all customer records in PostgreSQL", "The logo stays blue"]
    assert [index for index, _ in rank("move the database to MongoDB", texts, 5)] == [0]
    assert rank("bake a sourdough loaf", texts, 5) == rank("anything", [], 5) == []
