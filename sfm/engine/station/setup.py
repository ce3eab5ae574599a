"""What the `station` model keeps for each person, and its scratch space."""

from typing import NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from sfm.compiler.lanes import zero_lanes

FIELDS = [
    ("ring", "f8"),  # m² within which their nearest neighbours stood a step ago
    ("muted_outline", "i4"),
    ("recovers_until", "f8"),  # s; when their last try to get unstuck ends
    ("detour", "f8"),  # 1 or −1 for going left or right round people who stand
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
        ("held", "?"),  # they stand by design, and no push moves them
    ],
    align=True,
)

# Where a wall comes nearest to a walker, and the direction in which it pushes.
WALL_POINT = np.dtype([("distance", "f8"), ("nx", "f8"), ("ny", "f8"), ("corner", "?")], align=True)

# Columns of `Work.crowd`. REACH is the radius plus the most that the body can move in this step.
X, Y, VX, VY, EX, EY, RADIUS, REACH = range(8)
LANES = 4
vector = zero_lanes(types.float64, LANES)


class Work(NamedTuple):
    # Everyone at the start of the step, in the order of the cells. After them stands a nobody, far away,
    # who fills up the last vector of a list.
    crowd: NDArray[np.float64]
    bodies: NDArray[np.void]
    contacts: NDArray[np.int32]  # for each body, the later ones that it may touch in this step
    # Per thread, for the walker in hand: rows of `crowd`, and squares of distances.
    near: NDArray[np.int32]
    seen: NDArray[np.int32]
    squares: NDArray[np.float64]
    screens: NDArray[np.int32]  # edges that may hide someone
    wall_points: NDArray[np.void]
    unsettled: NDArray[np.int64]  # per thread, whether its last sweep found a deep overlap
    top_reach: float
