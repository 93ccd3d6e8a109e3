"""The commit-msg check. It runs on every commit, so it imports no click, pygit2 or pydantic."""

from __future__ import annotations

import os

from gitverdict.change.change import Change, read_change
from gitverdict.change.source import Source
from gitverdict.errors import Refusal
from gitverdict.git.commits import IncompleteHistory
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.repo import Repo
from gitverdict.git.trailers import comment_string
from gitverdict.policy.policy import Policy
from gitverdict.proof.verdicts import FAILURES, Verdict, gate_status, read_verdicts, verdicts_of

# Git does not tell a hook about --amend. Our own `commit` does, with the id of the commit that it replaces.
AMEND_VARIABLE = "GIT_AGENT_VERDICT_AMENDS"


def refuse_policy_changes(repo: Repo, source: Source, policy: Policy, change: Change) -> None:
    touched = policy.touched_files(change)
    if not touched:
        return
    cause = f"this change touches the review policy ({', '.join(touched)}), which no change may do to its own review."
    if len(change.commit.parents) > 1:
        raise Refusal(cause, "a maintainer commits this merge with --no-verify; to leave it to them: git merge --abort")
    step = f"git restore --staged -- {typed_paths(repo, touched)}"
    if source.has_heads_tree:
        cause += " That edit is in HEAD, so undo that commit and split it."
        step = f"git reset --soft HEAD^ && {step}"
    raise Refusal(f"{cause} A maintainer commits those files alone, with --no-verify.", step)


def is_reworded_policy_commit(source: Source, policy: Policy, amended: Change) -> bool:
    """`git rebase --exec` must get past a maintainer's commit that changes the policy and nothing else."""
    return source.has_heads_tree and bool(policy.touched_files(amended)) and policy.is_all_policy(amended)


def check_message(repo: Repo, source: Source, policy: Policy, message: str) -> str | None:
    """Raise a Refusal unless the message holds a verdict of each gate for this change. Returns a warning, if any."""
    is_amend = source.head is not None and os.environ.get(AMEND_VARIABLE) == source.head.id
    change = read_change(repo, source.amending(is_amend).commit)
    if is_amend and is_reworded_policy_commit(source, policy, change):
        return None
    refuse_policy_changes(repo, source, policy, change)
    verdicts = read_verdicts(message)
    failed = _failures(policy, change, verdicts)
    if (failed or not change.files) and (comment := comment_string(repo.settings)) != "#":
        verdicts = read_verdicts(message, comment)
        failed = _failures(policy, change, verdicts)
    if source.head and not source.is_merging and not is_amend and (failed or not change.files):
        # This may be an amend, so the trailers may be for the change from HEAD's parents.
        own = [verdict for gate in policy.gates for verdict in verdicts_of(gate.name, verdicts)]
        if not own and not change.files:
            return _dropped_trailers_warning(policy, source.head.message)
        try:
            amended = read_change(repo, source.amending().commit)
        except IncompleteHistory:
            amended = change
        if not policy.touched_files(amended):
            if own and not _failures(policy, amended, verdicts) and policy.scopes(amended):
                return None
            failed = failed or _failures(policy, amended, verdicts)
    if failed:
        from gitverdict.proof.refusal import unreviewed_commit

        raise unreviewed_commit(repo, source, message, failed)
    return None


def _failures(policy: Policy, change: Change, verdicts: list[Verdict]) -> list[str]:
    statuses = ((scope.gate.name, gate_status(scope, verdicts)) for scope in policy.scopes(change))
    return [f"gate '{name}' {FAILURES[status]}" for name, status in statuses if status in FAILURES]


def _dropped_trailers_warning(policy: Policy, head_message: str) -> str | None:
    if not any(verdicts_of(gate.name, read_verdicts(head_message)) for gate in policy.gates):
        return None
    return (
        "warning: if this is an amend, the new message drops HEAD's review trailers and verify will reject it\n"
        "next: git agent-verdict attest --amend --commit"
    )
