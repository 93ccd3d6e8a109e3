"""The real husky, lefthook and pre-commit. Tests that only read or edit their files need none of them."""

import shutil

import pytest

from gitverdict.integrations.hooks.folders import hooks_folder
from gitverdict.integrations.hooks.health import hook_problem
from gitverdict.integrations.hooks.scripts import install_hook
from tests.support.gate import APP, OFFLINE, edited, land, statuses, use_newer_tools
from tests.support.hooks import BARE_PATH, follow, is_gated, script
from tests.support.sandbox import Sandbox

LEFTHOOK, PRE_COMMIT = "lefthook.yml", ".pre-commit-config.yaml"
CALL = "git agent-verdict hook commit-msg"
LOG = "sh -c 'echo ran >> \"$HOME/log\"'"
LOCAL_HOOK = "repos:\n- repo: local\n  hooks:\n  - id: own\n    name: own\n    language: system\n"
# For each manager: how it installs, and a project with one pre-commit command.
PROJECTS = {
    "husky": (["husky"], {".husky/pre-commit": f"{LOG}\n"}),
    "husky8": (["husky8", "install"], {".husky/pre-commit": f"#!/bin/sh\n{LOG}\n"}),
    "lefthook": (["lefthook", "install"], {LEFTHOOK: f"pre-commit:\n  commands:\n    own:\n      run: {LOG}\n"}),
    "pre-commit": (["pre-commit", "install"], {PRE_COMMIT: f"{LOCAL_HOOK}    entry: {LOG}\n    always_run: true\n"}),
}
MANAGERS = pytest.mark.parametrize("manager", ["husky", "lefthook", "pre-commit"])


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    use_newer_tools(monkeypatch)
    return Sandbox.create(tmp_path / "a repo")


def install(sandbox, manager, *options):
    command = PROJECTS[manager][0]
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}, on PATH or in GITVERDICT_TEST_TOOLS")
    sandbox.run(*command, *options)


def project(sandbox, manager, files=None):
    sandbox.stage({"app.py": APP, **PROJECTS[manager][1], **(files or {})})
    for path in sandbox.path.glob(".husky/*"):
        path.chmod(0o755)
    sandbox.git("add", "-A")
    sandbox.git("commit", "-qm", "Start")
    sandbox.git("tag", "start")


@pytest.mark.parametrize(("manager", "is_installed"), [*((name, True) for name in PROJECTS), ("husky", False)])
def test_init_turns_the_gate_on_for_good_and_uninstall_undoes_it(sandbox, home, manager, is_installed):
    project(sandbox, manager)
    if is_installed:
        install(sandbox, manager)
    follow(sandbox, sandbox.verdict("init").err)
    assert sandbox.git("status", "--porcelain") == ""
    # lefthook may have installed itself during that commit, and set our stand-in aside.
    assert sandbox.verdict("init").out in ("nothing to change\n", f"removed {sandbox.path}/.git/hooks/commit-msg.old\n")
    assert is_gated(sandbox)
    install(sandbox, manager)
    assert hook_problem(sandbox.repo) is None
    (home / "log").write_text("")
    assert is_gated(sandbox, env={"PATH": BARE_PATH})
    assert (home / "log").read_text() == "ran\n"
    sandbox.verdict("init", "--uninstall")
    assert sandbox.git("diff", "--name-only", "start") == ".gitverdict"
    assert "gitverdict" not in sandbox.git("config", "--local", "--list")
    assert hook_problem(sandbox.repo)
    sandbox.git("add", "-A")
    assert not is_gated(sandbox)


@MANAGERS
def test_a_clone_and_its_worktree_are_gated_by_the_managers_install_alone(sandbox, tmp_path, manager):
    project(sandbox, manager, {".gitverdict": OFFLINE})
    follow(sandbox, sandbox.verdict("init", "--shared").err)
    assert is_gated(sandbox)
    assert statuses(sandbox) == ["verified"]
    clone = sandbox.clone(tmp_path / "it's a clone")
    clone.git("worktree", "add", "-qb", "topic", "../a worktree")
    worktree = Sandbox(tmp_path / "a worktree")
    install(worktree, manager)
    assert is_gated(worktree)
    land(worktree, edited(5))


@MANAGERS
def test_pre_push_survives_and_sees_a_branch_other_than_heads(sandbox, home, tmp_path, manager):
    own = {"husky": {".husky/pre-push": 'cat > "$HOME/refs"\n'}}.get(manager, {})
    options = ["-t", "pre-push"] if manager == "pre-commit" else []
    project(sandbox, manager, own)
    install(sandbox, manager, *options)
    follow(sandbox, sandbox.verdict("init", "--pre-push").err)
    install(sandbox, manager, *options)
    sandbox.git("remote", "add", "origin", Sandbox.create(tmp_path / "remote", "--bare").path)
    sandbox.git("push", "-u", "--no-verify", "origin", "main")
    sandbox.git("push", "origin", "main:copy")
    assert not own or "refs/heads/copy" in (home / "refs").read_text()
    sandbox.git("switch", "-qc", "topic")
    sandbox.commit(edited(5))
    sandbox.git("switch", "-q", "main")
    assert "refused" in sandbox.run("git", "push", "origin", "topic", code=1).text
    sandbox.verdict("init", "--uninstall")
    sandbox.git("add", "-A")
    sandbox.git("push", "origin", "topic")


