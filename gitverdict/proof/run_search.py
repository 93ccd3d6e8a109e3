"""Which runs of commits are worth asking about."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import product

from gitverdict.change.change import Change, changes_between
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Policy
from gitverdict.proof.matching import Matcher
from gitverdict.proof.runs import LONGEST_RUN, Range, Run

# A branch's first and last commits may have no hunk that its whole change has.
_MARGIN = 4


def merged_runs(commits: Range) -> Iterator[Run]:
    """What each merge brings to either parent: a branch to main, or the branch's own work to main's tip."""
    return (Run(parent, commit.id) for commit in commits if commit.parents[1:] for parent in commit.parents)


def whole_runs(commits: Range) -> Iterator[Run]:
    """All of the range, from whichever commit outside it is the fork."""
    outside = dict.fromkeys(parent for commit in commits for parent in commit.parents if parent not in commits.commits)
    return (Run(start, end) for end in list(commits.commits)[-1:] for start in outside)


def loose_runs(
    commits: Range, failing: Collection[str], exempt: Collection[str], shares: Mapping[str, set[str]]
) -> Iterator[Run]:
    """In each unbroken line of failing commits: all of it, and from the first to the last with hunks of one verdict."""
    lines: dict[str, list[str]] = {}  # by last commit, each starting with the commit that it is made on
    for commit in commits:
        if commit.parents and (commit.id in failing or (commit.id in exempt and commit.parents[0] in lines)):
            line = lines[commit.id] = lines.pop(commit.parents[0], [commit.parents[0]])
            line.append(commit.id)
    for line in lines.values():
        yield Run(line[0], line[-1])
        places: dict[str, list[int]] = {}
        for place, each in enumerate(line[1:], 1):
            for verdict in shares.get(each, ()):
                places.setdefault(verdict, []).append(place)
        for first, last in {(each[0], each[-1]) for each in places.values() if each[-1] - each[0] < LONGEST_RUN}:
            yield from (Run(*ends) for ends in product(line[:first][-_MARGIN:], line[last:][:_MARGIN]))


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
