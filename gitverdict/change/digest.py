"""The change digest: what a commit does, apart from where in history and in the file it does it."""

from __future__ import annotations

from gitverdict.change.hashing import hash_fields
from gitverdict.git.calls import GitError, outputs
from gitverdict.git.diffs import ABSENT, Pair, PathDiff, is_regular, parse_patches, start_patches
from gitverdict.git.objects import MissingObject
from gitverdict.git.repo import Repo


def is_edit(file: PathDiff) -> bool:
    return file.old_id != file.new_id and is_regular(file.old_mode) and is_regular(file.new_mode) and not file.stages


def hash_edits(repo: Repo, trees: list[Pair], blobs: set[Pair]) -> dict[Pair, str]:
    """A hash of each edit from one blob to another. `trees` are the pairs of trees that hold the edits."""
    diffing = start_patches(repo, trees)
    found = repo.objects.look_up((old for old, _ in blobs), diffing)
    try:
        patches = parse_patches(outputs(diffing)[0])
    except GitError as error:
        raise MissingObject(error.said) from None
    if absent := [pair for pair in blobs if pair not in patches or pair[0] not in found]:
        raise MissingObject(" or ".join(absent[0]))
    return {pair: _hash_edit(pair, found[pair[0]].content, patches[pair]) for pair in blobs}


def _hash_edit(ids: Pair, old: bytes, hunks: list[tuple[int, list[bytes]]]) -> str:
    texts = [b"\n".join(lines) for _, lines in hunks]
    if b"\0" in old or any(b"\0" in text for text in texts):
        return hash_fields("binary", *ids)
    placed = zip(_occurrences(old, hunks), texts, strict=True)
    return hash_fields("text", *(b"%d\n%b" % hunk for hunk in placed))


def _occurrences(old: bytes, hunks: list[tuple[int, list[bytes]]]) -> list[int]:
    """How often each hunk's old text stands in the file before the hunk: this tells look-alike places apart."""
    old_texts = [[line[1:] for line in lines if line[0] in b" -"] for _, lines in hunks]
    end = hunks[-1][0] + len(old_texts[-1])
    lines = old.split(b"\n", end)[:end]
    # A text whose longest line stands nowhere else has no look-alike, and nearly all are such.
    longest = {start: max(text, key=len) for (start, _), text in zip(hunks, old_texts, strict=True) if text}
    times = dict.fromkeys(longest.values(), 0)
    for line in filter(times.__contains__, lines):
        times[line] += 1
    placed = zip(hunks, old_texts, strict=True)
    alike = {start: text for (start, _), text in placed if text and times[longest[start]] > 1}
    counts = {}
    if alike:
        from gitverdict.change.look_alikes import count_earlier

        counts = count_earlier(lines, alike)
    return [counts.get(start, 0) for start, _ in hunks]


def digest_files(files: list[PathDiff], edits: dict[Pair, str]) -> str:
    moves = _moves(files)
    entries = sorted(hash_fields(file.path, *_describe(file, edits, moves)) for file in files)
    return hash_fields("gitverdict change 1", *entries)


def _moves(files: list[PathDiff]) -> dict[str, str]:
    """For both ends of each plain move, the other end. A move is the same move whatever the file holds."""
    ends: dict[tuple[str, str], tuple[list[str], list[str]]] = {}
    for file in files:
        if file.new_mode == ABSENT and is_regular(file.old_mode) and not file.stages:
            ends.setdefault((file.old_mode, file.old_id), ([], []))[0].append(file.path)
        elif file.old_mode == ABSENT and not file.stages:
            ends.setdefault((file.new_mode, file.new_id), ([], []))[1].append(file.path)
    moves: dict[str, str] = {}
    for gone, come in ends.values():
        if len(gone) == len(come) == 1:
            moves |= {gone[0]: come[0], come[0]: gone[0]}
    return moves


def _describe(file: PathDiff, edits: dict[Pair, str], moves: dict[str, str]) -> list[str]:
    if file.stages:
        stages = [" ".join((stage, *entry)) for stage, entry in sorted(file.stages.items())]
        return ["resolved", *stages, file.new_mode, file.new_id]
    if file.path in moves:
        return ["moved to" if file.new_mode == ABSENT else "moved from", moves[file.path]]
    if is_regular(file.old_mode) and is_regular(file.new_mode):
        modes = "" if file.old_mode == file.new_mode else f"{file.old_mode} {file.new_mode}"
        return ["edited", modes, edits[file.old_id, file.new_id] if is_edit(file) else ""]
    return ["replaced", file.old_mode, file.old_id, file.new_mode, file.new_id]
