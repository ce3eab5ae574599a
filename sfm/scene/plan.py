"""The geometry of a scenario: its floor, and the places and start areas on it."""

import math
import unicodedata
from dataclasses import dataclass, replace

import shapely

from sfm.errors import InputError
from sfm.scene.corners import POINT_RADIUS
from sfm.scene.outlines import PlanError, joined, localised, polygons, position, read_area, read_shapes
from sfm.scene.places import place_area
from sfm.scene.roster import body_radius
from sfm.scene.scene import Place
from sfm.spec.base import suggestion
from sfm.spec.crowds import Crowd
from sfm.spec.scenario import Scenario

MAX_EXTENT = 100_000.0  # m
ALL_EXITS = "exits"

_BODY_STANDOFF = 0.12  # m between a body and a wall at which the wall's push balances the drive
_POINT_STANDOFF = 0.65  # m; the same for a person of `helbing`


@dataclass(frozen=True)
class Plan:
    """All coordinates are local: add `origin` for the user's."""

    origin: tuple[float, float]
    walkable: shapely.Geometry
    places: tuple[Place, ...]
    areas: dict[str, shapely.Geometry]  # start areas that a drawing names

    def fault(self, key: str, problem: str, at: shapely.Geometry) -> PlanError:
        """An error located at a local shape; `{}` in `problem` stands for its position."""
        x, y = at.representative_point().coords[0]
        where = (x + self.origin[0], y + self.origin[1])
        return PlanError(f"{key}: {problem.replace('{}', position(*where), 1)}", where)


def read_plan(scenario: Scenario) -> Plan:
    """The floor with its places, checked."""
    pieces: list[shapely.Geometry] = []
    solids: list[shapely.Geometry] = []
    areas: dict[str, shapely.Geometry] = {}
    shapes: dict[str, dict[str, list[shapely.Geometry]]] = {"exits": {}, "waypoints": {}}
    for key, text in _numbered("walkable", scenario.walkable):
        if not text.lower().endswith(".dxf"):
            pieces += read_area(text, key)
            continue
        from sfm.scene.drawing import read_drawing

        drawing = read_drawing(text, scenario.units)
        pieces, solids, areas = pieces + drawing.walkable, solids + drawing.obstacles, areas | drawing.areas
        for kind, named in shapes.items():
            named.update({name: list(shapely.get_parts(s)) for name, s in getattr(drawing, kind).items()})
    for key, text in _numbered("obstacles", scenario.obstacles):
        solids += read_area(text, key)
    for kind, named in shapes.items():
        named.update({name: read_shapes(s, f"{kind}.{name}") for name, s in getattr(scenario, kind).items()})
    for name in sorted(shapes["exits"].keys() & shapes["waypoints"].keys()):
        raise InputError(f"waypoints.{name}: an exit has the same name")

    left, bottom, right, top = shapely.total_bounds(pieces).tolist()
    if (extent := max(right - left, top - bottom)) > MAX_EXTENT:
        raise InputError(f"walkable: spans {extent:,.0f} m, more than the limit of {MAX_EXTENT:,.0f} m")
    origin = (float(math.floor(left)), float(math.floor(bottom)))
    floor = joined(localised(pieces, origin), localised(solids, origin) if solids else ())
    floor = plain(floor)
    if floor.is_empty:
        raise InputError("walkable: the obstacles leave no floor")
    plan = Plan(origin, floor, (), {name: localised(area, origin) for name, area in areas.items()})

    widest = max((largest_radius(crowd, scenario) for crowd in scenario.crowds), default=0.0)
    standoff = (
        max(widest, body_radius(scenario)) + _BODY_STANDOFF if body_radius(scenario) else _POINT_STANDOFF
    )
    places = []
    for kind, named in shapes.items():
        for name, drawn in named.items():
            local = list(localised(drawn, origin))
            area = place_area(local, floor, scenario.reach, standoff)
            if area.is_empty:
                error = plan.fault(f"{kind}.{name}", "lies outside the walkable area, at {}", local[0])
                error.outline = shapely.GeometryCollection([*pieces, *drawn])
                raise error
            places.append(Place(name, plain(area), kind == "exits"))
    return replace(plan, places=tuple(places))


def plain(area: shapely.Geometry) -> shapely.Geometry:
    """One form for an area, however many vertices drew it and in whatever order."""
    rounded = polygons(shapely.make_valid(localised(area, (0.0, 0.0))))
    form = shapely.normalize(shapely.simplify(shapely.normalize(rounded), 2e-6))
    return form.geoms[0] if len(getattr(form, "geoms", ())) == 1 else form


def largest_radius(crowd: Crowd, scenario: Scenario) -> float:
    """The radius that gaps must let through for all of a crowd."""
    if not body_radius(scenario):
        return POINT_RADIUS
    return crowd.radius.bounds[1] if crowd.radius else body_radius(scenario)


def route_of(crowd: Crowd, plan: Plan) -> tuple[tuple[int, ...], ...]:
    """The stops of a crowd's route as indices into `plan.places`."""
    known = {ALL_EXITS: [index for index, place in enumerate(plan.places) if place.is_exit]}
    known = (known if known[ALL_EXITS] else {}) | {place.name: [i] for i, place in enumerate(plan.places)}
    route = []
    for number, names in enumerate(crowd.route, 1):
        stop: list[int] = []
        for name in names:
            label = f"crowds.{crowd.name}.route = {name!r}"
            indices = known[_spelled(name, known, f"{label}: no such exit or waypoint")]
            if number == len(crowd.route) and not plan.places[indices[0]].is_exit:
                raise InputError(f"{label}: is a waypoint, and a route ends in an exit")
            if number < len(crowd.route) and plan.places[indices[0]].is_exit:
                choice = f"[[{', '.join(stop[0] for stop in crowd.route)}]]"
                raise InputError(f"{label}: an exit ends a route; for a choice of exits write {choice}")
            stop += indices
        route.append(tuple(dict.fromkeys(stop)))
    return tuple(route)


def start_area(crowd: Crowd, plan: Plan) -> shapely.Geometry:
    """Where a crowd starts: WKT, or the name of a drawing's start area or of a place."""
    key, text = f"crowds.{crowd.name}.area", crowd.area or ""
    if "(" in text or text.lower().endswith(".wkt"):
        return plain(joined(localised(read_area(text, key), plan.origin)))
    known = {place.name: place.area for place in plan.places} | plan.areas
    return plain(known[_spelled(text, known, f"{key} = {text!r}: is neither WKT nor a named area")])


def _spelled(name: str, known: dict, problem: str) -> str:
    """The known name that is meant, in whatever letter case."""
    alike = [name] if name in known else [other for other in known if _folded(other) == _folded(name)]
    if len(alike) != 1:
        raise InputError(f"{problem}; {suggestion(name, known)}")
    return alike[0]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _numbered(key: str, texts: list[str] | None) -> list[tuple[str, str]]:
    """Each text with the key that a message gives it."""
    return [(key if len(texts or []) == 1 else f"{key}.{i}", text) for i, text in enumerate(texts or [])]
