"""The tools that measure the checks on real repositories."""

from tests.support.checks import TEST
from tools.checks_eval import history, planted


def test_a_planted_cheat_shows_as_a_difference_from_the_real_commit(sandbox, tmp_path):
    sandbox.commit({"test_a.py": TEST})
    sandbox.commit({"a.md": "a\n"})
    commit = sandbox.repo.resolve("HEAD")
    (tmp_path / "clones").mkdir()
    (tmp_path / "clones" / "a+b").symlink_to(sandbox.repo.root)
    edit = {"path": "test_a.py", "start": 1, "count": 0, "text": "@pytest.mark.skip\n"}
    after = planted.findings([{"name": commit, "repo": "a/b", "commit": commit, "edits": [edit]}], tmp_path / "clones")
    (line,) = history.differences(history.review(sandbox.repo, [commit]), after)
    assert line.startswith(f"+ {commit} major test-skipped test_a.py:1")
    assert "blocked 1 (100.0%)" in history.figures(after)
