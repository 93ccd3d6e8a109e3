"""The faults. Each does its harm, shows that the next command works, and says whether it struck in mid-flight."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from gitverdict.decisions.refs import DECISION_NOTES
from gitverdict.git.notes import Notes
from gitverdict.proof.records import REVIEW_NOTES
from tests.support.decisions import VERDICT
from tests.support.sandbox import Sandbox
from tools.faults.world import World

ATTEST = ("agent-verdict", "attest", "--intent", "Change the number", "--commit")
NEWER = b'{"version": 99}'
_took: dict[tuple[str, ...], float] = {}


def _kill_during(world: World, rng: Random, *args: str, worker_too: bool = False) -> bool:
    """Kill the command's process group at a random point of the time that it last took."""
    process = subprocess.Popen(
        ["git", *args],
        cwd=world.main.path,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    started = time.monotonic()
    try:
        process.wait(rng.uniform(0.05, 1.1) * _took.get(args[:2], 60))
        _took[args[:2]] = time.monotonic() - started
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        with contextlib.suppress(OSError, ValueError):
            worker = int((world.main.path / ".git/gitverdict/review.pid").read_text())
            if worker_too and worker in world.processes():
                os.killpg(worker, signal.SIGKILL)
    struck = process.wait() == -signal.SIGKILL
    world.settle()
    return struck


def _finish_change(world: World, *, defective: bool) -> None:
    """Whatever happened, a defect must still be blocked and a sound change must still land."""
    main = world.main
    if defective:
        main.agent_verdict("commit", code=2)
        main.agent_verdict(*ATTEST[1:], code=1)
        world.stage(main, defective=False)
    if main.git("diff", "--cached", "--name-only"):
        main.agent_verdict(*ATTEST[1:])


def _record(world: World, place: Sandbox) -> None:
    place.verdict("record", f"Decision number {next(world.numbers)}")


def kill_attest(world: World, rng: Random) -> bool:
    defective = rng.random() < 0.4
    world.stage(world.main, defective=defective)
    struck = _kill_during(world, rng, *ATTEST, worker_too=rng.random() < 0.8)
    assert not (defective and world.main.agent_verdict("await", code=None).code == 0)
    _finish_change(world, defective=defective)
    return struck


def kill_commit(world: World, rng: Random) -> bool:
    world.stage(world.main, defective=False)
    world.main.agent_verdict(*ATTEST[1:-1], "--wait")
    struck = _kill_during(world, rng, "agent-verdict", "commit")
    if world.main.git("diff", "--cached", "--name-only"):
        world.main.agent_verdict("commit")
    return struck


def _finish_decisions(world: World) -> None:
    for decision in world.main.verdict("list", "--json").json():
        if decision["id"] not in world.decisions and decision["summary"] == VERDICT["verdict_summary"]:
            world.main.verdict("plan", decision["id"])
    assert world.main.git("status", "--porcelain", "--", "plans") == ""


def kill_decide(world: World, rng: Random) -> bool:
    struck = _kill_during(world, rng, "verdict", "decide", f"Try idea number {next(world.numbers)}")
    _finish_decisions(world)
    return struck


def _converge(world: World) -> None:
    world.main.verdict("sync")
    refs = ("for-each-ref", "refs/tags/verdict", "refs/notes")
    assert world.main.git(*refs) == world.server.git(*refs)


def _diverge(world: World) -> None:
    for place in (world.other, world.main):
        _record(world, place)
        place.verdict("context", "add-goal", f"Goal {next(world.numbers)}")
    world.other.verdict("sync")


def kill_sync(world: World, rng: Random) -> bool:
    _diverge(world)
    struck = _kill_during(world, rng, "verdict", "sync")
    _converge(world)
    return struck


def full_disk(world: World, rng: Random) -> bool:
    job = rng.choice(["attest", "attest", "decide", "sync"])
    defective = rng.random() < 0.3
    if job == "attest":
        world.stage(world.main, defective=defective)
    elif job == "sync":
        _diverge(world)
    filler = world.disk / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(world.disk).free - 4096 * rng.randrange(40 if job == "attest" else 14)))
    args = {
        "attest": ATTEST,
        "decide": ("verdict", "decide", f"Try idea {next(world.numbers)}"),
        "sync": ("verdict", "sync"),
    }
    result = world.main.run("git", *args[job], code=None)
    world.settle()
    filler.unlink()
    assert "Traceback" not in result.err and (result.code == 0 or "next: " in result.err), result.text
    if job == "attest":
        _finish_change(world, defective=defective)
    else:
        (_finish_decisions if job == "decide" else _converge)(world)
    return result.code == 2


