"""What device code may use beside `exact`, as the simulator runs it. `lowering` has the GPU's versions."""

import threading
from typing import Any

import numpy as np

from sfm.compiler.exact import Real

VANISHED = 150.0  # halvings that leave nothing of a float32

_ATOMIC = threading.Lock()


def single(x: float) -> Real:
    """x in float32. What is computed from it stays so: a plain number takes on its precision."""
    return np.float32(x)


def load_four(array: Any, index: int) -> tuple[Real, Real, Real, Real]:
    """Items 4 · index to 4 · index + 3 of a float32 array, in one access."""
    return array[4 * index], array[4 * index + 1], array[4 * index + 2], array[4 * index + 3]


def store_four(array: Any, index: int, values: tuple[Real, Real, Real, Real]) -> None:
    for offset, value in enumerate(values):
        array[4 * index + offset] = value


def add_atomically(array: Any, index: int, amount: int) -> int:
    """Returns the value before."""
    with _ATOMIC:
        before = array[index]
        array[index] = before + amount
    return int(before)


def raise_atomically(array: Any, index: int, least: int) -> None:
    with _ATOMIC:
        array[index] = max(array[index], least)
