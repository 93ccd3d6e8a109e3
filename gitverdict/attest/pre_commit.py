"""The repository's pre-commit hook, run before the review, so that what a formatter rewrites is paid for once."""

import os

from gitverdict.errors import Refusal
from gitverdict.git.index import unstaged_paths
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.repo import Repo
from gitverdict.secrets import redact

_SHOWN = 4000


def run_pre_commit(repo: Repo, again: str) -> bool:
    """Whether there was one. It may have changed the index. `again` is the command that is being run."""
    if not (os.access(repo.git_path("hooks/pre-commit"), os.X_OK) or repo.settings.has_section("hook")):
        return False
    unstaged = set(unstaged_paths(repo))
    env = {"GIT_EDITOR": ":", "GIT_INDEX_FILE": repo.git_path("index")}  # as `git commit` sets them
    done = repo.attempt("hook", "run", "--ignore-missing", "pre-commit", env=env)
    if not done.code:
        return True
    said = redact(os.fsdecode(done.out + done.err).strip())[-_SHOWN:]
    cause = f"the pre-commit hook refuses this change, so no review was started:\n{said}".strip()
    staged = set(repo.fields("diff", "--cached", "--name-only", "-z", "--no-renames", "--no-relative"))
    if rewritten := sorted(staged.intersection(unstaged_paths(repo)) - unstaged):
        raise Refusal(
            f"{cause}\nIt rewrote {', '.join(rewritten[:20])}.", f"git add -- {typed_paths(repo, rewritten)} && {again}"
        )
    raise Refusal(cause, f"fix what it reports, git add the files, then: {again}")
