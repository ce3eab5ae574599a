"""Bodies placed at random in an area, then pushed apart until none overlaps another or a wall."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from sfm.compiler.jit import kernel
from sfm.scene.corners import nearest_on_edge
from sfm.scene.draws import Floats
from sfm.scene.outlines import mitred, parts, polygons
from sfm.scene.walls import Walls, edges_near, index_walls, outline_edges

DENSEST = 0.85  # of the floor that discs in no order can cover

BODY = np.dtype(
    [(name, "f8") for name in ("x", "y", "radius", "push_x", "push_y", "vx", "vy")]
    + [("next", "i4"), ("restless", "?"), ("touching", "?"), ("fixed", "?")],
    align=True,
)

_SPARE = 1e-4  # m that is left between bodies, and between a body and a wall
_EXTRA = 3e-3  # m by which a push exceeds the overlap, so that pushing comes to an end
_PATIENCE = (300, 20_000)  # sweeps that may pass without progress, for a large crowd and a small one


class Pen:
    """The floor that bodies of a radius can cover while their centres are in an area."""

    def __init__(
        self, area: shapely.Geometry, walkable: shapely.Geometry, radii: tuple[float, float]
    ) -> None:
        self.area = area
        self.radius = radii[1]
        pieces = parts(polygons(mitred(area, radii[0]).intersection(walkable)))
        self.floor = shapely.MultiPolygon([piece for piece in pieces if piece.intersects(area)])
        shapely.prepare([self.area, self.floor])
        if not self.floor.is_empty:
            self.walls = index_walls(outline_edges(self.floor), 2 * self.radius)

    def scatter(self, count: int, toward: shapely.Point, random: np.random.Generator) -> Floats | None:
        """Shape (n, 2): uniform points clear of the walls, but not of each other. None if none fits."""
        if self.floor.is_empty:
            return None
        origin, axis = _frame(self.walls.edges, self.floor, toward)
        outline = _turned(shapely.get_coordinates(self.floor) - origin, axis * [1, -1])
        low, size = outline.min(axis=0), np.ptp(outline, axis=0)
        kept, missing, thrown = [np.zeros((0, 2))], count, 0
        while missing > 0:
            if thrown > 1_000_000 and missing == count:
                return None
            batch = min(2 * missing + thrown + 64, 1_000_000)
            points = origin + _turned(low + size * random.random((batch, 2)), axis)
            points = points[
                shapely.contains_xy(self.floor, *points.T) & shapely.contains_xy(self.area, *points.T)
            ]
            bodies = new_bodies(points, np.full(len(points), self.radius))
            _push_inside(self.walls, bodies, np.arange(len(bodies)))
            kept.append(points[~bodies["touching"]])
            missing, thrown = missing - len(kept[-1]), thrown + batch
        return np.concatenate(kept)[:count]


def new_bodies(points: Floats, radii: Floats) -> NDArray[np.void]:
    bodies = np.zeros(len(points), BODY)
    bodies["x"], bodies["y"] = points.T
    bodies["radius"], bodies["restless"] = radii, True
    return bodies


def settle(bodies: NDArray[np.void], pen_of: NDArray[np.int64], pens: Sequence[Pen]) -> NDArray[np.bool_]:
    """Move bodies apart within their pens (-1 for one that stays put). Returns those left overlapping."""
    cell = 2 * bodies["radius"].max() + _SPARE
    # Neighbours lie close in memory this way.
    order = np.lexsort((bodies["x"], np.floor(bodies["y"] / cell)))
    packed, pen_of = bodies[order], pen_of[order]
    packed["fixed"] = pen_of < 0
    members = [np.flatnonzero(pen_of == index) for index in range(len(pens))]
    heads = np.zeros(2 << len(bodies).bit_length(), np.int32)
    least, waited = math.inf, 0
    while waited < min(max(2e6 / len(bodies), _PATIENCE[0]), _PATIENCE[1]):
        for pen, rows in zip(pens, members, strict=True):
            _push_inside(pen.walls, packed, rows)
        overlap = _push_apart(packed, heads, cell)
        if not packed["restless"].any():
            break
        least, waited = (overlap, 0) if overlap < 0.8 * least else (least, waited + 1)
    bodies[order] = packed
    return bodies["restless"]


def _frame(edges: NDArray[np.void], floor: shapely.Geometry, toward: shapely.Point) -> tuple[Floats, Floats]:
    """An origin and an axis that move and turn with the plan: the centroid, and along the longest edge."""
    origin = np.array(floor.centroid.coords[0])
    longest = edges[edges["length"] > edges["length"].max() - 1e-5]
    # Equally long edges are told apart by where the crowd is going, askew so that no two tie.
    x, y = _turned(np.array(toward.coords) - origin, np.array([0.96, 0.28]))[0]
    edge = longest[np.argmax(longest["tx"] * x + longest["ty"] * y)]
    return origin, np.array([edge["tx"], edge["ty"]])


def _turned(points: Floats, axis: Floats) -> Floats:
    x, y = points.T
    return np.column_stack([x * axis[0] - y * axis[1], x * axis[1] + y * axis[0]])


@kernel
def _push_inside(walls: Walls, bodies: NDArray, rows: NDArray) -> None:
    """Put bodies that touch a wall clear of it."""
    for row in rows:
        body = bodies[row]
        if not body.restless:
            continue
        came_from = body.x - body.vx, body.y - body.vy
        for _ in range(4):
            nearest, away_x, away_y = np.inf, 0.0, 0.0
            first, last = edges_near(walls, body.x, body.y)
            for at in range(first, last):
                edge = walls.edges[walls.members[at]]
                dx, dy = nearest_on_edge(edge.x - body.x, edge.y - body.y, edge.tx, edge.ty, edge.length)
                if dx * dx + dy * dy < nearest:
                    nearest, away_x, away_y = dx * dx + dy * dy, -dx, -dy
            distance = math.sqrt(nearest)
            if distance >= body.radius + _SPARE or distance == 0:
                body.touching |= distance == 0
                break
            shift = (body.radius + 2 * _SPARE) / distance - 1
            body.x, body.y, body.touching = body.x + away_x * shift, body.y + away_y * shift, True
        else:  # pushed into a gap too narrow for it, which it would never leave
            body.x, body.y = came_from
            body.vx, body.vy = 0.0, 0.0


@kernel
def _push_apart(bodies: NDArray, heads: NDArray, cell: float) -> float:
    """One sweep. All move at once, so that their order does not matter. Returns the summed overlap."""
    mask = len(heads) - 1
    stride = int(math.sqrt(mask)) | 3
    for slot in range(len(heads)):
        heads[slot] = -1
    for row in range(len(bodies)):
        slot = (int(bodies[row].x / cell + 2) + int(bodies[row].y / cell + 2) * stride) & mask
        bodies[row].next, heads[slot] = heads[slot], row

    total = 0.0
    for row in range(len(bodies)):
        body = bodies[row]
        if not body.restless:
            continue
        home = int(body.x / cell + 2) + int(body.y / cell + 2) * stride
        for near in range(9):
            at = heads[(home + near % 3 - 1 + (near // 3 - 1) * stride) & mask]
            while at >= 0:
                other = bodies[at]
                dx, dy = body.x - other.x, body.y - other.y
                apart = body.radius + other.radius + _SPARE
                counted = other.restless and at <= row
                if dx * dx + dy * dy < apart * apart and not counted and not (body.fixed and other.fixed):
                    distance = math.sqrt(dx * dx + dy * dy) + 1e-300
                    push = (apart - distance + _EXTRA) / distance
                    body.push_x, body.push_y = body.push_x + push * dx, body.push_y + push * dy
                    other.push_x, other.push_y = other.push_x - push * dx, other.push_y - push * dy
                    body.touching = other.touching = True
                    total += apart - distance
                at = other.next

    for row in range(len(bodies)):
        body = bodies[row]
        body.restless = body.touching and not body.fixed
        # Momentum carries room across a packed crowd much sooner than pushes alone would.
        keep = 0.9 if body.restless else 0.0
        body.vx, body.vy = keep * (body.vx + 0.3 * body.push_x), keep * (body.vy + 0.3 * body.push_y)
        # No move is long enough to jump a wall.
        cut = min(0.5 * body.radius / (math.sqrt(body.vx * body.vx + body.vy * body.vy) + 1e-300), 1.0)
        body.vx, body.vy = body.vx * cut, body.vy * cut
        body.x, body.y = body.x + body.vx, body.y + body.vy
        body.push_x, body.push_y, body.touching = 0.0, 0.0, False
    return total
