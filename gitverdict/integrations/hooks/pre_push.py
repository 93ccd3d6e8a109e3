"""The pre-push hook: it sends the verdicts, and judges the push as the server will."""

import os
from dataclasses import replace
from functools import partial

from gitverdict.decisions.tags import decision_of_ref
from gitverdict.errors import VerdictError
from gitverdict.git.callers import callers_options
from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.pushes import push_allowances, rule_on_updates
from gitverdict.integrations.hooks.updates import (
    BRANCHES,
    Remote,
    Ruling,
    Update,
)
from gitverdict.integrations.sync import fetch, sync
from gitverdict.policy.judging import sound_policy
from gitverdict.proof.records import REVIEW_NOTES


def rule_before_push(repo: Repo, remote: str, lines: list[str]) -> list[Ruling]:
    """`lines` are the pre-push hook's input. The remote's default branch is taken as last fetched."""
    updates = []
    for _, new, ref, old in (line.rsplit(" ", 3) for line in lines):
        # What the remote holds may not be here yet; git then refuses the push unless it is forced.
        is_unknown = ref.startswith(BRANCHES) and not repo.resolve(f"{old}^{{commit}}")
        updates.append(Update.of(ref, "0" if is_unknown else old, new))
    tracking = f"refs/remotes/{remote}/"
    named = os.fsdecode(repo.attempt("symbolic-ref", "--quiet", tracking + "HEAD").out).strip()
    # Only a clone records the default branch; after `git remote add`, the remote must say.
    told = "" if named else repo.text("ls-remote", "--symref", "--", remote, "HEAD").partition("\t")[0]
    name = named.removeprefix(tracking) or told.partition(BRANCHES)[2] or "HEAD"
    pushed_over = next((update.old for update in updates if update.ref == BRANCHES + name), None)
    default = pushed_over or repo.resolve(tracking + name)
    tips = [update.new for update in updates if update.new and update.ref.startswith(BRANCHES)]
    policies = [sound_policy(repo, tip) for tip in (default, tips[0])] if tips else []
    # `init --branches` installs this hook unasked, and it must not stop the maintainer who pushes that very policy.
    allow = replace(push_allowances(repo, updates), policy_changes=any(each.by_branch for each in policies))
    judge = partial(rule_on_updates, repo, updates, Remote(BRANCHES + name, default, tracking), allow)
    rulings = judge()
    if not (any(each.takes_detached_verdicts for each in policies) and _may_sync(repo, remote, updates)):
        return rulings
    try:
        if any(ruling.refusal for ruling in rulings):
            fetch(repo)  # a signer may have left a verdict there
            rulings = judge()
        if not any(ruling.refusal for ruling in rulings):
            sync(repo, remote)
    except VerdictError as error:
        rulings.append(Ruling(REVIEW_NOTES, f"was not sent: {error}"))
    return rulings


def _may_sync(repo: Repo, remote: str, updates: list[Update]) -> bool:
    """With the default remote alone, since a sync also takes in the remote's decisions."""
    # Git would find that a ref which it is about to push has moved.
    is_sent = any(
        each.ref.startswith("refs/notes/") or decision_of_ref(repo, each.ref, each.old, each.new) for each in updates
    )
    return (
        not is_sent and remote == default_remote(repo) and {"--dry-run", "-n"}.isdisjoint(callers_options("push") or ())
    )
