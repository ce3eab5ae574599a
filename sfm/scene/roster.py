"""Rows of the roster: each person's speed, size and times, drawn from their crowd's distributions."""

import numpy as np
from numpy.typing import NDArray

from sfm.scene.draws import draw, stream
from sfm.scene.scene import ROSTER
from sfm.spec.crowds import Crowd, Spread
from sfm.spec.scenario import Scenario


def body_radius(scenario: Scenario) -> float:
    """The model's own radius; 0 where it has no bodies."""
    return getattr(scenario.constants, "radius", 0.0)


def blank_roster(count: int, scenario: Scenario) -> NDArray[np.void]:
    """People who are due at once, with no position, velocity or goal yet."""
    row = np.zeros(1, ROSTER)
    for name in ("x", "y", "vx", "vy", "goal_x", "goal_y"):
        row[name] = np.nan
    row["radius"] = body_radius(scenario)
    # Repeated as plain words, since numpy copies records field by field and leaves their padding unset.
    return np.tile(row.view(np.uint64), count).view(ROSTER)


def default_speeds(scenario: Scenario) -> Spread:
    return Spread(mean=scenario.constants.desired_speed_mean, sd=scenario.constants.desired_speed_sd)


def crowd_roster(crowd: Crowd, scenario: Scenario, seed: int) -> NDArray[np.void]:
    """The people of one crowd of a floor plan, not yet placed."""
    count = crowd.size(scenario.steps * scenario.constants.dt)
    people = blank_roster(count, scenario)
    spreads = {
        "desired_speed": crowd.desired_speed or default_speeds(scenario),
        "radius": crowd.radius if body_radius(scenario) else None,
        "delay": crowd.delay,
    }
    for name, spread in spreads.items():
        if spread is not None:
            people[name] = draw(spread, count, stream(seed, crowd.name, name))
    people["due"] = crowd.start
    if crowd.rate is not None:
        people["due"] += np.arange(count) / crowd.rate
    elif crowd.timetable:
        times = [line.at + line.over * np.arange(line.count) / line.count for line in crowd.timetable]
        people["due"] += np.sort(np.concatenate(times))
    return people
