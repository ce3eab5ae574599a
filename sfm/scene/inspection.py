"""A scenario looked over before any run: as much of its scene as can be built, and what is in it."""

import numpy as np
import shapely

from sfm.scene.build import build_scene
from sfm.scene.corners import survey
from sfm.scene.floor import empty_floor
from sfm.scene.outlines import PlanError, position
from sfm.scene.plan import read_plan
from sfm.scene.roster import largest_radius
from sfm.scene.routes import Routes, build_routes
from sfm.scene.scene import Scene
from sfm.scene.tracks import sample_journeys
from sfm.spec.scenario import Scenario

_SAMPLE = 50  # people of a crowd whose ways are measured
_MOST_GAPS = 5


def inspect(scenario: Scenario, seed: int) -> tuple[Scene | None, Routes | None, PlanError | None]:
    """A fault that has a place is returned, with the bare floor if that is sound. Others are raised."""
    try:
        scene = build_scene(scenario, seed)
    except PlanError as fault:
        return None if fault.outline else empty_floor(read_plan(scenario), scenario), None, fault
    return scene, build_routes(scene), None


def describe(scenario: Scenario, scene: Scene, routes: Routes) -> list[str]:
    """Lines about the floor and each crowd, and notes on what is allowed but may not be meant."""
    duration = scenario.steps * scenario.constants.dt
    lines = [f"Floor: {scene.walkable.area:,.1f} m², {len(scene.edges):,} wall edges"]
    notes = []
    for index, crowd in enumerate(scene.crowds):
        people = scene.roster[scene.roster["crowd"] == index]
        line = f"Crowd {crowd.name}: {len(people):,} {'person' if len(people) == 1 else 'people'}"
        if crowd.route and len(people):
            steps = [np.diff(walk, axis=0) for walk in sample_journeys(scene, routes, index, _SAMPLE)]
            stops = (" or ".join(scene.places[place].name for place in stop) for stop in crowd.route)
            metres = np.mean([np.hypot(*step.T).sum() for step in steps])
            line += f", about {metres:,.0f} m to {', then '.join(stops)}"
        lines.append(line)
        if late := np.count_nonzero(people["due"] > duration):
            notes.append(f"{late:,} of crowd {crowd.name} are due after the run ends at {duration:g} s")
    used = {place for crowd in scene.crowds for stop in crowd.route for place in stop}
    unused = [place for index, place in enumerate(scene.places) if index not in used]
    for place in unused:
        x, y = np.add(place.area.representative_point().coords[0], scene.origin).tolist()
        notes.append(f"no route leads to {place.name} at {position(x, y)}")
    return lines + [f"Note: {note}" for note in notes + _closed_gaps(scenario, scene, routes)]


def _closed_gaps(scenario: Scenario, scene: Scene, routes: Routes) -> list[str]:
    radii = [largest_radius(crowd, scenario) for crowd in scenario.crowds if crowd.route]
    if not radii:
        return []
    gaps = survey(routes.walls, max(radii), max(radii))[1]
    middles = np.column_stack([gaps["x"] + gaps["end_x"], gaps["y"] + gaps["end_y"]]) / 2 + scene.origin
    # The widest are the likeliest to be meant as doors. Both ends of a deep one count once.
    named: list[shapely.Point] = []
    notes: list[str] = []
    for row in np.argsort(-gaps["width"], kind="stable"):
        if not shapely.dwithin(named, middle := shapely.Point(middles[row]), 1.0).any():
            if len(named) == _MOST_GAPS:
                return [*notes, "there are more such gaps"]
            named.append(middle)
            gap = f"the gap at {position(middle.x, middle.y)} is {gaps['width'][row]:.3g} m wide"
            notes.append(f"{gap}, and closed to a body of {2 * max(radii):.3g} m")
    return notes
