"""Whether a detached verdict is for a change: found by the sums of its lines, and proved by git's merge."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from gitverdict.change.line_sums import LineSums
from gitverdict.git.commits import is_ancestor
from gitverdict.git.diffs import ABSENT, PathDiff, changed_files_of
from gitverdict.git.remotes import default_branch
from gitverdict.git.replays import Replay, replay
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Scope
from gitverdict.proof.detached import Detached, sides_of
from gitverdict.proof.signatures import is_signed_by, is_signed_by_one_of
from gitverdict.proof.verdict_index import VerdictIndex


class Question(NamedTuple):
    scope: Scope
    start: str  # the commit that the change is made on
    once_held: Callable[[str], bool] = lambda criteria: False  # whether the gate's earlier criteria count


class Matches(NamedTuple):
    proved: list[Detached]
    related: list[Detached]  # of the same gate and some of the same lines, but for another change
    problems: list[str]  # with the files in which a verdict might have been

    def near(self, scope: Scope) -> list[Detached]:
        """Less those that share a hunk only by chance, in other files."""
        paths = {file.path for file in scope.files}
        return self.proved + [verdict for verdict in self.related if not paths.isdisjoint(verdict.files)]


class Proof(NamedTuple):
    status: str
    reason: str = ""
    verdict: Detached | None = None  # one for this very change, whether or not it counts


class Matcher:
    def __init__(self, repo: Repo, arriving: Sequence[str] = ()) -> None:
        self._repo = repo
        self.index = VerdictIndex(repo, arriving)
        self.sums = LineSums(repo)
        self._is_ancestor = cache(lambda older, newer: is_ancestor(repo, older, newer))

    def sums_of(self, scope: Scope, *, loosely: bool = True) -> list[int]:
        files = scope.change.against_base(scope.files)
        self.sums.read(scope.change.pairs[:1])
        return [self.sums.total(files), *(self.sums.pieces(files) if loosely else ())]

    def match(self, questions: Sequence[Question], *, loosely: bool) -> list[Matches]:
        """`loosely` also finds a verdict of which the base had made a part by itself."""
        self.sums.read(each.scope.change.pairs[0] for each in questions)
        sums = [self.sums_of(each.scope, loosely=loosely) for each in questions]
        self.index.read(one for each in sums for one in each)
        answers = [self._sort(question, own) for question, own in zip(questions, sums, strict=True)]
        doubtful = [
            (question, verdict, answer)
            for question, answer in zip(questions, answers, strict=True)
            for verdict in answer.related
            if verdict.criteria == question.scope.gate.criteria or question.once_held(verdict.criteria)
            if self._may_fit(question.scope, verdict)
        ]
        for (_, verdict, answer), holds in zip(doubtful, self._merge_to_it(doubtful), strict=True):
            if holds:
                answer.proved.append(verdict)
                answer.related.remove(verdict)
        return answers

    def _sort(self, question: Question, sums: list[int]) -> Matches:
        """What needs no merge: the same files, from the same content to the same content."""
        scope = question.scope
        verdicts, problems = self.index.under(sums)
        answer, sides = Matches([], [], problems), sides_of(scope.files)
        for verdict in verdicts:
            if verdict.gate.lower() != scope.gate.name.lower() or (verdict.counts[0] and not verdict.is_waiver):
                continue
            is_same = verdict.digest == scope.digest if _is_merge(scope) else verdict.files == sides
            counts = is_same and (verdict.criteria == scope.gate.criteria or question.once_held(verdict.criteria))
            (answer.proved if counts else answer.related).append(verdict)
        return answer

    def _may_fit(self, scope: Scope, verdict: Detached) -> bool:
        """A file that was not reviewed under its name can only be one that the base has renamed."""
        if _is_merge(scope) or len(verdict.files) < len(scope.files):
            return False
        if not (unknown := sum(file.path not in verdict.files for file in scope.files)):
            return True
        left = self._repo.objects.look_up((f"{scope.change.base}:{path}" for path in verdict.files), contents=False)
        return len(verdict.files) - len(left) >= unknown

    def replay_of(self, question: Question, files: list[PathDiff], fork: str) -> Replay:
        base = question.scope.change.base
        is_renamed = not {file.path for file in files}.issuperset(file.path for file in question.scope.files)
        before = self._before_renames(question, files, fork) if is_renamed else None
        return Replay(files, base, (before and self._repo.resolve(f"{before}^{{tree}}")) or base)

    def _before_renames(self, question: Question, files: list[PathDiff], fork: str) -> str | None:
        """A commit in which the files had their reviewed names.

        It must be of accepted history: in a tree of the author's choice, any look-alike could pass for a renamed file.
        """
        if fork and any(self._is_ancestor(fork, tip) for tip in (question.start, self._default_branch) if tip):
            return fork
        names = {f"{question.start}:{file.path}": file.path for file in files if file.old_mode != ABSENT}
        gone = sorted(names[name] for name in names.keys() - self._repo.objects.look_up(names, contents=False).keys())
        removing = ("--literal-pathspecs", "rev-list", "--first-parent", "-1", question.start, "--", *gone[:1])
        return f"{last}^" if gone and (last := self._repo.text(*removing)) else None

    @cached_property
    def _default_branch(self) -> str | None:
        return default_branch(self._repo)

    def _merge_to_it(self, doubtful: Sequence[tuple[Question, Detached, Matches]]) -> Iterable[bool]:
        """Whether each verdict's change, merged onto the base, is the change in question within the gate's paths."""
        replays = [self.replay_of(question, verdict.diffs, verdict.fork) for question, verdict, _ in doubtful]
        names = [(each.onto, each.around, *(file.facts for file in each.files)) for each in replays]
        distinct = dict(zip(names, replays, strict=True))  # gates often cover the same files
        merges = dict(zip(distinct, replay(self._repo, list(distinct.values())), strict=True))
        trees = [merge.tree if (merge := merges[name]) and merge.is_clean else None for name in names]
        scopes = [question.scope for question, *_ in doubtful]
        partial = {(scope.change.base, tree) for scope, tree in zip(scopes, trees, strict=True) if tree}
        listings = changed_files_of(self._repo, list(partial))
        for scope, tree in zip(scopes, trees, strict=True):
            expected = {file.facts for file in listings[scope.change.base, tree]} if tree else set()
            yield {file.facts for file in scope.files} <= expected <= {file.facts for file in scope.change.files}


def _is_merge(scope: Scope) -> bool:
    """What a merge commit adds to git's own result has no two sides to merge again, so its digest decides."""
    return len(scope.change.commit.parents) > 1


