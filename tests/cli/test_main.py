import os
import sys

import pytest

from gitverdict.cli import catalog

GROUPS = {"verdict": catalog.verdict, "agent_verdict": catalog.agent_verdict}


@pytest.mark.parametrize("executable", GROUPS)
def test_every_command_has_help(sandbox, executable):
    run = getattr(sandbox, executable)
    assert run().out == run("-h").out == run("help").out
    for name in GROUPS[executable].targets:
        assert run("help", name).out == run(name, "-h").out
        assert f" {name} " in run(name, "-h").out.partition("\n")[0]


def test_help_loads_no_command(sandbox):
    script = "import sys; from gitverdict.cli.main import verdict; verdict(); print(*sys.modules)"
    assert not {"gitverdict.git.repo", "click"} & set(sandbox.run(sys.executable, "-c", script, "-h").out.split())


@pytest.mark.parametrize(
    ("executable", "typed", "offered"),
    [
        ("verdict", "attest", "git agent-verdict attest"),
        ("agent_verdict", "init", "git verdict init"),
        ("agent_verdict", "verfy", "git agent-verdict verify"),
        ("verdict", "zzz", "git verdict -h"),
    ],
)
def test_a_mistyped_command_names_the_likely_one(sandbox, executable, typed, offered):
    assert f"next: {offered}" in getattr(sandbox, executable)(typed, code=2).err


def test_text_that_the_terminal_cannot_encode_is_escaped(sandbox):
    sandbox.commit({"a": "a"}, "Привет")
    assert "\\u041f" in sandbox.run("git", "agent-verdict", "log", env={"PYTHONIOENCODING": "ascii"}).out


def test_completion_offers_commands_options_and_values(sandbox):
    assert sandbox.verdict("--complete", "do").out.split() == ["doctor", "done"]
    assert sandbox.agent_verdict("--complete", "attest", "--am").out.split() == ["--amend"]
    assert sandbox.verdict("--complete", "init", "--ci", "").out.split() == ["github", "gitlab", "gitea"]


def test_gits_own_bash_completion_reaches_ours(sandbox):
    gits = "/usr/share/bash-completion/completions/git"
    if not os.path.exists(gits):
        pytest.skip("needs git's bash completion")
    script = f"""
        . {gits}; eval "$(git verdict completion bash)"
        COMP_WORDS=(git -C . agent-verdict attest --am); COMP_CWORD=5; __git_wrap__git_main; echo $COMPREPLY"""
    assert sandbox.run("bash", "-c", script).out == "--amend\n"


def test_a_command_that_opens_no_repository_still_takes_repo(sandbox, home):
    sandbox.write({"marker.txt": ""})
    assert "marker.txt" in type(sandbox)(home).verdict("run", "--repo", sandbox.path, "--", "ls").out
    assert sandbox.verdict("where", "3", "--repo", sandbox.path, "--json").json()["mode"] == "local"
