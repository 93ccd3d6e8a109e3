"""Runs the rules that compare a change's tests before and after."""

from gitverdict.checks import screening, syntax
from gitverdict.checks.context import Context
from gitverdict.checks.testing import deleted, disabled, weakened
from gitverdict.checks.testing.suite import Suite


def check_change(context: Context) -> None:
    suite = Suite(context)
    for old, new in suite.changed:
        with context.examining(new.source.path):
            disabled.check_skips(suite, old, new)
            weakened.Comparison(suite, old, new).check()
    for old, new in suite.helpers:
        with context.examining(new.source.path):
            weakened.Comparison(suite, old, new).check()
    for test in suite.fresh:
        if not screening.may_be_hollow_test(f"{test.marks_text} {syntax.text(test.node)}"):
            continue
        with context.examining(test.source.path):
            disabled.check_skips(suite, None, test)
            weakened.check_new_test(suite, test)
    for edit in suite.edits:
        with context.examining(edit.path):
            disabled.check_file(context, edit)
            deleted.check_rows(suite, edit)
    for test in suite.gone[:1]:
        with context.examining(test.source.path):
            deleted.Deletions(suite).check()
