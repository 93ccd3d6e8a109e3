"""Counting runs of lines in one pass over a file, however repetitive it is (Aho and Corasick's automaton)."""

from __future__ import annotations


class _State:
    """A start of some run. `shorter` is its longest proper ending that is one too; `ending`, that is a whole run."""

    __slots__ = ("ending", "following", "is_run", "seen", "shorter")

    def __init__(self) -> None:
        self.following: dict[bytes, _State] = {}
        self.shorter: _State | None = None
        self.ending: _State | None = None
        self.is_run = False
        self.seen = 0

    def step(self, line: bytes) -> _State:
        state = self
        while line not in state.following and state.shorter:
            state = state.shorter
        return state.following.get(line, state)


def count_earlier(lines: list[bytes], runs: dict[int, list[bytes]]) -> dict[int, int]:
    """`runs` stand in `lines` at their keys, and do not overlap. For each, how often it also starts earlier."""
    root, last_lines = _State(), {}
    for start, run in runs.items():
        state = root
        for line in run:
            if line not in state.following:
                state.following[line] = _State()
            state = state.following[line]
        state.is_run = True
        last_lines[start + len(run) - 1] = (start, state)
    shortest_first = [root]
    for state in shortest_first:
        for line, longer in state.following.items():
            longer.shorter = shorter = state.shorter.step(line) if state.shorter else root
            longer.ending = shorter if shorter.is_run else shorter.ending
            shortest_first.append(longer)
    counts, state = {}, root
    for number, line in enumerate(lines):
        if number in last_lines:
            start, own = last_lines[number]
            counts[start] = own.seen
        state = state.step(line)
        ended: _State | None = state
        while ended:
            ended.seen += 1
            ended = ended.ending
    return counts
