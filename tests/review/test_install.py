import os
import shutil
import sys

import pytest

from tests.support.gate import OFFLINE, attest, edited, gate, land, statuses, use_newer_tools
from tests.support.sandbox import Sandbox

MODES = pytest.mark.parametrize("mode", [[], ["--shared"], ["--global"]], ids=["plain", "shared", "global"])


def script(path, body, interpreter="/bin/sh"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{interpreter}\n{body}\n")
    path.chmod(0o755)


def everything(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files if path.name != "index"}


def start(sandbox, *mode):
    sandbox.commit({".gitverdict": OFFLINE, "app.py": "a = 1\n"})
    sandbox.verdict("init", *mode)
    sandbox.git("add", "-A")
    sandbox.git("commit", "-qn", "--allow-empty", "-m", "Track the hooks")


def is_gated(sandbox):
    sandbox.stage({"unreviewed.py": os.urandom(8).hex()})
    return sandbox.run("git", "commit", "-m", "Unreviewed", code=None).code != 0


@MODES
def test_install_is_repeatable_and_uninstall_restores_everything(sandbox, home, mode):
    script(sandbox.path / ".git/hooks/commit-msg", "exit 0")
    script(sandbox.path / ".git/hooks/pre-push", "exit 0")
    sandbox.commit({".gitverdict": OFFLINE})
    before = everything(sandbox.path, home)
    sandbox.verdict("init", *mode)
    installed = everything(sandbox.path, home)
    assert sandbox.verdict("init", *mode).out == "nothing to change\n"
    assert everything(sandbox.path, home) == installed
    sandbox.verdict("doctor")
    sandbox.verdict("init", *mode, "--uninstall")
    assert everything(sandbox.path, home) == before


@MODES
def test_earlier_hooks_run_once_with_their_files_arguments_input_and_exit_status(sandbox, tmp_path, mode):
    hooks, log = sandbox.path / ".git/hooks", tmp_path / "log"
    (hooks / "settings").write_text("word=sibling\n")
    script(
        hooks / "commit-msg", f'. "$(dirname "$0")/settings"; echo "$word $(basename "$0") $(head -1 "$1")" >> {log}'
    )
    script(hooks / "pre-push", f'echo "$1 $(cut -d" " -f1)" >> {log}; ! test -e {tmp_path}/refuse')
    start(sandbox, *mode)
    sandbox.verdict("init", *mode)
    land(sandbox, {"app.py": "a = 2\n"}, "Two")
    sandbox.git("remote", "add", "origin", Sandbox.create(tmp_path / "remote", "--bare").path)
    sandbox.git("push", "origin", "main")
    assert log.read_text() == "sibling commit-msg Two\norigin refs/heads/main\n"
    (tmp_path / "refuse").touch()
    sandbox.run("git", "push", "origin", "main:other", code=1)
    assert is_gated(sandbox)


@pytest.mark.parametrize(("body", "interpreter"), [("exit 7", "/bin/sh"), ("raise SystemExit(7)", sys.executable)])
def test_an_earlier_hooks_refusal_stands(sandbox, body, interpreter):
    script(sandbox.path / ".git/hooks/commit-msg", body, interpreter)
    sandbox.verdict("init")
    sandbox.run(".git/hooks/commit-msg", "/dev/null", code=7)


def test_a_hook_that_calls_ours_does_not_loop(sandbox):
    script(sandbox.path / ".git/hooks/commit-msg", '"$(dirname "$0")/commit-msg" "$1"')
    land(gate(sandbox), edited(5))


def test_a_hook_that_cannot_be_renamed_is_left_alone(sandbox):
    hook = sandbox.path / ".git/hooks/commit-msg"
    script(hook, "import os, sys\nprint(os.path.basename(sys.argv[0]))", sys.executable)
    before = everything(hook.parent)
    assert "git agent-verdict hook commit-msg" in sandbox.verdict("init", code=2).err
    assert everything(hook.parent) == before


@MODES
def test_hooks_of_a_global_hooks_path_stay_in_force(sandbox, home, tmp_path, mode):
    script(home / "hooks/pre-commit", f"touch {tmp_path}/ran")
    sandbox.git("config", "--global", "core.hooksPath", "~/hooks")
    start(sandbox, *mode)
    assert is_gated(sandbox)
    assert (tmp_path / "ran").exists()


@MODES
def test_large_files_are_still_uploaded(sandbox, tmp_path, monkeypatch, mode):
    use_newer_tools(monkeypatch)
    if not shutil.which("git-lfs"):
        pytest.skip("needs git-lfs, on PATH or in GITVERDICT_TEST_TOOLS")
    remote = Sandbox.create(tmp_path / "remote", "--bare")
    sandbox.git("lfs", "install", "--local", *(["--skip-repo"] if mode == ["--global"] else []))
    sandbox.commit({".gitattributes": "*.big filter=lfs\n"})
    if mode == ["--global"]:
        shutil.rmtree(sandbox.path / ".git/hooks")
    start(sandbox, *mode)
    attest(sandbox, {"film.big": "frames"})
    sandbox.git("remote", "add", "origin", remote.path.as_uri())
    sandbox.git("push", "origin", "main")
    assert [path.read_text() for path in (remote.path / "lfs/objects").rglob("*") if path.is_file()] == ["frames"]


def test_the_global_hook_is_silent_where_there_is_no_policy(sandbox):
    sandbox.verdict("init", "--global")
    sandbox.stage({"a": "a"})
    assert sandbox.run("git", "commit", "-qm", "Anything").text == ""
    sandbox.commit({".gitverdict": OFFLINE})
    assert is_gated(sandbox)


def test_the_hook_tries_its_interpreter_then_path_then_explains(sandbox):
    gate(sandbox).stage(edited(5))
    bare_path = {"PATH": os.path.dirname(shutil.which("git")) + ":/usr/bin:/bin"}
    assert "has no trailer" in sandbox.run("git", "commit", "-m", "Change", code=1, env=bare_path).err
    hook = sandbox.path / ".git/hooks/commit-msg"
    hook.write_text(hook.read_text().replace(sys.executable, "/deleted/python"))
    assert "has no trailer" in sandbox.run("git", "commit", "-m", "Change", code=1).err
    assert "install gitverdict again" in sandbox.run("git", "commit", "-m", "Change", code=1, env=bare_path).err
    assert "only through PATH" in sandbox.verdict("doctor", code=1).out


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda hook: hook.unlink(), "no hook"),
        (lambda hook: hook.chmod(0o644), "not executable"),
        (lambda hook: hook.write_bytes(hook.read_bytes().replace(b"\n", b"\r\n")), "CRLF"),
        (lambda hook: script(hook, "# agent-verdict was here\nlefthook_stub=1"), "another program's"),
    ],
    ids=["deleted", "mode", "crlf", "replaced"],
)
def test_doctor_and_status_notice_that_the_gate_is_off_and_init_mends_it(sandbox, damage, said):
    damage(gate(sandbox).path / ".git/hooks/commit-msg")
    assert said in sandbox.verdict("doctor", code=1).out
    assert said in sandbox.agent_verdict("status").out
    sandbox.verdict("init")
    assert sandbox.verdict("doctor", "--json").json()["ok"]
    assert is_gated(sandbox)


