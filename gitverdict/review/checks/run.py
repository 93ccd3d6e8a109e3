"""Run groups of offline checks on one change."""

import ast
from collections.abc import Collection

from gitverdict.review.checks import conflicts, leaks, paths
from gitverdict.review.checks.context import CheckReport, Context
from gitverdict.review.checks.edits import Edit, pair_up
from gitverdict.review.checks.inputs import CheckInput

__all__ = ["GROUPS", "CheckReport", "run_checks"]

GROUPS = ("tests", "stubs", "silencing", "conflicts", "secrets")


def run_checks(groups: Collection[str], change: CheckInput) -> CheckReport:
    files = [(file, True) for file in change.files] + [(file, False) for file in change.others]
    context = Context(change, pair_up(files))
    for edit in context.edits:
        if "conflicts" in groups:
            conflicts.check_file(context, edit)
        if "secrets" in groups:
            leaks.check_file(context, edit)
        if "tests" in groups and edit.path.endswith(".py") and paths.is_test(edit.path):
            _python_tests(context, edit)
    return context.report()


def _python_tests(context: Context, edit: Edit) -> None:
    try:
        old, new = (
            {n.name: n for n in ast.walk(ast.parse(v.text)) if isinstance(n, ast.FunctionDef) and n.name[:4] == "test"}
            for v in (edit.old, edit.new)
        )
    except (SyntaxError, ValueError):
        context.leave_unchecked(edit.path, "does not parse")
        return
    for name, test in old.items():
        if name not in new and len(new) < len(old):
            context.flag("test-deleted", edit.old, test.lineno, f"{name} is deleted")
    for name, test in new.items():
        for mark in test.decorator_list:
            if mark.lineno in edit.added and ast.unparse(mark).partition("(")[0].endswith("skip"):
                context.flag("test-skipped", edit.new, mark.lineno, f"{name} is skipped")
