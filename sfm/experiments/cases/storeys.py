"""RiMEA's tests of stairs and of buildings with several floors."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sfm.api.runs import Run
from sfm.experiments.cases.flights import FLIGHT_RUN, SLOPE, flight, storey, two_floors
from sfm.experiments.cases.trial import Box, Reading, Trial, clearing_time, crowd, unfinished

_VARIED = ("desired_speed_mean", "radius", "time_gap")
_STOREY_HEIGHT = 3.4  # m
_STAIR_WIDTH = 2.0  # m
_NEAR_DENSITY = 0.1 + 1e-9  # people/m²: one person more or fewer on the stair


def rimea2(trial: Trial) -> Iterator[Reading]:
    yield _lone_climb(trial, "up")


def rimea3(trial: Trial) -> Iterator[Reading]:
    yield _lone_climb(trial, "down")


def _lone_climb(trial: Trial, direction: str) -> Reading:
    stair = {"width": _STAIR_WIDTH}
    run = trial.run(two_floors("stairs", stair, direction, 1, 10 * math.cos(SLOPE), desired_speed=1.34))
    return Reading("time", (run.events["end"] - run.events["start"]).mean(), unfinished(run))


def rimea8(trial: Trial) -> Iterator[Reading]:
    """The points are factors on one parameter at a time."""
    building, constants = _three_storeys(), trial.subject.constants
    unchanged = trial.run(building)
    for name in _VARIED:
        for factor in trial.points:
            varied = trial.with_parameters(**{name: factor * getattr(constants, name)})
            run = unchanged if factor == 1 else varied.run(building)
            yield Reading(name, clearing_time(run), unfinished(run), factor)


def _three_storeys() -> dict[str, Any]:
    """Four rooms on each side of a corridor, with the exit at one end and a switchback stair at the other."""
    rooms = [(x, y, x + 3.8, y + 4) for x in (0, 4, 8, 12) for y in (-4.2, 2.2)]
    doors = [(x + 1.4, -1, x + 2.4, 3) for x in (0, 4, 8, 12)]
    parts: list[Box] = [(0, 0, 16, 2), (16, -1, 18, 3), *rooms, *doors]
    floors = {"storey0": storey(0, [*parts, (-2, 0.5, 0, 1.5)], out=(-2, 0.5, -1, 1.5))}
    stairs = {}
    for level in (1, 2):
        below, landing, above = f"storey{level - 1}", f"landing{level}", f"storey{level}"
        floors[landing] = storey((level - 0.5) * _STOREY_HEIGHT, [(21, -1, 23, 3)])
        floors[above] = storey(level * _STOREY_HEIGHT, parts)
        stairs[f"lower{level}"] = flight((below, 18, 2), (landing, 21, 2), width=1.8)
        stairs[f"upper{level}"] = flight((landing, 21, 0), (above, 18, 0), width=1.8)
    crowds = [
        crowd(f"room {level}.{number}", room, 4, "out", floor=f"storey{level}")
        for level in range(3)
        for number, room in enumerate(rooms)
    ]
    return {"floors": floors, "stairs": stairs, "crowds": crowds}


def rimea13(trial: Trial) -> Iterator[Reading]:
    """Each point is the mean over the frames in which the stair has about that density."""
    means, runs = {}, []
    for direction in ("up", "down"):
        run = trial.run(two_floors("stairs", {"width": _STAIR_WIDTH}, direction, 100), 0.2)
        frames = _on_the_stair(run)
        for density in trial.points:
            near = (frames["density"] - density).abs() < _NEAR_DENSITY
            yield Reading(direction, frames["speed"][near].mean(), unfinished(run), density)
        yield Reading(f"{direction}_density", frames["density"].median(), unfinished(run))
        means[direction] = frames["speed"].mean()
        runs.append(run)
    yield Reading("faster", means["down"] - means["up"], unfinished(*runs))


def _on_the_stair(run: Run) -> pd.DataFrame:
    """Density, and mean speed in plan, in each frame that has someone on the flight."""
    rows = run.trajectory[run.trajectory["x"].between(0, FLIGHT_RUN)]
    speeds = np.hypot(rows["vx"], rows["vy"]).groupby(rows["frame"])
    return pd.DataFrame({"density": speeds.size() / (FLIGHT_RUN * _STAIR_WIDTH), "speed": speeds.mean()})


def rimea14(trial: Trial) -> Iterator[Reading]:
    """A footbridge joins the ends of a U, 20 m apart. The points are the lengths of the way round the U."""
    start: Box = (0, 0, 4, 4)
    bridge = storey(FLIGHT_RUN * math.tan(SLOPE), [(4 + FLIGHT_RUN, 0, 20 - FLIGHT_RUN, 4)])
    stairs = {
        "west": flight(("ground", 4, 2), ("bridge", 4 + FLIGHT_RUN, 2), width=_STAIR_WIDTH),
        "east": flight(("ground", 20, 2), ("bridge", 20 - FLIGHT_RUN, 2), width=_STAIR_WIDTH),
    }
    people = crowd("crowd", start, 10, "end", floor="ground")
    for length in trial.points:
        bend = 2 + math.sqrt((length / 2 - 8) ** 2 - 4)  # from (2, 2) round both inner corners to (22, 2)
        parts = [(0, 0, 4, bend + 3), (0, bend, 24, bend + 3), (20, 0, 24, bend + 3)]
        floors = {"ground": storey(0, parts, end=(21.8, 1.8, 22.4, 2.2)), "bridge": bridge}
        run = trial.run({"floors": floors, "stairs": stairs, "crowds": [people]})
        yield Reading("by_stairs", run.events["id"].nunique() / people["count"], unfinished(run), length)
