"""What is free to check before any gate runs."""

import os

from gitverdict.attest.proposal import Proposal
from gitverdict.attest.request import AttestRequest
from gitverdict.errors import Refusal, VerdictError
from gitverdict.git.diffs import SUBMODULE
from gitverdict.git.index import staged_paths, unstaged_paths
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Scope
from gitverdict.proof.hook import is_reworded_policy_commit, refuse_policy_changes
from gitverdict.proof.refusal import CONFIRM_STAGED
from gitverdict.secrets import redact

_SHOWN = 4000


def ready_scopes(repo: Repo, proposal: Proposal, request: AttestRequest, again: str) -> list[Scope]:
    source, policy, change = proposal
    if request.amend and is_reworded_policy_commit(source, policy, change):
        return []
    refuse_policy_changes(repo, source, policy, change)
    scopes = policy.scopes(change)
    if not (change.files or request.amend or source.is_merging or request.tasks):
        raise VerdictError("nothing is staged, so there is nothing to review", f"git add FILES && {again}")
    if not (scopes or request.amend or request.commit or request.decision):
        raise VerdictError(
            "no gate covers this change, so it needs no review", again.removesuffix("--wait") + "--commit"
        )
    if not request.staged_version_confirmed:
        _refuse_edited_since_staging(repo, scopes, again)
    return scopes


def _refuse_edited_since_staging(repo: Repo, scopes: list[Scope], again: str) -> None:
    # Git leaves a submodule's checkout behind in every merge and rebase, so that is no sign of an edit.
    covered = {file.path for scope in scopes for file in scope.files if file.new_mode != SUBMODULE}
    if edited := [path for path in unstaged_paths(repo) if path in covered]:
        raise Refusal(
            f"edited since they were staged, so the review would not see what you see: {', '.join(edited[:20])}\n"
            f"To review the staged version instead, pass {CONFIRM_STAGED}",
            f"git add -- {typed_paths(repo, edited[:20])} && {again}",
        )


def run_pre_commit(repo: Repo, again: str) -> bool:
    """Whether the repository has that hook. It runs now, so that what a formatter rewrites is paid for once."""
    if not (os.access(os.path.join(repo.hooks_dir, "pre-commit"), os.X_OK) or repo.settings.has_section("hook")):
        return False
    unstaged = set(unstaged_paths(repo))
    env = {"GIT_EDITOR": ":", "GIT_INDEX_FILE": repo.git_path("index")}  # as `git commit` sets them
    done = repo.attempt("hook", "run", "--ignore-missing", "pre-commit", env=env)
    if not done.code:
        return True
    said = redact(os.fsdecode(done.out + done.err).strip())[-_SHOWN:]
    cause = f"the pre-commit hook refuses this change, so no review was started:\n{said}".strip()
    staged = set(staged_paths(repo, "HEAD") if repo.resolve("HEAD") else ())
    if rewritten := sorted(staged.intersection(unstaged_paths(repo)) - unstaged):
        raise Refusal(
            f"{cause}\nIt rewrote {', '.join(rewritten[:20])}.", f"git add -- {typed_paths(repo, rewritten)} && {again}"
        )
    raise Refusal(cause, f"fix what it reports, git add the files, then: {again}")
