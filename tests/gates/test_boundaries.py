"""What crosses the edge of a gate or of a forbidden folder."""

import pytest

from gitverdict.git.repo import Repo
from tests.support.fake_model import FakeModel
from tests.support.gate import APP, CONFLICTED, MODEL, OFFLINE, SECRET, attest, edited, gate, land, statuses

IN_SRC = OFFLINE + "    path = src\n"
SKIPPED = "import pytest\n\n\n@pytest.mark.skip\ndef test_total():\n    assert total([1, 2]) == 3\n"
STUB = "def total(prices):\n    raise NotImplementedError  # TODO\n"


def rules(sandbox):
    return {each["rule"] for each in sandbox.agent_verdict("review", "--json", code=None).json()["findings"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [("keys.py", f"token = '{SECRET}'\n"), ("a.py", CONFLICTED), ("test_a.py", SKIPPED), ("total.py", STUB)],
    ids=["secret", "conflict", "skip", "stub"],
)
@pytest.mark.parametrize("way", ["move", "plan", "cut"])
def test_what_enters_a_gate_is_new_to_it(sandbox, name, content, way):
    source = "plans/a/todo.md" if way == "plan" else f"drafts/{name}"
    gate(sandbox, OFFLINE if way == "plan" else IN_SRC, {"src/keep.py": "a = 1\n", source: content})
    sandbox.stage({f"src/{name}": content})
    when_new = rules(sandbox)
    sandbox.stage({source: "a = 1\n" if way == "cut" else None})
    assert rules(sandbox) == when_new != set()


def test_a_move_within_the_gate_is_no_new_code(sandbox):
    gate(sandbox, IN_SRC, {"src/test_a.py": SKIPPED}).git("mv", "src/test_a.py", "src/test_b.py")
    assert rules(sandbox) == set()


def test_recheck_sees_what_was_moved_in(sandbox):
    gate(sandbox, IN_SRC, {"src/keep.py": "a = 1\n", "draft": CONFLICTED})
    land(sandbox, {"draft": None, "src/a.py": CONFLICTED})
    assert statuses(sandbox, "start..HEAD", "--recheck") == ["blocked"]


def test_a_follow_up_shows_a_plan_that_became_source(sandbox, tmp_path):
    model = FakeModel(tmp_path / "model").serve(gate(sandbox, MODEL))
    hidden = APP.replace("value", "hidden")
    attest(sandbox, edited(5) | {"plans/a/todo.md": hidden}, "--wait")
    attest(sandbox, {"plans/a/todo.md": None, "b.py": hidden}, "--wait")
    assert "+hidden_20 = 20" in model.requests("review")[-1]["prompt"]


@pytest.mark.parametrize(
    ("paths", "named"),
    [
        (["*.{js,py}"], "*.{js,py}"),
        (["*.py", "*.js"], "*.js"),
        ([":(glob)src/**"], ":(glob)src/**"),
        (["app.py", ":!*.py"], "app.py"),
        ([":!*"], ":!*"),
        (["*.py", ":!*.lock"], None),
    ],
)
def test_a_path_that_matches_nothing_is_named(sandbox, paths, named):
    gate(sandbox, OFFLINE + "".join(f"    path = {path}\n" for path in paths))
    doctor = sandbox.verdict("doctor", code=int(bool(named)))
    warnings = sandbox.agent_verdict("status", "--json").json()["warnings"]
    assert len(warnings) == bool(named)
    assert not named or (f"path = {named}" in doctor.out and named in sandbox.agent_verdict("status").err)


@pytest.mark.parametrize(
    ("forbid", "link", "blocks"),
    [
        ("web/", "web", True),
        ("web/**", "web", True),
        ("apps/web/*.html", "apps", True),
        ("*/web/*", "apps/web", True),
        (":(glob)**/web/**", "web", True),
        (":(icase)Web/", "WEB", True),
        ("web/", "website", False),
        ("*.lock", "web", False),
        (":(glob)**/web/**", "other", False),
    ],
)
def test_a_link_cannot_take_a_forbidden_folders_place(sandbox, forbid, link, blocks):
    gate(sandbox).verdict("record", "No web interface", "--forbid", forbid)
    (sandbox.path / link).parent.mkdir(exist_ok=True)
    (sandbox.path / link).symlink_to("site")
    sandbox.git("add", link)
    assert rules(sandbox) == ({"decision-forbidden-path"} if blocks else set())


def test_more_forbidden_folders_start_no_more_processes(sandbox, monkeypatch):
    gate(sandbox).stage(edited(5))
    started, start = [], Repo.start
    monkeypatch.setattr(Repo, "start", lambda *args, **options: started.append(args) or start(*args, **options))
    counts = []
    for numbers in (range(1), range(1, 6)):
        for number in numbers:
            sandbox.verdict("record", f"No {number}", "--forbid", f"d{number}/", "--forbid", f"e{number}/*.js")
        started.clear()
        assert rules(sandbox) == set()
        counts.append(len(started))
    assert counts[0] == counts[1]
