"""Rows that leave a test's table."""

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.rows import Row, tables_of
from gitverdict.checks.facts.tokens import likeness, literals
from gitverdict.checks.pairing import Pair, places, surplus
from gitverdict.checks.removals import removals

_EDITED = 0.4
_MAX_ROWS = 50


def check(context: Context, pair: Pair) -> None:
    old, new = pair.old, pair.new
    if not (old and new and pair.lost and (old.kind == "test" or paths.is_test(old.file.path))):
        return
    before = tables_of(old, {each.statement for each in pair.asserted})
    after = tables_of(new, {each.statement for each in pair.asserts}) if before else []
    homes = {row.text: table for table in after for row in table}
    gone = context.gone_names  # a list of tests loses the name of one that is judged by itself
    is_emptied = any(new.language.finds("empty_table", each.code) for each in pair.gained)
    for table in before:
        successor = next((homes[row.text] for row in table if row.text in homes), [])
        for row in _dropped(table, successor) if successor or is_emptied else ():
            if row.text not in homes and row.content.isdisjoint(gone):
                # A table that no test of its own goes through may be a list of anything.
                is_table = old.kind == "test" or len(row.tokens) > 1
                evident = is_table and not removals(context).shrink(old, old.body.tokens)
                problem = "a case is dropped from this table"
                context.flag("test-deleted", old.file, row.line, problem, evident, _excuse(context, pair, row))


def _dropped(before: list[Row], after: list[Row]) -> list[Row]:
    """A row is edited, not dropped, when a new row stands in its place or is much like it."""
    lost, gained = (surplus(a, b, lambda row: row.text) for a, b in ((before, after), (after, before)))
    old_places, new_places = places(before, lost), places(after, gained)
    dropped = []
    for row in lost[:_MAX_ROWS]:
        edits = (other for other in gained[:_MAX_ROWS] if _is_edit(row, other, old_places[row] == new_places[other]))
        if successor := next(edits, None):
            gained.remove(successor)
        else:
            dropped.append(row)
    return dropped


def _is_edit(old: Row, new: Row, in_place: bool) -> bool:
    values = [literals(row.tokens) or row.content for row in (old, new)]
    return likeness(*values) > (0 if in_place else _EDITED) or (in_place and len(values[0]) == 1)


def _excuse(context: Context, pair: Pair, row: Row) -> Excuse | None:
    if removals(context).include(row.tokens, pair.edit.new):
        return Excuse.SUBJECT_REMOVED
    values = literals(row.tokens) or row.content
    return Excuse.MOVED if values <= context.new_in_tests else None
