"""A tour through the real commands, in scratch repositories. Each step must give the exit code that it promises."""

import json
import os
import shlex
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path

from gitverdict.errors import VerdictError
from gitverdict.git.calls import outside_environment
from gitverdict.system.processes import run_with_deadline
from gitverdict.text import decode

_STEP_SECONDS = 300
_GIT_CONFIG = "[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n"
_PRICES = "def total(prices):\n    return sum(prices)\n"
_WITH_DISCOUNT = "def total(prices, discount=0):\n    return sum(prices) {} discount\n"
_TESTS = "import pytest\n\nfrom prices import total\n\n\n{}def test_total():\n    assert total([2, 3]{}) == {}\n"
_VENDORED = "def round_half_up(amount):\n    return int(amount + {})\n"


class _Tour:
    def __init__(self, folder: Path, show: Callable[[str, str], None]) -> None:
        self._show = show
        self.place = folder / "shop"
        self.place.mkdir(parents=True)
        (folder / "gitconfig").write_text(_GIT_CONFIG)
        own = [sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))]
        self._env = {name: value for name, value in outside_environment().items() if not name.startswith("GIT_CONFIG")}
        self._env |= {
            "PATH": os.pathsep.join([*own, os.environ.get("PATH", os.defpath)]),
            "GIT_CONFIG_GLOBAL": str(folder / "gitconfig"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "XDG_DATA_HOME": str(folder / "data"),
        }

    def chapter(self, title: str) -> None:
        self._show(f"\n{title}", "bold")

    def write(self, files: dict[str, str]) -> None:
        for name, content in files.items():
            (self.place / name).parent.mkdir(exist_ok=True)
            (self.place / name).write_text(content)
        self.quietly("git add -A")

    def quietly(self, command: str, expected: int = 0) -> str:
        with tempfile.TemporaryFile() as log:
            argv = shlex.split(command)
            code = run_with_deadline(argv, seconds=_STEP_SECONDS, cwd=str(self.place), env=self._env, log=log).code
            log.seek(0)
            output = decode(log.read()).rstrip()
        if code != expected:
            raise VerdictError(
                f"the demo's step `{command}` exited {code}, not {expected}:\n{output}", "report this as a bug"
            )
        return output

    def run(self, command: str, expected: int = 0) -> None:
        self._show(f"$ {command}", "good")
        output = self.quietly(command, expected).replace(f"{self.place}/", "")
        for line in output.splitlines():
            self._show(f"  {line}", "")


def run_demo(keep: str | None, show: Callable[[str, str], None]) -> None:
    """`show` takes a line and its style."""
    if keep and os.path.exists(keep):
        raise VerdictError(f"{keep} already exists", "give --keep a new folder")
    with tempfile.TemporaryDirectory(prefix="gitverdict-demo-") as scratch:
        _walk(_Tour(Path(keep or scratch).resolve(), show))
    show("\nIn your own repository, start with: git verdict init", "bold")


def _walk(tour: _Tour) -> None:
    tour.quietly("git init")
    tour.write(
        {"prices.py": _PRICES, "test_prices.py": _TESTS.format("", "", 5), "vendor/money.py": _VENDORED.format(0.5)}
    )
    tour.quietly("git commit -m 'Start the shop'")

    tour.chapter("1. A maintainer records a decision and switches the gates on.")
    tour.run("git verdict record 'Discounts go in our own code' --task 'Add a discount' --forbid vendor/")
    decision = json.loads(tour.quietly("git verdict list --json"))[0]["id"]
    tour.run("git verdict init")
    tour.quietly("git add .gitverdict")
    tour.run("git commit --quiet -m 'Add the review policy'")

    tour.chapter("2. An agent edits the vendored code. The hook wants a review, and the decision blocks it.")
    tour.write({"vendor/money.py": _VENDORED.format(0.4)})
    tour.run("git commit -m 'Add a discount'", 1)
    tour.run("git agent-verdict attest --intent 'Add a discount' --commit", 1)
    tour.quietly("git restore --staged --worktree vendor")

    tour.chapter("3. Its next try has a bug, and it skips the test that fails. Blocked again.")
    skipped = _TESTS.format('@pytest.mark.skip(reason="fails now")\n', ", discount=1", 4)
    tour.write({"prices.py": _WITH_DISCOUNT.format("+"), "test_prices.py": skipped})
    tour.run("git agent-verdict attest --intent 'Add a discount' --commit", 1)

    tour.chapter("4. It fixes the bug and keeps the test. The commit carries a trailer for this very change.")
    tour.write({"prices.py": _WITH_DISCOUNT.format("-"), "test_prices.py": _TESTS.format("", ", discount=1", 4)})
    tour.run(f"git agent-verdict attest --decision {decision} --task 1.1 --commit")
    tour.run("git log -1 --format=%B")

    tour.chapter("5. Any clone can prove it, with no key, no notes and no network.")
    shop, clone = tour.place, tour.place.with_name("clone")
    tour.run("git clone --quiet . ../clone")
    tour.place = clone
    tour.run("git agent-verdict verify HEAD~1..HEAD")

    tour.chapter("6. A commit that skips the hook is caught there.")
    tour.place = shop
    tour.write({"test_prices.py": skipped})
    tour.run("git commit --quiet --no-verify -m 'Tidy the tests'")
    tour.place = clone
    tour.quietly("git pull")
    tour.run("git agent-verdict verify HEAD~2..HEAD", 1)

    tour.chapter("7. For pull requests, the branch is the unit: commit as usual, and have it reviewed once.")
    tour.place = shop
    tour.quietly("git reset --hard HEAD~1")
    tour.quietly("git verdict init --branches")
    tour.quietly("git commit --all --no-verify -m 'Review branches'")
    tour.quietly("git switch --create tax")
    tour.write({"tax.py": "RATE = 0.2\n"})
    tour.run("git commit --quiet -m 'Add a tax rate'")
    tour.write({"tax.py": "RATE = 0.19\n"})
    tour.run("git commit --quiet -m 'Correct the rate'")
    tour.run("git agent-verdict attest --branch --wait")

    tour.chapter("8. A forge squashes it and deletes the branch. The verdict still holds, in any clone.")
    tour.quietly("git switch main")
    tour.quietly("git merge --squash tax")
    tour.run("git commit --quiet --no-verify -m 'Add tax (#1)'")
    tour.quietly("git branch --delete --force tax")
    tour.place = clone
    tour.quietly("git fetch")
    tour.run("git agent-verdict verify origin/main --fetch")
