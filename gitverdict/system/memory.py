"""Python's garbage collector, tuned for a process that imports and reads much, and soon ends."""

import atexit
import gc


def collect_rarely() -> None:
    """By default it scans all that was imported or read, again and again, and once more at the exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
