"""What the offline checks are given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

# A larger file is named as unchecked.
MAX_FILE_BYTES = 8 * 1024 * 1024


@dataclass(frozen=True)
class FileEdit:
    """One regular file. A rename arrives as a deletion and an addition."""

    path: str
    before: bytes | None  # None: added
    after: bytes | None  # None: deleted


@dataclass(frozen=True)
class CheckInput:
    files: Sequence[FileEdit]  # the edits within the gate's paths: findings are about these alone
    others: Sequence[FileEdit]  # the rest of the same change, to see where code moved
    paths: Callable[[], Sequence[str]]  # every path in the tree after the change
    read: Callable[[str], bytes | None]  # any file in that tree
    search: Callable[[Sequence[str]], Sequence[str]]  # paths in that tree that hold any of these whole words
