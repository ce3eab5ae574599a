"""Launching a plain function once for each item, on a GPU or in numba's simulator.

Items never wait for each other. With no barrier and no shared memory, all that the simulator's order of
threads can hide is the order of atomic operations.
"""

from typing import TYPE_CHECKING

import numba

if numba.config.ENABLE_CUDASIM and not TYPE_CHECKING:
    from sfm.compiler.cuda.simulator import Kernel, device_name, to_device
else:
    from sfm.compiler.cuda.gpu import Kernel, device_name, to_device

__all__ = ["Kernel", "device_name", "to_device"]