def test_uninstall_leaves_another_managers_hook_and_reinstall_loses_no_backup(sandbox):
    hook = sandbox.path / ".git/hooks/commit-msg"
    script(hook, "echo first")
    gate(sandbox)
    script(hook, "echo second")
    sandbox.verdict("init", "--uninstall")
    assert "second" in hook.read_text()
    sandbox.verdict("init")
    kept = b"".join(content for content, _ in everything(hook.parent).values())
    assert b"echo first" in kept and b"echo second" in kept


def test_doctor_notices_a_hooks_path_that_leads_nowhere(sandbox):
    gate(sandbox).git("config", "core.hooksPath", "/dev/null")
    assert "core.hooksPath" in sandbox.verdict("doctor", code=1).out
    assert "--unset core.hooksPath" in sandbox.verdict("init", code=2).err


def test_a_shared_hook_names_no_machine_and_survives_autocrlf(sandbox, tmp_path):
    start(sandbox, "--shared")
    assert sys.prefix not in sandbox.git("show", "HEAD")
    assert statuses(sandbox, "HEAD", "--allow-policy-changes") == ["policy"]
    clone = sandbox.clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    clone.verdict("doctor", code=1)
    clone.verdict("init", "--shared")
    assert clone.git("status", "--porcelain") == ""
    clone.verdict("doctor")
    assert is_gated(clone)


def test_doctor_finds_the_gaps_of_a_shared_hook(sandbox, tmp_path):
    start(sandbox, "--shared")
    sandbox.git("worktree", "add", "-q", tmp_path / "old", "HEAD^")
    script(sandbox.path / ".git/hooks/pre-commit", "exit 0")
    sandbox.git("update-index", "--chmod=-x", ".githooks/commit-msg")
    sandbox.git("commit", "-nm", "Lose the bit")
    report = sandbox.verdict("doctor", code=1).out
    assert f"in {tmp_path / 'old'}, the gate is off" in report
    assert "pre-commit does not run" in report
    assert "without its executable bit" in report


def test_one_repository_does_not_uninstall_the_hook_that_all_use(sandbox):
    sandbox.git("config", "--global", "core.hooksPath", "~/hooks")
    assert "--global --uninstall" in gate(sandbox).verdict("init", "--uninstall").out
    assert is_gated(sandbox)
    sandbox.verdict("init", "--global", "--uninstall")
    assert not is_gated(sandbox)
