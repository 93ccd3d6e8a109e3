"""Giving the commits that their own trailers leave failing the detached verdicts that they have.

The cheap questions come first, and each is asked only about what still fails.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial

from gitverdict.change.change import Change, changes_between, read_change
from gitverdict.git.commits import is_ancestor, read_commits
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Policy, Scope
from gitverdict.proof.matching import Matcher, Question, best_proof
from gitverdict.proof.run_search import Windows, loose_runs, merged_runs, whole_runs
from gitverdict.proof.runs import LONGEST_RUN, Range, Run
from gitverdict.proof.statuses import (
    Allowances,
    EarlierPolicies,
    Judged,
    Terms,
    earlier_forms,
    judge_scopes,
    with_secrets_checked,
)
from gitverdict.settings.project import PolicyError

_USUAL_RUN = 12


def with_detached_verdicts(
    repo: Repo,
    commits: list[Judged],
    changes: dict[str, Change],
    terms_after: Callable[[str], Terms],
    allow: Allowances,
) -> list[Judged]:
    """`commits` are a range's, parents first, as their trailers leave them. `changes` are those already read."""
    matcher = Matcher(repo, allow.arriving_notes)
    if matcher.index.is_empty:
        return commits
    arriving = [judged for judged in commits if judged.commit.id not in allow.landed]
    settled = _Covering(repo, arriving, changes, terms_after, allow, matcher).settle()
    return [settled.get(judged.commit.id, judged) for judged in commits]


