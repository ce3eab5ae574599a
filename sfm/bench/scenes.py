"""The scenes on which we and JuPedSim are both timed."""

from typing import NamedTuple

import numpy as np
import shapely

from sfm.spec.scenario import Scenario, Walkway, load_scenario

WALKWAY_DENSITY = 0.3  # people/m²
HALL_DENSITY = 1.0
RADIUS = 0.2  # m
DESIRED_SPEED = 1.34  # m/s

_HALL = (60, 35)  # m; with a pillar every 5 m there are 11 x 6 of them
_PILLAR_SPACING, _PILLAR_SIDE = 5, 0.6
_RUN_OUT = 10.0  # m of empty floor before an exit, so that nobody leaves while they are timed


class Stream(NamedTuple):
    positions: np.ndarray
    exit: shapely.Polygon


class Floor(NamedTuple):
    walkable: shapely.Polygon
    streams: list[Stream]


def walkway_scenario(n_p: int, density: float | None = None) -> Scenario:
    return load_scenario({"n_p": n_p, "walkway": {"density": density}})


def open_walkway(n_p: int) -> Floor:
    """Our periodic walkway for a program that has none: the same size and counterflow, with two exits."""
    length, width = Walkway(density=WALKWAY_DENSITY).size(n_p)
    left, right = -_RUN_OUT, length + _RUN_OUT
    positions = _scattered(shapely.box(0, 0, length, width), n_p)
    streams = [
        Stream(positions[::2], shapely.box(right - 1, 0, right, width)),
        Stream(positions[1::2], shapely.box(left, 0, left + 1, width)),
    ]
    return Floor(shapely.box(left, 0, right, width), streams)


def hall(pillars: bool) -> Floor:
    """Everyone walks to an exit that spans the far end."""
    length, width = _HALL
    xs, ys = (range(_PILLAR_SPACING, side, _PILLAR_SPACING) if pillars else () for side in _HALL)
    solid = shapely.union_all(
        [shapely.Point(x, y).buffer(_PILLAR_SIDE / 2, cap_style="square") for x in xs for y in ys]
    )
    crowded, end = shapely.box(0, 0, length, width) - solid, length + _RUN_OUT
    stream = Stream(
        _scattered(crowded, round(HALL_DENSITY * crowded.area)), shapely.box(end - 1, 0, end, width)
    )
    return Floor(shapely.box(0, 0, end, width) - solid, [stream])


def station_scenario(floor: Floor) -> Scenario:
    exits = {f"exit {number}": stream.exit.wkt for number, stream in enumerate(floor.streams)}
    body = {"radius": RADIUS, "desired_speed": DESIRED_SPEED}
    crowds = [
        {"name": f"to {name}", "positions": stream.positions.tolist(), "route": [name], **body}
        for name, stream in zip(exits, floor.streams, strict=True)
    ]
    plan = {"walkable": floor.walkable.wkt, "exits": exits, "crowds": crowds}
    return load_scenario({"model": "station", "duration": 3600, **plan})


def _scattered(area: shapely.Polygon, count: int) -> np.ndarray:
    """Random sites of a lattice, each moved a little, so that no bodies touch each other or a wall."""
    random = np.random.default_rng(0)
    spacing, stray = 3.5 * RADIUS, 0.5 * RADIUS
    left, bottom, right, top = area.bounds
    sites = np.stack(np.meshgrid(np.arange(left, right, spacing), np.arange(bottom, top, spacing)), -1)
    sites = sites[shapely.contains_xy(area.buffer(-spacing / 2), sites[..., 0], sites[..., 1])]
    return random.choice(sites, count, replace=False) + random.uniform(-stray, stray, (count, 2))
