"""The scene of a floor plan: its crowds checked, placed, and given their routes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from sfm.errors import InputError
from sfm.scene.access import Journey, check_access
from sfm.scene.corners import POINT_RADIUS
from sfm.scene.draws import Floats, stream
from sfm.scene.initial import same_spot
from sfm.scene.outlines import checked, joined, localised, parts, polygons
from sfm.scene.packing import DENSEST, Pen, new_bodies, settle
from sfm.scene.plan import Plan, largest_radius, plain, route_of, start_area
from sfm.scene.roster import blank_roster, body_radius, crowd_roster
from sfm.scene.scene import CrowdPlan, Scene
from sfm.scene.walls import outline_edges
from sfm.spec.crowds import Crowd
from sfm.spec.scenario import Scenario

_SPOTS_PER_M2 = 12
_SPOTS = (32, 4096)  # the fewest and the most
_GIVEN_OVERLAP = 0.02  # m that given positions may overlap, as in a jam


def empty_floor(plan: Plan, scenario: Scenario) -> Scene:
    edges = outline_edges(plan.walkable)
    return Scene(plan.origin, plan.walkable, edges, 0.0, plan.places, (), blank_roster(0, scenario))


def peopled_floor(plan: Plan, scenario: Scenario, seed: int) -> Scene:
    scene = empty_floor(plan, scenario)
    crowds, rosters, journeys, pens = [], [], [], {}
    for index, crowd in enumerate(scenario.crowds):
        route = route_of(crowd, plan)
        people = crowd_roster(crowd, scenario, seed)
        people["crowd"] = index
        if crowd.positions is not None:
            points = _given_positions(crowd, plan)
            start = shapely.multipoints(points)
        else:
            pens[index] = _pen(crowd, scenario, plan)
            heading = plan.places[route[0][0]].area if route else plan.walkable
            points = _scattered(crowd, people["radius"], pens[index], heading.centroid, plan, seed)
            start = pens[index].area
        if not crowd.trickles:
            people["x"], people["y"] = points.T
        # Bodies that appear all at once get going from rest; so does anyone who waits.
        resting = (people["delay"] > 0) | (people["radius"] > 0) & (not crowd.trickles)
        people["vx"][resting] = people["vy"][resting] = 0.0
        spots = points if crowd.trickles else np.zeros((0, 2))
        crowds.append(CrowdPlan(crowd.name, route, crowd.choose == "quickest", spots))
        journeys.append(Journey(crowds[-1], start, largest_radius(crowd, scenario)))
        rosters.append(people)

    check_access(plan, scene.edges, journeys, every_place=True)
    roster = np.concatenate([scene.roster, *rosters])
    placed = ~np.isnan(roster["x"]) & (roster["radius"] > 0)
    for due in np.unique(roster["due"][placed]):
        # Of those who came earlier, only the ones who stand still are sure to be in the way.
        present = (roster["due"] == due) | (roster["due"] < due) & (roster["desired_speed"] == 0)
        loose = {index: pen for index, pen in pens.items() if scenario.crowds[index].start == due}
        _separate(roster, np.flatnonzero(placed & present), loose, scenario.crowds, plan)
    # With no route, a person's goal is where they stand.
    for index, crowd_plan in enumerate(crowds):
        if not crowd_plan.route:
            rows = roster["crowd"] == index
            spot = crowd_plan.spots[0] if len(crowd_plan.spots) else (roster["x"][rows], roster["y"][rows])
            roster["goal_x"][rows], roster["goal_y"][rows] = spot
    return replace(scene, crowds=tuple(crowds), roster=roster)


def with_obstacles(scene: Scene, obstacles: Sequence[shapely.Geometry]) -> Scene:
    """The scene with solids added, given in the user's coordinates. To take one away, start again without it.

    Every crowd must keep a way from its spots, and from the roster's positions that are not NaN or covered.
    """
    if not len(obstacles):
        return scene
    if scene.period:
        raise InputError("obstacles: the periodic walkway takes none; draw a corridor with walkable")
    solids = [checked(part, "obstacle") for shape in obstacles for part in parts(shape)]
    if not solids or min(solid.area for solid in solids) == 0:
        raise InputError("obstacle: should be a polygon with an area")
    solid = shapely.union_all(localised(solids, scene.origin))
    floor = plain(joined([scene.walkable], [solid]))
    if floor.is_empty:
        raise InputError("obstacle: leaves no floor")
    places = tuple(replace(place, area=polygons(place.area.difference(solid))) for place in scene.places)
    plan = Plan(scene.origin, floor, places, {})
    crowds, journeys = [], []
    for index, crowd in enumerate(scene.crowds):
        people = scene.roster[scene.roster["crowd"] == index]
        radius = people["radius"].max(initial=0.0) or POINT_RADIUS
        spots = crowd.spots[~shapely.dwithin(solid, shapely.points(crowd.spots), radius)]
        if len(crowd.spots) and not len(spots):
            covered = shapely.Point(crowd.spots[0])
            raise plan.fault(
                f"crowds.{crowd.name}.area", "the obstacle at {} leaves no room to enter", covered
            )
        crowds.append(replace(crowd, spots=spots))
        starts = np.concatenate([spots, np.column_stack([people["x"], people["y"]])])
        journeys.append(Journey(crowd, shapely.multipoints(starts[~np.isnan(starts[:, 0])]), radius))
    edges = outline_edges(floor)
    check_access(plan, edges, journeys, every_place=False)
    return replace(scene, walkable=floor, edges=edges, places=places, crowds=tuple(crowds))


def _given_positions(crowd: Crowd, plan: Plan) -> Floats:
    points = np.round(np.reshape(crowd.positions or [], (-1, 2)) - plan.origin, 8)
    key = f"crowds.{crowd.name}.positions"
    for row in np.flatnonzero(~shapely.contains_xy(plan.walkable, *points.T))[:1]:
        raise plan.fault(f"{key}.{row}", "{} is outside the walkable area", shapely.Point(points[row]))
    if pair := same_spot(*points.T):
        problem = f"{{}} is the same spot as positions.{pair[0]}"
        raise plan.fault(f"{key}.{pair[1]}", problem, shapely.Point(points[pair[1]]))
    return points


def _pen(crowd: Crowd, scenario: Scenario, plan: Plan) -> Pen:
    area = start_area(crowd, plan)
    if area.intersection(plan.walkable).area == 0:
        raise plan.fault(f"crowds.{crowd.name}.area", "lies outside the walkable area, at {}", area)
    largest = largest_radius(crowd, scenario)
    smallest = crowd.radius.bounds[0] if crowd.radius and body_radius(scenario) else largest
    return Pen(area, plan.walkable, (smallest, largest))


def _scattered(
    crowd: Crowd, radii: Floats, pen: Pen, heading: shapely.Point, plan: Plan, seed: int
) -> Floats:
    """A point for each person, or for a crowd that trickles in, the spots where they can enter."""
    count = int(np.clip(round(_SPOTS_PER_M2 * pen.area.area, 3), *_SPOTS)) if crowd.trickles else len(radii)
    covered = 0.0 if crowd.trickles else np.pi * np.square(radii).sum()
    if covered > DENSEST * pen.floor.area:
        raise _no_room(
            crowd, plan, pen.area, f"it holds about {int(count * 0.75 * pen.floor.area / covered):,}"
        )
    points = pen.scatter(count, heading, stream(seed, crowd.name, "position"))
    if points is None:
        problem = f"a body {2 * pen.radius:.3g} m wide fits nowhere in it, at {{}}"
        raise plan.fault(f"crowds.{crowd.name}.area", problem, pen.area)
    return points


def _no_room(crowd: Crowd, plan: Plan, at: shapely.Geometry, detail: str) -> InputError:
    problem = f"so many bodies do not fit in the area at {{}}: {detail}. Enlarge it, or let them in at a rate"
    return plan.fault(f"crowds.{crowd.name}.count = {crowd.count}", problem, at)


def _separate(
    roster: NDArray[np.void], rows: NDArray[np.int64], pens: dict[int, Pen], crowds: list[Crowd], plan: Plan
) -> None:
    """Take the overlap out of people who appear at the same time."""
    crowd_of = roster["crowd"][rows]
    bodies = new_bodies(np.column_stack([roster["x"][rows], roster["y"][rows]]), roster["radius"][rows])
    present = [index for index in pens if index in crowd_of]
    pen_numbers = np.full(len(crowds), -1)
    pen_numbers[present] = np.arange(len(present))
    pen_of = pen_numbers[crowd_of]

    def name(body: int) -> str:
        first = np.searchsorted(roster["crowd"], crowd_of[body])
        return f"crowds.{crowds[crowd_of[body]].name}.positions.{rows[body] - first}"

    given = np.flatnonzero(pen_of < 0)
    points, radii = shapely.points(bodies["x"][given], bodies["y"][given]), bodies["radius"][given]
    later, earlier = shapely.STRtree(points).query(points, "dwithin", 2 * radii.max(initial=0))
    overlap = (radii[later] + radii[earlier] - shapely.distance(points[later], points[earlier])) * (
        later > earlier
    )
    for pair in np.flatnonzero(overlap > _GIVEN_OVERLAP)[:1]:
        problem = f"the body at {{}} overlaps {name(given[earlier[pair]])} by {overlap[pair]:.2g} m"
        raise plan.fault(
            name(given[later[pair]]), f"{problem}; move it, or lower radius", points[later[pair]]
        )

    if present and (stuck := settle(bodies, pen_of, [pens[index] for index in present])).any():
        index = np.bincount(crowd_of[stuck]).argmax()
        others = [crowds[other].name for other in np.unique(crowd_of[stuck]) if other != index]
        detail = f"crowd {others[0]} stands there too" if others else "they overlap however they are packed"
        raise _no_room(crowds[index], plan, pens[int(index)].area, detail)
    roster["x"][rows], roster["y"][rows] = bodies["x"], bodies["y"]