class _Covering:
    def __init__(
        self,
        repo: Repo,
        commits: list[Judged],
        changes: dict[str, Change],
        terms_after: Callable[[str], Terms],
        allow: Allowances,
        matcher: Matcher,
    ) -> None:
        self._repo = repo
        self._terms_after = terms_after
        self._allow = allow
        self._matcher = matcher
        self._alone = {judged.commit.id: judged for judged in commits}
        self._changes = changes
        self._range = Range([judged.commit for judged in commits], cache(partial(is_ancestor, repo)))
        self._runs: dict[Run, Judged] = {}  # those for whose change some gate has a verdict
        self._asked: set[tuple[Run, bool]] = set()
        self._chosen: dict[str, Run] = {}
        self._shares: dict[str, set[str]] = {}  # by commit: the reviewed trees with whose change it shares a hunk

    def settle(self) -> dict[str, Judged]:
        self._ask_commits(loosely=False)
        self._ask_runs(merged_runs(self._range), loosely=False)
        windows = Windows(self._repo, self._range, self._changes, self._matcher, self._tree_of)
        exempt = {commit for commit, judged in self._alone.items() if judged.status == "exempt"}
        for longest in (_USUAL_RUN, LONGEST_RUN):
            if failing := self._failing():
                self._ask_runs(windows.indexed(self._ends(), failing, exempt, longest), loosely=False)
        failing = self._failing()
        self._ask_commits(loosely=True)
        if self._failing():
            likely = loose_runs(self._range, failing, exempt, self._shares)
            self._ask_runs([*merged_runs(self._range), *whole_runs(self._range), *likely], loosely=True)
        return {commit: self._outcome(judged) for commit, judged in self._alone.items()}

    def _failing(self) -> set[str]:
        """No verdict can help a change of the policy."""
        return {
            commit
            for commit, judged in self._alone.items()
            if not (judged.passes or judged.changes_policy)
            and not (commit in self._chosen and self._runs[self._chosen[commit]].passes)
        }

    def _ends(self) -> dict[str, Policy]:
        policies = {commit.id: self._terms_after(commit.parents[0]).policy for commit in self._range if commit.parents}
        return {commit: policy for commit, policy in policies.items() if policy.by_branch}

    def _tree_of(self, commit: str) -> str:
        return (self._range.commits.get(commit) or read_commits(self._repo, [commit])[0]).tree

    def _ask_commits(self, *, loosely: bool) -> None:
        changes = [self._changes[commit] for commit in self._failing() if commit in self._changes]
        asked = [(change.commit.parents[0], change) for change in changes if change.commit.parents]
        for (_, change), judged in zip(asked, self._judge(asked, loosely), strict=True):
            if judged:
                self._alone[change.commit.id] = judged
        self._choose()

    def _ask_runs(self, candidates: Iterable[Run], *, loosely: bool) -> None:
        if not (failing := self._failing()):
            return
        runs = [
            run
            for run in dict.fromkeys(candidates)
            if (run, loosely) not in self._asked
            and self._terms_after(run.start).policy.by_branch
            and len(members := self._range.members(run)) > 1
            and not failing.isdisjoint(members)
        ]
        self._asked.update((run, loosely) for run in runs)
        changes = changes_between(self._repo, [(self._tree_of(run.start), self._tree_of(run.end)) for run in runs])
        asked = [(run.start, change) for run, change in zip(runs, changes, strict=True)]
        for start, change in asked:
            change.commit.parents = [start]  # a check that is run again looks there for a commit that it undoes
        for run, judged in zip(runs, self._judge(asked, loosely), strict=True):
            if judged and judged.detached:
                self._runs[run] = judged
        self._choose()

    def _choose(self) -> None:
        if self._runs:
            failing = {commit for commit, judged in self._alone.items() if not judged.passes}
            self._chosen = self._range.choose(failing, {run: judged.passes for run, judged in self._runs.items()})

    def _judge(self, changes: list[tuple[str, Change]], loosely: bool) -> Iterable[Judged | None]:
        """Each change, with the commit that it is made on."""
        terms = [self._terms_after(start) for start, _ in changes]
        scopes = [_scopes(each.policy, change) for each, (_, change) in zip(terms, changes, strict=True)]
        questions = {
            scope: Question(scope, start, partial(_once_held, each.earlier, scope))
            for (start, _), each, own in zip(changes, terms, scopes, strict=True)
            for scope in own
            if each.policy.by_branch or scope.gate.signer
        }
        matches = self._matcher.match(list(questions.values()), loosely=loosely)
        proofs = {
            scope: best_proof(scope, found, self._allow.maintainers)
            for scope, found in zip(questions, matches, strict=True)
        }
        for scope, found in zip(questions, matches, strict=True):
            self._shares.setdefault(scope.change.commit.id, set()).update(each.tree for each in found.near(scope))
        for (_, change), each, own in zip(changes, terms, scopes, strict=True):
            proved = [(scope, proofs.get(scope)) for scope in own]
            yield judge_scopes(change.commit, proved, self._allow, each.earlier) if own else None

    def _outcome(self, alone: Judged) -> Judged:
        run = self._chosen.get(alone.commit.id)
        if run is None or alone.changes_policy:
            return alone
        together = self._runs[run]
        if alone.passes:
            judged = replace(alone, run=run, detached=alone.detached or together.detached) if together.passes else alone
        else:
            status = "covered" if together.status == "verified" else together.status
            gates = {gate: "covered" if each == "verified" else each for gate, each in together.gates.items()}
            judged = replace(together, commit=alone.commit, status=status, gates=gates, run=run)
        check = self._allow.recheck or self._allow.recheck_runs
        if not (check and judged.passes and together.passes):
            return judged
        # These may not be the commits that were reviewed, but others that add up to the same.
        change = self._changes.get(judged.commit.id) or read_change(self._repo, judged.commit)
        return with_secrets_checked(judged, self._terms_after(run.start).policy, change, check)


def _scopes(policy: Policy, change: Change) -> list[Scope]:
    """None where no detached verdict can count."""
    try:
        return policy.scopes(change) if policy.takes_detached_verdicts and not policy.touched_files(change) else []
    except PolicyError:
        return []


def _once_held(earlier: EarlierPolicies, scope: Scope, criteria: str) -> bool:
    return any(gate.criteria == criteria for _, gate in earlier_forms(earlier(), scope.gate))
