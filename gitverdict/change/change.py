"""What commits change. They are read in batches, so a long range costs few git calls."""

from __future__ import annotations

from gitverdict.change.digest import digest_files, hash_edits, is_edit
from gitverdict.git.calls import outputs
from gitverdict.git.commits import Commit, read_commits
from gitverdict.git.diffs import ABSENT, Pair, PathDiff, changed_files, parse_listings, start_listing
from gitverdict.git.pathspecs import are_simple, match_simple
from gitverdict.git.repo import Repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gitverdict.git.merges import AutomaticMerge

_BATCH_SIZE = 500
# More pathspec sets than this are matched in turns, to stay under the limit on open files.
_SIDE_BY_SIDE = 16

Pathspecs = tuple[str, ...]


class Change:
    """One commit against `base`: its parent's tree or, for a merge, git's automatic result."""

    def __init__(self, batch: _Batch, commit: Commit, base: str) -> None:
        self._batch = batch
        self.repo = batch.repo
        self.commit = commit
        self.base = base
        self.tree = commit.tree
        self.files: list[PathDiff] = []
        # Where git's own merge took one side's edits to a file that the other side renamed, and from where.
        self.carried: list[PathDiff] = []
        self.carried_from: list[PathDiff] = []
        # Pairs of trees whose differences name every path in `files`; git matches pathspecs on these.
        self.pairs: list[Pair] = [(base, commit.tree)]

    def match_ahead(self, pathspec_sets: Iterable[Pathspecs]) -> None:
        """Let git match all of these side by side, before `matching` is asked for each."""
        self._batch.match(pathspecs for pathspecs in pathspec_sets if not are_simple(pathspecs))

    def matching(self, pathspecs: Pathspecs, files: list[PathDiff]) -> list[PathDiff]:
        """Those of `files`, which are this change's, that the pathspecs cover."""
        if not pathspecs or not files:
            return files
        if are_simple(pathspecs):
            return match_simple(pathspecs, files)
        self._batch.match([pathspecs])
        listings = self._batch.matches[pathspecs]
        paths = {file.path for pair in self.pairs for file in listings[pair]}
        return [file for file in files if file.path in paths]

    def against_base(self, files: Sequence[PathDiff]) -> Sequence[PathDiff]:
        """These files of this change, with a conflicted one starting from what git left and not from our side."""
        if not any(file.stages for file in files):
            return files
        listed = {file.path: file for file in self._batch.matches[()][self.pairs[0]]}
        return [
            listed.get(file.path) or PathDiff(file.path, *[file.new_mode] * 2, *[file.new_id] * 2) for file in files
        ]

    def digest(self, files: list[PathDiff]) -> str:
        return digest_files(files, self._batch.edits() if any(map(is_edit, files)) else {})


