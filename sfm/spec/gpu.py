"""Whether to plan for a GPU."""

import os
from importlib.util import find_spec
from pathlib import Path


def why_no_gpu() -> str | None:
    """It goes by the driver's files, since starting the driver may take seconds."""
    if is_simulated():
        return None
    has_files = any(Path("/dev").glob("nvidia[0-9]*"))
    if not has_files or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "this machine has no NVIDIA GPU"
    return why_not_installed()


def is_simulated() -> bool:
    return os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"


def why_not_installed() -> str | None:
    return None if find_spec("numba_cuda") else "the `cuda` extra is not installed"
