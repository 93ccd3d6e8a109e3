import os
from concurrent.futures import ThreadPoolExecutor

from gitverdict.git.notes import Notes

REF = "refs/notes/example"


def test_concurrent_writers_lose_nothing(sandbox):
    def append(number):
        Notes(sandbox.repo, REF).append({"log/all": [b"%d" % number]}, "Add a line")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(append, range(8)))
    assert sorted(Notes(sandbox.repo, REF).read_folder("log")["log/all"]) == [b"%d" % n for n in range(8)]


def test_two_clones_merge_by_union(sandbox, tmp_path):
    sandbox.commit({"a": "a"})
    clone = sandbox.clone(tmp_path / "clone")
    Notes(sandbox.repo, REF).append({"log/x": [b"ours"], "log/y": [b"only ours"]}, "Add")
    Notes(clone.repo, REF).append({"log/x": [b"theirs"]}, "Add")
    clone.git("fetch", "origin", REF)
    notes = Notes(clone.repo, REF)
    notes.merge(clone.git("rev-parse", "FETCH_HEAD"))
    assert notes.read_folder() == {"log/x": [b"theirs", b"ours"], "log/y": [b"only ours"]}
    clone.git("push", "origin", REF)


def test_lines_outlive_prune_and_gc(sandbox):
    Notes(sandbox.repo, REF).append({"records/ab/cd": [b"kept"]}, "Add")
    doomed = sandbox.git("hash-object", "-w", "--stdin", stdin="unreachable")
    sandbox.git("notes", "--ref", REF, "add", "-m", "a plain note", doomed)
    sandbox.git("gc", "-q", "--prune=now")
    sandbox.git("notes", "--ref", REF, "prune")
    assert Notes(sandbox.repo, REF).read_folder() == {"records/ab/cd": [b"kept"]}


def test_a_lock_left_by_a_dead_git_is_cleared(sandbox):
    sandbox.write({f".git/{REF}.lock": ""})
    os.utime(sandbox.path / f".git/{REF}.lock", (0, 0))
    Notes(sandbox.repo, REF).append({"x": [b"line"]}, "Add")
    assert Notes(sandbox.repo, REF).read(["x", "absent"]) == {"x": [b"line"]}
