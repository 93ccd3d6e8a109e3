"""Finds the phrases of phrases.txt in a line."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("phrases.txt")


class _Phrase(NamedTuple):
    kind: str
    strength: int
    slots: tuple[frozenset[str], ...]
    text: str


def _read_table() -> list[_Phrase]:
    phrases = []
    kind = strength = ""
    for line in TABLE.read_text("utf-8").splitlines():
        if line.startswith("["):
            kind, strength = line.strip("[]").split()
        elif line and not line.startswith("#"):
            for text in line.split("; "):
                slots = tuple(frozenset(slot.split("|")) for slot in text.split() if slot != "*")
                phrases.append(_Phrase(kind, int(strength), slots, text))
    return phrases


@cache
def _by_rarest_word() -> dict[str, list[_Phrase]]:
    """A line then costs a few look-ups, where one pattern of all phrases would cost milliseconds."""
    phrases = _read_table()
    uses = Counter(word for phrase in phrases for slot in phrase.slots for word in slot)
    index: dict[str, list[_Phrase]] = {}
    for phrase in phrases:
        for word in min(phrase.slots, key=lambda slot: max(uses[word] for word in slot)):
            index.setdefault(word, []).append(phrase)
    return index


@cache
def _pattern(text: str) -> re.Pattern[str]:
    slots = (
        r"(?:\S+ ){0,6}" if slot == "*" else f"(?:{'|'.join(map(re.escape, slot.split('|')))}) "
        for slot in text.split()
    )
    return re.compile(" " + "".join(slots))


def find_phrases(words: str) -> dict[str, int]:
    """The strength of the best phrase of each kind in the result of `to_words`."""
    index = _by_rarest_word()
    present = set(words.split())
    found: dict[str, int] = {}
    for word in present & index.keys():
        for kind, strength, slots, text in index[word]:
            if strength > found.get(kind, 0) and not any(map(present.isdisjoint, slots)):
                found |= {kind: strength} if _pattern(text).search(words) else {}
    return found
