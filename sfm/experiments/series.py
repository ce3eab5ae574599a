"""A series of reference values beside what a model gives."""

from collections.abc import Iterable

import pandas as pd

from sfm.experiments.bottleneck import bottleneck_flow
from sfm.experiments.subject import Subject
from sfm.experiments.walkway import walkway_speed
from sfm.spec.references import Series, SpeedSeries


def run_series(subject: Subject, series: Series, seeds: Iterable[int]) -> pd.DataFrame:
    """One row for each point and seed.

    `point` is its position in the series, `at` its density or width, and `value` the speed or flow, to be
    held against `reference` ± `tolerance`. The experiment's other results follow.
    """
    rows = []
    for seed in seeds:
        if isinstance(series, SpeedSeries):
            for index, point in enumerate(series.points):
                walk = walkway_speed(subject, series, point.density, seed)
                rows.append(
                    (index, point.density, seed, point.speed, series.tolerance, walk.speed, *walk[1:])
                )
        else:
            for index, door in enumerate(series.points):
                passage = bottleneck_flow(subject, series, door.width, seed)
                rows.append((index, door.width, seed, door.flow, series.allowed(door), *passage))
    forward = ["forward_speed"] if isinstance(series, SpeedSeries) else []
    columns = [
        "point",
        "at",
        "seed",
        "reference",
        "tolerance",
        "value",
        *forward,
        "stalled",
        "deepest_overlap",
    ]
    return pd.DataFrame(rows, columns=columns)
