"""git verdict run."""

import os
from pathlib import Path

import pytest


def test_a_long_failure_shows_its_first_error_and_keeps_its_code_and_log(sandbox):
    sandbox.write({"build.sh": "seq 300; python -c 'import no_such_package'; seq 300; exit 7\n"})
    out = sandbox.verdict("run", "--", "sh", "build.sh", code=7).out
    assert out.startswith("missing_dependency (exit 7")
    assert "No module named 'no_such_package'" in out
    assert len(out.splitlines()) < 20
    log = Path(out.splitlines()[-1].removeprefix("full log: "))
    assert len(log.read_text().splitlines()) > 600
    assert log.stat().st_mode & 0o077 == 0


def test_short_output_is_shown_whole_and_stays_text(sandbox):
    out = sandbox.verdict("run", "printf", r"one\n\033[31mtwo\033[0m\a\n").out
    assert out.splitlines()[1:3] == ["  one", r"  two\x07"]


def test_a_failure_behind_a_pipe_is_named_though_the_exit_code_is_0(sandbox):
    answer = sandbox.verdict("run", "--json", "--", "python -c '1/0' 2>&1 | tail -5").json()
    assert (answer["label"], answer["exit_code"]) == ("runtime_error", 0)


def test_arguments_never_pass_through_a_shell(sandbox):
    answer = sandbox.verdict("run", "--json", "echo", "$(touch made); *", "--json").json()
    assert answer["tail"] == ["$(touch made); * --json"]
    assert not (sandbox.path / "made").exists()


def test_a_file_in_the_folder_does_not_shadow_a_shell_line(sandbox):
    sandbox.write({"echo hello": "", "my job.sh": "#!/bin/sh\necho job\n"})
    (sandbox.path / "my job.sh").chmod(0o755)
    assert sandbox.verdict("run", "--json", "echo hello").json()["tail"] == ["hello"]
    assert sandbox.verdict("run", "--json", "./my job.sh").json()["tail"] == ["job"]


@pytest.mark.parametrize(
    ("words", "code", "label"),
    [
        (["no-such-program", "x"], 127, "command_not_found"),
        (["./plain.txt", "x"], 126, "permission"),
        (["python", "-c", "import os; os.abort()"], 134, "runtime_error"),
    ],
)
def test_exit_codes_are_the_shells(sandbox, words, code, label):
    sandbox.write({"plain.txt": ""})
    assert sandbox.verdict("run", "--json", "--", *words, code=code).json()["label"] == label


@pytest.mark.parametrize("words", [["git", "reset", "--hard"], ["true; git reset --hard"]])
def test_a_destructive_command_is_not_run(sandbox, words):
    sandbox.commit({"a.txt": "committed"})
    sandbox.write({"a.txt": "work"})
    assert "next: " in sandbox.verdict("run", "--", *words, code=1).err
    assert (sandbox.path / "a.txt").read_text() == "work"


def test_a_line_that_cannot_be_parsed_is_not_run(sandbox):
    sandbox.verdict("run", "--", "touch made\nif then (", code=2)
    assert not (sandbox.path / "made").exists()


def test_old_logs_go(sandbox):
    old, recent = (sandbox.verdict("run", "--json", "true").json()["log"] for _ in range(2))
    os.utime(old, (0, 0))
    sandbox.verdict("run", "true")
    assert (os.path.exists(old), os.path.exists(recent)) == (False, True)


def test_stdin_reaches_the_command(sandbox):
    assert sandbox.run("git", "verdict", "run", "--json", "cat", stdin="given\n").json()["tail"] == ["given"]


def test_a_termination_reaches_the_command_and_is_reported(sandbox):
    script = "import os, signal, time; os.kill(os.getppid(), signal.SIGTERM); time.sleep(30)"
    assert "exit 143" in sandbox.run("git-verdict", "run", "--", "python", "-c", script, code=143).out
