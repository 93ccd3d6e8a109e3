"""Runs: consecutive commits of a range, which may together make one reviewed change."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from gitverdict.git.commits import Commit

# Of a branch that lands with no merge commit, unless it is all of the range.
LONGEST_RUN = 250


class Run(NamedTuple):
    """The commits of `start..end`."""

    start: str
    end: str


class Range:
    """Commits in the order in which they came in: each merge follows its first parent's history and then its side."""

    def __init__(self, commits: Sequence[Commit], is_ancestor: Callable[[str, str], bool]) -> None:
        self.commits = {commit.id: commit for commit in commits}
        self._is_ancestor = is_ancestor
        self._order: dict[str, int] = {}
        self._side_start: dict[str, int] = {}  # where in that order the side that brought a commit in begins
        self._members: dict[Run, list[str]] = {}
        for tip in reversed(commits):
            self._number(tip.id)

    def __iter__(self) -> Iterator[Commit]:
        return (self.commits[each] for each in self._order)

    def _number(self, tip: str) -> None:
        stack: list[tuple[str, int | None, bool]] = [(tip, None, False)]
        while stack:
            commit, side_start, has_parents_done = stack.pop()
            if has_parents_done:
                self._order[commit] = len(self._order)
            elif commit in self.commits and commit not in self._side_start:
                side_start = self._side_start[commit] = len(self._order) if side_start is None else side_start
                parents = self.commits[commit].parents
                stack.append((commit, None, True))
                stack += [(parent, None, False) for parent in reversed(parents[1:])]
                stack += [(parent, side_start, False) for parent in parents[:1]]

    def is_own(self, commit: str, end: str) -> bool:
        """Whether a commit that `end` builds on came in with it, rather than before."""
        return self._order.get(commit, -1) >= self._side_start[end]

    def first_parents(self, end: str, most: int) -> Iterator[Commit]:
        """From `end` back, as far as they came in with it."""
        commit = self.commits[end]
        while most and commit.parents:
            yield commit
            if not self.is_own(commit.parents[0], end):
                return
            commit, most = self.commits[commit.parents[0]], most - 1

    def members(self, run: Run) -> list[str]:
        """None if one of them was there before the run came in.

        The run's change is then not what lands: it could undo that commit, and its reviewer would see neither.
        """
        if run not in self._members:
            members, outside = self._walk(run)
            is_whole = all(self.is_own(each, run.end) for each in members) and all(
                self._is_ancestor(each, run.start) for each in outside - {run.start}
            )
            self._members[run] = members if is_whole else []
        return self._members[run]

    def _walk(self, run: Run) -> tuple[list[str], set[str]]:
        """The range's commits of `start..end`, newest first, and their parents outside the range."""
        members: list[str] = []
        outside: set[str] = set()
        is_old: dict[str, bool] = {}
        waiting: list[tuple[int, str]] = []
        new: set[str] = set()

        def reach(commit: str, old: bool) -> None:
            if commit not in self._order:
                outside.update(() if old else [commit])
                return
            if commit not in is_old:
                heappush(waiting, (-self._order[commit], commit))
            is_old[commit] = old or is_old.get(commit, False)
            (new.discard if is_old[commit] else new.add)(commit)

        reach(run.start, True)
        reach(run.end, False)
        while new:
            commit = heappop(waiting)[1]
            if not is_old[commit]:
                new.remove(commit)
                members.append(commit)
            for parent in self.commits[commit].parents:
                reach(parent, is_old[commit])
        return members, outside

    def choose(self, failing: Collection[str], runs: Mapping[Run, bool]) -> dict[str, Run]:
        """The run of each commit that is in one. They do not overlap, and leave the fewest commits failing.

        `runs` says whether each passes. One that does not is still chosen over nothing, for what it explains.
        """
        ending: dict[str, list[Run]] = {}
        for run in runs:
            ending.setdefault(run.end, []).append(run)
        failures: dict[str, float] = {}
        best: dict[str, Run] = {}
        for commit in self:

            def before(parent: str, end: str = commit.id) -> float:
                return failures[parent] if self.is_own(parent, end) else 0

            least: float = (commit.id in failing) + max(map(before, commit.parents), default=0)
            for run in sorted(ending.get(commit.id, ()), key=lambda run: len(self.members(run))):
                if (left := before(run.start) + (0 if runs[run] else 0.5)) <= least:
                    least, best[commit.id] = left, run
            failures[commit.id] = least
        chosen: dict[str, Run] = {}
        for end in reversed(self._order):
            if end in best and end not in chosen:
                chosen |= dict.fromkeys(self.members(best[end]), best[end])
        return chosen
