"""Refusing a run that no GPU can take."""

from sfm.errors import InputError
from sfm.spec.gpu import is_simulated, why_not_installed


def require_gpu(variant: str) -> None:
    if not is_simulated() and (why := why_not_installed() or _why_unusable()):
        raise InputError(f"variant = {variant!r}: {why}; see `gpu` in the manual, or use grid32 on the CPU")


def _why_unusable() -> str | None:
    try:
        from numba import cuda

        if cuda.is_available() and len(cuda.gpus):
            return None
        problem = cuda.cuda_error() or "no device, or no NVVM library"
    except Exception as error:  # each of the driver's wrappers has classes of its own
        problem = error
    first_line = str(problem).strip().partition("\n")[0].rstrip(".")
    return f"no NVIDIA GPU can be used ({first_line})"
