"""A review that is killed, or whose program prints without end, leaves nothing behind and passes nothing."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gitverdict.attest.store import AttemptStore
from gitverdict.system import processes
from gitverdict.system.locks import is_held, wait_until_free
from tests.support.gate import MODEL, attest, edited, gate, wait_until

# The lock is held by a grandchild, so it is free only when the whole group has gone.
STAYS = """\
import fcntl, json, os, sys, time
if '"purpose": "intent"' in sys.stdin.read():
    sys.exit(print(json.dumps({"neutral": True, "reason": "plain"})))
if os.fork() == 0:
    fcntl.flock(held := open(sys.argv[1], "w"), fcntl.LOCK_EX)
time.sleep(300)
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "it's a\nscratch $folder"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def stuck(sandbox, tmp_path, kind):
    """Stage a change whose review never ends, and return the lock that its program holds."""
    (tmp_path / "stays.py").write_text(STAYS)
    command = f"{sys.executable} {tmp_path / 'stays.py'} {tmp_path / 'alive'}"
    gate(sandbox, MODEL if kind == "model" else f'[gate "tests"]\nrun = {command}\n')
    sandbox.git("config", "agent-verdict.runner", "command")
    sandbox.git("config", "agent-verdict.command", command)
    sandbox.stage(edited(1))
    return str(tmp_path / "alive")


@pytest.mark.parametrize(("kind", "ending"), [("run", "kill"), ("model", "kill"), ("run", "abort")])
def test_the_worktree_is_free_only_once_a_killed_worker_is_cleared_away(sandbox, tmp_path, scratch, kind, ending):
    alive, store = stuck(sandbox, tmp_path, kind), AttemptStore(sandbox.repo)
    sandbox.agent_verdict("attest", "--intent", "Change the app")
    wait_until(lambda: is_held(alive))
    assert list(scratch.rglob("app.py"))
    if ending == "abort":
        sandbox.agent_verdict("abort")
    else:
        os.killpg(int(Path(store.pid_file).read_text()), signal.SIGKILL)
        wait_until_free(store.lock)
    assert not list(scratch.iterdir())
    wait_until(lambda: not is_held(alive))
    sandbox.agent_verdict("await", code=2)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
def test_a_killed_review_in_the_foreground_leaves_nothing(sandbox, tmp_path, scratch, number):
    alive = stuck(sandbox, tmp_path, "model")
    with subprocess.Popen(["git-agent-verdict", "review"], cwd=sandbox.path, start_new_session=True) as review:
        wait_until(lambda: is_held(alive))
        assert list(scratch.rglob("app.py"))
        os.killpg(review.pid, number)
    wait_until(lambda: not is_held(alive) and not list(scratch.iterdir()))


def test_what_a_scratch_folder_links_to_stays(sandbox, scratch):
    sandbox.write({"kept/file": "x"})
    script = (
        "import os; from gitverdict.system.watcher import scratch_folder\n"
        "with scratch_folder() as folder: os.symlink(os.path.abspath('kept'), folder + '/link'); os._exit(0)"
    )
    sandbox.run("python", "-c", script)
    wait_until(lambda: not list(scratch.iterdir()))
    assert (sandbox.path / "kept/file").exists()


@pytest.mark.parametrize("command", ["yes", "yes >&2", "head -c 70000000 /dev/zero"])
def test_a_reviewer_that_prints_too_much_reviews_nothing(sandbox, command):
    gate(sandbox, MODEL)
    sandbox.git("config", "agent-verdict.runner", "command")
    sandbox.git("config", "agent-verdict.command", command)
    assert "printing more than 64 MiB" in attest(sandbox, edited(1), code=2).text


def test_a_run_gate_that_prints_too_much_is_stopped_and_its_log_cut(sandbox, monkeypatch, tmp_path):
    monkeypatch.setattr(processes, "MAX_LOG_BYTES", 2 << 20)
    gate(sandbox, '[gate "tests"]\nrun = yes\n').stage(edited(1))
    assert "printing more than 2 MiB" in sandbox.agent_verdict("review", code=2).text
    with open(tmp_path / "log", "wb") as log, pytest.raises(processes.TooMuchOutput):
        processes.run_with_deadline(["yes"], seconds=60, cwd="/", env=os.environ, log=log)
    assert (tmp_path / "log").stat().st_size == 1 << 20
