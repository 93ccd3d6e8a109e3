"""The outcomes of recent runs, by tree, so that a change's base need not run again. Losing them costs only time."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

from gitverdict.change.hashing import hash_fields
from gitverdict.gates.evidence.junit import Case, Outcomes
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.system.files import replace_file
from gitverdict.system.folders import own_file

_MOST_KEPT = 50


def _place(repo: Repo, gate: Gate, tree: str) -> Path:
    return Path(own_file(repo.common_dir, "test-runs"), hash_fields("test run 1", gate.criteria, tree) + ".json")


def recall(repo: Repo, gate: Gate, tree: str) -> Outcomes | None:
    with suppress(OSError, ValueError, TypeError):
        stored = json.loads(_place(repo, gate, tree).read_bytes())
        passed, failed, skipped = (Counter(Case(*map(str, case)) for case in cases) for cases in stored)
        return Outcomes(passed, failed, skipped) or None
    return None


def keep(repo: Repo, gate: Gate, tree: str, outcomes: Outcomes) -> None:
    place, counts = _place(repo, gate, tree), (outcomes.passed, outcomes.failed, outcomes.skipped)
    with suppress(OSError):
        replace_file(place, json.dumps([list(each.elements()) for each in counts]).encode())
        for old in sorted(place.parent.glob("*.json"), key=lambda each: each.stat().st_mtime)[:-_MOST_KEPT]:
            old.unlink()