@pytest.mark.parametrize(("manager", "was_reinstalled"), [("husky", False), ("pre-commit", True)])
def test_init_mends_a_hook_of_ours_that_displaced_the_managers(sandbox, manager, was_reinstalled):
    options = ["-t", "commit-msg"] if manager == "pre-commit" else []
    project(sandbox, manager, {".gitverdict": OFFLINE})
    install(sandbox, manager, *options)
    folder = hooks_folder(sandbox.repo)
    (folder / "commit-msg").rename(folder / "commit-msg.before-gitverdict")
    install_hook(folder, "commit-msg")
    assert "next install takes back" in sandbox.verdict("doctor", code=1).out
    if was_reinstalled:
        install(sandbox, manager, *options)
    follow(sandbox, sandbox.verdict("init").err)
    assert [path.name for path in folder.glob("commit-msg*") if path.suffix != ".sample"] == ["commit-msg"]
    install(sandbox, manager, *options)
    assert is_gated(sandbox)


def test_init_moves_a_pre_push_hook_of_ours_out_of_huskys_folder(sandbox):
    project(sandbox, "husky")
    install(sandbox, "husky")
    install_hook(sandbox.path / ".husky/_", "pre-push")
    sandbox.verdict("init")
    assert "hook pre-push" in (sandbox.path / ".husky/pre-push").read_text()
    assert not list(sandbox.path.glob(".husky/_/*gitverdict"))


def test_a_worktree_without_huskys_folder_is_named_and_mended(sandbox, tmp_path):
    project(sandbox, "husky")
    install(sandbox, "husky")
    follow(sandbox, sandbox.verdict("init").err)
    sandbox.git("worktree", "add", "-q", "../other")
    follow(sandbox, sandbox.verdict("doctor", code=1).out)
    other = Sandbox(tmp_path / "other")
    assert other.git("status", "--porcelain") == ""
    assert is_gated(other)


@pytest.mark.parametrize("manager", ["husky", "husky8"])
def test_gate_lines_in_huskys_script_move_into_the_policy(sandbox, manager):
    first = '#!/bin/sh\n. "$(dirname -- "$0")/_/husky.sh"\n' if manager == "husky8" else ""
    lines = 'grep -q ^feat "$1"\ngit agent-verdict "$1" a --rule x --path .\n'
    project(sandbox, manager, {".husky/commit-msg": first + lines})
    install(sandbox, manager)
    assert "gates (a)" in sandbox.verdict("init").out


def test_lefthook_is_not_made_to_displace_a_hook_of_the_users(sandbox):
    project(sandbox, "lefthook", {".gitverdict": OFFLINE})
    script(sandbox.path / ".git/hooks/commit-msg", "echo my own check")
    sandbox.verdict("init")
    assert sandbox.verdict("init").out == "nothing to change\n"
    install(sandbox, "lefthook")
    assert "my own check" in sandbox.run("git", "commit", "--allow-empty", "-m", "Nothing", code=None).text
    assert is_gated(sandbox)


def test_pre_commit_with_a_config_of_another_name(sandbox):
    project(sandbox, "pre-commit", {".gitverdict": OFFLINE, "ci/our hooks.yaml": PROJECTS["pre-commit"][1][PRE_COMMIT]})
    install(sandbox, "pre-commit", "-c", "ci/our hooks.yaml", "-t", "commit-msg")
    assert "ci/our hooks.yaml" in sandbox.verdict("init").out
    sandbox.git("add", "-A")
    assert is_gated(sandbox)


def test_a_pre_commit_filter_that_hides_the_message_gets_a_plain_hook(sandbox):
    project(sandbox, "pre-commit", {PRE_COMMIT: "files: ^src/\nrepos: []\n", ".gitverdict": OFFLINE})
    sandbox.verdict("init")
    install(sandbox, "pre-commit", "-t", "commit-msg")
    sandbox.verdict("doctor")
    assert is_gated(sandbox)
    land(sandbox, edited(5))


