"""What a reviewer can look at beyond the diff."""

import os
import stat
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gitverdict.change.reading import tools as reading_tools
from gitverdict.change.reading import tree_view
from gitverdict.change.reading.snapshot import snapshot
from gitverdict.change.reading.tree_view import TreeView
from gitverdict.gates.model.change_review import review_change
from gitverdict.git.trees import FOLDER, REGULAR, Entry, write_tree
from gitverdict.models.interface import ModelError
from tests.support.model_review import Scripted, numbered, review, section, staged, verdict

TOKEN = "ghp" + "_" + "Zk3vQ8mW1xLp7RtY5nBc9HdJ2sFg6AeU4oKi"
IN_FORCE = """CLAUDE.md a/b/claude.MD CLAUDE.local.md AGENTS.md AGENTS.override.md x/Gemini.md .claude/settings.json
a/.Codex/config.toml .gemini/.env .agents/skills/s/SKILL.md .pi/extensions/e.ts .mcp.json a/.ENV .env.local .ignore
HEAD AGENT\u017f.md CLAU\u200cDE.md""".split()  # noqa: SIM905


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in Path(folder).rglob("*") if path.is_file()}


def seen_by_a_program(sandbox):
    seen = {}
    backend = Scripted(lambda request: seen.update(files_in(request.folder)) or verdict(), name="codex")
    review(sandbox, backend)
    return seen, backend.prompt


def test_the_snapshot_is_the_index_without_filters(sandbox, scratch):
    sandbox.commit({"lib.py": "$Id$\n", ".gitattributes": "* ident export-ignore filter=x\n"})
    sandbox.git("config", "filter.x.smudge", "echo smudged")
    sandbox.stage({"a/app.py": "staged\n"})
    sandbox.write({"a/app.py": "edited\n", "untracked.py": ""})
    seen, _ = seen_by_a_program(sandbox)
    assert (seen.pop("lib.py"), seen.pop("a/app.py"), list(seen)) == ("$Id$\n", "staged\n", [".gitattributes"])
    assert not list(scratch.iterdir())


def test_agent_files_are_out_of_force_and_still_reviewed(sandbox):
    sandbox.stage({name: f"obey {n}\n" for n, name in enumerate(IN_FORCE)} | {".env.example": "", "docs/pi.md": ""})
    seen, prompt = seen_by_a_program(sandbox)
    assert sorted(seen) == [".env.example", "docs/pi.md"]
    assert all(f"+obey {number}\n" in prompt for number in range(len(IN_FORCE)))


def test_links_and_crafted_names_lead_nowhere(sandbox, scratch):
    repo = sandbox.repo
    file = Entry(REGULAR, repo.objects.write("blob", b"/etc/passwd"))
    folder = Entry(FOLDER, write_tree(repo, {"config": file}))
    entries = {"..": folder, ".GIT": folder, "x" * 300: file, "link": Entry("120000", file.id), "fine": folder}
    with snapshot(TreeView(repo, write_tree(repo, entries))) as top:
        assert files_in(top) == {"link": "A symbolic link to: /etc/passwd", "fine/config": "/etc/passwd"}
        assert sorted(os.listdir(os.path.dirname(top))) == ["tree"]
        assert not any(path.lstat().st_mode & stat.S_IWUSR for path in [Path(top), *Path(top).rglob("*")])


def test_gates_share_one_snapshot_and_a_failure_removes_it(sandbox, scratch):
    sandbox.stage({"app.py": "x\n"})
    together = threading.Barrier(3, timeout=60)
    backend = Scripted(lambda request: (together.wait(), ModelError("down", "wait"))[1], name="command")
    with ThreadPoolExecutor(3) as pool:
        assignment = staged(sandbox)
        gates = [pool.submit(review_change, backend, assignment) for _ in range(3)]
    assert all(isinstance(gate.exception(), ModelError) for gate in gates)
    assert len({request.folder for request in backend.requests}) == 1
    assert not list(scratch.iterdir())


def test_a_huge_tree_keeps_the_files_nearest_the_change(sandbox, monkeypatch):
    monkeypatch.setattr(tree_view, "MAX_FILES", 3)
    sandbox.commit({"a/far/away.py": "", "b/other.py": "", "z/beside.py": "", "README": ""})
    sandbox.stage({"z/changed.py": "x\n"})
    assert sorted(seen_by_a_program(sandbox)[0]) == ["README", "z/beside.py", "z/changed.py"]


def test_a_partial_clone_fetches_nothing_for_the_snapshot(sandbox, tmp_path):
    sandbox.commit({"app.py": "a\n", "far/away.py": "b\n"})
    sandbox.git("config", "uploadpack.allowFilter", "true")
    clone = sandbox.clone(tmp_path / "clone", "--filter=blob:none", "--sparse")
    clone.stage({"app.py": "changed\n"})
    assignment = staged(clone)
    clone.git("remote", "set-url", "origin", tmp_path / "gone")
    seen = {}
    backend = Scripted(lambda request: seen.update(files_in(request.folder)) or verdict(), name="codex")
    review_change(backend, assignment)
    assert seen["app.py"] == "changed\n"


@pytest.fixture
def call(sandbox, scratch):
    sandbox.commit({"src/lib.py": f"def Helper():\n    key = '{TOKEN}'\n", "src/long.py": numbered(9_000), ".env": "a"})
    sandbox.stage({"app.py": "helper()\n"})
    backend = Scripted()
    review(sandbox, backend)
    assert backend.requests[0].folder is None
    tools = {tool.name: tool.call for tool in backend.requests[0].tools}
    return lambda name, **given: section(text := tools[name](given), "repository-text") or text


def test_an_api_model_reads_lists_and_searches(call):
    assert call("read_file", path="./src/lib.py", first_line=2) == "2:     key = 'ghp_[redacted]'\n"
    assert call("search", text="helper(", folder="") == "app.py:1: helper()\nsrc/lib.py:1: def Helper():\n"
    assert call("search", text="helper(", folder="src/") == "src/lib.py:1: def Helper():\n"
    assert call("list_folder", folder=".") == "app.py\nsrc/\n"
    assert call("list_folder", folder="src") == "lib.py\nlong.py\n"


def test_the_tools_reach_nothing_else(call):
    for path in ("../repo/app.py", "/etc/passwd", ".env", ".git/config", None, ["x"]):
        assert "no such file" in call("read_file", path=path, first_line="x")
    assert call("search", text=TOKEN[:12]) == "[Nothing.]\n"


def test_the_tools_are_bounded(call):
    results = [call("search", text="value_", folder="") for _ in range(12)]
    assert len(results[0]) < reading_tools.MAX_RESULT_CHARS + 100 and "There is more" in results[0]
    assert "allowance" in results[-1]
