"""The one way to print. Results go to stdout, the rest to stderr, and text stays text."""

from __future__ import annotations

import os
import sys

from gitverdict.text import printable, without_passwords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from contextlib import AbstractContextManager
    from typing import TextIO, TypeVar

    from rich.console import Console

    from gitverdict.errors import VerdictError

    Item = TypeVar("Item")

_SECONDS_BETWEEN_COUNTS = 3
_STYLES = {"good": "32", "bad": "1;31", "warn": "33", "dim": "2", "bold": "1"}


def is_fancy(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _write(stream: TextIO, text: str, style: str) -> None:
    text = printable(without_passwords(text)).encode(stream.encoding, "backslashreplace").decode(stream.encoding)
    print(f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and is_fancy(stream) else text, file=stream, flush=True)


def say(text: str = "", style: str = "") -> None:
    """A result. `style` is good, bad, warn, dim or bold."""
    _write(sys.stdout, text, style)


def tell(text: str, style: str = "") -> None:
    """Progress, a warning or a next step."""
    _write(sys.stderr, text, style)


def warn(problem: VerdictError) -> None:
    tell(f"warning: {problem.cause}; to mend it: {problem.next_step}", "warn")


def say_json(value: object) -> None:
    """One line of JSON."""
    import json

    print(json.dumps(value), flush=True)


def say_result(result: object, as_json: bool, *lines: str, next_step: str = "") -> None:
    """The result as JSON, or else the lines and the next step, which say the same to a person."""
    if as_json:
        say_json(result)
        return
    say("\n".join(lines))
    if next_step:
        tell(f"next: {next_step}")


def console(*, stderr: bool = False) -> Console:
    """For panels and tables. Markup is off; pass outside text through `printable` first."""
    from rich.console import Console

    fancy = is_fancy(sys.stderr if stderr else sys.stdout)
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, force_terminal=fancy)


def waiting(what: str) -> AbstractContextManager[object]:
    """A spinner on a terminal, one line on stderr elsewhere."""
    if is_fancy(sys.stderr):
        from rich.text import Text

        return console(stderr=True).status(Text(printable(without_passwords(what))))
    from contextlib import nullcontext

    tell(what)
    return nullcontext()


def counting(items: Iterable[Item], what: str) -> Iterator[Item]:
    """Pass the items on, saying every few seconds how many there have been."""
    import time

    last_said = time.monotonic()
    for number, item in enumerate(items, 1):
        if time.monotonic() - last_said > _SECONDS_BETWEEN_COUNTS:
            tell(f"{number:,} {what}", "dim")
            last_said = time.monotonic()
        yield item
