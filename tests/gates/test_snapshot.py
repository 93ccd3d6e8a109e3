"""The folder that `run` gates share."""

import shutil

import pytest

from tests.support.evidence import SHELL_FILES, UPDATED, evidence_gate, review, rules
from tests.support.gate import attest, edited, gate, run_gate
from tests.support.sandbox import Sandbox


def gates(*commands):
    return "".join(run_gate(command).replace('"tests"', f'"g{number}"') for number, command in enumerate(commands))


def test_gates_share_a_checkout_and_nothing_that_one_leaves_behind(sandbox, tmp_path):
    note = f"ls -i kept.txt >> {tmp_path}/inodes; pwd >> {tmp_path}/inodes"
    spoil = (
        "cp -p same.txt old && echo b > same.txt && touch -r old same.txt && rm app.py && mkdir -p build/x && "
        f"git init -q . && rm -r folder && ln -s {tmp_path}/outside folder && chmod +x mode.txt && touch lib/left"
    )
    check = "grep -q a same.txt && test -f app.py -a -f folder/file -a ! -L folder -a ! -x mode.txt && "
    check += "test ! -e build -a ! -e old -a ! -e .git -a -d lib -a ! -e lib/left"
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/theirs").touch()
    sandbox.git("config", "core.ignoreStat", "true")
    files = dict.fromkeys(["kept.txt", "same.txt", "mode.txt", "folder/file"], "a\n") | {".gitignore": "build\n"}
    gate(sandbox, gates(f"{note}; {spoil}", f"{note}; {check}"), files)
    sandbox.git("update-index", "--add", "--cacheinfo", f"160000,{sandbox.git('rev-parse', 'HEAD')},lib")
    assert rules(review(sandbox)) == []
    inodes = (tmp_path / "inodes").read_text().splitlines()
    assert inodes[:2] == inodes[2:] and [each.name for each in (tmp_path / "outside").iterdir()] == ["theirs"]


def test_a_command_may_remove_the_snapshot(sandbox):
    attest(gate(sandbox, gates('rm -rf "$PWD"', "test -f app.py")), edited(1))


@pytest.mark.parametrize("kind", ["plain", "evidence", "shallow", "sha256"])
def test_a_command_that_needs_git_has_the_tags_and_the_change_as_head(tmp_path, kind):
    command = (
        "git describe --tags --dirty | grep -x 'start-1-g[0-9a-f]*' && git diff --name-only HEAD^ | grep -x app.py && "
        'test -z "$(git status --porcelain)$(git remote)" && git tag -d start && git gc -q --prune=now'
    )
    sandbox = Sandbox.create(tmp_path / 'a "repo"', *["--object-format=sha256"] * (kind == "sha256"))
    sandbox.commit({"first": ""})
    policy = evidence_gate(f"{command} && sh run.sh", "new-tests") if kind == "evidence" else run_gate(command)
    gate(sandbox, policy + "    link = tools\n" * (kind != "shallow"), SHELL_FILES | {".gitignore": "tools/\n"})
    sandbox = sandbox.clone(tmp_path / "clone", "--depth=1") if kind == "shallow" else sandbox
    (sandbox.path / "tools").mkdir()
    assert rules(review(sandbox, edited(1))) == []
    assert sandbox.git("tag") == "start"


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_workspaces_package_comes_from_the_tree_under_test(sandbox):
    fee = "fee() { node -p \"require('@shop/fee')($1)\"; }\ntwice() { echo $(($1 * $(node -p 'require(\"two\")'))); }\n"
    files = {"cart.sh": fee, "packages/fee/index.js": "module.exports = (n) => n + 2\n", ".gitignore": "node_modules\n"}
    gate(sandbox, evidence_gate() + "    link = node_modules\n", SHELL_FILES | files)
    sandbox.write({"node_modules/two/index.js": "module.exports = 2\n", "node_modules/@shop/.keep": ""})
    (sandbox.path / "node_modules/@shop/fee").symlink_to("../../packages/fee")
    change = {"packages/fee/index.js": "module.exports = (n) => n + 3\n", "tests/cart.sh": UPDATED["tests/cart.sh"]}
    reviewed = review(sandbox, change)
    assert (rules(reviewed), reviewed["proved_by"]) == (["minor test-updated"], ["cart::test_fee"])
