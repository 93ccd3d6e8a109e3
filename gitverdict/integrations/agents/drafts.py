"""Edits to a user's files, held back until all of them are known to work."""

import codecs
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from gitverdict.errors import VerdictError
from gitverdict.system.files import rewrite_file

_PRIVATE = ".claude.json"  # Claude Code keeps its account there
_MADE_FOLDERS = (
    *("gitverdict", "skills", "extensions", "plugins", "hooks", ".agents", ".claude", ".codex", ".gemini", ".pi"),
    *(".cursor", ".github", ".copilot", ".opencode"),
)


@dataclass
class Draft:
    path: Path
    saved: str | None  # None: there is no such file
    text: str | None
    has_mark: bool  # a byte-order mark
    parts: list[str] = field(default_factory=list)  # what the edits are about

    def change(self, text: str | None, part: str) -> None:
        if text != self.text:
            self.text = text
            self.parts.append(part)


class Drafts:
    def __init__(self) -> None:
        self._drafts: dict[Path, Draft] = {}

    @contextmanager
    def editing(self, path: Path) -> Iterator[Draft]:
        """A ValueError from reading or editing the file becomes an error that names it."""
        try:
            if path not in self._drafts:
                data = path.read_bytes() if path.exists() else None
                text = None if data is None else data.decode("utf-8-sig")
                self._drafts[path] = Draft(path, text, text, (data or b"").startswith(codecs.BOM_UTF8))
            yield self._drafts[path]
        except (ValueError, RecursionError) as error:
            fix = "save that file as UTF-8" if isinstance(error, UnicodeError) else "correct that file"
            raise VerdictError(
                f"cannot edit {path}, so nothing was changed: {error}", f"{fix}, then run this command again"
            ) from None

    def save(self) -> list[Draft]:
        """Write the drafts that differ from their files, and return them."""
        changed = [draft for draft in self._drafts.values() if draft.text != draft.saved]
        for draft in changed:
            _require_writable(draft.path.resolve())
        for draft in changed:
            if draft.text is None:
                _delete(draft.path)
            else:
                content = draft.text.encode("utf-8-sig" if draft.has_mark else "utf-8")
                rewrite_file(draft.path, content, 0o600 if draft.path.resolve().name == _PRIVATE else None)
        return changed


def _require_writable(path: Path) -> None:
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir():
        raise VerdictError(f"{folder} is a file where a folder belongs, so nothing was changed", "move it aside")
    for each in [folder, path] if path.exists() else [folder]:
        if not os.access(each, os.W_OK):
            raise VerdictError(f"{each} is read-only, so nothing was changed", f"chmod u+w {shlex.quote(str(each))}")


def _delete(path: Path) -> None:
    """The file, and those folders made for it that are now empty."""
    path.unlink()
    with suppress(OSError):
        while (path := path.parent).name in _MADE_FOLDERS:
            path.rmdir()
