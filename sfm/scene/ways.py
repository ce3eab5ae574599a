"""What kernels ask of `Routes`: which way to walk, how far it is, and whether a place is reached.

The map of shortest ways is for points. A body takes from it the corner to make for, and heads along the
tangent to a circle about that corner, or about a nearer one that it would otherwise brush.
"""

import math

import numpy as np

from sfm.compiler.jit import inlined, outlined
from sfm.scene.corners import POINT_RADIUS, nearest_on_edge
from sfm.scene.flood import ray_through, toward
from sfm.scene.mesh import locate
from sfm.scene.routes import LOOK_AHEAD, Routes
from sfm.scene.walls import edges_near

WAY_FIELDS = [
    ("aim_x", "f8"),  # the point that they head for, or round
    ("aim_y", "f8"),
    ("aim_berth", "f8"),  # m at which they pass it; positive with it on their left
    ("aim_rest", "f8"),  # m of the way that lie beyond it
    ("looked_x", "f8"),  # where they last looked the way up
    ("looked_y", "f8"),
    ("look_after", "f8"),  # m²; the square of how far they may stray from there
    ("turn_share", "f8"),  # of the spare room beside the turn's corners; signed like `aim_berth`
    ("turn_corner", "i4"),  # where their present turn begins, or -1
    ("triangle", "i4"),
]

_TURN_SIZE = 2.0  # m; corners this close to the first belong to the same turn
_STRAY = (0.0457, 1.1987)  # m between look-ups; odd numbers, which even steps never add up to exactly
_TIE = 1e-6  # m; of two equally long ways, the one with the corner on the right is taken


@inlined
def find_way(routes: Routes, person: np.record) -> None:
    """Look the way to `person.place` up afresh: on entering, for a new place or new routes, or when stuck."""
    person.triangle = person.turn_corner = -1
    person.turn_share = 0.0
    _look(routes, person)


@inlined
def follow_way(routes: Routes, person: np.record) -> tuple[float, float, float]:
    """The unit direction to walk in and the metres left. With no way: straight at the place, and inf."""
    dx, dy = person.x - person.looked_x, person.y - person.looked_y
    if dx * dx + dy * dy > person.look_after:
        _look(routes, person)
    ex, ey, distance = _tangent(person.aim_x - person.x, person.aim_y - person.y, person.aim_berth)
    return ex, ey, distance + person.aim_rest


@outlined
def way_length(routes: Routes, place: int, x: float, y: float, radius: float) -> float:
    """Metres along the shortest way that is open to a body of this radius; inf where there is none."""
    if has_reached(routes, place, x, y, x, y):
        return 0.0
    return _best_source(routes, place, radius, -1, x, y)[2]


