"""The agent hooks, started as an agent starts them: the installed line, in a shell."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from tools.bench.timing import Row, command, medians, python_start

LINES = {"a harmless command": ("git status && pytest -q | tail", 0), "a denied command": ("git commit -nm x", 1)}
TESTS = "".join(f"def test_{number}():\n    assert total([{number}]) == {number}\n\n\n" for number in range(30))
PYTHON = "`python -c pass`"


def _project(folder: Path) -> None:
    """500 files, the default gate, and ten decisions that each forbid a path."""
    command("git", "init", "-q", folder)()
    (folder / "tests").mkdir()
    for number in range(500):
        (folder / f"tests/test_{number}.py").write_text(TESTS)
    (folder / ".gitverdict").write_text('[gate "integrity"]\ncheck = all\n')
    for path in folder.glob("tests/*"):
        os.utime(path, (1e9, 1e9))  # git reads a file that is as new as its index again, on every call
    command("sh", "-c", "git verdict integrate claude && git add -A && git commit -qm Start", cwd=folder)()
    for number in range(10):
        command("git", "verdict", "record", f"Leave part {number}", "--forbid", f"part{number}/*", cwd=folder)()


def rows(scratch: Path) -> Iterator[Row]:
    project = scratch / "project"
    _project(project)
    installed = json.loads((project / ".claude/settings.json").read_text())["hooks"]

    def hook(event: str, tool: str = "", says: str = "", **arguments: str) -> Callable[[], None]:
        request = {"hook_event_name": event, "cwd": str(project), "tool_name": tool, "tool_input": arguments}
        argv, stdin = ["sh", "-c", installed[event][0]["hooks"][0]["command"]], json.dumps(request).encode()
        done = subprocess.run(argv, cwd=project, input=stdin, capture_output=True)
        if done.stderr or says.encode() not in done.stdout or bool(says) != bool(done.stdout):
            raise RuntimeError(f"{event} answered {done.stdout!r} {done.stderr!r}")
        return command(*argv, cwd=project, stdin=stdin)

    for what, (line, code) in LINES.items():
        guard, shield, python = medians(
            hook("PreToolUse", "Bash", "deny" * code, command=line),
            command("git", "verdict", "shield", "--json", line, cwd=project, code=code),
            python_start,
        )
        yield Row(f"agent hook, {what}", "`git verdict shield --json`", guard / shield, 1.1)
        yield Row(f"agent hook, {what}", PYTHON, guard / python, None if code else 3)
    path = project / "tests/test_7.py"
    path.write_text(f"import pytest\n\n\n@pytest.mark.skip\n{TESTS}")
    jobs = {
        "before a harmless edit": (hook("PreToolUse", "Edit", file_path=str(path)), 3),
        "after an edit that skips a test": (hook("PostToolUse", "Edit", "test-skipped", file_path=str(path)), 10),
        "a removal that loses nothing": (hook("PreToolUse", "Bash", command="rm tests/test_8.py"), None),
        "at the stop": (hook("Stop", says="test-skipped"), None),
        "at the start": (hook("SessionStart", says="Leave part"), None),
    }
    python, *times = medians(python_start, *(job for job, _ in jobs.values()))
    for (what, (_, target)), taken in zip(jobs.items(), times, strict=True):
        yield Row(f"agent hook, {what}", PYTHON, taken / python, target)
