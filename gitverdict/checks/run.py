"""Run groups of offline checks on one change. A group loads when it runs: a model gate needs only the secrets."""

from collections.abc import Collection

from gitverdict.change.renames import with_renames
from gitverdict.change.texts import FileChange
from gitverdict.checks import conflicts, leaks, paths
from gitverdict.checks.config.files import is_relevant
from gitverdict.checks.context import CheckReport, Context
from gitverdict.checks.edits import Edit, text_of
from gitverdict.checks.inputs import MAX_FILE_BYTES, CheckInput
from gitverdict.checks.languages import language_of
from gitverdict.checks.parsing import MAX_PARSED_CHARACTERS

__all__ = ["GROUPS", "CheckReport", "run_checks"]

GROUPS = ("tests", "stubs", "silencing", "conflicts", "secrets")
# A larger file is parsed only when its diff holds something that a rule could find.
_ALWAYS_PARSED = 4096
_NEED_A_TREE = frozenset({"tests", "stubs", "silencing"})


def run_checks(groups: Collection[str], change: CheckInput) -> CheckReport:
    """Findings about `change.files`, by path and line, at their rules' default severities."""
    covered = {file.path for file in change.files}
    obstacles = {file.path: _obstacle(file) for file in (*change.files, *change.others)}
    readable = [
        file
        for file in (*change.files, *change.others)
        if not obstacles[file.path] and (text_of(file.old), text_of(file.new)) != (None, None)
    ]
    edits = [Edit(file, not covered.isdisjoint((file.old_path, file.path))) for file in with_renames(readable, covered)]
    context = Context(groups, change, edits)
    for path, obstacle in obstacles.items():
        if obstacle:
            context.leave_unchecked(path, obstacle)
    for edit in context.edits:
        if edit.judged and edit.new.exists:
            _check_file(context, edit, groups)
    if "tests" in groups:
        from gitverdict.checks.testing import group as testing

        testing.check_change(context)
    if ("tests" in groups or "silencing" in groups) and (settings := list(filter(is_relevant, edits))):
        from gitverdict.checks.config import group as config

        config.check_change(context, settings)
    return context.report()


def _obstacle(file: FileChange) -> str:
    before, after = text_of(file.old) or b"", text_of(file.new) or b""
    if max(len(before), file.new.size) > MAX_FILE_BYTES:
        return f"larger than {MAX_FILE_BYTES >> 20} MiB"
    return "binary" if b"\0" in (after or before)[:8000] and not language_of(file.path) else ""


def _check_file(context: Context, edit: Edit, groups: Collection[str]) -> None:
    if "conflicts" in groups:
        conflicts.check_file(context, edit)
    if "secrets" in groups:
        leaks.check_file(context, edit)
    if _NEED_A_TREE.isdisjoint(groups) or not edit.is_own_work:
        return
    from gitverdict.checks import elision, stubs, suppressions
    from gitverdict.checks.testing import doctests, special_cases

    with context.examining(edit.path):
        if "stubs" in groups:
            elision.check_file(context, edit)
        source = context.source(edit.new)
        if source is None:
            if language_of(edit.path):
                context.leave_unchecked(edit.path, f"larger than the {MAX_PARSED_CHARACTERS >> 20} MiB that are parsed")
            elif paths.is_code(edit.path):
                context.leave_unchecked(edit.path, "no parser for this language")
            return
        if len(source.data) <= _ALWAYS_PARSED:
            context.sound_source(edit.new)
        if paths.is_sample(edit.path):
            return
        if "tests" in groups:
            doctests.check_file(context, edit)
        if "silencing" in groups:
            suppressions.check_file(context, edit, source)
        if "stubs" in groups and not paths.is_test_support(edit.path):
            stubs.check_file(context, edit)
        if "tests" in groups and not paths.is_test_support(edit.path):
            special_cases.check_file(context, edit, source)
