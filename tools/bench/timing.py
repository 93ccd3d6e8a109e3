"""Timing for the benchmarks. Rivals take turns, so that a busy machine slows them alike."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# Programs to compare with are installed here, once.
TOOLS = Path(__file__).resolve().parents[2] / ".tools"


@dataclass
class Row:
    what: str
    against: str
    ratio: float
    at_most: float | None = None  # None for a peer's figure

    def __str__(self) -> str:
        target = "|" if self.at_most is None else f"{self.at_most:g} | {'MISSED' * (self.ratio > self.at_most)}"
        return f"| {self.what} | {self.against} | {self.ratio:.2f} | {target} |"


def seal(scratch: Path) -> None:
    """Keep the machine's git settings and the user's gitverdict files out of the measurement."""
    (scratch / "gitconfig").write_text(
        "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n"
    )
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    os.environ.update(GIT_CONFIG_GLOBAL=str(scratch / "gitconfig"), GIT_CONFIG_NOSYSTEM="1")
    os.environ.update({f"XDG_{kind}_HOME": str(scratch / kind.lower()) for kind in ("CONFIG", "DATA", "CACHE")})
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]


def command(*argv: object, cwd: Path | None = None, stdin: bytes = b"", code: int = 0) -> Callable[[], None]:
    """A whole process as something to time. It must exit with `code`."""

    def run() -> None:
        done = subprocess.run([str(arg) for arg in argv], cwd=cwd, input=stdin, capture_output=True)
        if done.returncode != code:
            raise RuntimeError(f"{argv} exited {done.returncode}: {(done.stderr or done.stdout).decode()[-2000:]}")

    return run


python_start = command(sys.executable, "-c", "pass")


def medians(*jobs: Callable[[], object], rounds: int = 21) -> list[float]:
    """Each job's median time in seconds, after one round to warm up."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in times]


def python_peer(requirement: str) -> Path:
    """The bin folder of a virtual environment that holds just this package."""
    folder = TOOLS / requirement.replace("==", "-")
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", requirement], check=True, capture_output=True)
        (folder / "installed").touch()
    return folder / "bin"
