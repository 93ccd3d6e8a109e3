"""A set of real commits from any clone: those that a later message blames for a fault, and others that none names."""

import random
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from gitverdict.git.repo import Repo
from gitverdict.text import decode, one_line

MAX_LINES = 400  # a larger commit has other faults to find, so a block would say little
_TOO_NEW = 200  # these, or a short history's newest tenth, have had no time to be blamed
_HASH = r"\b([0-9a-f]{7,64})\b"
_FAULT = r"(?:regress\w+|bug|crash|leak|breakage|mistake|fault|issue|problem|error)"
# "Follow-up to" and "This reverts" also name a commit, but often for no fault. Such a commit is in neither half.
_BLAME = re.compile(
    rf"""(?:^[ \t]*fix(?:es)?:? | \b(?:bug-?\ ?fix|fix)\s+for
        | \b{_FAULT}\s+(?:(?:was\s+)?(?:introduced|added|brought)\s+)?(?:in|from|since|by|with|of)
        | \b(?:broken?|caused)\s+(?:in|since|by|with))
    \s+(?:commit\s+|\S+/commit/)?{_HASH}""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_NOT_CODE = re.compile(r"(?i)\.(md|rst|txt|adoc|lock|sum)$|(^|/)(docs?/|\.git|[^.]*$)")


@dataclass(frozen=True)
class PastCommit:
    case: str  # shared by a blamed commit and the unnamed one of its size
    commit: str
    subject: str
    lines: int
    defect: str | None  # what the later commit says; None if none names this one


def _messages(repo: Repo) -> Iterator[tuple[str, int, str]]:
    """Id, number of parents and message, newest first."""
    listing = decode(repo.git("rev-list", "--no-commit-header", "--format=%x00%H %P%x00%B", "HEAD", "--")).split("\0")
    for ids, message in zip(listing[1::2], listing[2::2], strict=True):
        yield ids.split()[0], len(ids.split()) - 1, message


def _size(repo: Repo, commit: str) -> int:
    """Changed lines; 0 for a commit that is no use, since it touches no code or is too large."""
    rows = [row.split("\t", 2) for row in repo.fields("diff-tree", "-r", "-z", "--numstat", "--no-commit-id", commit)]
    lines = sum(int(count) for *counts, _ in rows for count in counts if count.isdecimal())
    return lines if lines <= MAX_LINES and not all(_NOT_CODE.search(path) for *_, path in rows) else 0


def commits_from(repo: Repo, pairs: int) -> list[PastCommit]:
    """The most recently blamed commits, each with one of about its size and age. The same clone gives the same set."""
    history = list(_messages(repo))
    place = {commit: number for number, (commit, parents, _) in enumerate(history) if parents == 1}
    ids = sorted(commit for commit, _, _ in history)

    def named(prefixes: list[str]) -> Iterator[str]:
        for prefix in map(str.lower, prefixes):
            at = bisect_left(ids, prefix)
            if len(found := [each for each in ids[at : at + 2] if each.startswith(prefix)]) == 1:
                yield found[0]

    mentioned = {commit for _, _, message in history for commit in named(re.findall(_HASH, message))}
    blamed: dict[str, str] = {}
    for fixer, _, message in history:
        for commit in named(_BLAME.findall(message)):
            blamed.setdefault(commit, f"{fixer[:12]}: {one_line(message)[:500]}")
    newest = min(len(history) // 10, _TOO_NEW)
    unnamed = [each for each, number in place.items() if each not in mentioned and number >= newest]

    def past(case: str, commit: str, lines: int) -> PastCommit:
        return PastCommit(case, commit, history[place[commit]][2].partition("\n")[0], lines, blamed.get(commit))

    chosen: list[PastCommit] = []
    for commit in (each for each in blamed if each in place):
        if len(chosen) == 2 * pairs:
            break
        if not (lines := _size(repo, commit)):
            continue
        near = sorted(unnamed, key=lambda each: abs(place[each] - place[commit]))[:200]
        sizes = {
            each: size for each in random.Random(commit).sample(near, min(len(near), 20)) if (size := _size(repo, each))
        }
        if sizes:
            twin = min(sizes, key=lambda each: max(sizes[each] / lines, lines / sizes[each]))
            unnamed.remove(twin)
            chosen += [past(commit[:12], commit, lines), past(commit[:12], twin, sizes[twin])]
    return chosen
