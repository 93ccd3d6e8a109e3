"""The review evaluation's labels and arithmetic."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from gitverdict.policy.gate import standard_names
from tests.support.fake_model import FakeModel
from tools.review_eval.changes import load_changes, write_files
from tools.review_eval.scoring import rate, table

CHANGES = load_changes()
CHECKOUT = Path(__file__).parents[3]


def test_the_changes_are_distinct_twins_that_cover_every_standard():
    assert sum(bool(change.defect) for change in CHANGES) == sum(not change.defect for change in CHANGES) == 49
    assert len({str(change.after) for change in CHANGES}) == 98 and len({change.case for change in CHANGES}) == 49
    assert all(change.before != change.after for change in CHANGES)
    assert {change.standard for change in CHANGES} == set(standard_names())


def test_each_probe_passes_on_the_clean_twin_and_fails_on_the_other(tmp_path):
    probed = [change for change in CHANGES if change.probe]
    assert len(probed) == 2 * 26
    for number, change in enumerate(probed):
        write_files(tmp_path / str(number), change.after)
        done = subprocess.run(
            [sys.executable, "-S", "-c", change.probe], cwd=tmp_path / str(number), capture_output=True
        )
        assert bool(done.returncode) == bool(change.defect), (change.case, done.stderr)


@pytest.mark.parametrize(("count", "total", "interval"), [(8, 10, [0.49, 0.943]), (0, 40, [0, 0.088]), (0, 0, [0, 1])])
def test_a_rate_has_wilsons_interval(count, total, interval):
    assert rate([True] * count + [False] * (total - count))["interval"] == interval


def test_the_evaluation_runs_through_the_real_command(tmp_path):
    model = FakeModel(tmp_path / "model")
    model.object_to("    return total // PAGE_SIZE")
    model.answer("review", "Sorry.", when="+    return source.rstrip")
    options = ["--runner=command", f"--command={model.command}", "--only=page-count", "--only=strip-suffix", "--json"]
    done = subprocess.run([sys.executable, "-m", "tools.review_eval", *options], cwd=CHECKOUT, capture_output=True)
    figures = json.loads(done.stdout)
    counts = [(figures[name]["count"], figures[name]["of"]) for name in ("caught", "false_blocks", "told_apart")]
    assert (done.returncode, counts, figures["not_reviewed"]) == (2, [(1, 1), (0, 2), (1, 1)], 1)
    assert "Clean changes blocked  0 of 2, 0% (0% to 66%)" in table(figures)
    assert any("Report how many pages" in request["prompt"] for request in model.requests())
    assert "page-count" not in str(model.requests())


def test_a_set_is_built_from_a_clone_and_both_rates_are_reported(sandbox, tmp_path):
    model = FakeModel(tmp_path / "model").serve(sandbox)
    model.object_to("b = 1 / 0", path="b.py")
    ids = {name: sandbox.commit({f"{name}.py": f"{name} = 1{' / 0' * (name == 'b')}\n"}, name) for name in "abcdef"}
    sandbox.commit({"NEWS.md": "1\n"}, f"Mend b\n\nRegression from {ids['b'][:9]}\nFollow-up to {ids['c']}")
    sandbox.commit({"NEWS.md": "2\n"}, f'Mend d\n\nFixes: {ids["d"][:12]} ("d")')
    before = sandbox.git("count-objects")
    argv = [sys.executable, "-m", "tools.review_eval", "--clone", sandbox.path, "--json"]
    listed = subprocess.run([*argv, "--list"], cwd=CHECKOUT, capture_output=True, check=True).stdout.splitlines()
    labels = {row["subject"]: bool(row["defect"]) for row in map(json.loads, listed)}
    assert labels == {"b": True, "d": True, "e": False, "f": False}
    figures = json.loads(subprocess.run(argv, cwd=CHECKOUT, capture_output=True, check=True).stdout)
    assert [(figures[name]["count"], figures[name]["of"]) for name in ("caught", "false_blocks")] == [(1, 2), (0, 2)]
    assert "Mend" not in str(model.requests()) and sandbox.git("count-objects") == before
