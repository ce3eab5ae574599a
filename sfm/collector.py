"""Python's garbage collector, in a process that does one job and ends."""

import atexit
import gc


def collect_rarely() -> None:
    """Nearly all that imports and planning make lives to the end, so searching it for garbage is wasted."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
