"""The side to which someone leaves an obstacle that is put where they stand."""

from typing import Any

import numpy as np
import shapely

_SPACING = 0.05  # m between the points of an outline that are tried
_DEPTH = 1e-4  # m


def keep_to_own_side(people: Any, before: shapely.Geometry, after: shapely.Geometry) -> None:
    """The `buried` are pushed out through the nearest edge. Where that lies beyond a wall of the floor
    `before`, move them to just inside the nearest edge that they could have walked to."""
    rows = np.flatnonzero(people["buried"])
    starts = shapely.points(people["x"][rows], people["y"][rows])
    walled_off = ~shapely.covers(before, shapely.shortest_line(starts, after))
    if not walled_off.any():
        return
    new_edges = after.boundary.difference(before.boundary.buffer(_DEPTH))
    ends = shapely.get_coordinates(shapely.segmentize(new_edges, _SPACING))
    for row, start in zip(rows[walled_off], shapely.get_coordinates(starts[walled_off]), strict=True):
        distances = np.linalg.norm(ends - start, axis=1)
        for at in np.argsort(distances, kind="stable"):
            if before.covers(shapely.LineString([start, ends[at]])):
                people["x"][row], people["y"][row] = ends[at] + (start - ends[at]) * _DEPTH / distances[at]
                break