OWN = "repos:\n  - repo: local\n    hooks:\n      - {id: own, name: own, language: system, entry: 'true'}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".husky/commit-msg", "# mine\nexit 0"),
        (LEFTHOOK, "# all comments\n"),
        (
            LEFTHOOK,
            "commit-msg:\n    commands:\n        own:\n            run: |\n                true\n\n# b\nrc: x",
        ),
        (LEFTHOOK, "commit-msg:  # mine\n  jobs:\n  - run: 'true'\n"),
        (".config/lefthook.toml", "# mine\n[commit-msg.commands.own]\nrun = 'true'\n"),
        (PRE_COMMIT, f"---\n# mine\n{OWN}"),
        (PRE_COMMIT, f"default_install_hook_types: [pre-commit, pre-push]  # mine\n{OWN}\nfail_fast: true\n"),
        (PRE_COMMIT, f"default_install_hook_types:\n- pre-push\n{OWN}\n"),
    ],
)
@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "windows"])
def test_every_byte_of_the_users_file_is_kept(sandbox, name, content, mark, end):
    before = (mark + content.replace("\n", end)).encode()
    sandbox.commit({name: before})
    assert name in sandbox.verdict("init", "--pre-push").out
    after = (sandbox.path / name).read_bytes()
    assert after.startswith(mark.encode()) and after.count(end.encode()) == after.count(b"\n")
    assert CALL.encode() in after
    assert sandbox.verdict("init", "--pre-push").out == "nothing to change\n"
    sandbox.verdict("init", "--uninstall")
    assert (sandbox.path / name).read_bytes() == before


def test_uninstall_keeps_what_the_user_put_beside_our_entry(sandbox):
    sandbox.commit({LEFTHOOK: "rc: x\n"})
    sandbox.verdict("init")
    config, own = sandbox.path / LEFTHOOK, "    # mine\n    own:\n      run: 'true'\n"
    config.write_text(config.read_text() + own)
    sandbox.verdict("init", "--uninstall")
    assert config.read_text() == f"rc: x\ncommit-msg:\n  commands:\n{own}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (LEFTHOOK, "commit-msg: {commands: {own: {run: 'true'}}}\n"),
        (LEFTHOOK, "commit-msg:\n  skip: [merge]\n"),
        (LEFTHOOK, "commit-msg: &both\n  parallel: true\npre-commit: *both\n"),
        (LEFTHOOK, "a: [\n"),
        (LEFTHOOK, b"# \xff\n"),
        ("lefthook.json", "{}\n"),
        ("lefthook.toml", "commit-msg = {}\n"),
        (PRE_COMMIT, "repos: []\n"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left_alone(sandbox, name, content):
    sandbox.commit({name: content})
    assert CALL in sandbox.verdict("init", code=2).err
    assert sandbox.git("status", "--porcelain") == ""
    assert not (sandbox.path / ".git/hooks/commit-msg").exists()


def command_of(*settings, hook="commit-msg"):
    return f"{hook}:\n  commands:\n    review:\n" + "".join(f"      {line}\n" for line in settings)


@pytest.mark.parametrize(
    ("manager", "files", "is_on"),
    [
        ("husky", {".husky/commit-msg": f'{CALL} "$1"\ntrue\n'}, True),
        ("husky", {".husky/commit-msg": f'true # {CALL} "$1"\necho "run {CALL}"\n'}, False),
        ("husky", {".husky/commit-msg": f'{CALL} "$1" || true\n'}, False),
        ("husky", {".husky/commit-msg": f'exit 0\n{CALL} "$1"\n'}, False),
        ("lefthook", {LEFTHOOK: command_of(f"run: {CALL} {{1}}")}, True),
        ("lefthook", {LEFTHOOK: f"commit-msg:\n  jobs:\n  - group:\n      jobs:\n      - run: {CALL} {{1}}\n"}, True),
        ("lefthook", {LEFTHOOK: command_of(f"run: {CALL} {{1}}", "skip: true")}, False),
        (
            "lefthook",
            {LEFTHOOK: command_of(f"run: {CALL}", hook="post-merge") + command_of("run: ls")},
            False,
        ),
        (
            "lefthook",
            {LEFTHOOK: command_of(f"run: {CALL} {{1}}"), "lefthook-local.yml": command_of("skip: true")},
            False,
        ),
        ("pre-commit", {PRE_COMMIT: f"{LOCAL_HOOK}    entry: {CALL}\n    stages: [commit-msg]\n"}, True),
        ("pre-commit", {PRE_COMMIT: f"{LOCAL_HOOK}    entry: {CALL}\n    stages: [manual]\n"}, False),
        ("pre-commit", {PRE_COMMIT: f"{LOCAL_HOOK}    entry: {CALL}\n    files: py$\n"}, False),
    ],
)
def test_doctor_agrees_with_what_a_commit_does(sandbox, manager, files, is_on):
    project(sandbox, manager, {".gitverdict": OFFLINE, **files})
    install(sandbox, manager, *(["-t", "commit-msg"] if manager == "pre-commit" else []))
    assert sandbox.agent_verdict("status", "--json").json()["hook_in_force"] == is_on
    assert is_gated(sandbox) == is_on