def stale_lock(world: World, rng: Random) -> bool:
    """Our own refs' locks are cleared. Git's are the user's to remove, so they must be named."""
    main = world.main
    world.stage(main, defective=False)
    ours = [REVIEW_NOTES, *main.git("for-each-ref", "--format=%(refname)", "refs/agent-verdict").split()[:1]]
    name = rng.choice(["index", "HEAD", "refs/heads/main", *ours])
    main.write({f".git/{name}.lock": ""})
    lock = main.path / f".git/{name}.lock"
    os.utime(lock, (0, 0))
    result = main.agent_verdict(*ATTEST[1:], code=0 if name in ours else 2)
    assert name in ours or lock.name in result.err, result.text
    lock.unlink(missing_ok=True)
    _finish_change(world, defective=False)
    return True


def eight_worktrees(world: World, rng: Random) -> bool:
    places = [Sandbox(world.folder / f"worktree-{next(world.numbers)}") for _ in range(8)]
    defects = [rng.random() < 0.3 for _ in places]
    for place, defective in zip(places, defects, strict=True):
        world.main.git("worktree", "add", "-q", place.path)
        world.stage(place, defective=defective)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda place, defective: place.run("git", *ATTEST, code=int(defective)), places, defects))
    for place, defective in zip(places, defects, strict=True):
        shown = place.agent_verdict("show", "--json").json()
        assert defective or (shown["status"] == "verified" and all(review["record"] for review in shown["gates"]))
        world.main.git("worktree", "remove", "--force", place.path)
    return True


def damaged_record(world: World, rng: Random) -> bool:
    main = world.main
    defective = rng.random() < 0.5
    world.stage(main, defective=defective)
    main.agent_verdict(*ATTEST[1:-1], "--wait", code=int(defective))
    main.verdict("context", "add-goal", f"Goal {next(world.numbers)}")
    for ref in (REVIEW_NOTES, DECISION_NOTES):
        notes = Notes(main.repo, ref)
        path, lines = rng.choice(sorted(notes.read_folder().items()))
        line = rng.choice([lines[0][: len(lines[0]) // 2], rng.randbytes(20).replace(b"\n", b""), b"[]", NEWER])
        notes.append({path: [line]}, "Damage")
        if (ref, line) == (DECISION_NOTES, NEWER):
            # An event that we cannot understand may change what binds, so the answer is to upgrade.
            assert "upgrade gitverdict" in main.verdict("doctor", code=1).out
            main.git("update-ref", ref, f"{ref}^")
    junk = main.git("hash-object", "-w", "--stdin", stdin=rng.choice(["{", "[]", '{"version": 99}']))
    for ref in main.git("for-each-ref", "--format=%(refname)", "refs/agent-verdict").split():
        main.git("update-ref", ref, junk)
    world.damaged = True
    main.agent_verdict("commit", code=2)
    _finish_change(world, defective=defective)
    return True


# How often each comes up, out of their sum.
FAULTS = {
    kill_attest: 10,
    kill_commit: 8,
    kill_decide: 8,
    kill_sync: 8,
    full_disk: 7,
    stale_lock: 4,
    eight_worktrees: 1,
    damaged_record: 4,
}
