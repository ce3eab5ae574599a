"""What the `station` model keeps for each person, and its scratch space."""

from typing import NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from sfm.compiler.lanes import zero_lanes

FIELDS = [
    ("held", "?"),  # they stand by design, and no push moves them
    ("muted_outline", "i4"),
    ("recovers_until", "f8"),  # s; when their last try to get unstuck ends
    ("detour", "f8"),  # during it, 1 or −1 for going left or right round someone, else 0
]

# A body in the order of the cells, as the contact sweeps move it.
BODY = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("vx", "f8"),
        ("vy", "f8"),
        ("radius", "f8"),
        ("free", "f8"),  # m that it can still move before it may touch a wall
        ("contacts", "i2"),
        ("moved_in", "i2"),  # the last sweep that did
        ("held", "?"),
    ],
    align=True,
)

# Rows of `Work.crowd`, and of a thread's `Work.around`, where the positions are relative to the walker.
X, Y, VX, VY, EX, EY, RADIUS = range(7)
DISTANCE, INDEX = 7, 8
LANES = 4
vector = zero_lanes(types.float64, LANES)


class Work(NamedTuple):
    crowd: NDArray[np.float64]  # everyone at the start of the step, in the order of the cells
    bodies: NDArray[np.void]
    contacts: NDArray[np.int32]  # for each body, the later ones that it may touch in this step
    around: NDArray[np.float64]  # per thread, the people around one walker
    picked: NDArray[np.int32]  # per thread, two lists of columns of `around`
    screens: NDArray[np.float64]  # per thread, the walls that may hide someone from that walker
    unsettled: NDArray[np.int64]  # per thread, the last sweep in which it found a deep overlap
    cell_height: float
    top_speed: float  # the fastest that anyone can go
