"""Shell text once it is read."""

from __future__ import annotations


class Expansion:
    """`$name`, `${name:-inner}`, `$(commands)` with no name, or `<(commands)` with the name `<`."""

    def __init__(self, name: str, inner: Word, commands: list[Command], *, splits: bool) -> None:
        self.name = name
        self.inner = inner
        self.commands = commands
        self.splits = splits  # into several arguments, at blanks


Word = list[str | Expansion]


class Command:
    """A simple command has words; a group, loop or branch has a body."""

    def __init__(self) -> None:
        self.words: list[Word] = []
        self.redirects: list[tuple[str, Word]] = []
        self.body: list[Command] = []
        self.subshell = False
        self.joined_by = ""  # to the command before it: |, |&, &&, || or &
        self.line_end = 0  # if it is the last of its line: where the next starts, after any here-document

    def is_empty(self) -> bool:
        return not (self.words or self.redirects or self.body)
