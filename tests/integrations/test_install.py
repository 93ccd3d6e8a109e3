import os
import shutil
import sys

import pytest

from gitverdict.integrations.hooks.scripts import LOCATION
from tests.support.gate import OFFLINE, attest, edited, gate, land, statuses, use_newer_tools
from tests.support.hooks import BARE_PATH, follow, is_gated, script
from tests.support.sandbox import Sandbox

MODES = pytest.mark.parametrize("mode", [[], ["--shared"], ["--global"]], ids=["plain", "shared", "global"])


def everything(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    # onnxruntime, which doctor imports, writes into the home's cache.
    files = (path for path in files if ".cache" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files if path.name != "index"}


def start(sandbox, *mode):
    sandbox.commit({".gitverdict": OFFLINE, "app.py": "a = 1\n"})
    sandbox.verdict("init", *mode)
    sandbox.git("add", "-A")
    sandbox.git("commit", "-qn", "--allow-empty", "-m", "Track the hooks")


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
    hook.write_text(hook.read_text() + 'os.execlp("git", "git", "agent-verdict", "hook", "commit-msg", sys.argv[1])\n')
    follow(sandbox, sandbox.verdict("init").err)
    sandbox.verdict("doctor")
    assert is_gated(sandbox)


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
    bare_path = {"PATH": BARE_PATH}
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
    assert f"in {tmp_path / 'old'}, the gates are off" in report
    assert "pre-commit does not run" in report
    assert "without its executable bit" in report


def test_one_repository_does_not_uninstall_the_hook_that_all_use(sandbox):
    sandbox.git("config", "--global", "core.hooksPath", "~/hooks")
    assert "--global --uninstall" in gate(sandbox).verdict("init", "--uninstall").out
    assert is_gated(sandbox)
    sandbox.verdict("init", "--global", "--uninstall")
    assert not is_gated(sandbox)


CALL = "git agent-verdict hook commit-msg"


@pytest.mark.parametrize(
    ("body", "is_on"),
    [
        (f'{CALL} "$1"', True),
        (f'{CALL} "$1" || exit\ntrue', True),
        (f'set -eu\n{CALL} \\\n  "$1"\ntrue', True),
        (f'{CALL} "$1"\ntrue', False),
        (f'true  # {CALL} "$1"\necho "see gitverdict: {CALL}"', False),
        ("command -v git-agent-verdict; cat .gitverdict", False),
    ],
)
def test_doctor_tells_a_call_from_a_mention(sandbox, body, is_on):
    sandbox.commit({".gitverdict": OFFLINE})
    script(sandbox.path / ".git/hooks/commit-msg", body)
    sandbox.verdict("doctor", code=0 if is_on else 1)
    assert is_gated(sandbox) == is_on


@pytest.mark.parametrize(
    ("settings", "would_run"),
    [
        ({}, None),  # with the git on PATH, however old
        ({}, True),
        ({"hook.Review.command": "./check.sh"}, True),
        ({"hook.Review.enabled": "false"}, False),
        ({"hook.commit-msg.enabled": "false"}, False),
        ({"hook.Review.event": "post-merge"}, False),
        ({"hook.Review.command": f"echo {CALL}"}, False),
    ],
)
def test_a_hook_in_git_config_counts_where_git_runs_it(sandbox, monkeypatch, settings, would_run):
    is_newer = would_run is not None
    if is_newer:
        use_newer_tools(monkeypatch)
    version = tuple(map(int, sandbox.git("version").split()[2].split(".")[:2]))
    if is_newer and version < (2, 56):
        pytest.skip("needs git 2.56, on PATH or in GITVERDICT_TEST_TOOLS")
    sandbox.commit({".gitverdict": OFFLINE})
    script(sandbox.path / "check.sh", f'{CALL} "$1"')
    for key, value in ({"hook.Review.event": "commit-msg", "hook.Review.command": CALL} | settings).items():
        sandbox.git("config", key, value)
    is_on = is_gated(sandbox)
    assert is_on == would_run or not is_newer
    sandbox.verdict("doctor", code=0 if is_on else 1)


def test_a_global_hook_that_a_local_hooks_path_hides_is_named(sandbox):
    sandbox.commit({".gitverdict": OFFLINE})
    sandbox.git("config", "core.hooksPath", ".git/own hooks")
    installed = sandbox.verdict("init", "--global")
    assert "hides the machine's hook" in installed.out
    assert "hides the machine's hook" in sandbox.verdict("doctor", code=1).out
    assert not is_gated(sandbox)
    follow(sandbox, installed.err)
    assert is_gated(sandbox)
    assert sandbox.verdict("init", "--global").out == "nothing to change\n"


def test_the_older_program_of_our_name_is_not_taken_for_us(sandbox, tmp_path, monkeypatch):
    hook = gate(sandbox).path / ".git/hooks/commit-msg"
    script(tmp_path / "cargo bin/git-agent-verdict", "echo git-agent-verdict 2.0.5")
    monkeypatch.setenv("PATH", str(tmp_path / "cargo bin"), prepend=os.pathsep)
    report = sandbox.verdict("doctor", code=1).out
    hook.write_text(hook.read_text().replace(sys.executable, "/deleted/python"))
    assert is_gated(sandbox)
    alone = {"PATH": f"{tmp_path}/cargo bin:{BARE_PATH}"}
    assert "install gitverdict again" in sandbox.run(hook, "/dev/null", code=2, env=alone).err
    follow(sandbox, report)
    sandbox.verdict("init")
    sandbox.verdict("doctor")


@MODES
def test_an_installation_whose_path_has_a_newline_and_a_quote(sandbox, tmp_path, monkeypatch, mode):
    odd = tmp_path / "it's a\nfolder"
    odd.mkdir()
    for key, value in LOCATION.items():
        (odd / key).symlink_to(value)
        monkeypatch.setitem(LOCATION, key, str(odd / key))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(odd))
    start(sandbox, *mode)
    sandbox.verdict("doctor")
    assert is_gated(sandbox, env={"PATH": BARE_PATH})
