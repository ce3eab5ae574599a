"""Parameters of the `station` model."""

from typing import Any

from sfm.spec.base import Number, Section, parameter


class StationParameters(Section):
    """Hard bodies, headway and sight. Forces are accelerations."""

    dt: Number = parameter(0.05, 0.005, 0.1, "time step (s)")
    radius: Number = parameter(0.25, 0.1, 0.5, "body radius (m)")
    desired_speed_mean: Number = parameter(1.34, 0, 10, "mean desired speed (m/s)")
    desired_speed_sd: Number = parameter(0.26, 0, 3, "its standard deviation, cut at three (m/s)")
    stall_seconds: Number = parameter(30.0, 1, 1e9, "so long without progress is a stall (s)")


PRESETS: dict[str, dict[str, Any]] = {"design": {}, "laboratory": {}}
