"""Whether a variant that needs a GPU can run here."""

import os
from importlib.util import find_spec
from pathlib import Path

from sfm.errors import InputError

_NO_GPU = "this machine has no NVIDIA GPU"


def why_no_gpu() -> str | None:
    """For planning. It goes by the driver's files, since starting the driver may take seconds."""
    if _is_simulated():
        return None
    has_files = any(Path("/dev").glob("nvidia[0-9]*"))
    if not has_files or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return _NO_GPU
    return _why_not_installed()


def require_gpu(variant: str) -> None:
    """For running. It asks the driver."""
    if not _is_simulated() and (why := _why_not_installed() or _why_not_usable()):
        raise InputError(f"variant = {variant!r}: {why}; grid32 computes the same on the CPU")


def _is_simulated() -> bool:
    return os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"


def _why_not_installed() -> str | None:
    return None if find_spec("numba_cuda") else "the `cuda` extra is not installed (`make cuda`)"


def _why_not_usable() -> str | None:
    from numba import cuda

    try:
        if cuda.is_available() and len(cuda.gpus):
            return None
        problem = cuda.cuda_error() or "no device, or no NVVM library"
    except Exception as error:  # each of the driver's wrappers has classes of its own
        problem = error
    return f"no NVIDIA GPU can be used ({' '.join(str(problem).split())})"
