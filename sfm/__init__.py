"""Social force studies of pedestrian crowds."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `sfm --help` and the Snakefile do not wait for numba or pandas.
_HOMES = {
    "InputError": "sfm.errors",
    "Run": "sfm.api.runs",
    "Scenario": "sfm.spec.scenario",
    "Simulation": "sfm.api.simulation",
    "load_scenario": "sfm.spec.scenario",
    "run": "sfm.api.runs",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sfm' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
