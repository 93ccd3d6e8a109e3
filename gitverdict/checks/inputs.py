"""What the offline checks are given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from gitverdict.change.texts import FileChange, Version

# A larger file is searched for secrets only.
MAX_FILE_BYTES = 8 * 1024 * 1024


class CheckInput(NamedTuple):
    files: Sequence[FileChange]  # the edits within the gate's paths: findings are about these alone
    others: Sequence[FileChange]  # the rest of the same change, to see where code moved
    paths: Callable[[], Sequence[str]]  # every path in the tree after the change
    read: Callable[[str], bytes | None]  # any file in that tree
    search: Callable[[Sequence[str]], Sequence[str]]  # paths in that tree that hold any of these whole words
    declared_roles: Callable[[], Mapping[str, str]] = dict  # `generated` or `vendored`, by git attributes at the base
    # The content, in pieces, of a version that is too large to hold or is in Git LFS. None if it is not at hand.
    stream: Callable[[Version], Iterable[bytes] | None] = lambda version: None
