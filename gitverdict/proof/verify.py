"""Checking that each commit of a range has a verdict for its change. Nothing in the repository is run."""

import os
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from gitverdict.change.change import Change, read_as_plain_merge, read_change, read_changes
from gitverdict.change.subtrees import brought_in
from gitverdict.errors import VerdictError
from gitverdict.git.commits import (
    Commit,
    IncompleteHistory,
    commits_between,
    is_shallow,
    read_commits,
    resolve_commit,
    split_range,
)
from gitverdict.git.repo import Repo
from gitverdict.policy.judging import earlier_policies, judging_policy
from gitverdict.policy.policy import Policy
from gitverdict.proof.statuses import Allowances, Judged, Terms, judge_change, with_override
from gitverdict.settings.project import POLICY_FILE, PolicyError, has_policy


def resolve_range(repo: Repo, text: str | None) -> tuple[str, str]:
    """With no range: what is not yet upstream or, if that is nothing, all since the policy was first committed."""
    if text:
        base, tip = split_range(repo, text)
        if base is None:
            raise _no_policy(text + "^")
        return base, tip
    tip = resolve_commit(repo, "HEAD")
    upstream = repo.resolve("@{upstream}")
    if upstream and has_policy(repo, upstream) and repo.text("rev-list", "-1", tip, f"^{upstream}"):
        return upstream, tip
    if is_shallow(repo):
        raise IncompleteHistory("a shallow clone does not show where the policy began")
    versions = repo.text("rev-list", "--topo-order", tip, "--", POLICY_FILE).split()
    if not versions:
        raise _no_policy("HEAD")
    return versions[-1], tip


def _no_policy(where: str) -> VerdictError:
    return VerdictError(
        f"there is no {POLICY_FILE} at {where}, so nothing says what to verify",
        f"start the range at or after the commit that added it (git log --oneline -- {POLICY_FILE}); "
        "with none yet: git verdict init, or git verdict init --from-hook for gates declared in a hook",
    )


def verify(repo: Repo, base: str, tip: str, allow: Allowances) -> Iterator[Judged]:
    """Judge each commit of `base..tip`, parents first, by the policy at `base`."""
    if not has_policy(repo, base):
        raise _no_policy(base[:12])
    if allow.maintainers and not os.path.isfile(allow.maintainers):
        raise VerdictError(f"no maintainers file at {allow.maintainers}", "name a file of SSH allowed signers")
    return judge_commits(repo, base, commits_between(repo, base, tip), allow)


class _Lineage(NamedTuple):
    """What judges a commit's children."""

    accepted: str | None  # the last commit whose policy was accepted
    policy: Policy | PolicyError


class _Lineages:
    """The policy as it passes from commit to commit."""

    def __init__(self, repo: Repo, base: str | None, allow: Allowances) -> None:
        self._repo = repo
        self._base = base
        self._allow = allow
        self._known: dict[str, _Lineage] = {}
        self._starting_at = cache(self._read)
        self._earlier = cache(lambda accepted: earlier_policies(repo, accepted, base or accepted) if accepted else [])
        self.takes_detached_verdicts = False  # under some policy so far

    def _read(self, accepted: str | None) -> _Lineage:
        try:
            policy = judging_policy(self._repo, accepted, base=self._base) or Policy([])
        except PolicyError as error:
            return _Lineage(accepted, error)
        self.takes_detached_verdicts |= policy.takes_detached_verdicts
        return _Lineage(accepted, policy.with_signers(self._allow.signers) if self._allow.signers else policy)

    def _after(self, commit: str | None) -> _Lineage:
        return self._known.get(commit or "") or self._starting_at(self._base or commit)

    def terms_after(self, commit: str) -> Terms:
        accepted, policy = self._after(commit)
        return Terms(policy if isinstance(policy, Policy) else Policy([]), partial(self._earlier, accepted))

    def judge_by_trailers(self, commits: list[Commit]) -> Iterator[tuple[Judged, Change]]:
        squashes = brought_in(self._repo, commits)
        for change in read_changes(self._repo, commits):
            commit = change.commit
            inherited = list(map(self._after, commit.parents)) or [self._after(None)]
            if commit.id in squashes:
                self._known[commit.id] = inherited[0]
                yield Judged(commit, "exempt", detail="a subtree, which is reviewed in its merge", passes=True), change
                continue
            judged = self._judge(change, inherited[0])
            if not judged.passes and len(commit.parents) == 2 and len(change.pairs) == 1:
                # A subtree's merge also passes like any other, if the squashed commit passes by itself.
                sides = (each for each in read_commits(self._repo, commit.parents[1:]) if each.id in self._known)
                changes = [*(read_change(self._repo, each) for each in sides), read_as_plain_merge(self._repo, commit)]
                plain = [self._judge(each, inherited[0]) for each in changes]
                judged = plain[-1] if all(each.passes for each in plain) else judged
            self._known[commit.id] = self._passed_on(judged, change, inherited)
            yield judged, change

    def _judge(self, change: Change, lineage: _Lineage) -> Judged:
        try:
            judged = judge_change(lineage.policy, change, self._allow, partial(self._earlier, lineage.accepted))
        except PolicyError as error:
            if self._base:
                raise
            judged = Judged(change.commit, "unknown", detail=error.cause)
        return with_override(self._repo, judged, self._allow.maintainers)

    def _passed_on(self, judged: Judged, change: Change, inherited: list[_Lineage]) -> _Lineage:
        accepted, policy = inherited[0]
        policies = [each.policy for each in inherited if isinstance(each.policy, Policy)]
        # A merge that fails by its trailers may have a detached verdict, which must not cost a parent's new policy.
        may_pass = not judged.changes_policy and any(each.takes_detached_verdicts for each in policies)
        is_new = judged.changes_policy or any(each.accepted != accepted for each in inherited)
        if is_new and (judged.passes or may_pass or not self._base):
            return self._starting_at(change.commit.id)
        if isinstance(policy, Policy) and policy.literal_paths:
            unmatched = set().union(*(each.unmatched for each in policies))
            policy = policy if unmatched == policy.unmatched else policy.changed(policy.gates, unmatched)
            return _Lineage(accepted, policy.after(change))
        return inherited[0]


def judge_commits(repo: Repo, base: str | None, commits: list[Commit], allow: Allowances) -> Iterator[Judged]:
    """Without `base`, describe history instead: each commit by the policy of its time, accepted or not."""
    lineages = _Lineages(repo, base, allow)
    done: list[Judged] = []
    # From the first that fails or may be in a run, a later commit can change the answer.
    held: list[Judged] = []
    changes: dict[str, Change] = {}
    for judged, change in lineages.judge_by_trailers(commits):
        if lineages.takes_detached_verdicts:
            changes[judged.commit.id] = change
        if held or changes or not judged.passes:
            held.append(judged)
        else:
            done.append(judged)
            yield judged
    if changes and not all(judged.passes for judged in held):
        from gitverdict.proof.covering import with_detached_verdicts

        held = with_detached_verdicts(repo, done + held, changes, lineages.terms_after, allow)[len(done) :]
    yield from held
