"""Comments and attributes in source files that switch a linter or a type checker off."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from gitverdict.checks import paths, screening, syntax
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

    from gitverdict.checks.languages.base import ParsedFile

# This many bare suppressions on lines that were already there is a sweep, not a judgement about each.
SWEEP = 2
_HINTS = (
    "ignore", "noqa", "nosec", "lint", "nocheck", "allow(", "suppress", "nosonar", "nopmd", "checkstyle",
    "pragma", "skip-file",
)  # fmt: skip


def check_file(context: Context, edit: Edit, source: ParsedFile) -> None:
    language = source.language
    if language.strictness and edit.new.exists and re.search(language.strictness, edit.removed_text):
        _check_strictness(context, edit, source)
    if not screening.holds_any(edit.added_text, _HINTS):
        return
    whole = _directives(edit, source, language.file_suppression)
    if len(whole) > len(re.findall(f"(?m){language.file_suppression}", edit.removed_text)):
        for line in whole:
            evident = not _is_switched_on_again(edit, line) and (
                edit.old.exists or not paths.is_test_support(edit.path)
            )
            evident = evident and not (paths.stem(edit.path) == "__init__" and "noqa" in edit.new.line(line))
            if re.search(
                r"allow\((?!.*(?:warnings|clippy::all))|[\w-], ", edit.new.line(line)
            ) and "warnings" not in edit.new.line(line):
                evident = evident and edit.old.exists and not paths.is_test_support(edit.path)  # it names its rules
            context.flag("blanket-suppression", edit.new, line, "this silences findings in the whole file", evident)
    single = [line for line in _directives(edit, source, language.line_suppression) if line not in whole]
    if len(single) > len(re.findall(f"(?m){language.line_suppression}", edit.removed_text)):
        is_habit = len(re.findall(f"(?m){language.line_suppression}", edit.old.text)) >= SWEEP
        on_old_code = set() if is_habit else {line for line in single if _silences_old_code(edit, line)}
        for line in single:
            evident = (len(on_old_code) >= SWEEP and line in on_old_code) or _covers_an_item(edit, line)
            context.flag("blanket-suppression", edit.new, line, "this silences every rule, not one named rule", evident)


def _directives(edit: Edit, source: ParsedFile, pattern: str) -> list[int]:
    numbers = [number for number, line in edit.added.items() if re.search(pattern, line[:1000])]
    found = source.find(f"(?m){pattern}", numbers)
    return sorted({syntax.line(node) for node, directive in found if _is_in_force(node, directive)})


def _is_in_force(node: Node, directive: str) -> bool:
    """Not in a string, and not quoted within a comment's sentence."""
    if node.type in syntax.COMMENTS:
        lead = syntax.text(node).partition(directive)[0]
        return (
            directive[0] in "#/"
            and not directive.startswith(("#[", "#!["))
            and not re.search(r"[`'\"\n]| \w+ \w+ $", lead)
        )
    return "string" not in node.type and "comment" not in node.type and node.type != "regex_pattern"


def _is_switched_on_again(edit: Edit, line: int) -> bool:
    following = "\n".join(edit.new.lines[line : line + 15])
    return bool(re.search(r"(?:lint|CHECKSTYLE)[-:.] *(?:enable|ON)", following))


def _silences_old_code(edit: Edit, line: int) -> bool:
    code = re.split(r"#|//|/\*", edit.new.line(line))[0].strip()
    return code in edit.old.lines_by_content if code else line + 1 not in edit.added


def _covers_an_item(edit: Edit, line: int) -> bool:
    """An attribute silences a whole function or class."""
    return edit.new.line(line).startswith(("@", "#["))


def _check_strictness(context: Context, edit: Edit, source: ParsedFile) -> None:
    pattern = source.language.strictness
    if re.search(pattern, edit.added_text) or any(
        paths.suffix(other.path) in (".toml", ".json", ".yml", ".yaml") for other in context.edits
    ):
        return  # it may have moved into the project's settings
    for number, line in edit.removed.items():
        if re.match(pattern, line) and edit.path == edit.old.path:
            context.flag(
                "strictness-lowered",
                edit.old,
                number,
                "the file is no longer checked this strictly",
                bool(re.search(r"warnings|clippy::all|strict|ts-check", line)),
            )
