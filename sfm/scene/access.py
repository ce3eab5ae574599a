"""Whether each crowd can get to each stop of its route, and if not, what is in the way."""

import bisect
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from sfm.scene.corners import survey, too_narrow, without_gaps
from sfm.scene.outlines import PlanError, position
from sfm.scene.places import goal_area
from sfm.scene.plan import Plan
from sfm.scene.scene import CrowdPlan
from sfm.scene.walls import index_walls


class Journey(NamedTuple):
    crowd: CrowdPlan
    start: shapely.Geometry  # an area, or points
    radius: float  # of the largest body


def check_access(
    plan: Plan, edges: NDArray[np.void], journeys: Sequence[Journey], *, every_place: bool
) -> None:
    """Everyone must reach a place of each stop. With `every_place`, each must be open to someone."""
    journeys = [journey for journey in journeys if journey.crowd.route and not journey.start.is_empty]
    if not journeys:
        return
    widest = max(journey.radius for journey in journeys)
    _, gaps = survey(index_walls(edges, 2 * widest + 0.1), widest, widest)

    @cache
    def rooms(radius: float) -> NDArray:
        """The pieces that the floor falls into for a body."""
        pieces = shapely.get_parts(without_gaps(plan.walkable, gaps[too_narrow(gaps["width"], radius)]))
        shapely.prepare(pieces)
        return pieces

    @cache
    def goal(place: int, radius: float) -> shapely.Geometry:
        return goal_area(plan.places[place].area, plan.walkable, radius, 0.0)

    def refusal(journey: Journey, start: shapely.Point, stop: Sequence[int]) -> PlanError:
        places = [plan.places[index] for index in stop]
        names = " or ".join(f"{'exit' if p.is_exit else 'waypoint'} {p.name!r}" for p in places)
        target = shapely.union_all([place.area for place in places])
        body = f"a body is up to {2 * journey.radius:.3g} m wide"

        def room_at(radius: float) -> shapely.Geometry:
            return rooms(radius)[shapely.distance(rooms(radius), start).argmin()]

        if target.is_empty:
            problem, at = "it is covered by an obstacle", start
        elif not room_at(0.0).intersects(target):
            problem = "no opening leads there, and the floors come closest at {}"
            beyond = shapely.union_all(rooms(0.0)[shapely.intersects(rooms(0.0), target)])
            at = _closest_approach(room_at(0.0), beyond, shapely.shortest_line(start, target))
        elif room_at(journey.radius).intersects(target):
            problem, at = f"there is no room for a body in it at {{}}: {body}", target
        else:
            # The culprit is the narrowest gap whose closing, with all narrower ones, cuts the last way.
            widths = np.unique(gaps["width"][too_narrow(gaps["width"], journey.radius)].round(7))
            cut = bisect.bisect_left(widths, True, key=lambda w: not room_at(w / 2).intersects(target))
            width = widths[min(cut, len(widths) - 1)]
            at = _gap_out(gaps[abs(gaps["width"] - width) < 2e-6], room_at(width / 2), target)
            problem = f"the gap at {{}} is {width:.3g} m wide, and {body}"
        x, y = np.add(start.coords[0], plan.origin).tolist()
        key = f"crowds.{journey.crowd.name}: cannot reach {names} from {position(x, y)}"
        return plan.fault(key, problem, at)

    reached: set[int] = set()
    missed: dict[int, tuple[Journey, shapely.Point]] = {}
    for journey in journeys:
        pieces = rooms(journey.radius)
        for room in pieces[shapely.intersects(pieces, journey.start)]:
            # A start area may overlap a nook that is cut off, but too small for anyone to start in.
            standing = room.buffer(-journey.radius) if journey.start.area and len(pieces) > 1 else room
            if (starts := journey.start.intersection(standing)).is_empty:
                continue
            start = starts.representative_point()
            for stop in journey.crowd.route:
                open_to_them = {place for place in stop if room.intersects(goal(place, journey.radius))}
                if not open_to_them:
                    raise refusal(journey, start, stop)
                reached |= open_to_them
                missed |= dict.fromkeys(set(stop) - open_to_them, (journey, start))
    for place in sorted(missed.keys() - reached) if every_place else ():
        raise refusal(*missed[place], [place])


def _closest_approach(
    room: shapely.Geometry, other: shapely.Geometry, line: shapely.Geometry
) -> shapely.Point:
    """Along a wall of even thickness, that is the point nearest to the straight line of the journey."""
    facing = room.boundary.intersection(other.buffer(room.distance(other) * 1.02 + 1e-3))
    return shapely.get_point(shapely.shortest_line(facing, line), 0)


def _gap_out(gaps: NDArray[np.void], room: shapely.Geometry, target: shapely.Geometry) -> shapely.Point:
    """The middle of a gap that leads out of a room, the nearest to the target."""
    x, y = (gaps["x"] + gaps["end_x"]) / 2, (gaps["y"] + gaps["end_y"]) / 2
    scale = 1e-3 / np.maximum(gaps["width"], 1e-9)
    dx, dy = (gaps["y"] - gaps["end_y"]) * scale, (gaps["end_x"] - gaps["x"]) * scale
    leads_out = shapely.contains_xy(room, x + dx, y + dy) != shapely.contains_xy(room, x - dx, y - dy)
    middles = shapely.points(x, y)
    return middles[np.lexsort((shapely.distance(middles, target), ~leads_out))[0]]
