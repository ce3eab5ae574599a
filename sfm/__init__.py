"""Social force studies of pedestrian crowds."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `sfm --help` and the Snakefile do not wait for numba or pandas.
_HOMES = {
    "Analysis": "sfm.analysis.measures",
    "InputError": "sfm.errors",
    "Run": "sfm.api.runs",
    "Scenario": "sfm.spec.scenario",
    "Simulation": "sfm.api.simulation",
    "Trajectory": "sfm.tables.trajectory",
    "analyse": "sfm.analysis.measures",
    "animate": "sfm.figures.animation.write",
    "classic_density": "sfm.analysis.areas",
    "crossings": "sfm.analysis.lines",
    "density_and_speed": "sfm.analysis.areas",
    "draw_analysis": "sfm.figures.measures",
    "export": "sfm.tables.exports",
    "flow": "sfm.analysis.lines",
    "journeys": "sfm.analysis.journeys",
    "lanes": "sfm.analysis.lanes",
    "levels_of_service": "sfm.analysis.service",
    "load_scenario": "sfm.spec.scenario",
    "maps": "sfm.analysis.maps",
    "open_trajectory": "sfm.tables.trajectory",
    "run": "sfm.api.runs",
    "speeds": "sfm.analysis.areas",
    "steady_frames": "sfm.analysis.lines",
    "to_pedpy": "sfm.tables.exports",
    "voronoi": "sfm.analysis.voronoi",
    "voronoi_cells": "sfm.analysis.voronoi",
    "write_analysis": "sfm.analysis.folder",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sfm' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
