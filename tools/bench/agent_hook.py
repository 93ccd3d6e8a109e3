"""The agent hook, started as an agent starts it: the installed line, in a shell."""

import json
from collections.abc import Iterator
from pathlib import Path

from tools.bench.timing import Row, command, medians, python_start

LINES = {"a harmless command": ("git status && pytest -q | tail", 0), "a denied command": ("git commit -nm x", 1)}


def rows(scratch: Path) -> Iterator[Row]:
    command("git", "init", "-q", scratch)()
    command("git", "verdict", "integrate", "claude", cwd=scratch)()
    settings = json.loads((scratch / ".claude/settings.json").read_text())
    installed = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    for what, (line, code) in LINES.items():
        request = json.dumps({"cwd": str(scratch), "tool_name": "Bash", "tool_input": {"command": line}})
        hook, shield, python = medians(
            command("sh", "-c", installed, cwd=scratch, stdin=request.encode()),
            command("git", "verdict", "shield", "--json", line, cwd=scratch, code=code),
            python_start,
        )
        yield Row(f"agent hook, {what}", "`git verdict shield --json`", hook / shield, 1.1)
        yield Row(f"agent hook, {what}", "`python -c pass`", hook / python)