class _Batch:
    def __init__(self, repo: Repo, commits: list[Commit], known: Iterable[Commit], subtrees: bool = True) -> None:
        self.repo = repo
        self._edits: dict[Pair, str] | None = None
        self.matches: dict[Pathspecs, dict[Pair, list[PathDiff]]] = {}
        read = {commit.id: commit for commit in (*known, *commits)}
        unread = {parent for commit in commits for parent in commit.parents} - read.keys()
        read |= {parent.id: parent for parent in read_commits(repo, list(unread))}
        self._trees = {commit.id: commit.tree for commit in read.values()}
        self._merges: dict[Pair, AutomaticMerge] = {}
        self._squashes: set[str] = set()
        if subtrees and (merged := {commit.parents[1] for commit in commits if len(commit.parents) == 2}):
            from gitverdict.change.subtrees import is_squashed_subtree

            self._squashes = {each for each in merged if is_squashed_subtree(repo, read[each])}
        if sides := [(commit.parents[0], other) for commit in commits for other in self._merged_sides(commit)]:
            from gitverdict.git.merges import automatic_merges

            self._merges = automatic_merges(repo, sides)
        self.changes = [self._outline(commit) for commit in commits]
        self._pairs = list(dict.fromkeys(pair for change in self.changes for pair in change.pairs))
        self.match([()])
        for change in self.changes:
            self._list_files(change, self.matches[()])

    def _merged_sides(self, commit: Commit) -> list[str]:
        """The parents whose work git merges by itself, and which answer for it."""
        return [] if len(commit.parents) == 2 and commit.parents[1] in self._squashes else commit.parents[1:]

    def _outline(self, commit: Commit) -> Change:
        if not commit.parents:
            from gitverdict.git.trees import empty_tree

            return Change(self, commit, empty_tree(self.repo))
        first, others = commit.parents[0], self._merged_sides(commit)
        automatic = [self._merges[first, other] for other in others]
        change = Change(self, commit, automatic[0].tree if len(others) == 1 else self._trees[first])
        if len(others) > 1:
            change.pairs += [(self._trees[first], merge.tree) for merge in automatic]
        elif others:
            change.pairs += [(self._trees[parent], change.base) for parent in commit.parents]
        return change

    def _list_files(self, change: Change, listings: dict[Pair, list[PathDiff]]) -> None:
        change.files = listings[change.pairs[0]]
        if len(change.pairs) == 1:
            return
        parents = change.commit.parents
        if len(parents) == 2:
            contested = self._merges[parents[0], parents[1]].conflicts
            self._find_carried_edits(change, listings)
        else:
            # Against its first parent alone, an octopus could drop another parent's work unseen.
            differing = {file.path for file in change.files}
            brought = (file for pair in change.pairs[1:] for file in listings[pair] if file.path not in differing)
            contested = {
                file.path: {"2": (file.old_mode, file.old_id), "3": (file.new_mode, file.new_id)} for file in brought
            }
        change.files = [file for file in change.files if file.path not in contested]
        change.files += self._resolutions(change, contested)
        change.files.sort(key=lambda file: file.path)

    def _find_carried_edits(self, change: Change, listings: dict[Pair, list[PathDiff]]) -> None:
        first, second = ({file.path: file for file in listings[pair]} for pair in change.pairs[1:])
        parents = change.commit.parents
        conflicts = self._merges[parents[0], parents[1]].conflicts
        for editor, own, renamer in ((parents[0], first, second), (parents[1], second, first)):
            new = (renamer[path] for path, file in own.items() if file.old_mode == ABSENT and path in renamer)
            stages = {
                file.path: {"2": (file.old_mode, file.old_id), "3": (file.new_mode, file.new_id)}
                for file in new
                if file.path not in conflicts
            }
            if stages:
                change.carried += self._resolutions(change, stages)
                # A file that one side edited can only leave a merge without conflict by a rename.
                bases = read_commits(self.repo, self.repo.text("merge-base", "--all", *parents).split())
                edits = (file for base in bases for file in changed_files(self.repo, base.tree, self._trees[editor]))
                edited = {file.path for file in edits}
                change.carried_from += (own[path] for path in edited & own.keys() if own[path].new_mode == ABSENT)

    def _resolutions(self, change: Change, contested: dict[str, dict[str, tuple[str, str]]]) -> Iterator[PathDiff]:
        """Each contested path, from the first parent's side to the commit's result."""
        from gitverdict.git.trees import list_files

        results = list_files(self.repo, change.tree) if contested else {}
        absent = (ABSENT, "0" * len(change.tree))
        for path, stages in contested.items():
            (old_mode, old_id), (new_mode, new_id) = stages.get("2", absent), results.get(path, absent)
            file = PathDiff(path, old_mode, new_mode, old_id, new_id)
            file.stages = stages
            yield file

    def match(self, pathspec_sets: Iterable[Pathspecs]) -> None:
        unmatched = list({pathspecs for pathspecs in pathspec_sets if pathspecs not in self.matches})
        for start in range(0, len(unmatched), _SIDE_BY_SIDE):
            turn = unmatched[start : start + _SIDE_BY_SIDE]
            listings = outputs(*(start_listing(self.repo, self._pairs, pathspecs) for pathspecs in turn))
            for pathspecs, listing in zip(turn, listings, strict=True):
                self.matches[pathspecs] = parse_listings(self._pairs, listing)

    def edits(self) -> dict[Pair, str]:
        if self._edits is None:
            blobs = {(file.old_id, file.new_id) for change in self.changes for file in change.files if is_edit(file)}
            self._edits = hash_edits(self.repo, [change.pairs[0] for change in self.changes], blobs)
        return self._edits


def read_changes(repo: Repo, commits: list[Commit]) -> Iterator[Change]:
    for start in range(0, len(commits), _BATCH_SIZE):
        yield from _Batch(repo, commits[start : start + _BATCH_SIZE], commits[start - 1 : start]).changes


def read_change(repo: Repo, commit: Commit) -> Change:
    return _Batch(repo, [commit], []).changes[0]


def change_between(repo: Repo, old_tree: str, new_tree: str) -> Change:
    return changes_between(repo, [(old_tree, new_tree)])[0]


def changes_between(repo: Repo, trees: list[Pair]) -> list[Change]:
    commits = [Commit("", new, [old]) for old, new in trees]
    return _Batch(repo, commits, [Commit(old, old, []) for old, _ in trees]).changes if trees else []


def read_as_plain_merge(repo: Repo, commit: Commit) -> Change:
    """A subtree's merge against git's automatic result, like any other."""
    return _Batch(repo, [commit], [], subtrees=False).changes[0]
