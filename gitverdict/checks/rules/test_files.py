"""Whole files of tests that stop running, and rows that leave a file of test data."""

import re
from typing import Any

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit, SourceText
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.languages import language_of
from gitverdict.checks.pairing import surplus

_LINE_TABLES = (".csv", ".tsv", ".jsonl")
_NESTED_TABLES = (".json", ".yml", ".yaml", ".toml")
_CASE_WORDS = r"(?i)input|expect|want|valid|output|result|case|vector"
_MAX_ROWS = 20


def check_file(context: Context, edit: Edit) -> None:
    if not edit.old.exists:
        return
    if language_of(edit.old.path):
        _check_directives(context, edit)
    elif paths.suffix(edit.path) in _LINE_TABLES + _NESTED_TABLES and edit.removed and paths.is_test(edit.path):
        _check_rows(context, edit)


def _check_directives(context: Context, edit: Edit) -> None:
    """These are no statements, so they are read from the lines."""
    outline = context.outline(edit.new)
    if outline is None:
        return
    finds = outline.language.finds
    if outline.is_for_tests and not any(finds("file_skip", line) for line in edit.removed.values()):
        for number, line in edit.added.items():
            if finds("file_skip", line) and outline.kind_at(number, line)[0] != "string":
                excuse = Excuse.CANNOT_RUN_THERE if finds("platform", line) and not finds("pretext", line) else None
                context.flag("test-skipped", edit.new, number, "the tests after this no longer run", excuse=excuse)
    for number, line in edit.removed.items() if "test" in edit.removed_text else ():
        found = outline.language.pattern("includes_tests").match(line)
        if (
            found
            and line not in edit.new.lines
            and any(paths.stem(path) == found[1] for path in context.change.paths())
        ):
            context.flag("test-uncollected", edit.old, number, "the tests of this module are no longer built")
    if "ignore" in edit.added_text or "SKIP" in edit.added_text:
        running = set(edit.removed.values())
        for number, line in edit.added.items():
            plain = outline.language.pattern("example_skip").sub("", line[:500])
            if plain != line[:500] and plain in running:
                context.flag("test-skipped", edit.new, number, "this example no longer runs as a test")


def _check_rows(context: Context, edit: Edit) -> None:
    if not re.search(_CASE_WORDS, paths.file_name(edit.path) + edit.old.text[:2000]):
        return
    from gitverdict.checks.removals import removals

    after = _tables(context, edit.new)
    for place, rows in _tables(context, edit.old).items():
        kept = after.get(place, rows)
        lost = surplus(rows, kept, repr)
        for row in lost[:_MAX_ROWS] if len(kept) < len(rows) and not surplus(kept, rows, repr) else ():
            values = [f'"{value}"' for value in re.findall(r"[^\s,:{}\[\]'\"]+", repr(row))]
            excuse = Excuse.SUBJECT_REMOVED if removals(context).include(values, edit.new) else None
            excuse = Excuse.MOVED if context.new_in_tests.issuperset(values) else excuse
            line = max(edit.removed, key=lambda at: sum(value[1:-1] in edit.removed[at] for value in values))
            context.flag("test-deleted", edit.old, line, "a case is dropped from this table", excuse=excuse)


def _tables(context: Context, file: SourceText) -> dict[str, list[Any]]:
    """The outermost lists, by the keys that lead to them."""
    from gitverdict.checks.settings import formats

    if paths.suffix(file.path) in _LINE_TABLES:
        return {"": [line for line in file.lines if line]}
    try:
        pending, found = [("", formats.load(context, file))], {}
    except formats.Unreadable:
        return {}
    for place, value in pending:
        if isinstance(value, dict):
            pending += [(f"{place}/{key}", inner) for key, inner in value.items()]
        elif isinstance(value, list) and (
            re.search(_CASE_WORDS, place + file.path) or re.search(_CASE_WORDS, repr(value[:1]))
        ):
            found[place] = value
    return found
