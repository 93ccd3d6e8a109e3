"""Rows that leave a test's table."""

from collections import Counter
from collections.abc import Set

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.rows import Row
from gitverdict.checks.facts.tokens import likeness, literals
from gitverdict.checks.pairing import Pair, places, surplus
from gitverdict.checks.removals import removals

_EDITED = 0.75
_MAX_ROWS = 50
_TITLED = 3


def check(context: Context, pair: Pair) -> None:
    old, new = pair.old, pair.new
    if not (old and new and pair.lost and (old.kind == "test" or paths.is_test(old.file.path))):
        return
    before = pair.old_tables
    after = pair.new_tables if before else []
    homes = {row.text: table for table in after for row in table}
    gone = context.gone_names  # a list of tests loses the name of one that is judged by itself
    is_emptied = any(new.language.finds("empty_table", each.code) for each in pair.gained)
    for table in before:
        successor = next((homes[row.text] for row in table if row.text in homes), [])
        if not successor and len(before) == len(after) == 1 and _is_reworded(table, after[0]):
            successor = after[0]
        dropped = _dropped(table, successor) if successor or is_emptied else []
        # Where other rows are rewritten and none is short, it cannot be told which became which.
        is_reworked = len(successor) >= len(table) and sum(row.text not in homes for row in table) > len(dropped)
        for row in dropped:
            is_repeated = sum(each.text == row.text for each in table[:_MAX_ROWS]) > 1
            if row.text not in homes and row.content.isdisjoint(gone) and not is_repeated:
                # A table that no test of its own goes through may be a list of anything.
                is_table = old.kind == "test" or len(row.tokens) > 1 or _is_gone_through(pair, row)
                evident = is_table and not is_reworked and not removals(context).shrink(old, old.body.tokens)
                problem = "a case is dropped from this table"
                is_parked = pair.edit.comments_out(row.line)  # what is obsolete, or has moved, is not kept
                excuse = None if is_parked else _excuse(context, pair, row)
                context.flag("test-deleted", old.file, row.line, problem, evident or is_parked, excuse)


def _is_gone_through(pair: Pair, row: Row) -> bool:
    """Its list has a name, which a loop or a test's parameters use."""
    holder = next((each for each in pair.lost if each.line <= row.line <= each.last_line and each.assignment[0]), None)
    lines = [line for line in pair.edit.new.lines if holder.assignment[0][0] in line][:_MAX_ROWS] if holder else []
    return any(line.startswith("for") or pair.unit.language.finds("iterates", line) for line in lines)


def _is_reworded(before: list[Row], after: list[Row]) -> bool:
    """The table is shorter, and each row that is left is an old one, edited."""
    rows = after[:_MAX_ROWS]
    return 1 < len(after) < len(before) and all(
        any(_is_edit(old, new, False) for old in before[:_MAX_ROWS]) for new in rows
    )


def _dropped(before: list[Row], after: list[Row]) -> list[Row]:
    """A row is edited, not dropped, when a new row stands in its place or is much like it."""
    lost, gained = (surplus(a, b, lambda row: row.text) for a, b in ((before, after), (after, before)))
    old_places, new_places = places(before, lost), places(after, gained)
    counts = Counter(value for row in before for value in row.content)
    usual = {value for value, times in counts.items() if 2 * times > len(before) > _TITLED}
    dropped = []
    for row in lost[:_MAX_ROWS]:
        edits = (
            other for other in gained[:_MAX_ROWS] if _is_edit(row, other, old_places[row] == new_places[other], usual)
        )
        if successor := next(edits, None):
            gained.remove(successor)
        else:
            dropped.append(row)
    return dropped


def _is_edit(old: Row, new: Row, in_place: bool, usual: Set[str] = frozenset()) -> bool:
    """What most rows of the table hold says nothing of which row it is."""
    values = [(literals(row.tokens) - usual) or literals(row.tokens) or row.content for row in (old, new)]
    if in_place:
        plain = [{value.lower() for value in each} for each in values]
        return likeness(*plain) > 0 or len(values[0]) == 1
    return values[0] <= values[1] or likeness(*values) > _EDITED


def _excuse(context: Context, pair: Pair, row: Row) -> Excuse | None:
    if removals(context).include(row.tokens, pair.edit.new):
        return Excuse.SUBJECT_REMOVED
    values = literals(row.tokens) or row.content
    # One that moves to another table may get a new title there.
    missing = values - context.new_in_tests
    is_retitled = len(values) > _TITLED and len(missing) == 1 and " " in min(missing)
    return Excuse.MOVED if not missing or is_retitled else None
