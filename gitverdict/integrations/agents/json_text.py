"""Editing a JSON file in place: its comments, layout and line ends stay as they are."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Keys = Sequence[str | int]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"|(//[^\r\n]*|/\*[\s\S]*?\*/)')
_BLANKS = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Item:
    key: str | int
    start: int  # of its key, in an object
    value_start: int
    end: int


class JsonText:
    """Raises ValueError for text that is not a JSON object, give or take comments."""

    def __init__(self, text: str) -> None:
        self._set(text if text.strip() else "{}\n")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', self._bare, re.MULTILINE)
        self._indent = indented[1] if indented else "  "

    def _set(self, text: str) -> None:
        self.text = text
        # The same text, position for position, with blanks for its comments.
        self._bare = _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\r\n]", " ", found[1] or "") or found[0], text)
        self.value: dict[str, Any] = json.loads(self._bare)
        if not isinstance(self.value, dict):
            raise ValueError("it is not a JSON object")

    @property
    def has_comments(self) -> bool:
        return self.text != self._bare

    def get(self, keys: Keys) -> Any:
        """The value there, or None."""
        value: Any = self.value
        for key in keys:
            if value is not None:
                if isinstance(key, str) and not isinstance(value, dict):
                    raise ValueError(f"it has {json.dumps(value)[:40]} where an object with '{key}' belongs")
                value = value.get(key) if isinstance(key, str) else value[key]
        return value

    def put(self, keys: Keys, value: object) -> None:
        """Set a member, or with a list's length as the last key add an element. Missing parents are made."""
        *parents, key = keys
        if self.get(parents) is None:
            return self.put(parents, {key: value} if isinstance(key, str) else [value])
        opening = self._start_of(parents)
        items, closing = self._items(opening)
        if old := next((item for item in reversed(items) if item.key == key), None):
            return self._splice(old.value_start, old.end, self._rendered(value, self._margin(old.start)))
        label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        on_one_line = "\n" not in self.text[opening:closing]
        if items and on_one_line:
            return self._splice(items[-1].end, items[-1].end, f", {label}{json.dumps(value)}")
        margin = self._margin(items[-1].start) if items else self._margin(opening) + self._indent
        added = self._newline + margin + label + self._rendered(value, margin)
        added += (self._newline + self._margin(opening)) * on_one_line
        # The comma goes before any comments that follow the last item, and the new item after them.
        after_last, place = items[-1].end if items else opening + 1, len(self.text[:closing].rstrip())
        return self._splice(after_last, place, "," * bool(items) + self.text[after_last:place] + added)

    def delete(self, keys: Keys) -> None:
        """Take out an item, and each parent that this leaves empty."""
        *parents, key = keys
        opening = self._start_of(parents)
        items, closing = self._items(opening)
        index = max(index for index, item in enumerate(items) if item.key == key)
        item = items[index]
        before, after = self.text[: item.start].rstrip(), self.text[item.end :]
        gap = len(before)
        if index + 1 < len(items):
            comma = self._bare.index(",", item.end)
            after = self.text[item.end : comma] + self.text[comma + 1 :]
        elif index:
            comma = self._bare.index(",", items[index - 1].end)
            before = before[:comma] + before[comma + 1 :]
        elif not (self.text[opening + 1 : item.start] + self.text[item.end : closing]).strip():
            if parents:
                return self.delete(parents)
            after = self.text[closing:]
        if self._bare[gap - 1] == " " and after.lstrip(" \t")[:1] not in "\r\n":
            before += self.text[gap : item.start]  # or what follows could end up inside a // comment
        return self._set(before + after)

    def _splice(self, start: int, end: int, text: str) -> None:
        self._set(self.text[:start] + text + self.text[end:])

    def _rendered(self, value: object, margin: str) -> str:
        return json.dumps(value, indent=self._indent).replace("\n", self._newline + margin)

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _past_blanks(self, position: int) -> int:
        blanks = _BLANKS.match(self._bare, position)
        return blanks.end() if blanks else position

    def _start_of(self, keys: Keys) -> int:
        position = self._past_blanks(0)
        for key in keys:
            position = {item.key: item for item in self._items(position)[0]}[key].value_start
        return position

    def _items(self, opening: int) -> tuple[list[_Item], int]:
        """What the object or list that opens there holds, and where it closes."""
        items: list[_Item] = []
        position = self._past_blanks(opening + 1)
        while self._bare[position] not in "}]":
            start = position = self._past_blanks(position + bool(items))
            key: str | int = len(items)
            if self._bare[opening] == "{":
                key, position = _DECODER.raw_decode(self._bare, position)
                position = self._past_blanks(self._past_blanks(position) + 1)
            end = _DECODER.raw_decode(self._bare, position)[1]
            items.append(_Item(key, start, position, end))
            position = self._past_blanks(end)
        return items, position
