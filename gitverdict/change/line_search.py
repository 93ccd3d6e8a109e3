"""Finding a quoted line, however a model respaced or wrapped it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate


def squeezed(text: str) -> str:
    return "".join(text.split())


def _readings(quote: str) -> list[str]:
    """The quote as given, and without what a model may have copied or put around it."""
    bare = quote.strip().strip("`").removesuffix("...").removesuffix("…")
    unsigned = "".join(line[1:] if line[:1] in "+-" else line for line in bare.split("\n"))
    return [reading for reading in dict.fromkeys(map(squeezed, (quote, bare, unsigned))) if reading]


def holds(text: str, quote: str) -> bool:
    text = squeezed(text)
    return any(reading in text for reading in _readings(quote))


class LineSearch:
    def __init__(self, lines: Iterable[str]) -> None:
        packed = [squeezed(line) for line in lines]
        self._text = "".join(packed)
        self._ends = list(accumulate(map(len, packed)))

    def runs_with(self, quote: str) -> Iterator[range]:
        """Each run of lines, counted from 0, that holds the quote."""
        reading = next((reading for reading in _readings(quote) if reading in self._text), "")
        start = self._text.find(reading) if reading else -1
        while start >= 0:
            first = bisect_right(self._ends, start)
            yield range(first, bisect_right(self._ends, start + len(reading) - 1) + 1)
            start = self._text.find(reading, self._ends[first])
