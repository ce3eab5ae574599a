"""What `gpu` offers, in numba's simulator. It needs neither a GPU nor numba-cuda."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from sfm.compiler import exact
from sfm.compiler.cuda.copies import looping, rebuilt
from sfm.compiler.cuda.primitives import VANISHED
from sfm.compiler.exact import Real

_THREADS_PER_BLOCK = 2  # each is a Python thread


class Kernel:
    def __init__(self, function: Callable[..., None], *arguments: Any) -> None:
        item = np.errstate(all="ignore")(_simulated(function))
        self._arguments, self._kernel = arguments, cuda.jit(looping(item, function.__name__))

    def __call__(self, count: int, *last: Any) -> None:
        kept = self._arguments[: len(self._arguments) - len(last)]
        self._kernel[1, _THREADS_PER_BLOCK](count, (*kept, *last))


def to_device(array: NDArray[Any]) -> Any:
    # Kernels get numpy's own items, and those of this type have their fields as attributes.
    return cuda.to_device(array.view(np.dtype((np.record, array.dtype))) if array.dtype.names else array)


def device_name() -> str:
    return "numba's CUDA simulator"


@cache
def _simulated(function: Any) -> Any:
    return _IN_FLOAT32.get(function) or rebuilt(function, _simulated)


def _fma(a: Real, b: Real, c: Real) -> Real:
    """float64 holds the product of two float32 exactly."""
    if np.float32 in (type(a), type(b), type(c)):
        return np.float32(float(np.float32(a)) * float(np.float32(b)) + float(np.float32(c)))
    return a * b + c


# In place of those of `exact` that would leave float32.
_IN_FLOAT32 = {
    exact.fma: _fma,
    exact.spread: lambda like, constant: type(like)(constant),
    exact.select: lambda condition, if_true, if_false: if_true if condition else if_false,
    exact.halved: lambda x, rate: np.exp2(-np.fmin(abs(x * rate), VANISHED)),
}
