"""The parts of scenes that have floors and flights."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from sfm.experiments.cases.trial import Box, crowd, outline

SLOPE = math.radians(30)
FLIGHT_RUN = 5.0  # m in plan

Mouth = tuple[str, float, float]  # floor, x, y


def storey(z: float, parts: Sequence[Box], **exits: Box) -> dict[str, Any]:
    return {"z": z, **outline(parts, exits)}


def flight(bottom: Mouth, top: Mouth, **keys: Any) -> dict[str, Any]:
    return {
        end: {"floor": floor, "at": at} for end, (floor, *at) in (("bottom", bottom), ("top", top))
    } | keys


def two_floors(
    kind: str, keys: Mapping[str, Any], direction: str, count: int, run: float = FLIGHT_RUN, **people: Any
) -> dict[str, Any]:
    """Two rooms of 10 x 10 m, and one of `kind` (stairs or escalators) that rises from x = 0 to `run`."""
    low, high = (-10, -5, 0, 5), (run, -5, run + 10, 5)
    floors = {
        "low": storey(0, [low], down=(-10, -5, -9, 5)),
        "high": storey(run * math.tan(SLOPE), [high], up=(run + 9, -5, run + 10, 5)),
    }
    floor, room = ("low", low) if direction == "up" else ("high", high)
    return {
        "floors": floors,
        kind: {"flight": flight(("low", 0, 0), ("high", run, 0), **keys)},
        "crowds": [crowd("crowd", room, count, direction, floor=floor, **people)],
    }
