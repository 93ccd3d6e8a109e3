"""Record the programs of traces.txt with the runtimes on PATH: python -m tools.triage.traces"""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools.triage.corpus import write_corpus

DEPTH = 70
# A long job's own chatter, with words that alarm and mean nothing.
CHATTER = [f"step {name} done" for name in ("error-pages", "load", "fail-over", "index")] * 20


def settings_of(row: dict) -> Iterator[tuple[str, str]]:
    """The output as it came, and then merged into the middle of a longer log, with more or less after it."""
    yield row["stdout"], row["stderr"]
    before = "".join(f"[{number}] {line}\n" for number, line in enumerate(CHATTER))
    for after in ("", "".join(f"closing worker {number}\n" for number in range(100))):
        yield before + row["stdout"] + row["stderr"] + after, ""


def _record(case: str) -> dict:
    header, *files = re.split(r"(?m)^-- ", case.replace("DEPTH", str(DEPTH)))
    command, cause = header.strip().split(" | ")
    with tempfile.TemporaryDirectory() as folder:
        for name, _, text in (file.partition("\n") for file in files):
            Path(folder, name).write_text(text)
        done = subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True, text=True, timeout=600)
    # Nothing of the recording machine's layout is kept.
    installed = re.escape(tempfile.gettempdir()) + r"/[\w/-]+?(?=/(?:lib|go|node_modules|bin)/)"
    tops = f"{re.escape(folder)}|{re.escape(os.path.expanduser('~'))}|{installed}"
    stdout, stderr = (re.sub(tops, "/srv", text) for text in (done.stdout, done.stderr))
    if cause not in stdout + stderr:
        raise RuntimeError(f"{command} did not say '{cause}': {(stdout + stderr)[-1000:]}")
    return {"command": command, "exit_code": done.returncode, "stdout": stdout, "stderr": stderr, "cause": cause}


if __name__ == "__main__":
    cases = re.split(r"(?m)^== ", Path(__file__).with_suffix(".txt").read_text())[1:]
    write_corpus("traces", "".join(json.dumps(_record(case)) + "\n" for case in cases).encode())
