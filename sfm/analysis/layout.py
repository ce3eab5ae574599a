"""The floors of a trajectory and what stands on them, as its footer tells."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import shapely

from sfm.tables.trajectory import Trajectory

PASSAGES = ("gates", "stair", "escalator")


class Feature(NamedTuple):
    name: str
    kind: str  # an element's kind, or exit or waypoint
    floors: tuple[str, ...]  # a stair or escalator leads from the first to the second
    shape: shapely.Geometry


@dataclass(frozen=True)
class Floor:
    name: str  # empty where the source names no floors
    number: int  # position in the trajectory's floors
    walkable: shapely.Geometry  # where the source has none, the box round all positions
    features: tuple[Feature, ...]

    def shapes(self, *kinds: str) -> list[shapely.Geometry]:
        return [feature.shape for feature in self.features if feature.kind in kinds]


def floors_of(trajectory: Trajectory) -> list[Floor]:
    """The floors that the trajectory's rows may lie on, from the top down."""
    facts, floors = trajectory.facts, []
    features = _features(trajectory)
    for number, name in enumerate(trajectory.floors or ("",)):
        if trajectory.floor in (None, name):
            walkable = on_floor(trajectory, name).walkable
            if walkable is None:
                walkable = shapely.box(*trajectory.bounds).envelope.buffer(1, join_style="mitre")
            here = tuple(feature for feature in features if name in feature.floors)
            floors.append(Floor(name, number, walkable, here))
    return sorted(floors, key=lambda floor: -(facts.get("floors") or {}).get(floor.name, 0))


def on_floor(trajectory: Trajectory, name: str) -> Trajectory:
    """The trajectory with one floor's plan, for meters that `OnFloor` shows that floor's rows."""
    outlines = trajectory.facts.get("walkable_wkt")
    if trajectory.floor is not None or not isinstance(outlines, dict) or len(outlines) < 2:
        return trajectory
    return replace(trajectory, floor=name, walkable=shapely.from_wkt(outlines[name]))


def crowds_of(trajectory: Trajectory) -> tuple[list[str], np.ndarray]:
    """The crowds' names, and the crowd of each of the trajectory's ids."""
    if trajectory.people is None:
        return ["everyone"], np.zeros(len(trajectory.ids), int)
    crowd, names = trajectory.people["crowd"].astype(str).factorize()
    return list(names), crowd[trajectory.ids]


def _features(trajectory: Trajectory) -> list[Feature]:
    facts = trajectory.facts
    features = [
        Feature(found["name"], found["kind"], tuple(found["floors"] or ("",)), shapely.from_wkt(found["wkt"]))
        for found in facts.get("elements") or ()
    ]
    elements = {feature.name for feature in features}
    for name, wkt in (facts.get("places") or {}).items():
        if name not in elements:
            kind = "exit" if name in facts["scenario"].get("exits", ()) else "waypoint"
            floor = (facts.get("place_floors") or {}).get(name) or ""
            features.append(Feature(name, kind, (floor,), shapely.from_wkt(wkt)))
    return features
