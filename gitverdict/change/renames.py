"""Which deleted file each added one continues."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace

from gitverdict.change.texts import FileChange, Version
from gitverdict.git.diffs import is_regular
from gitverdict.text import decode

_ALIKE = 0.45
# A line that more files share tells nothing, and counting it would take quadratic time.
_MOST_SHARING = 8


def with_renames(files: Sequence[FileChange], covered: Container[str]) -> list[FileChange]:
    """Each renamed file as one, under its new path. One that enters `covered` is new: no gate saw what it held."""
    deleted = [file for file in files if not file.new.mode and not file.conflicted]
    created = [file for file in files if not file.old.mode and not file.conflicted]
    joined: dict[str, FileChange | None] = {}
    for likeness, new, old in sorted(_candidates(deleted, created), key=lambda match: -match[0]):
        if likeness >= _ALIKE and new.path not in joined and old.path not in joined:
            enters = new.path in covered and old.path not in covered
            joined[new.path], joined[old.path] = new if enters else replace(new, old_path=old.path, old=old.old), None
    return [kept for file in files if (kept := joined.get(file.path, file))]


def _lines(version: Version) -> list[str]:
    """Without indentation. What is not text is alike only if it is the same."""
    if not (version.is_read and is_regular(version.mode)):
        return [f"{version.mode} {version.id}"]
    return [line.strip() for line in decode(version.content).split("\n")] if version.content else []


def _candidates(deleted: list[FileChange], created: list[FileChange]) -> list[tuple[float, FileChange, FileChange]]:
    if not deleted or not created:
        return []
    before = [_lines(file.old) for file in deleted]
    owners: dict[str, list[int]] = {}
    for index, lines in enumerate(before):
        for line in set(lines):
            owners.setdefault(line, []).append(index)
    same = {tuple(lines): index for index, lines in enumerate(before)}
    matches = []
    for file in created:
        lines = _lines(file.new)
        distinct = set(lines)
        telling = (owners[line] for line in distinct if 0 < len(owners.get(line, ())) <= _MOST_SHARING)
        votes = Counter(index for sharing in telling for index in sharing)
        for index in [same[tuple(lines)]] if tuple(lines) in same else [at for at, _ in votes.most_common(2)]:
            if len(before[index]) <= 10 * len(lines):
                shared = len(distinct.intersection(before[index]) - {""})
                matches.append((2 * shared / (len(distinct) + len(set(before[index])) or 1), file, deleted[index]))
    return matches
