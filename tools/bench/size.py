"""Ten times the job should cost no more than ten times the time and memory."""

import random
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tools.bench.repositories import git, history, module
from tools.bench.timing import Row

POLICY = '[gate "integrity"]\ncheck = all\n'
# `review` in the foreground stands for the detached worker, whose memory the kernel does not charge to its starter.
WHOLE_COMMIT = (
    "git agent-verdict review && git agent-verdict attest --intent Change --commit && git agent-verdict verify HEAD"
)
# A child starts with its parent's memory, so a small go-between takes the reading.
PROBE = """import os, resource, sys
code = os.system(sys.argv[1])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(bool(code))"""


def _cost(script: str, folder: Path) -> tuple[float, int]:
    """Seconds, and the peak memory of the largest process."""
    started = time.perf_counter()
    done = subprocess.run(["python", "-S", "-c", PROBE, script], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - started, int(done.stdout.split()[-1])


def _staged(folder: Path, before: dict[str, str], after: dict[str, bytes]) -> tuple[float, int]:
    history(folder, POLICY, before, [])
    subprocess.run(["git", "verdict", "init"], cwd=folder, capture_output=True, check=True)
    for path, content in after.items():
        (folder / path).write_bytes(content)
    git(folder, "add", "-A")
    return _cost(WHOLE_COMMIT, folder)


def _files(folder: Path, count: int) -> tuple[float, int]:
    before = {f"part{n % 50}/module_{n}.py": module(n)[:400].rpartition("\ndef")[0] for n in range(count)}
    return _staged(folder, before, {path: f"{text}limit = 1\n".encode() for path, text in before.items()})


def _large_file(folder: Path, megabytes: int) -> tuple[float, int]:
    text = random.Random(1).randbytes(megabytes * 490_000).hex("\n", 32)
    return _staged(folder, {"data.txt": text}, {"data.txt": f"first\n{text}\nlast\n".encode()})


def _commits(folder: Path, count: int) -> tuple[float, int]:
    history(folder, POLICY, {}, [{f"part{n % 10}/value_{n % 100}.py": f"value = {n}\n"} for n in range(count)])
    return _cost("git agent-verdict verify start..HEAD", folder)


def rows(scratch: Path) -> Iterator[Row]:
    jobs: list[tuple[str, Callable[[Path, int], tuple[float, int]], int]] = [
        ("Review, commit and verify of {:,} changed files", _files, 10_000),
        ("Review, commit and verify of an edited {} MB file", _large_file, 100),
        ("`verify` of {:,} commits", _commits, 100_000),
    ]
    for title, job, size in jobs:
        small, large = (job(scratch / f"{job.__name__}{each}", each) for each in (size // 10, size))
        yield Row(f"{title.format(size)}: time", "a tenth of it", large[0] / small[0], 11)
        yield Row(f"{title.format(size)}: memory", "a tenth of it", large[1] / small[1], 11)
