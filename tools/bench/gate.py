"""What the hook adds to a commit, what `verify` costs, and how fast the commands start."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from tools.bench.repositories import git, history, module
from tools.bench.timing import Row, command, medians, python_start

PYTHON = "`python -c pass`"
DEFAULT_POLICY = '[gate "integrity"]\ncheck = all\n'
FILES = {f"part{number % 10}/module_{number}.py": module(number) for number in range(100)}


def _policy(gates: int, pathspec: str) -> str:
    """Each gate has paths of its own, and all of them cover the change."""
    return "".join(f'[gate "g{n}"]\ncheck = all\npath = {pathspec}\npath = :!part{n}/vendor\n' for n in range(gates))


def _hook(scratch: Path, gates: int, pathspec: str = "*.py") -> Row:
    change = {f"part{number}/module_{number}.py": module(number, 1) for number in range(3)}
    folder = history(scratch / f"hook-{gates}-{len(pathspec)}", _policy(gates, pathspec), FILES, [change])
    command("git", "verdict", "init", cwd=folder)()
    reviewed = git(folder, "rev-parse", "HEAD").strip()
    back = command("git", "reset", "--soft", "start", cwd=folder)

    def commit(*options: str):
        run = command("git", "commit", "-q", "-C", reviewed, *options, cwd=folder)
        return lambda: (back(), run())

    gated, plain, python = medians(commit(), commit("--no-verify"), python_start, rounds=61)
    return Row(
        f"The hook's share of a commit, {gates} gate{'s' * (gates > 1)} on `{pathspec}`",
        PYTHON,
        (gated - plain) / python,
        3,
    )


def _hook_lines(scratch: Path) -> Row:
    jobs = []
    for gates in (2, 10):
        folder = history(scratch / f"lines-{gates}", _policy(1, "."), FILES, [])
        git(folder, "rm", "-q", ".gitverdict")
        git(folder, "commit", "-qm", "Declare gates in the hook")
        lines = "".join(f'git agent-verdict "$1" g{n} --rule x --path part{n}\n' for n in range(gates))
        (folder / "hook").write_text("set -e\n" + lines)
        jobs.append(command("sh", "hook", ".git/COMMIT_EDITMSG", cwd=folder))
    two, ten = medians(*jobs, rounds=7)
    return Row("A hook of 10 gate lines", "one of 2 (linear is 5, square 25)", ten / two)


def _attest(scratch: Path) -> Iterator[Row]:
    """One edited module and its test, from the index to a commit, with the hook on."""
    test = "def test_step():\n    assert step_0_0(1) == 1\n"
    folder = history(scratch / "attest", DEFAULT_POLICY, FILES | {"tests/test_steps.py": test}, [])
    command("git", "verdict", "init", cwd=folder)()
    attest = ("git", "agent-verdict", "attest", "--intent", "Change a step", "--commit")
    turns = itertools.count(1)

    def stage() -> None:
        turn = next(turns)
        (folder / "part0/module_0.py").write_text(module(0, turn))
        with open(folder / "tests/test_steps.py", "a") as file:
            file.write(f"\n\ndef test_step_{turn}():\n    assert step_0_{turn % 50}(1) == 2\n")
        git(folder, "add", "-u")

    _, taken, python = medians(stage, command(*attest, cwd=folder), python_start, rounds=31)
    yield Row("`attest --commit` with the default gate, hook and commit included", PYTHON, taken / python, 16)
    stage()
    (traces := scratch / "traces").mkdir()  # git writes a file there for each of its processes
    command("env", f"GIT_TRACE2={traces}", "git", "-c", "maintenance.auto=true", *attest[1:], cwd=folder)()
    yield Row("The same: git processes", "one", len(list(traces.iterdir())), 25)


def rows(scratch: Path) -> Iterator[Row]:
    for gates in (1, 3, 10):
        yield _hook(scratch, gates)
    yield _hook(scratch, 10, "part?/*.py")  # a pattern that takes a git process for each gate
    yield _hook_lines(scratch)
    yield from _attest(scratch)

    def edit(number: int, turn: int) -> tuple[str, str]:
        return f"part{number % 10}/module_{number}.py", module(number, turn)

    changes = [dict(edit((2 * n + k) % 100, 1 + n // 50) for k in range(2)) for n in range(1000)]
    folder = history(scratch / "long", DEFAULT_POLICY, FILES, changes)
    verify = command("git", "agent-verdict", "verify", "start..HEAD", cwd=folder)
    ours, log = medians(verify, command("git", "log", "-p", "start..HEAD", cwd=folder), rounds=11)
    yield Row("`verify` of 1,000 commits", "`git log -p` of them", ours / log, 5)

    command("git", "verdict", "init", cwd=folder)()
    (folder / "new.py").write_text(module(0))
    git(folder, "add", "new.py")
    command("git", "agent-verdict", "attest", "--intent", "Add a module", "--wait", cwd=folder)()
    status = command("git", "agent-verdict", "status", cwd=folder)
    usage, standing, python = medians(command("git", "verdict", "-h"), status, python_start)
    yield Row("`git verdict -h`", PYTHON, usage / python, 5)
    yield Row("`git agent-verdict status`", PYTHON, standing / python, 12)
