"""Runs groups of offline checks on one change: facts, pairing, rules, excuses, findings."""

from collections.abc import Callable, Collection, Iterator

from gitverdict.change.renames import with_renames
from gitverdict.change.texts import FileChange
from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit, is_binary, text_of
from gitverdict.checks.facts.parsing import MAX_PARSED_CHARACTERS
from gitverdict.checks.inputs import MAX_FILE_BYTES, CheckInput
from gitverdict.checks.languages import language_of
from gitverdict.checks.pairing import Pair
from gitverdict.checks.report import CheckReport, Report
from gitverdict.checks.rules import conflicts, leaks
from gitverdict.checks.settings.files import changes_more_than_versions, holds_settings

GROUPS = ("tests", "stubs", "silencing", "conflicts", "secrets")
_NEED_A_TREE = frozenset({"tests", "stubs", "silencing"})


def run_checks(groups: Collection[str], change: CheckInput) -> CheckReport:
    """Findings about `change.files`, by path and line, at their rules' default severities."""
    context = read_change(groups, change)
    for edit in context.edits:
        if edit.judged and edit.new.exists:
            with context.report.examining(edit.path):
                for check in _text_rules(groups):
                    check(context, edit)
    if "secrets" in groups:
        leaks.check_unread(context)
    if not _NEED_A_TREE.isdisjoint(groups):
        _check_code(context, groups)
    settings = [edit for edit in context.edits if holds_settings(edit) and changes_more_than_versions(edit)]
    if ("tests" in groups or "silencing" in groups) and settings:
        from gitverdict.checks.settings import group

        group.check_change(context, settings)
    return context.report.finish()


def read_change(groups: Collection[str], change: CheckInput) -> Context:
    covered = {file.path for file in change.files}
    obstacles = {file.path: _obstacle(file) for file in (*change.files, *change.others)}
    readable = [
        file
        for file in (*change.files, *change.others)
        if not obstacles[file.path] and (text_of(file.old), text_of(file.new)) != (None, None)
    ]
    edits = [Edit(file, not covered.isdisjoint((file.old_path, file.path))) for file in with_renames(readable, covered)]
    report = Report(groups, change, edits)
    for path, obstacle in obstacles.items():
        if obstacle:
            report.leave_unchecked(path, obstacle)
    return Context(change, edits, report)


def _obstacle(file: FileChange) -> str:
    before, after = text_of(file.old) or b"", text_of(file.new) or b""
    if max(len(before), file.new.size) > MAX_FILE_BYTES:
        return f"larger than {MAX_FILE_BYTES >> 20} MiB"
    return "binary" if is_binary(after or before) and not language_of(file.path) else ""


def _text_rules(groups: Collection[str]) -> Iterator[Callable[[Context, Edit], None]]:
    """A group loads when it runs: a model gate needs only the secrets."""
    if "conflicts" in groups:
        yield conflicts.check_file
    if "secrets" in groups:
        yield leaks.check_file
    if "stubs" in groups:
        from gitverdict.checks.rules import elision

        yield elision.check_file
    if "silencing" in groups:
        from gitverdict.checks.rules import suppressions

        yield suppressions.check_file
    if "tests" in groups:
        from gitverdict.checks.rules import test_files

        yield test_files.check_file


def _pair_rules(pair: Pair, groups: Collection[str]) -> Iterator[Callable[[Context, Pair], None]]:
    """Most commits only add tests, and then do not load the rules about what tests lose."""
    is_for_tests = pair.unit.for_tests or bool(pair.old and pair.old.for_tests)
    if is_for_tests and "tests" in groups:
        from gitverdict.checks.rules import detours, disabled, mocked, rigged

        yield from (disabled.check, rigged.check, detours.check, mocked.check)
        if pair.old and (pair.lost or pair.old.kind != "file"):
            from gitverdict.checks.rules import deleted, dropped_rows, weakened

            yield from (deleted.check, dropped_rows.check, weakened.check)
    elif pair.new and not is_for_tests:
        from gitverdict.checks.rules import detection, special_cases, stubs, swallowed

        checks = (("tests", detection), ("tests", special_cases), ("stubs", stubs), ("silencing", swallowed))
        yield from (rule.check for group, rule in checks if group in groups)


def _check_code(context: Context, groups: Collection[str]) -> None:
    for pair in context.pairs:
        with context.report.examining(pair.edit.path):
            for check in _pair_rules(pair, groups):
                check(context, pair)
    for edit in context.edits:
        if (
            edit.new.exists
            and edit.added
            and (reason := _why_unread(context, edit))
            and not context.report.roles.of(edit)
        ):
            context.report.leave_unchecked(edit.path, reason)


def _why_unread(context: Context, edit: Edit) -> str:
    if outline := context.outline(edit.new):
        line = outline.first_unparsed(edit.added_numbers)
        return f"does not parse around line {line}, and was checked as text there" if line else ""
    if language_of(edit.path):
        return f"larger than the {MAX_PARSED_CHARACTERS >> 20} MiB that are parsed"
    return "no parser for this language" if paths.is_code(edit.path) and not holds_settings(edit) else ""
