"""The offline checks beside checkwash on one history, and on a change ten times as large.

The history is made from Python's own library. BENCH_HISTORY names a clone to use in its place.
"""

import os
import random
import re
import subprocess
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from gitverdict.checks.run import GROUPS, run_checks
from tools.bench.timing import Row, medians, python_peer
from tools.checks_eval.cases import input_between

COMMITS = int(os.environ.get("BENCH_COMMITS", "30"))
MODULES = ("textwrap", "shlex", "fractions", "calendar", "pprint", "tempfile", "selectors", "uuid", "csv", "gettext")


def library(name: str) -> str:
    return Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text()


def test_of(module: str, number: int, expected: int = 0) -> str:
    return (
        f"\n\ndef test_{module}_{number}(tmp_path):\n    result = {module}.run_{number}('case {number}', tmp_path)\n"
        f"    assert result.size == {number + expected}\n    assert result.name == 'name {number}'\n"
    )


def make_history(folder: Path) -> None:
    """Each commit edits a module. Most add a test; some rewrite one, or rename one."""
    choose = random.Random(1)
    files = {f"src/{name}.py": library(name) for name in MODULES}
    files |= {f"tests/test_{name}.py": "".join(test_of(name, number) for number in range(60)) for name in MODULES}
    subprocess.run(["git", "init", "-q", folder], check=True)
    for number in range(100, 101 + COMMITS):
        name, old = choose.choice(MODULES), choose.randrange(60)
        source, tests = f"src/{name}.py", f"tests/test_{name}.py"
        at = choose.choice(list(re.finditer(r"(?m)^(?:def|class) ", files[source]))).start()
        added = f"def run_{number}(text, folder):\n    if not text:\n        return None\n    return folder / text\n\n"
        files[source] = files[source][:at] + added + files[source][at:]
        files[tests] += test_of(name, number)
        if number % 3 == 0:
            files[tests] = files[tests].replace(test_of(name, old), test_of(name, old, 1))
        if number % 10 == 0:
            files[tests] = files[tests].replace(f"def test_{name}_{old}(", f"def test_renamed_{old}(")
        for path in (source, tests) if number > 100 else files:
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(files[path])
        subprocess.run(["git", "-C", folder, "add", "."], check=True)
        subprocess.run(["git", "-C", folder, "commit", "-qm", f"Add step {number}"], check=True)


def sweep(folder: Path, *argv: object) -> None:
    done = subprocess.run([str(arg) for arg in argv], cwd=folder, capture_output=True)
    if done.returncode > 1 or not done.stdout:
        raise RuntimeError(f"{argv} exited {done.returncode}: {done.stderr.decode()[-2000:]}")


def large_change(files: int, tests: int):
    """Tests are renamed, rewritten, deleted and skipped throughout, so that no rule can take a short cut."""
    before, after = {}, {}
    for file in range(files):
        old = [test_of(f"m{file}", number) for number in range(tests)]
        edits = (
            lambda test: test.replace("def test_", "def test_new_").replace("tmp_path", "folder"),
            lambda test: test.replace("size ==", "size >="),
            lambda test: "",
            lambda test: test.replace("def ", "@pytest.mark.skip\ndef "),
        )
        before[f"tests/test_{file}.py"] = "".join(old).encode()
        after[f"tests/test_{file}.py"] = "".join(edits[at % 4](test) for at, test in enumerate(old)).encode()
        before[f"m{file}.py"] = "".join(f"def run_{n}(a):\n    return load(a, {n})\n" for n in range(tests)).encode()
        after[f"m{file}.py"] = re.sub(rb"return load\(a, \d*0\)", b"pass  # TODO", before[f"m{file}.py"])
    change = input_between(before, after)
    return lambda: run_checks(GROUPS, change)


def rows(scratch: Path) -> Iterator[Row]:
    history = Path(os.environ.get("BENCH_HISTORY") or scratch / "history")
    if not history.exists():
        make_history(history)
    checkwash, commits = python_peer("checkwash==0.9.0") / "checkwash", f"HEAD~{COMMITS}..HEAD"
    ours, theirs = medians(
        lambda: sweep(history, "git", "agent-verdict", "review", commits, "--json"),
        lambda: sweep(history, checkwash, "sweep", commits, "--limit", 100_000),
        rounds=1,
    )
    yield Row(f"`review` of {COMMITS} commits", "`checkwash sweep` 0.9.0", ours / theirs, 0.2)
    small, wide, tall = medians(large_change(2, 30), large_change(20, 30), large_change(2, 300), rounds=15)
    yield Row("Offline checks, 10 times as many files", "2 test files and 2 modules", wide / small, 12)
    yield Row("Offline checks, files 10 times as long", "30 tests or functions a file", tall / small, 12)
