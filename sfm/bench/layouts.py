"""Scenarios of any size, each of which grows in one way."""

import math
from typing import Any

import numpy as np
import shapely

Document = dict[str, Any]

DENSITY = 0.5  # people/m², unless a scenario says otherwise


def box(left: float, bottom: float, right: float, top: float) -> str:
    return shapely.box(left, bottom, right, top).wkt


def walkway(people: int, steps: int = 20, density: float = DENSITY, **keys: Any) -> Document:
    return {"n_p": people, "n_iter": steps, "walkway": {"density": density}, **keys}


def square(people: int, model: str = "station", density: float = DENSITY, crowds: int = 1) -> Document:
    """A square full of people, each crowd on a tile of its own, with a door in the middle of one side."""
    side, across = math.sqrt(people / density), math.ceil(math.sqrt(crowds))
    corners = np.column_stack(np.divmod(np.arange(crowds), across))
    tiles = np.hstack([corners, corners + 1]) * side / across
    return _hall(
        side, [_crowd(f"crowd{k}", box(*tile), people // crowds) for k, tile in enumerate(tiles)], model
    )


def pillared(pillars: int, exits: int = 4) -> Document:
    """A square with a pillar on every 25 m², each moved and turned at random, and exits along one side."""
    random, across = np.random.default_rng(0), math.ceil(math.sqrt(pillars))
    centres = 5 * np.column_stack(np.divmod(np.arange(pillars), across)) @ (1, 1j) + (5 + 5j)
    centres += random.uniform(-1, 1, (pillars, 2)) @ (1, 1j)
    corners = centres[:, None] + 0.5 * 1j ** (random.random((pillars, 1)) + np.arange(4))
    solids = shapely.multipolygons(shapely.polygons(np.stack([corners.real, corners.imag], -1).round(2)))
    side = 5 * across + 5
    return _hall(side, [_crowd("all", box(0, 0, side, side), 100)]) | {
        "obstacles": solids.wkt,
        "exits": {f"exit{k}": _door(side, side * (k + 0.5) / exits) for k in range(exits)},
    }


def knot(people: int, model: str = "station") -> Document:
    """3 people/m² in the middle of a square of 2 km, and a few more all over it."""
    half = math.sqrt(people / 3) / 2
    dense = _crowd("knot", box(*(1000 + half * sign for sign in (-1, -1, 1, 1))), people)
    return _hall(2000, [dense, _crowd("strays", box(0, 0, 2000, 2000), 20)], model)


def tower(floors: int, steps: int = 400) -> Document:
    """Floors of 30 × 20 m with 100 people on each, who go down by stairs on alternate sides."""
    names = [f"floor{k}" for k in range(floors)]
    storeys: Document = {name: {"z": 3.5 * k, "walkable": box(0, 0, 30, 20)} for k, name in enumerate(names)}
    storeys[names[0]]["exits"] = {"street": _door(30, 10)}
    stairs = {
        f"stair{k}": {
            "bottom": {"floor": names[k], "at": [18, 4 + 12 * (k % 2)]},
            "top": {"floor": names[k + 1], "at": [24, 4 + 12 * (k % 2)]},
            "width": 2,
        }
        for k in range(floors - 1)
    }
    crowds = [_crowd(f"from {name}", box(1, 1, 15, 19), 100) | {"floor": name} for name in names]
    return {"model": "station", "n_iter": steps, "floors": storeys, "stairs": stairs, "crowds": crowds}


def platform(people: int) -> Document:
    """Two people a second pass gates and wait for a train, which calls every 30 s, until all have left."""
    train = {
        "area": box(22, 1, 29, 19),
        "every": 30,
        "dwell": 20,
        "doors": [[30, y] for y in range(2, 20, 3)],
    }
    return {
        "model": "station",
        "duration": people + 300,
        "walkable": box(0, 0, 30, 20),
        "gates": {"gates": {"line": "LINESTRING (12 0, 12 20)", "inside": [20, 10], "inward": 6}},
        "trains": {"train": train},
        "crowds": [_crowd("riders", box(1, 1, 3, 19), people) | {"rate": 2, "route": ["train"]}],
        "measure": {"areas": {"queue": box(7, 6, 11, 14)}, "lines": {"inside": "LINESTRING (16 0, 16 20)"}},
    }


def gate_hall(gates: int, steps: int = 400) -> Document:
    """One line of gates, a metre apart, with ten people before each."""
    line = {"line": f"LINESTRING (12 0, 12 {gates})", "inside": [20, 1], "inward": gates}
    plan = {
        "walkable": box(0, 0, 30, gates),
        "exits": {"far": box(29, 0, 30, gates)},
        "gates": {"gates": line},
    }
    crowd = _crowd("riders", box(1, 0, 11, gates), 10 * gates)
    return {"model": "station", "n_iter": steps, **plan, "crowds": [crowd]}


def _hall(side: float, crowds: list[Document], model: str = "station") -> Document:
    plan = {"walkable": box(0, 0, side, side), "exits": {"door": _door(side, side / 2)}}
    return {"model": model, "n_iter": 20, **plan, "crowds": crowds}


def _door(x: float, y: float) -> str:
    return f"LINESTRING ({x} {y - 1}, {x} {y + 1})"


def _crowd(name: str, area: str, count: int) -> Document:
    return {"name": name, "area": area, "count": count, "route": ["exits"]}
