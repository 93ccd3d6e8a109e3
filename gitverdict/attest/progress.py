"""What a detached review is doing, for whoever waits for it. It is a file of lines that the worker adds to."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from gitverdict.text import one_line

_LOOK_EVERY_SECONDS = 0.2


def add_step(path: str, step: str) -> None:
    with open(path, "a", encoding="utf-8", errors="replace") as file:
        print(one_line(step), file=file)


def steps_in(path: str) -> list[str]:
    with suppress(FileNotFoundError), open(path, encoding="utf-8", errors="replace") as file:
        return file.read().split("\n")[:-1]
    return []


@contextmanager
def following(path: str, tell: Callable[[str], None]) -> Iterator[None]:
    """Tell each step as it begins, until the block ends."""
    ended = threading.Event()

    def follow() -> None:
        told, is_last = 0, False
        while not is_last:
            is_last = ended.wait(_LOOK_EVERY_SECONDS)
            for step in steps_in(path)[told:]:
                tell(step)
                told += 1

    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield
    finally:
        ended.set()
        follower.join()
