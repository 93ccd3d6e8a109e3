"""One review, through the real command, in a repository where nothing tells the reviewer what it should find."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gitverdict.git.calls import outside_environment
from gitverdict.git.repo import Repo
from tools.review_eval.changes import Change, write_files
from tools.review_eval.history import PastCommit
from tools.review_eval.scoring import Outcome

_AGENT_VERDICT = Path(sys.executable).parent / "git-agent-verdict"
_PLAIN_COMMITS = (
    *("-c", "user.name=Author", "-c", "user.email=author@example.com"),
    *("-c", "commit.gpgSign=false", "-c", f"core.hooksPath={os.devnull}"),
)


def review_planted(change: Change, settings: dict[str, str], timeout: str) -> Outcome:
    with _repository(change.standard, settings, "sha1") as repo:
        _commit(repo, change.before, "Start")
        _commit(repo, change.after, change.intent)
        return _review(repo, ["HEAD", "--timeout", timeout], Outcome(change.case, change.standard, change.defect, 0))


def review_past(past: PastCommit, clone: Repo, standard: str, settings: dict[str, str], timeout: str) -> Outcome:
    """It borrows the clone's objects and none of its refs, so the clone is untouched and its decisions do not bind."""
    with _repository(standard, settings, clone.object_format) as repo:
        Path(repo.objects_dir, "info").mkdir(exist_ok=True)
        Path(repo.objects_dir, "info/alternates").write_text(clone.objects_dir + "\n")
        if os.path.exists(shallow := clone.git_path("shallow")):
            Path(repo.git_dir, "shallow").write_bytes(Path(shallow).read_bytes())
        outcome = Outcome(past.case, standard, past.defect, 0, commit=past.commit)
        return _review(repo, [past.commit, "--policy", "HEAD", "--timeout", timeout], outcome)


@contextmanager
def _repository(standard: str, settings: dict[str, str], object_format: str) -> Iterator[Repo]:
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(folder, outside_environment())
        repo.git("init", "-q", f"--object-format={object_format}")
        for key, value in settings.items():
            repo.git("config", f"agent-verdict.{key}", value)
        _commit(repo, {".gitverdict": f'[gate "review"]\n\tstandard = {standard}\n'}, "Add the review policy")
        yield repo


def _commit(repo: Repo, files: dict[str, str], subject: str) -> None:
    write_files(Path(repo.root), files)
    repo.git("add", "-f", ".")
    repo.git(*_PLAIN_COMMITS, "commit", "-q", "--allow-empty", "-m", subject)


def _review(repo: Repo, arguments: list[str], outcome: Outcome) -> Outcome:
    started = time.monotonic()
    argv = [str(_AGENT_VERDICT), "review", *arguments, "--json"]
    done = subprocess.run(argv, cwd=repo.root, env=repo.env, capture_output=True, text=True)
    outcome.seconds = time.monotonic() - started
    report = json.loads(done.stdout) if done.returncode in (0, 1) and done.stdout else {}
    if report.get("gates"):
        (gate,) = report["gates"]
        outcome.blocked, outcome.findings = report["blocked"], report["findings"]
        outcome.reviewer, outcome.usage = gate["reviewer"], gate["usage"]
    else:
        outcome.error = done.stderr.strip() or "the gate did not run"
    return outcome
