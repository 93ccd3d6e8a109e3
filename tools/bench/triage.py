"""Triage of an ordinary output, and of a 100 MB log."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gitverdict.triage import triage
from tools.bench.timing import Row, command, medians, python_start
from tools.triage.corpus import REQUEST, read_corpus

# Started afresh, so that the peak of this one child is all that is counted.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def build_log(path: Path, megabytes: int) -> list[str]:
    """The command that triages a log with its cause in the middle."""
    with path.open("w") as log:
        for half in range(2):
            for number in range(megabytes * 7000):
                name = f"{number * 2654435761 % 2**32:08x}"
                log.write(f"[{number:9}] compiling src/module_{name}/error_page.c with 0 errors ....\n")
            log.write("make: *** [all] Error 1\n" if half else "cp: out.bin: No space left on device\n")
    return ["git-verdict", "triage", "--json", "--command", "make", "--exit-code", "2", str(path)]


def peak_and_seconds(argv: list[str]) -> tuple[int, float]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", PEAK, *argv], check=True, capture_output=True)
    answer, peak = done.stdout.splitlines()
    if json.loads(answer)["label"] != "resource":
        raise RuntimeError(f"triage missed the cause in the log: {answer!r}")
    return int(peak), time.perf_counter() - start


def rows(scratch: Path) -> Iterator[Row]:
    requests = [{key: row[key] for key in REQUEST} for row in read_corpus("training")[::10]]
    times = sorted(medians(*(partial(triage, **request) for request in requests), rounds=5))
    yield Row("triage, warm: the median output", "2 ms", times[len(times) // 2] / 0.002, 1)
    yield Row("triage, warm: the 90th percentile", "2 ms", times[len(times) * 9 // 10] / 0.002)

    request = json.dumps({"command": "make", "exit_code": 2, "stderr": "cp: a: Permission denied"}).encode()
    whole, start = medians(command("git-verdict", "triage", stdin=request), python_start, rounds=7)
    yield Row("`git verdict triage`, whole process", "`python -c pass`", whole / start)

    small, large = build_log(scratch / "small.log", 1), build_log(scratch / "large.log", 100)
    (large_peak, taken), (small_peak, _) = peak_and_seconds(large), peak_and_seconds(small)
    yield Row("triage of a 100 MB log: peak memory", "a 1 MB log", large_peak / small_peak, 1.5)
    (reading,) = medians(command(sys.executable, "-c", f"for line in open({large[-1]!r}): line.lower()"), rounds=3)
    yield Row("triage of a 100 MB log: time", "a Python loop over its lines", taken / reading)
