"""A `run` gate tests the change, whatever its environment could load instead."""

import json
import os
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.gate import attest, edited, follow, gate, run_gate, statuses
from tests.support.sandbox import Sandbox

FILES = {".gitignore": ".venv\nnode_modules\n", "src/shop/__init__.py": "total = 3\n"}
BROKEN = {"src/shop/__init__.py": "total = 4\n"}
CHECK = "python -Bc 'import shop; assert shop.total == 3'"
LINKED = run_gate(f".venv/bin/{CHECK}", "    link = .venv\n")


def install_in_place(sandbox, folder="src", place=None):
    """A virtual environment as `pip install -e` leaves it."""
    venv = place or sandbox.path / ".venv"
    sandbox.run(sys.executable, "-m", "venv", "--without-pip", venv)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
    (packages / "shop.pth").write_text(f"{sandbox.path / folder}\n")
    return packages


def second_checkout(sandbox, tmp_path, kind):
    if kind == "clone":
        return sandbox.clone(tmp_path / "other", "--depth=1")
    place = sandbox.path / "nested" if kind == "nested" else tmp_path / "other"
    sandbox.git("worktree", "add", "-q", place)
    return Sandbox(place)


@pytest.mark.parametrize("kind", ["worktree", "nested", "clone"])
def test_an_install_of_another_checkout_reviews_nothing(sandbox, tmp_path, kind):
    install_in_place(gate(sandbox, LINKED, FILES))
    attest(sandbox, edited(5))
    other = second_checkout(sandbox, tmp_path, kind)
    (other.path / ".venv").symlink_to(sandbox.path / ".venv")
    assert f"another checkout, {sandbox.path}" in attest(other, BROKEN, code=2).err
    (other.path / ".venv").unlink()
    install_in_place(other)
    attest(other, code=1)


def test_an_install_by_import_hook_and_a_workspace_link_count_too(sandbox, tmp_path):
    gate(
        sandbox,
        run_gate("true", "    link = .venv\n") + run_gate("true", "    link = node_modules\n").replace("tests", "js"),
        FILES,
    )
    other = second_checkout(sandbox, tmp_path, "worktree")
    packages = install_in_place(other)
    (other.path / "node_modules/@acme").mkdir(parents=True)
    (other.path / "node_modules/@acme/shop").symlink_to(sandbox.path / "src/shop")
    assert "node_modules, which loads" in attest(other, BROKEN, code=2).err
    (packages / "shop-1.dist-info").mkdir()
    origin = {"url": sandbox.path.as_uri(), "dir_info": {"editable": True}}
    (packages / "shop-1.dist-info/direct_url.json").write_text(json.dumps(origin))
    assert ".venv, which loads" in attest(other, code=2).err


def test_another_project_may_be_installed_in_place(sandbox, tmp_path):
    library = Sandbox.create(tmp_path / "library")
    library.commit(FILES)
    install_in_place(library, place=gate(sandbox, LINKED, {".gitignore": ".venv\n"}).path / ".venv")
    attest(sandbox, edited(5))


def test_an_active_environment_loads_the_snapshot(sandbox, tmp_path, monkeypatch):
    install_in_place(gate(sandbox, run_gate(CHECK), FILES))
    monkeypatch.setenv("PATH", str(sandbox.path / ".venv/bin"), prepend=os.pathsep)
    other = second_checkout(sandbox, tmp_path, "worktree")
    attest(other, edited(5))
    assert "AssertionError" in attest(other, BROKEN, code=1).out


def test_a_past_commit_is_not_judged_by_the_work_trees_code(sandbox):
    install_in_place(gate(sandbox, LINKED, FILES))
    broken = sandbox.commit(BROKEN)
    sandbox.commit(FILES)
    assert "in place of this commit's" in sandbox.agent_verdict("review", broken, "--run", code=2).err


def test_a_module_that_was_not_added_is_not_loaded(sandbox):
    install_in_place(gate(sandbox, LINKED, FILES))
    sandbox.write({"src/shop/prices.py": "total = 3\n", "src/scratch.py": "a = 1\n"})
    refusal = attest(sandbox, {"src/shop/__init__.py": "from shop.prices import total\n"}, code=1)
    sandbox.run("sh", "-c", refusal.err.rpartition("change: ")[2])
    assert sandbox.git("status", "--porcelain") == "?? src/scratch.py"


@pytest.mark.parametrize("harm", ["edited", "untracked", "moved"])
def test_a_linked_submodule_must_be_what_the_change_records(sandbox, tmp_path, harm):
    library = Sandbox.create(tmp_path / "library")
    library.commit({"version": "old\n"})
    sandbox.git("submodule", "add", "-q", library.path, "lib")
    gate(sandbox, run_gate("grep -r new lib/*", "    link = lib\n"))
    inside = Sandbox(sandbox.path / "lib")
    (inside.commit if harm == "moved" else inside.write)({"other" if harm == "untracked" else "version": "new\n"})
    refusal = attest(sandbox, edited(5), code=1)
    assert "submodule lib" in refusal.err
    assert "command-failed" in follow(sandbox, refusal, code=1).out
    inside.commit({"version": "new\n"})
    sandbox.git("add", "lib")
    attest(sandbox)
    assert statuses(sandbox) == ["verified"]


@pytest.mark.parametrize("policy", [LINKED, run_gate(f"cd src && {CHECK}")], ids=["installed", "plain"])
@pytest.mark.parametrize("line", ["import no_such_module", "from shop.nowhere import total"])
def test_the_changes_own_bad_import_blocks_it(sandbox, policy, line):
    install_in_place(gate(sandbox, policy, FILES))
    assert "MAJOR [command-failed]" in attest(sandbox, {"src/shop/__init__.py": line + "\n"}, code=1).out


def test_a_module_that_was_missing_before_is_the_machines_fault(sandbox):
    gate(sandbox, run_gate("python app.py"), {"app.py": "import no_such_module\n"})
    assert "machine's fault" in attest(sandbox, {"app.py": "a = 1\nimport no_such_module\n"}, code=2).err
