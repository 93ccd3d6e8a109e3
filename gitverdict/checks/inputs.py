"""What the offline checks are given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gitverdict.change.texts import FileChange

# A larger file is named as unchecked.
MAX_FILE_BYTES = 8 * 1024 * 1024


@dataclass(frozen=True)
class CheckInput:
    files: Sequence[FileChange]  # the edits within the gate's paths: findings are about these alone
    others: Sequence[FileChange]  # the rest of the same change, to see where code moved
    paths: Callable[[], Sequence[str]]  # every path in the tree after the change
    read: Callable[[str], bytes | None]  # any file in that tree
    search: Callable[[Sequence[str]], Sequence[str]]  # paths in that tree that hold any of these whole words