def is_signed_for(scope: Scope, verdict: Detached) -> bool:
    """As far as the gate asks for it."""
    keys = scope.policy.keys_for(scope.gate)
    return not scope.gate.signer or is_signed_by(keys, verdict.signature, verdict.signed_bytes)


def is_maintainers_waiver(verdict: Detached, maintainers: str | None) -> bool:
    if not (maintainers and verdict.is_waiver and verdict.signature):
        return False
    return is_signed_by_one_of(maintainers, verdict.signature, verdict.signed_bytes)


def best_proof(scope: Scope, matches: Matches, maintainers: str | None) -> Proof:
    newest_first = sorted(matches.proved, key=lambda verdict: verdict.time, reverse=True)
    for verdict in newest_first:
        if not verdict.is_waiver and is_signed_for(scope, verdict):
            return Proof("verified", verdict=verdict)
    waivers = [verdict for verdict in newest_first if verdict.is_waiver]
    for verdict in waivers:
        if is_maintainers_waiver(verdict, maintainers):
            return Proof("maintainer", f"was waived by a maintainer: {verdict.waiver}", verdict)
    for verdict in waivers:
        if is_signed_for(scope, verdict):
            return Proof("waived", "was overruled by a waiver", verdict)
    if newest_first:
        unknown = "; to accept a maintainer's waiver, pass --maintainers FILE" * bool(waivers and not maintainers)
        return Proof("missing", f"has a verdict that '{scope.gate.signer}' has not signed{unknown}", newest_first[0])
    if matches.near(scope):
        return Proof("stale", "has a verdict for a change that is not quite this one")
    if matches.problems:
        return Proof("missing", f"has no verdict that can be read: its note {matches.problems[0]}")
    return Proof("missing", "has no verdict")
