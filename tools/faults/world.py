"""Two clones and a server, with what must stay true of them."""

import gc
import itertools
import json
import shutil
import subprocess
import time
from pathlib import Path

from gitverdict.system.locks import wait_until_free
from tests.support.decisions import PLAN, VERDICT
from tests.support.fake_model import FakeModel
from tests.support.gate import MODEL, OFFLINE, gate
from tests.support.sandbox import Sandbox

PLANTED = "planted_defect = True"
_DISK_SIZE = "24m"


class World:
    def __init__(self, folder: Path, *, on_small_disk: bool, replacing: "World | None" = None) -> None:
        if replacing:
            replacing.close()
        self.folder = folder
        self.disk = folder / "disk"
        self.disk.mkdir(parents=True)
        self._mounted = on_small_disk
        if on_small_disk:
            subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={_DISK_SIZE}", "none", self.disk], check=True)
        model = FakeModel(folder / "model")
        model.object_to(PLANTED, path="")
        model.answer("verdict", VERDICT)
        model.answer("plan", PLAN)
        self.server = Sandbox.create(folder / "server.git", "--bare")
        self.main = Sandbox.create(self.disk / "main")
        self.main.git("remote", "add", "origin", self.server.path)
        gate(self.main, OFFLINE + MODEL).git("push", "origin", "main")
        self.other = self.server.clone(folder / "other")
        model.serve(self.main)
        self.numbers = itertools.count()
        self.decisions: set[str] = set()  # every id that a command reported as frozen
        self.lines: set[str] = set()  # every line that the notes have held
        self.damaged = False

    def close(self) -> None:
        self.settle()
        if self._mounted:
            subprocess.run(["umount", "--lazy", self.disk], check=True)
        shutil.rmtree(self.folder)

    def stage(self, place: Sandbox, *, defective: bool) -> None:
        number = next(self.numbers)
        place.stage({"work.py": f"number = {number}\n" + f"{PLANTED}\n" * defective})

    def processes(self) -> list[int]:
        """Every process at work in this world, detached ones too."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if (entry / "cwd").readlink().is_relative_to(self.folder):
                    found.append(int(entry.name))
            except OSError:
                continue
        return found

    def settle(self) -> None:
        gc.collect()  # commands that ran in this process keep their `git cat-file` until then
        give_up = time.monotonic() + 120
        while self.processes():
            assert time.monotonic() < give_up, "a process never ended"
            time.sleep(0.01)
        for lock in self.folder.glob("**/gitverdict/review.lock"):
            wait_until_free(str(lock))  # a killed review's watcher holds it until it has cleared up

    def check(self) -> None:
        main = self.main
        for place in (main, self.server):
            assert place.run("git", "fsck", "--no-dangling", "--no-progress").out == ""
        main.agent_verdict("verify", "start..HEAD")
        assert PLANTED not in main.git("log", "-p", "--branches"), "an unreviewed or blocked change landed"
        for commit in main.agent_verdict("log", "start..HEAD", "--json").json():
            assert all(review["record"] for review in commit["gates"]), f"no record for {commit['commit']}"
        listed = {decision["id"] for decision in main.verdict("list", "--json").json()}
        assert listed >= self.decisions, "a decision was lost"
        for unreported in listed - self.decisions:
            main.verdict("show", unreported)
        self.decisions = listed
        refs = main.git("for-each-ref", "--format=%(refname)", "refs/notes").split()
        lines = (
            set(main.run("git", "grep", "--text", "-h", "", *refs, "--", code=None).out.split("\n")) if refs else set()
        )
        assert lines >= self.lines, "a line of the notes was lost"
        self.lines = lines
        report = json.loads(main.verdict("doctor", "--json", code=None).out)
        unsound = {check["check"] for check in report["checks"] if not check["ok"]}
        assert unsound <= ({"review records", "decisions"} if self.damaged else set()), report