@inlined
def has_reached(routes: Routes, place: int, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether the step from one point to the other entered or crossed a place."""
    area = routes.areas[place]
    if max(x0, x1) < area.bounds[0] or min(x0, x1) > area.bounds[2]:
        return False
    if max(y0, y1) < area.bounds[1] or min(y0, y1) > area.bounds[3]:
        return False
    return _touches(routes.borders[area.borders[0] : area.borders[1]], x0, y0, x1, y1)


@outlined
def _touches(borders: np.ndarray, x0: float, y0: float, x1: float, y1: float) -> bool:
    inside = False
    dx, dy = x1 - x0, y1 - y0
    for row in range(len(borders)):
        ax, ay, bx, by = (
            borders[row, 0] - x1,
            borders[row, 1] - y1,
            borders[row, 2] - x1,
            borders[row, 3] - y1,
        )
        end_side = ax * by - ay * bx
        start_side = end_side - (bx - ax) * dy + (by - ay) * dx
        if (end_side > 0) != (start_side > 0) and (dx * ay - dy * ax) * (dx * by - dy * bx) <= 0:
            return True
        if (ay > 0) != (by > 0) and (end_side > 0) == (by > ay):
            inside = not inside
    return inside


@outlined
def _best_source(
    routes: Routes, place: int, radius: float, guess: int, x: float, y: float
) -> tuple[int, int, float]:
    """The triangle under a point, the source that its way runs to (or -1), and the length of the way."""
    index = 0
    while index + 1 < len(routes.sizes) and routes.sizes[index].radius < radius:
        index += 1
    size = routes.sizes[index]
    triangles, boxes = (
        routes.triangles[size.triangles[0] : size.triangles[1]],
        routes.boxes[size.boxes[0] : size.boxes[1]],
    )
    triangle = locate(triangles, boxes, guess, x, y)
    best, least, shortest = -1, np.inf, np.inf
    if triangle >= 0:
        row = size.triangles[0] + triangle
        for at in range(routes.starts[place, row, 0], routes.starts[place, row, 1]):
            window = routes.windows[at]
            source = routes.sources[window.source]
            if window.low <= ray_through(source, x, y) <= window.high:
                metres = source.metres + toward(source, x, y)[2]
                if metres + _TIE * (source.side > 0) < least:
                    best, least, shortest = int(window.source), metres + _TIE * (source.side > 0), metres
    return triangle, best, shortest


@inlined
def _tangent(dx: float, dy: float, berth: float) -> tuple[float, float, float]:
    """The direction that passes a point at `berth` (or circles it, from nearer), and the point's distance."""
    distance = math.sqrt(dx * dx + dy * dy)
    if distance == 0:
        return 1.0, 0.0, 0.0
    inverse = 1 / distance
    sin = min(max(berth * inverse, -1.0), 1.0)
    cos = math.sqrt(1 - sin * sin)
    return (dx * cos + dy * sin) * inverse, (dy * cos - dx * sin) * inverse, distance


@outlined
def _look(routes: Routes, person: np.record) -> None:
    x, y = person.x, person.y
    person.triangle, best, metres = _best_source(
        routes, person.place, person.radius, int(person.triangle), x, y
    )
    if best < 0:
        _aim_without_way(routes, person)
        return
    source = routes.sources[best]
    dx, dy, distance = toward(source, x, y)
    # A turn lasts until its corners are passed, though the map already points at the next one.
    if source.corner >= 0 and not (
        _in_turn(routes, person, routes.corners[source.corner], source.side)
        or _still_turning(routes, person, dx, dy)
    ):
        _begin_turn(routes, person, source, dx, dy, distance)
    nearest = _steer(routes, person, source, dx, dy, distance)
    dx, dy = person.aim_x - x, person.aim_y - y
    to_aim = math.sqrt(dx * dx + dy * dy)
    person.aim_rest = metres - to_aim
    # The nearer a corner, the sooner a step or a shove can change the way.
    stray = max(min(0.35 * to_aim, 0.7 * nearest, _STRAY[1]), _STRAY[0])
    person.looked_x, person.looked_y, person.look_after = x, y, stray * stray


@inlined
def _aim_without_way(routes: Routes, person: np.record) -> None:
    """Someone squeezed into a gap that is closed to them walks back out; anyone else heads for the place."""
    inside = has_reached(routes, person.place, person.x, person.y, person.x, person.y)
    dx, dy = person.looked_x - person.x, person.looked_y - person.y
    if not inside and person.look_after > 0 and dx * dx + dy * dy < _TURN_SIZE * _TURN_SIZE:
        person.aim_x, person.aim_y, person.look_after = person.looked_x, person.looked_y, 1e-300
    else:
        area = routes.areas[person.place]
        person.aim_x, person.aim_y, person.aim_rest = area.x, area.y, 0.0 if inside else np.inf
        person.look_after = -1.0
    person.aim_berth = 0.0


@inlined
def _in_turn(routes: Routes, person: np.record, corner: np.record, side: float) -> bool:
    if person.turn_corner < 0 or side * person.turn_share <= 0:
        return False
    first = routes.corners[person.turn_corner]
    dx, dy = corner.x - first.x, corner.y - first.y
    return dx * dx + dy * dy < _TURN_SIZE * _TURN_SIZE


@inlined
def _still_turning(routes: Routes, person: np.record, dx: float, dy: float) -> bool:
    """Whether the point that they were rounding is of their turn, and still ahead along (dx, dy)."""
    if person.turn_corner < 0:
        return False
    first = routes.corners[person.turn_corner]
    off_x, off_y = person.aim_x - first.x, person.aim_y - first.y
    ahead = (person.aim_x - person.x) * dx + (person.aim_y - person.y) * dy > 0
    near = off_x * off_x + off_y * off_y < _TURN_SIZE * _TURN_SIZE
    return ahead and near and person.aim_berth * person.turn_share > 0


@inlined
def _least_berth(routes: Routes, person: np.record) -> float:
    return (person.radius if person.radius > 0 else POINT_RADIUS) + routes.clearance


@inlined
def _begin_turn(
    routes: Routes, person: np.record, source: np.record, dx: float, dy: float, distance: float
) -> None:
    """Take a share of the room at a turn: more, the sharper it is and the further out they walk now."""
    # Across their walk, towards the corner's side.
    across_x, across_y = -dy / distance * source.side, dx / distance * source.side
    inner = outer = LOOK_AHEAD
    first, last = edges_near(routes.walls, person.x, person.y)
    for at in range(first, last):
        edge = routes.corners[routes.walls.members[at]]
        x, y = nearest_on_edge(edge.x - person.x, edge.y - person.y, edge.tx, edge.ty, edge.length)
        across, away = x * across_x + y * across_y, math.sqrt(x * x + y * y)
        if abs(across) > 0.6 * away:  # beside them, and not ahead or behind
            inner, outer = (min(inner, away), outer) if across > 0 else (inner, min(outer, away))
    least = _least_berth(routes, person)
    inner, outer = max(inner - least, 0.0), max(outer - least, 0.0)
    on_x, on_y = source.onward_x - source.x, source.onward_y - source.y
    sharpness = min(1 - (dx * on_x + dy * on_y) / (distance * math.sqrt(on_x * on_x + on_y * on_y)), 1.0)
    share = routes.spread * sharpness * inner / (inner + outer + 1e-9)
    person.turn_corner, person.turn_share = source.corner, source.side * (share if share > 1e-9 else 1e-9)


@inlined
def _berth(routes: Routes, person: np.record, corner: np.record, side: float) -> float:
    """How far from a corner this person passes."""
    least = _least_berth(routes, person)
    spare = corner.room - 2 * least
    if spare <= 0:
        return max(corner.room / 2, least - routes.clearance)
    if not _in_turn(routes, person, corner, side):
        return least
    x, y = corner.x - person.x, corner.y - person.y
    if x * corner.ty - y * corner.tx < 0 and x * corner.before_ty - y * corner.before_tx < 0:
        return least  # it is on the far side of its solid, and so is its room
    spare = min(spare, routes.corners[person.turn_corner].room - 2 * least)
    # Someone who was pushed towards the wall does not cross the stream to get back.
    ax, ay = nearest_on_edge(x, y, corner.tx, corner.ty, corner.length)
    bx, by = nearest_on_edge(x, y, -corner.before_tx, -corner.before_ty, corner.before_length)
    from_wall = math.sqrt(min(ax * ax + ay * ay, bx * bx + by * by))
    return max(min(least + abs(person.turn_share) * spare, from_wall), least)


@inlined
def _steer(
    routes: Routes, person: np.record, source: np.record, dx: float, dy: float, distance: float
) -> float:
    """Aim round the first corner that the straight line (dx, dy) to a source would brush.

    Returns the distance of the nearest corner, or of the source if that is nearer.
    """
    aim_x, aim_y, aim_berth = dx, dy, 0.0
    if source.corner >= 0:
        aim_berth = source.side * _berth(
            routes, person, routes.corners[source.corner], np.float64(source.side)
        )
    ex, ey, _ = _tangent(dx, dy, aim_berth)
    least = _least_berth(routes, person)
    nearest = distance * distance
    horizon = LOOK_AHEAD * LOOK_AHEAD
    first, last = edges_near(routes.walls, person.x, person.y)
    for _ in range(4):
        settled = True
        for at in range(first, last):
            corner = routes.corners[routes.walls.members[at]]
            x, y = corner.x - person.x, corner.y - person.y
            squared = x * x + y * y if corner.room > 0 else np.inf
            nearest = min(nearest, squared)
            ahead, left = x * dx + y * dy, dx * y - dy * x
            # Most corners are far from the line. One test without branches rules them out.
            clear = (ex * y - ey * x) * math.copysign(1.0, left) > least + abs(
                person.turn_share
            ) * corner.room
            if clear | (squared >= horizon) | (ahead <= 0) | (ahead > (distance + 1e-3) * distance):
                continue
            if abs(left) < 1e-3 * distance:  # on the line itself: it is on the side of its solid
                left = dx * (corner.ty - corner.before_ty) - dy * (corner.tx - corner.before_tx)
            side = 1.0 if left > 0 else -1.0
            berth = _berth(routes, person, corner, side)
            if source.side == 0:  # nobody could reach a goal that lies inside the circle that they keep to
                berth = min(berth, math.sqrt((x - dx) * (x - dx) + (y - dy) * (y - dy)))
            passing = side * (ex * y - ey * x)
            if passing > berth - 1e-9 or (ex * x + ey * y <= 1e-9 and passing > 0):
                continue
            if side * aim_berth < 0:
                # Corners on both sides are in the way: the nearer comes first, and hides what lies beyond.
                if squared >= aim_x * aim_x + aim_y * aim_y - 1e-9:
                    continue
                horizon = min(horizon, aim_x * aim_x + aim_y * aim_y - 1e-9)
            aim_x, aim_y, aim_berth = x, y, side * berth
            ex, ey, _ = _tangent(x, y, aim_berth)
            settled = False
        if settled:
            break
    person.aim_x, person.aim_y, person.aim_berth = person.x + aim_x, person.y + aim_y, aim_berth
    return math.sqrt(nearest)
