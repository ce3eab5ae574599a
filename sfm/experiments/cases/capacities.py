"""What a stair, an escalator and a line of gates pass while a crowd waits before them."""

from collections.abc import Iterator

import numpy as np

from sfm.api.runs import Run
from sfm.experiments.bottleneck import trimmed_flow
from sfm.experiments.cases.flights import two_floors
from sfm.experiments.cases.trial import Reading, Trial, crowd, line, plan, unfinished

_TRIM = 0.1  # of the crowd, at each end


def stair(trial: Trial) -> Iterator[Reading]:
    for width in trial.points:
        run = trial.run(two_floors("stairs", {"width": width}, "up", 150))
        yield Reading("flow", _flow(run) / width, unfinished(run), width)


def escalator(trial: Trial) -> Iterator[Reading]:
    for speed in trial.points:
        run = trial.run(two_floors("escalators", {"direction": "up", "speed": speed}, "up", 100))
        yield Reading("flow", 60 * _flow(run), unfinished(run), speed)


def gates(trial: Trial) -> Iterator[Reading]:
    for count in map(int, trial.points):
        hall = plan(
            [(0, 0, 20, 10)], {"out": (19, 0, 20, 10)}, crowd("crowd", (0, 0, 10, 10), 20 * count, "out")
        )
        barrier = {"line": line(12, 0, 12, 10), "inside": [15, 5], "inward": count}
        run = trial.run(hall | {"gates": {"barrier": barrier}})
        yield Reading("flow", 60 * _flow(run) / count, unfinished(run), count)


def _flow(run: Run) -> float:
    """People a second who come off the scene's one element."""
    times = np.sort(run.events["end"].dropna())
    return trimmed_flow(times, run, _TRIM)
