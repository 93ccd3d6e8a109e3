"""Tables of test cases, and their rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import (
    OPENERS,
    Tokens,
    closing,
    content,
    is_literal,
    is_name,
    is_string,
    is_word,
    outermost,
    spell,
)

_MAX_NESTING = 6


@dataclass(eq=False)
class Row:
    line: int
    text: str
    tokens: Tokens

    @property
    def content(self) -> set[str]:
        return content(self.tokens)


def tables_of(unit: Unit, asserting: set[Statement]) -> list[list[Row]]:
    """The lists in an assertion are values, not tables. So are those of a test that goes through none."""
    finds = unit.language.finds
    listed = [each for each in unit.statements if finds("row", each.code)]
    tables = [[Row(each.line, each.text, each.tokens) for each in listed]] if listed else []
    iterates = unit.kind != "test" or any(s.kind == "loop" or finds("iterates", s.code) for s in unit.statements)
    for statement in (unit.body, *unit.statements):
        drives = statement.kind == "loop" or finds("iterates", statement.code)
        is_data = statement.kind == "plain" and statement not in asserting and "await" not in statement.own[:5]
        if (drives or (iterates and is_data)) and not (statement in listed or finds("imports", statement.code)):
            tables += _tables(statement, 0, len(statement.own), drives, 0)
    known = {row.text for table in tables for row in table}
    for statement in (each for each in unit.statements if each.lines and each.lines[-1] > each.line):
        named = _named_tables(statement, unit)
        tables += [table for table in named if known.isdisjoint(row.text for row in table)]
    return tables


def _named_tables(statement: Statement, unit: Unit) -> Iterator[list[Row]]:
    """A list under a key such as `invalid` is a table wherever it stands."""
    own = statement.own
    for at in range(2, len(own)):
        if own[at] == "[" and own[at - 1] in (":", "=>", "=") and unit.language.finds("names_cases", own[at - 2]):
            yield from _tables(statement, at, min(closing(own, at) + 1, len(own)), True, 0)


def _tables(statement: Statement, start: int, end: int, drives: bool, depth: int) -> Iterator[list[Row]]:
    own, lines = statement.own, statement.lines
    at = start
    while at < end and depth < _MAX_NESTING:
        if own[at] in OPENERS:
            close = min(closing(own, at), end)
            cuts = [at + 1 + place for place, token in outermost(own[at + 1 : close]) if token == ","]
            cells = [(a + 1, b) for a, b in zip([at, *cuts], [*cuts, close], strict=True) if b > a + 1]
            is_call = own[at] == "(" and at > 0 and is_name(own[at - 1])
            stacked = len({lines[a] for a, _ in cells}) == len(cells)
            # A call's few arguments are no rows, though one of them may be the table.
            holds_a_table = is_call and len(cells) <= 3 and any(own[a] == "[" for a, _ in cells)
            openings = {"" if is_literal(own[a]) else own[a] for a, _ in cells}
            holds_a_table = holds_a_table or (is_call and not drives and len(openings) == len(cells))
            if (
                len(cells) > 1
                and not holds_a_table
                and _are_alike([own[a:b] for a, b in cells], drives)
                and (stacked or (drives and not is_call))
            ):
                yield [Row(lines[a], spell(own[a:b]), own[a:b]) for a, b in cells]
            elif len(cells) == 1 and not is_call and _is_one_row(own[at + 1 : close]):
                yield [Row(lines[at + 1], spell(own[at + 1 : close]), own[at + 1 : close])]
                yield from _tables(statement, at + 1, close, drives, depth + 1)
            else:
                yield from _tables(statement, at + 1, close, drives, depth + 1)
            at = close
        at += 1


def _is_one_row(cell: Tokens) -> bool:
    return cell[0] in OPENERS or len(cell) == 1 or (is_string(cell[0]) and cell[1:3] == ["=>", "["])


def _are_alike(cells: list[list[str]], drives: bool) -> bool:
    """Rows have one shape. The fields of a record, and the arguments of a call, do not count."""
    if all(len(cell) > 2 and is_string(cell[0]) and cell[1] == "=>" for cell in cells) and (
        drives or all(cell[2] == "[" for cell in cells)
    ):
        return True  # each row under its title or its input
    fields = sum(
        len(cell) > 2
        and cell[1] in (":", "=", "=>")
        and (is_word(cell[0]) or (len(cell) == 3 and not is_word(cell[2])))
        for cell in cells
    )
    if fields or (len(cells) <= 3 and is_string(cells[0][0]) and len(cells[0]) == 1 and cells[1][0] in OPENERS):
        return False
    grouped = sum(cell[-1] in ")]}" for cell in cells)
    return grouped == len(cells) or len(cells) > 2 or not grouped
