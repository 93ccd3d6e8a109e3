"""`git verdict shield` as a whole process, beside cc-safety-net's hook. The command lines are judged, never run."""

import compileall
import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import gitverdict
from tools.bench.timing import TOOLS, Row, command, medians, python_start

PEER = "cc-safety-net@2.4.5"
HARMLESS = "git add -A && git commit -m 'Retry uploads' && pytest -q 2>&1 | tail -20"
DESTRUCTIVE = "cd app && git reset --hard origin/main"


def peer_blocks(line: str, scratch: Path) -> bool:
    """Ask the peer's hook, which gets a throw-away home and project."""
    folder = TOOLS / PEER.replace("@", "-")
    program = folder / "node_modules/.bin/cc-safety-net"
    if not program.exists():
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, PEER], check=True)
    home, project = scratch / "home", scratch / "home/project"
    project.mkdir(parents=True, exist_ok=True)
    request = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
    done = subprocess.run(
        [program, "hook", "--coding-cli"],
        input=json.dumps(request | {"cwd": str(project)}).encode(),
        cwd=project,
        env={"HOME": str(home), "PATH": os.environ["PATH"]},
        capture_output=True,
        check=True,
    )
    return b'"deny"' in done.stdout


def rows(scratch: Path) -> Iterator[Row]:
    # As pip does on installing; an editable checkout may have no bytecode.
    compileall.compile_dir(Path(gitverdict.__file__).parent, quiet=1)
    if peer_blocks(HARMLESS, scratch) or not peer_blocks(DESTRUCTIVE, scratch):
        raise RuntimeError("cc-safety-net's hook does not answer as expected")
    python, harmless, destructive, peer = medians(
        python_start,
        command("git", "verdict", "shield", "--json", HARMLESS, cwd=scratch),
        command("git", "verdict", "shield", "--json", DESTRUCTIVE, cwd=scratch, code=1),
        lambda: peer_blocks(HARMLESS, scratch),
        rounds=41,
    )
    yield Row("`git verdict shield`, harmless command", "`python -c pass`", harmless / python, 4)
    yield Row("`git verdict shield`, destructive command", "`python -c pass`", destructive / python, 4)
    yield Row("cc-safety-net 2.4.5 hook", "`python -c pass`", peer / python)
    yield Row("`git verdict shield`, harmless command", "cc-safety-net 2.4.5 hook", harmless / peer, 1)
