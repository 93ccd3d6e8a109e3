"""Which runs of commits are worth asking about."""

from collections.abc import Callable, Collection, Iterator, Mapping

from gitverdict.change.change import Change, changes_between
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Policy
from gitverdict.proof.matching import Matcher
from gitverdict.proof.runs import Range, Run


def merged_runs(commits: Range) -> Iterator[Run]:
    """What each merge brings to either parent: a branch to main, or the branch's own work to main's tip."""
    return (Run(parent, commit.id) for commit in commits if commit.parents[1:] for parent in commit.parents)


def failing_stretches(commits: Range, failing: Collection[str], exempt: Collection[str]) -> list[Run]:
    """Each unbroken line of failing commits."""
    stretches: dict[str, Run] = {}
    for commit in commits:
        so_far = stretches.get(commit.parents[0]) if commit.parents else None
        if commit.id in failing and commit.parents:
            stretches[commit.id] = Run(so_far.start if so_far else commit.parents[0], commit.id)
        elif commit.id in exempt and so_far:
            stretches[commit.id] = so_far
    return list({run.start: run for run in stretches.values()}.values())


class Windows:
    """Sums add up, so the index can be asked about every window of commits without reading its change."""

    def __init__(
        self, repo: Repo, commits: Range, changes: Mapping[str, Change], matcher: Matcher, tree_of: Callable[[str], str]
    ) -> None:
        self._repo = repo
        self._commits = commits
        self._changes = changes
        self._matcher = matcher
        self._tree_of = tree_of
        self._steps: dict[Run, Change] = {}  # from a parent to its child
        self._sums: dict[Policy, dict[Run, list[int]]] = {}

    def indexed(
        self, ends: Mapping[str, Policy], failing: Collection[str], exempt: Collection[str], longest: int
    ) -> Iterator[Run]:
        """Those with a failing commit whose sum, within each gate's paths, some verdict is filed under."""
        distances: dict[str, int] = {}
        for commit in self._commits:
            parent = commit.parents[0] if commit.parents else ""
            distances[commit.id] = 0 if commit.id in failing else distances.get(parent, longest) + 1
        near = {end: policy for end, policy in ends.items() if distances[end] < longest and end not in exempt}
        self._read({commit.id for end in near for commit in self._commits.first_parents(end, longest)})
        for end, policy in near.items():
            gates = list({gate.paths: gate for gate in policy.gates}.values())
            later = [0] * len(gates)
            for count, commit in enumerate(self._commits.first_parents(end, longest)):
                totals = [
                    [
                        one + other
                        for one, other in zip(later, self._sums_of(Run(parent, commit.id), policy, gates), strict=True)
                    ]
                    for parent in commit.parents
                ]
                later = totals[0]
                # An exempt commit passes by itself, and would only make the same window again.
                if commit.parents[1:] or (count and commit.id not in exempt):
                    for parent, sums in zip(commit.parents, totals, strict=True):
                        if all(map(self._matcher.index.holds, [each for each in sums if each] or [0])):
                            yield Run(parent, end)

    def _read(self, ids: Collection[str]) -> None:
        commits = [self._commits.commits[each] for each in ids]
        steps = [Run(parent, commit.id) for commit in commits for parent in commit.parents]
        plain = (each for each in commits if each.id in self._changes and not each.parents[1:])
        self._steps |= {Run(each.parents[0], each.id): self._changes[each.id] for each in plain}
        unread = [step for step in steps if step not in self._steps]
        trees = [(self._tree_of(step.start), self._tree_of(step.end)) for step in unread]
        self._steps |= zip(unread, changes_between(self._repo, trees), strict=True)
        self._matcher.sums.read(self._steps[step].pairs[0] for step in steps)

    def _sums_of(self, step: Run, policy: Policy, gates: list[Gate]) -> list[int]:
        known = self._sums.setdefault(policy, {})
        if step not in known:
            known[step] = [self._matcher.sums.total(policy.covered(gate, self._steps[step])) for gate in gates]
        return known[step]
